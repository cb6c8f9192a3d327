//! The log on stderr: the daemon's own, and the one that `BATON_LOG` turns on for any command.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

/// Starts the log, if `BATON_LOG` names a level or the process is the daemon. Any other value means `debug`.
pub fn start(is_daemon: bool) {
    let asked = std::env::var("BATON_LOG").ok().filter(|level| !level.is_empty());
    let level = match asked {
        Some(level) => level.parse().unwrap_or(LevelFilter::DEBUG),
        None if is_daemon => LevelFilter::INFO,
        None => return,
    };
    let is_debugging = level >= LevelFilter::DEBUG;
    let network = match level {
        LevelFilter::TRACE => LevelFilter::DEBUG,
        LevelFilter::DEBUG => LevelFilter::INFO,
        _ => LevelFilter::OFF,
    };
    // No other crate is let through: the MCP library, for one, would log whole requests.
    let targets = Targets::new().with_target("baton", level).with_target("iroh", network);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .with_level(is_debugging)
        .with_target(is_debugging)
        .log_internal_errors(false);
    // It fails only if there is a log already.
    drop(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(targets).with(lines)));
}
