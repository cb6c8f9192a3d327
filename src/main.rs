//! The `baton` command: arguments in, terminal output out. The work is done by the `app` crate.

mod args;
mod commands;
mod dashboard;
mod interruption;
mod language;
mod logging;
mod picker;
#[cfg(test)]
mod reference;
mod tui;
mod ui;

use std::process::ExitCode;

use baton_app::{App, AppError, Language};
use baton_identity::CardError;
use baton_state::{Env, Error, Origin, Settings};

use crate::args::Cli;
use crate::ui::Ui;
use crate::ui::errors::report;

/// What every command works with.
pub struct Context {
    pub app: App,
    pub ui: Ui,
    /// Print the result as JSON.
    pub json: bool,
}

fn main() -> ExitCode {
    args::completion::answer_shell();
    baton_os::terminal::enable_escape_codes();
    // `--help` and `--version` end here, before anything is read.
    let cli = match Cli::from_process() {
        Ok(cli) => cli,
        // A private key starts with dashes, and clap would repeat it as an unknown flag.
        Err(error) if error.use_stderr() && error.to_string().contains("PRIVATE KEY") => {
            return report(&Ui::plain(), &CardError::Private.into());
        }
        Err(error) => error.exit(),
    };
    logging::start(cli.command.as_ref().is_some_and(commands::Command::is_daemon));
    // A setting that is wrong must not fail an agent's turn.
    if let Some(commands::Command::Hook(args)) = &cli.command {
        commands::hook::run(args);
        return ExitCode::SUCCESS;
    }
    let context = match context(&cli) {
        Ok(context) => context,
        Err(error) => return report(&Ui::plain(), &error),
    };
    commands::run(&context, cli.command, cli.host)
        .map_or_else(|error| report(&context.ui, &error), |()| ExitCode::SUCCESS)
}

fn context(cli: &Cli) -> Result<Context, AppError> {
    let mut env = Env::from_process()?;
    if let Some(file) = &cli.config {
        let may_create =
            matches!(cli.command, Some(commands::Command::Config(_) | commands::Command::Setup(_)));
        env = baton_app::setup::with_config_file(env, file, may_create)?;
    }
    let settings = match baton_app::setup::resolve_settings(&env, &cli.flags()) {
        Err(error @ Error::BadSetting { origin: Origin::Flag(_), .. }) => return Err(error.into()),
        Err(_) if cli.command.as_ref().is_some_and(commands::Command::outlasts_bad_settings) => {
            Settings::default()
        }
        resolved => resolved?,
    };
    language::choose(Language::of(&env, &settings));
    let mut ui = Ui::new(&env, &settings);
    ui.outlasts_reader = cli.command.as_ref().is_some_and(commands::Command::writes_files);
    // The daemon writes for `tell`, and the thread that watches would delay each message. `run` leaves signals to
    // its agent.
    if ui.outlasts_reader
        && !matches!(cli.command, Some(commands::Command::Tell(_) | commands::Command::Run(_)))
    {
        interruption::clean_up_on_signal()?;
    }
    Ok(Context { ui, json: cli.json, app: App::new(env, settings) })
}
