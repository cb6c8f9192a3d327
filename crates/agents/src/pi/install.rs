//! Pi has no MCP client and no hooks. Its plugin does the work of both.

use std::path::PathBuf;

use baton_state::Env;

use super::{Pi, root};
use crate::install::Installer;

impl Installer for Pi {
    fn config_dir(&self, env: &Env) -> PathBuf {
        root(env)
    }
}
