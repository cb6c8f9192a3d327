//! How commands about hosts reach the daemon.

use std::time::Duration;

use baton_app::{App, AppError};
use baton_link::NetworkMode;
use baton_link::control::{ControlCommand, Overview};
use baton_live::Client;
use baton_state::{Origin, Settings};
use serde::de::DeserializeOwned;

use super::daemon;
use crate::Context;
use crate::language::describe;

/// Joining waits for a relay, then for a host, and then for its answer.
const TIMEOUT: Duration = Duration::from_secs(60);

pub fn mode_origin(context: &Context) -> Option<&Origin> {
    context
        .app
        .settings
        .all()
        .iter()
        .find(|setting| setting.key == "network.mode")
        .map(|setting| &setting.origin)
}

pub fn control<T: DeserializeOwned>(context: &Context, command: &ControlCommand) -> Result<T, AppError> {
    daemon::client(context)?.with_timeout(TIMEOUT).control(command).map_err(|error| {
        match mode_origin(context) {
            Some(Origin::Variable(name)) => {
                AppError::from(error).hint(format!("the daemon goes by config.toml, not by {name}"))
            }
            _ => error.into(),
        }
    })
}

/// Has a daemon that is running follow config.toml, and warns if it then cannot listen.
pub fn tell_daemon(Context { app: App { env, settings, .. }, ui, .. }: &Context) {
    let is_local = |settings: &Settings| NetworkMode::of(settings) == NetworkMode::Local;
    if is_local(settings) && Settings::resolve(env, &[]).is_ok_and(|now| is_local(&now)) {
        return;
    }
    match Client::if_running(env).with_timeout(TIMEOUT).control::<Overview>(&ControlCommand::Overview) {
        Ok(overview) => ui.warn(overview.host.problem.as_slice()),
        Err(baton_live::Error::NotRunning) => {}
        Err(error) => ui.warn(&[format!(
            "the daemon goes on as before until `baton service restart`: {}",
            describe(&error)
        )]),
    }
}

pub fn overview(context: &Context) -> Result<Overview, AppError> {
    control(context, &ControlCommand::Overview)
}
