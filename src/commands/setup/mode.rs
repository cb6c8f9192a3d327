//! The choice of network.mode.

use baton_app::AppError;
use baton_link::NetworkMode;
use baton_state::{Flag, Origin, Settings};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::Context;
use crate::commands::network::mode_origin;
use crate::ui::ask;

const MODES: &str = "baton can link with your other machines and your team's.
  local      not now: nothing listens on the network
  lan        on private addresses
  tailscale  over your tailnet
  relay      anywhere, through an iroh-relay that you run";

#[derive(Debug, clap::Args)]
#[group(id = "network-choice")]
pub struct Args {
    /// Link with other machines in this mode, or with none. By itself it sets up no agent
    #[arg(long, value_name = "MODE", ignore_case = true, conflicts_with_all = ["list", "remove"],
          value_parser = PossibleValuesParser::new(NetworkMode::ALL.map(NetworkMode::name)).map(|name| NetworkMode::named(&name).unwrap_or(NetworkMode::Local)))]
    network: Option<NetworkMode>,
    /// The iroh-relay for relay mode, which this implies
    #[arg(long, value_name = "URL", conflicts_with_all = ["list", "remove"])]
    relay: Option<String>,
}

impl Args {
    pub fn is_given(&self) -> bool {
        self.network.is_some() || self.relay.is_some()
    }

    /// The settings to write. It asks only until config.toml has a mode.
    pub fn choose(&self, context: &Context, can_ask: bool) -> Result<Vec<(&'static str, String)>, AppError> {
        let mode = match self.network.or(self.relay.as_ref().map(|_| NetworkMode::Relay)) {
            Some(mode) => mode,
            None if can_ask && !matches!(mode_origin(context), Some(Origin::File(_))) => {
                match ask_mode(context)? {
                    NetworkMode::Local => return Ok(Vec::new()),
                    mode => mode,
                }
            }
            None => return Ok(Vec::new()),
        };
        let relay = match (&self.relay, mode) {
            (None, NetworkMode::Relay) if context.app.settings.relay_url().is_none() => {
                let typed = can_ask
                    .then(|| ask::line("The relay's URL:"))
                    .transpose()?
                    .flatten()
                    .filter(|url| !url.is_empty());
                Some(typed.ok_or_else(|| {
                    AppError::usage("relay mode needs a relay").hint("name it with --relay URL")
                })?)
            }
            (given, _) => given.clone(),
        };
        if let Some(value) = relay.clone() {
            Settings::resolve(&context.app.env, &[Flag { name: "--relay", key: "network.relay", value }])?;
        }
        Ok([("network.mode", mode.name().to_owned())]
            .into_iter()
            .chain(relay.map(|url| ("network.relay", url)))
            .collect())
    }
}

fn ask_mode(context: &Context) -> Result<NetworkMode, AppError> {
    context.ui.note(MODES);
    loop {
        let answer = ask::line("Which mode? [local]")?.unwrap_or_default().to_lowercase();
        if let Some(mode) = NetworkMode::named(&answer)
            .or(["", "n", "no"].contains(&answer.as_str()).then_some(NetworkMode::Local))
        {
            return Ok(mode);
        }
    }
}
