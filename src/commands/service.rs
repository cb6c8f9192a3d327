use crate::Context;
use crate::error::CliError;

/// Manage the daemon
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Be the daemon, in the foreground
    Run {
        #[arg(long, hide = true)]
        on_demand: bool,
    },
}

pub fn run(context: &Context, args: &Args) -> Result<(), CliError> {
    let Action::Run { on_demand } = args.action;
    super::daemon::run(context, on_demand)
}
