use baton_app::AppError;
use baton_app::setup::{LoginServiceStatus, ServiceAction, ServiceStatus};
use baton_live::protocol::DaemonHealth;
use baton_session::text::count;

use crate::Context;
use crate::dashboard::{self, Panel};
use crate::ui::{Ui, style};

/// Control the daemon, which carries messages between sessions and hosts
///
/// baton starts the daemon whenever a command needs it, so you rarely need these commands. Install it
/// as a service to have it start at each login, so that other
/// hosts can always reach this one.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Start the daemon now and at each login, using this baton program and its current folders
    Install,
    /// Start the daemon, through the service if that is installed
    Start,
    /// Stop the daemon. Undelivered messages are kept
    Stop,
    /// Stop the daemon and start it again, for example after an upgrade
    Restart,
    /// Show whether the daemon is running, without starting it
    Status {
        /// Open the dashboard of `baton live --watch`, which starts the daemon
        #[arg(long)]
        tui: bool,
    },
    /// Stop the service and remove it, so that the daemon no longer starts at login
    Uninstall,
    /// Run the daemon in the foreground, replacing a daemon that baton started by itself
    Run {
        /// Detach from the terminal, and exit quietly if another daemon is running
        #[arg(long, hide = true)]
        on_demand: bool,
    },
}

impl Args {
    pub fn is_run(&self) -> bool {
        matches!(self.command, Command::Run { .. })
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let action = match args.command {
        Command::Run { on_demand } => return context.app.run_daemon(on_demand, context),
        Command::Install => ServiceAction::Install,
        Command::Start => ServiceAction::Start,
        Command::Stop => ServiceAction::Stop,
        Command::Restart => ServiceAction::Restart,
        Command::Status { tui: true } => return dashboard::run(context, Panel::Sessions),
        Command::Status { tui: false } => ServiceAction::Status,
        Command::Uninstall => ServiceAction::Uninstall,
    };
    let status = context.app.control_service(action)?;
    Ok(if context.json { context.ui.print_json(&status) } else { print(&context.ui, action, &status) }?)
}

fn print(ui: &Ui, action: ServiceAction, status: &ServiceStatus) -> std::io::Result<()> {
    let heading = match action {
        ServiceAction::Stop if status.had_nothing_to_do => "The daemon was already stopped",
        ServiceAction::Stop => "Stopped the daemon",
        ServiceAction::Uninstall if status.had_nothing_to_do => "The service was not installed",
        ServiceAction::Uninstall => "Removed the service",
        _ if status.running => "The daemon is running",
        _ => "The daemon is not running",
    };
    let mut out = ui.stdout();
    out.spans(&[(style::HEADING, heading)])?;
    if let Some(DaemonHealth { pid, version, started_at, waiting, .. }) = &status.daemon {
        out.field("process", &format!("{pid}, baton {version}, started {}", ui.age(Some(*started_at))))?;
        out.field("waiting", &count(*waiting, "message"))?;
    }
    let LoginServiceStatus { installed, active, path, .. } = &status.service;
    let service = match (installed, active) {
        (false, _) => "not installed; baton starts the daemon when a command needs it".to_owned(),
        (true, true) => format!("active, in {}", ui.tilde(path)),
        (true, false) => format!("stopped, in {}", ui.tilde(path)),
    };
    out.field("service", &service)?;
    out.finish()
}
