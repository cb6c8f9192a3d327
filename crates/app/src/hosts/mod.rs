//! Linking hosts and teams, and choosing what each may see.
