//! What a linked host can ask for besides live sessions.

use std::sync::Arc;

use baton_live::Service;
use baton_state::{Env, Settings};

pub fn all(_env: &Env, _settings: &Settings) -> Vec<Arc<dyn Service>> {
    Vec::new()
}
