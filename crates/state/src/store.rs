//! What is remembered of stores, outside them.
