mod check;
mod init;
mod items;

use baton_app::AppError;

use crate::Context;

/// Receive the sessions that teammates have sent you
///
/// It fetches your git inbox, verifies each message, stores it here, and only then removes it from the
/// repository. It also lists what you have received and not yet resumed. Continue the newest with
/// `baton resume inbox`, or any with `baton resume inbox:ID`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Init(init::Args),
    /// List what was received, without using the network
    List,
    /// Print an item: who sent it, what was checked, and its conversation
    Show {
        /// An id from `baton inbox list`, or its first characters
        id: String,
    },
    /// Delete items, which are then never accepted again
    Drop {
        /// Ids from `baton inbox list`, or their first characters
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Check the share links in a clone, and print the JSON of opencode-handoff's verifier
    ///
    /// It fetches and changes nothing. The exit code is 0 whatever it finds about the files, and 1 if it
    /// could not check them.
    #[command(override_usage = "baton inbox verify <CLONE> <OWNER/REPO> [FOLDER]")]
    Verify {
        /// The clone, its repository on GitHub and, in a shared one, inboxes/LOGIN
        #[arg(value_name = "ARGUMENT")]
        arguments: Vec<String>,
    },
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    match &args.command {
        None => check::run(context),
        Some(Command::Init(args)) => init::run(context, args),
        Some(Command::List) => items::list(context),
        Some(Command::Show { id }) => items::show(context, id),
        Some(Command::Drop { ids }) => items::drop(context, ids),
        Some(Command::Verify { arguments }) => verify(context, arguments),
    }
}

fn verify(context: &Context, arguments: &[String]) -> Result<(), AppError> {
    let outcome = context.app.verify_inbox_clone(arguments, context);
    context.ui.print_json(&outcome.report)?;
    outcome.into_result()
}
