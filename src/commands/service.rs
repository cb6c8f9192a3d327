use std::path::Path;
use std::sync::Arc;

use baton_app::{AppError, ErrorCode};
use baton_link::Network;
use baton_live::Client;
use baton_live::protocol::DaemonHealth;
use baton_live::service::LoginService;
use baton_session::text::count;
use serde_json::json;

use crate::Context;
use crate::ui::style;

/// Control the daemon that carries messages between sessions
///
/// It starts whenever it is wanted, so none of this is needed. Installed as a service (a systemd
/// user unit, or a launchd agent), it runs from login on.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Start it now and at each login, with this baton and these directories
    Install,
    /// Start it, as the service if that is installed
    Start,
    /// Stop it. Messages that are waiting are kept
    Stop,
    /// Stop it and start it again, as after an upgrade
    Restart,
    /// Say whether it is running. This does not start it
    Status,
    /// Stop the service and remove its definition
    Uninstall,
    /// Be the daemon, in the foreground, in place of one that started on demand
    Run {
        /// Leave the terminal, and end quietly if another daemon runs
        #[arg(long, hide = true)]
        on_demand: bool,
    },
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let service = LoginService::new(&context.app.env);
    let launch = || super::setup::launch(&context.app.env);
    let health = match args.command {
        Command::Run { on_demand } => return serve(context, on_demand),
        Command::Install => Some(service.install(&launch()?)?),
        Command::Start => Some(service.start(Path::new(&launch()?.program))?),
        Command::Restart => {
            service.stop()?;
            Some(service.start(Path::new(&launch()?.program))?)
        }
        Command::Stop => service.stop().map(|_| None)?,
        Command::Uninstall => {
            service.uninstall()?;
            health(context)?
        }
        Command::Status => health(context)?,
    };
    print(context, &service, health.as_ref())
}

fn serve(context: &Context, on_demand: bool) -> Result<(), AppError> {
    // It must outlive the terminal of whoever happened to need it first.
    if on_demand && let Err(error) = rustix::process::setsid() {
        context.ui.warn(&[format!("cannot leave the terminal's session: {error}")]);
    }
    let services = baton_remote::services(&context.app.env, &context.app.settings);
    let network = Arc::new(Network::new(&context.app.env, &context.app.settings, services));
    // Clients that need it at the same moment each start one, and any of those will do.
    if baton_live::serve(&context.app.env, &context.app.settings, network, on_demand)? || on_demand {
        return Ok(());
    }
    Err(AppError::new(ErrorCode::Failed, "another daemon is already running")
        .hint("`baton service status` shows it, and `baton service stop` ends it"))
}

fn health(context: &Context) -> Result<Option<DaemonHealth>, baton_live::Error> {
    match Client::if_running(&context.app.env).health() {
        Err(baton_live::Error::NotRunning) => Ok(None),
        answer => answer.map(Some),
    }
}

fn print(
    Context { ui, json, .. }: &Context,
    service: &LoginService,
    health: Option<&DaemonHealth>,
) -> Result<(), AppError> {
    let (is_installed, is_active) = (service.is_installed(), service.is_active());
    let path = service.path().to_string_lossy().into_owned();
    if *json {
        let service = json!({ "installed": is_installed, "active": is_active, "manager": service.manager(), "path": path });
        return Ok(
            ui.print_json(&json!({ "running": health.is_some(), "daemon": health, "service": service }))?
        );
    }
    let mut out = ui.stdout();
    let heading = if health.is_some() { "The daemon is running" } else { "The daemon is not running" };
    out.spans(&[(style::HEADING, heading)])?;
    if let Some(DaemonHealth { pid, version, started_at, waiting, .. }) = health {
        out.field("process", &format!("{pid}, baton {version}, started {}", ui.age(Some(*started_at))))?;
        out.field("waiting", &count(*waiting, "message"))?;
    }
    let installed = format!("{}, in {}", if is_active { "active" } else { "stopped" }, ui.tilde(&path));
    out.field("service", if is_installed { &installed } else { "not installed; it starts on demand" })?;
    Ok(out.finish()?)
}
