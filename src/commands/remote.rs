//! Reading another host's history, for `--host`.
