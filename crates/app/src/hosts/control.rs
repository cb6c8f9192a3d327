//! How requests about hosts reach the daemon, which owns the network.

use std::time::Duration;

use baton_link::NetworkMode;
use baton_link::control::{ControlCommand, Overview};
use baton_live::Client;
use baton_state::{Origin, Settings};
use serde::de::DeserializeOwned;

use crate::{App, AppError, Describe, Message};

/// Joining waits for a relay, then for a host, and then for its answer.
const TIMEOUT: Duration = Duration::from_secs(60);

impl App {
    pub(super) fn control<T: DeserializeOwned>(&self, command: &ControlCommand) -> Result<T, AppError> {
        let answer = self.daemon()?.with_timeout(TIMEOUT).control(command).map_err(AppError::from);
        answer.map_err(|error| match self.network_mode_origin() {
            Some(Origin::Variable(name)) => {
                error.hint(format!("the daemon reads network.mode from config.toml, and not from {name}"))
            }
            _ => error,
        })
    }

    pub(crate) fn overview(&self) -> Result<Overview, AppError> {
        self.control(&ControlCommand::Overview)
    }

    fn network_mode_origin(&self) -> Option<&Origin> {
        let setting = self.settings.all().iter().find(|setting| setting.key == "network.mode");
        setting.map(|setting| &setting.origin)
    }

    /// Makes a running daemon read config.toml again. Returns a warning if it then cannot listen.
    pub(crate) fn reload_network(&self) -> Option<Message> {
        let is_local = |settings: &Settings| NetworkMode::of(settings) == NetworkMode::Local;
        if is_local(&self.settings) && Settings::resolve(&self.env, &[]).is_ok_and(|now| is_local(&now)) {
            return None;
        }
        let client = Client::if_running(&self.env).with_timeout(TIMEOUT);
        match client.control::<Overview>(&ControlCommand::Overview) {
            Ok(overview) => overview.host.problem.map(Message::from),
            Err(baton_live::Error::NotRunning) => None,
            Err(error) => {
                let warning =
                    "the daemon keeps its old network settings until you run `baton service restart`";
                Some(Message::join([warning.into(), error.describe()], ": "))
            }
        }
    }
}
