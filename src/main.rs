//! The `baton` command: arguments in, terminal output out. The work is done in the `crates/` folder.

mod args;
mod arrival;
mod commands;
mod error;
mod interruption;
mod language;
mod mcp;
mod picker;
mod ui;
mod viewer;

use std::process::ExitCode;

use baton_identity::CardError;
use baton_state::{Env, Error, Origin, Settings};

use crate::args::Cli;
use crate::error::CliError;
use crate::ui::Ui;

/// What every command works with.
pub struct Context {
    pub env: Env,
    pub settings: Settings,
    pub ui: Ui,
    /// Print the result as JSON.
    pub json: bool,
}

fn main() -> ExitCode {
    // `--help` and `--version` end here, before anything is read.
    let cli = match Cli::from_process() {
        Ok(cli) => cli,
        // A private key starts with dashes, and clap would repeat it as an unknown flag.
        Err(error) if error.use_stderr() && error.to_string().contains("PRIVATE KEY") => {
            return CliError::from(CardError::Private).report(&Ui::plain());
        }
        Err(error) => error.exit(),
    };
    // A setting that is wrong must not fail an agent's turn.
    if let Some(commands::Command::Hook(args)) = &cli.command {
        commands::hook::run(args);
        return ExitCode::SUCCESS;
    }
    let context = match context(&cli) {
        Ok(context) => context,
        Err(error) => return error.report(&Ui::plain()),
    };
    commands::run(&context, cli.command)
        .map_or_else(|error| error.report(&context.ui), |()| ExitCode::SUCCESS)
}

fn context(cli: &Cli) -> Result<Context, CliError> {
    let env = Env::from_process()?;
    let settings = match Settings::resolve(&env, &cli.flags()) {
        Err(error @ Error::BadSetting { origin: Origin::Flag(_), .. }) => return Err(error.into()),
        // It reports the fault itself, among any others.
        Err(_) if matches!(cli.command, Some(commands::Command::Doctor(_))) => Settings::default(),
        resolved => resolved?,
    };
    let mut ui = Ui::new(&env, &settings);
    ui.outlasts_reader = cli.command.as_ref().is_some_and(commands::Command::writes_files);
    // The daemon writes for `tell`, and the thread that watches would delay each message.
    if ui.outlasts_reader && !matches!(cli.command, Some(commands::Command::Tell(_))) {
        interruption::clean_up_on_signal()?;
    }
    Ok(Context { ui, json: cli.json, env, settings })
}
