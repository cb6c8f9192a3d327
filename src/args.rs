//! The top of the command line, and the arguments that several commands share.

pub mod command_groups;
pub mod completion;
mod filter;
mod packing;
mod session;
mod translated_help;

use baton_agents::Agent;
use baton_state::Flag;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};

pub use filter::FilterArgs;
pub use packing::PackingArgs;
pub use session::{HostArg, SessionArg};

use crate::commands::Command;
use baton_app::AppError;

/// Pass a coding task to any agent, machine or teammate
///
/// baton reads the histories of Claude Code, Codex, Cursor and other coding agents, and continues a
/// session from one in another, tool calls included. It never changes an agent's own sessions.
///
/// With no command, it opens a picker: type to search, Enter to resume, Tab to continue in another
/// agent. When piped, it prints the list instead.
#[derive(Debug, Parser)]
#[command(
    name = "baton",
    bin_name = "baton",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  baton                      Pick a session, and resume it in any agent
  baton demo                 See a handoff, with no agent installed
  baton run pi --then codex  Work in Pi, and go on in Codex at its usage limit
  baton resume --in codex    Continue this project's latest task in Codex
  baton list --project .     List this project's tasks, from every agent
  baton brief 3f2a           Say where the session whose id starts with 3f2a stands"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// In the picker, also offer the tasks of this linked host, or of `all`
    #[arg(long, value_name = "HOST")]
    pub host: Option<String>,

    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,

    /// Take the settings from FILE, and not from config.toml
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    pub config: Option<std::path::PathBuf>,

    /// Use colour: auto, always or never
    #[arg(long, global = true, value_name = "WHEN", help_heading = "Global options")]
    color: Option<String>,

    /// Never use a pager
    #[arg(long, global = true, help_heading = "Global options")]
    no_pager: bool,
}

impl Cli {
    /// Describing every command's flags is a tenth of a quick command's time. So it is done only
    /// where no command comes first, which is where the list of them may be printed.
    pub fn from_process() -> Result<Self, clap::Error> {
        let mut command = Self::command();
        if std::env::args_os().nth(1).is_none_or(|first| command.find_subcommand(first).is_none()) {
            command.build();
            command = command_groups::apply(command);
        }
        let matches = command.try_get_matches();
        if matches.as_ref().is_err_and(|error| error.kind() == ErrorKind::DisplayHelp) {
            let words = std::env::args_os().skip(1).filter_map(|word| word.into_string().ok());
            if let Some(mut translated) = translated_help::find(Self::command(), words) {
                translated.print_help()?;
                std::process::exit(0);
            }
        }
        Self::from_arg_matches(&matches.map_err(with_search_tips)?)
    }

    /// The flags that override a setting.
    pub fn flags(&self) -> Vec<Flag> {
        let given = [
            ("--color", "ui.color", self.color.clone()),
            (
                "--plain",
                "ui.color",
                self.command.as_ref().filter(|it| it.is_plain()).map(|_| "never".to_owned()),
            ),
            ("--no-pager", "ui.pager", self.no_pager.then(|| "never".to_owned())),
            ("--budget", "resume.budget", self.command.as_ref().and_then(Command::budget)),
        ];
        given.into_iter().filter_map(|(name, key, value)| Some(Flag { name, key, value: value? })).collect()
    }
}

/// People write `-word` to leave a word out of a search, where it reads as a flag.
fn with_search_tips(mut error: clap::Error) -> clap::Error {
    let [usage, flag] = [ContextKind::Usage, ContextKind::InvalidArg]
        .map(|kind| error.get(kind).map(ToString::to_string).unwrap_or_default());
    let is_search = usage.contains("baton search ");
    if is_search && error.kind() == ErrorKind::UnknownArgument && !flag.starts_with("--") {
        let tips = ["to leave sessions out, write not:WORD", "to search for a flag, write -- before it"];
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips.map(Into::into).into()));
    }
    error
}

/// A flag whose value is optional takes it only after `=`. If the word after such a flag looks like its
/// value, it was not meant for the argument that would get it.
pub fn refuse_detached_value(flag: &str, is_value: impl Fn(&str) -> bool) -> Result<(), AppError> {
    let words = std::env::args_os().take_while(|word| word != "--");
    let next = words.skip_while(|word| word != flag).nth(1).and_then(|word| word.into_string().ok());
    next.filter(|word| is_value(word)).map_or(Ok(()), |value| {
        Err(AppError::usage(format!("{flag} takes its value after an equals sign"))
            .hint(format!("write {flag}={value}, or move {flag} if {value:?} is not its value")))
    })
}

pub fn agent_parser(agents: impl IntoIterator<Item = Agent>) -> impl TypedValueParser<Value = Agent> {
    let names = PossibleValuesParser::new(agents.into_iter().map(Agent::name));
    names.try_map(|name| Agent::named(&name).ok_or("unknown agent"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_line_is_consistent() {
        Cli::command().debug_assert();
    }
}
