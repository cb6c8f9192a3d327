//! Adding baton to the agents, checking the installation, and running baton's service.
