//! Asks Tailscale for this machine's addresses.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::process::Stdio;
use std::time::Duration;

use baton_state::Env;
use serde::Deserialize;

use crate::NetworkMode;
use crate::host::label;

const TIMEOUT: Duration = Duration::from_secs(5);
/// The apps for macOS and Windows may put nothing on the path.
const PROGRAMS: &[&str] = baton_os::platform::pick(
    &["tailscale"],
    &["tailscale", "/Applications/Tailscale.app/Contents/MacOS/Tailscale"],
    &["tailscale", r"C:\Program Files\Tailscale\tailscale.exe"],
);

#[derive(Deserialize)]
struct Status {
    #[serde(rename = "BackendState")]
    state: String,
    #[serde(rename = "TailscaleIPs")]
    addresses: Option<Vec<IpAddr>>,
    #[serde(rename = "Self")]
    own: Option<Own>,
}

#[derive(Deserialize)]
struct Own {
    #[serde(rename = "TailscaleIPs")]
    addresses: Option<Vec<IpAddr>>,
}

/// The error says what is wrong, for the user.
pub(crate) async fn addresses(env: &Env) -> Result<Vec<IpAddr>, String> {
    for program in PROGRAMS {
        let mut command = tokio::process::Command::from(env.command(program));
        // Without it, the macOS app opens its window and gives no status.
        command.env("TAILSCALE_BE_CLI", "1");
        command.args(["status", "--json"]).stdin(Stdio::null()).kill_on_drop(true);
        match tokio::time::timeout(TIMEOUT, command.output()).await {
            Ok(Ok(output)) => return read(&output.stdout),
            Ok(Err(error)) if error.kind() == ErrorKind::NotFound => {}
            Ok(Err(error)) => return Err(format!("cannot run `tailscale status`: {error}")),
            Err(_) => return Err("`tailscale status` does not answer".to_owned()),
        }
    }
    Err("Tailscale is not installed: there is no `tailscale` on the daemon's PATH".to_owned())
}

fn read(json: &[u8]) -> Result<Vec<IpAddr>, String> {
    let Status { state, addresses, own } =
        serde_json::from_slice(json).map_err(|_| "Tailscale is not running: `tailscale status` fails")?;
    if state != "Running" {
        return Err(format!("Tailscale is not running: its state is {}", label(&state)));
    }
    let mut addresses = addresses.or(own.and_then(|own| own.addresses)).unwrap_or_default();
    addresses.retain(|address| !address.is_loopback() && NetworkMode::Tailscale.allows(*address));
    if addresses.is_empty() {
        Err("Tailscale has given this machine no address".to_owned())
    } else {
        Ok(addresses)
    }
}
