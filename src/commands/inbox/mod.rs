mod check;
mod init;
mod items;

use baton_app::App;
use baton_inbox::{self, VerifierReport};
use baton_session::frame;
use baton_session::text::printable;

pub use check::to_json;

use crate::Context;
use crate::language::{self, t};
use baton_app::{AppError, ErrorCode};

/// Receive the sessions that teammates have sent you
///
/// It fetches your git inbox, verifies each message, stores it here, and only then removes it from the
/// repository. With nothing new, it prints nothing. Continue one with `baton resume inbox:ID`.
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
        /// An id from `baton inbox list`, or a start of one
        id: String,
    },
    /// Delete items, which are then never accepted again
    Drop {
        /// Ids from `baton inbox list`, or a start of each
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

fn verify(
    Context { app: App { env, settings, .. }, ui, .. }: &Context,
    arguments: &[String],
) -> Result<(), AppError> {
    match baton_inbox::verify(env, settings, arguments) {
        Ok(verification) => {
            for (file, problem) in verification.undecided() {
                ui.warn(&[t!("item-waiting", item = file, reason = language::describe(problem))]);
            }
            Ok(ui.print_json(&verification)?)
        }
        Err(fault) => {
            ui.print_json(&VerifierReport::from(&fault))?;
            Err(AppError::of(ErrorCode::Failed, &fault))
        }
    }
}

/// A sender's text, in which nothing can pass for a frame. An agent may be the one who reads the output.
/// Control characters go first, or one inside a tag would hide it until it is printed.
fn plain(text: &str) -> String {
    let mut text = printable(text).into_owned();
    frame::escape_frames(&mut text);
    text
}
