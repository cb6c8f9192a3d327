use baton_app::AppError;
use baton_app::setup::{ConfigPaths, ConfigReport};

use crate::Context;
use crate::ui::style;

/// Print or change the settings
///
/// With no command, it prints each setting, its value and where that came from. An environment variable
/// BATON_<TABLE>_<KEY> overrides config.toml, and a flag overrides both.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Check a value, and write it to config.toml. The rest of the file stays as it is
    Set {
        /// A key that `baton config` prints, such as resume.budget
        key: String,
        /// The value, or the items of a list. Put -- before one that starts with a dash
        #[arg(required = true)]
        value: Vec<String>,
    },
    /// Remove a setting from config.toml, so that it has its default again
    Unset {
        /// A key that `baton config` prints
        key: String,
    },
}

impl Args {
    pub fn is_change(&self) -> bool {
        self.command.is_some()
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let changed = match &args.command {
        None => return list(context),
        Some(Command::Set { key, value }) => app.set_setting(key, value, context)?,
        Some(Command::Unset { key }) => app.unset_setting(key, context)?,
    };
    if *json {
        return Ok(ui.print_json(&changed)?);
    }
    let mut out = ui.stdout();
    out.line(&match changed.value {
        Some(value) => format!("Set {} = {value} in {}", changed.key, ui.tilde(&changed.path)),
        None => format!("{} is no longer set in {}", changed.key, ui.tilde(&changed.path)),
    })?;
    Ok(out.finish()?)
}

fn list(Context { app, ui, json }: &Context) -> Result<(), AppError> {
    let report = app.config();
    if *json {
        return Ok(ui.print_json(&report)?);
    }
    let ConfigReport { settings, paths: ConfigPaths { config, data, state, cache } } = report;
    let assignments: Vec<String> =
        settings.iter().map(|setting| format!("{} = {}", setting.key, setting.value)).collect();
    let width = assignments.iter().map(String::len).max().unwrap_or(0);
    let mut out = ui.stdout();
    for (assignment, setting) in assignments.iter().zip(&settings) {
        let origin = format!("# {}", ui.tilde(&setting.origin));
        out.spans(&[(style::PLAIN, &format!("{assignment:width$}  ")), (style::DIM, &origin)])?;
    }
    out.line("")?;
    for (name, path) in [("config", config), ("data", data), ("state", state), ("cache", cache)] {
        out.spans(&[(style::DIM, &format!("# {name:6}  {}", ui.tilde(&path)))])?;
    }
    Ok(out.finish()?)
}
