//! The top of the command line, and the arguments that several commands share.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source};
use baton_handoff::bundle::{Bundle, is_bundle};
use baton_handoff::inbox::{self, Shelf};
use baton_history::{Filter, Project};
use baton_state::{Env, Flag};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde_json::{Value, json};

use crate::Context;
use crate::commands::Command;
use crate::error::CliError;
use crate::language;
use crate::ui::ask;

/// Pass a coding agent's session to any other agent
///
/// baton reads the histories of Claude Code, Codex, OpenCode, Gemini CLI and Pi, and continues a
/// session from one in any other, tool calls included. It never changes an agent's own sessions.
///
/// With no command, it opens a picker: type to search, Enter to resume, Tab to continue in another
/// agent. When piped, it prints the list instead.
#[derive(Debug, Parser)]
#[command(
    name = "baton",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  baton                      Pick a session, and resume it in any agent
  baton demo                 See a hand-off, with no agent installed
  baton resume --in codex    Continue this directory's latest session in Codex
  baton list --project .     This project's sessions, from every agent
  baton brief 3f2a           Where the session whose id starts or ends with 3f2a stands"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,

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
        }
        let matches = command.try_get_matches();
        if matches.as_ref().is_err_and(|error| error.kind() == ErrorKind::DisplayHelp) {
            let words = std::env::args_os().skip(1).filter_map(|word| word.into_string().ok());
            if let Some(mut translated) = language::help::find(Self::command(), words) {
                translated.print_help()?;
                std::process::exit(0);
            }
        }
        Self::from_arg_matches(&matches?)
    }

    /// The flags that override a setting.
    pub fn flags(&self) -> Vec<Flag> {
        let given = [
            ("--color", "ui.color", self.color.clone()),
            ("--no-pager", "ui.pager", self.no_pager.then(|| "never".to_owned())),
            ("--budget", "resume.budget", self.command.as_ref().and_then(Command::budget)),
        ];
        given.into_iter().filter_map(|(name, key, value)| Some(Flag { name, key, value: value? })).collect()
    }
}

pub fn agent_parser() -> impl TypedValueParser<Value = Agent> {
    let names = PossibleValuesParser::new(Agent::ALL.iter().map(|agent| agent.name()));
    names.try_map(|name| Agent::named(&name).ok_or("unknown agent"))
}

#[derive(Debug, Args)]
pub struct SessionArg {
    /// An id, a unique start or end of one, AGENT:ID, inbox:ID, a transcript or a bundle [default: the
    /// newest session of this directory]
    #[arg(value_name = "SESSION")]
    reference: Option<String>,
}

/// A session, and the bundle that it is in.
pub struct Named {
    pub source: Source,
    pub bundle: Option<Bundle>,
}

impl SessionArg {
    /// Like [`Self::resolve`], and it also takes a bundle, which must be intact, or a received item.
    pub fn open(&self, context: &Context, except: Option<Agent>) -> Result<Named, CliError> {
        let (env, reference) = (&context.env, self.reference.as_deref().unwrap_or_default());
        let received = |item: Result<_, inbox::Error>| Ok::<_, CliError>(Shelf(env).bundle(&item?)?);
        let path = match self.bundle_path(env) {
            Some(path) => path,
            None if reference.starts_with(Shelf::PREFIX) => received(Shelf(env).find(reference))?,
            None => match self.resolve(env, except) {
                Ok(source) => return Ok(Named { source, bundle: None }),
                // The prefix can be left out where no session has such an id.
                Err(error) if error.is_not_found() => {
                    received(Ok(Shelf(env).find(reference).map_err(|_| error)?))?
                }
                Err(error) => return Err(error),
            },
        };
        crate::interruption::clean_up_on_signal()?;
        Named::bundle(context, &path)
    }

    pub fn url(&self) -> Option<&str> {
        self.reference.as_deref().filter(|text| text.starts_with("https://") || text.starts_with("http://"))
    }

    pub fn reference(&self) -> Option<&str> {
        self.reference.as_deref()
    }

    pub fn bundle_path(&self, env: &Env) -> Option<PathBuf> {
        self.reference
            .as_ref()
            .map(|reference| env.resolve(Path::new(reference)))
            .filter(|path| is_bundle(path))
    }

    /// With no reference, sessions of `except` are passed over.
    pub fn resolve(&self, env: &Env, except: Option<Agent>) -> Result<Source, CliError> {
        Ok(match &self.reference {
            Some(reference) => baton_history::resolve(env, reference)?,
            None => baton_history::newest_here(env, except)?,
        })
    }
}

impl Named {
    pub fn bundle(Context { env, settings, .. }: &Context, path: &Path) -> Result<Self, CliError> {
        let bundle = Bundle::open(env, settings, path, &mut |wanted| ask::unlock(env, wanted))?;
        Ok(Self { source: bundle.source.clone(), bundle: Some(bundle) })
    }

    /// What to tell someone who only reads it.
    pub fn warning(&self) -> Option<String> {
        Some(language::t!("doubtful-bundle", reason = language::reason(&self.bundle.as_ref()?.verdict)?))
    }

    /// For JSON: the verdict on its bundle, with what else that holds.
    pub fn details(&self) -> Option<Value> {
        let Bundle { verdict, manifest, note, record, .. } = self.bundle.as_ref()?;
        let mut details = json!(verdict);
        (details["note"], details["code"], details["handoff"]) =
            (json!(note), json!(manifest.code), record.clone());
        Some(details)
    }
}

#[derive(Debug, Default, Args)]
pub struct FilterArgs {
    /// Only this agent's sessions; repeat it or use commas for several
    #[arg(long = "agent", short, value_name = "AGENT", value_delimiter = ',', value_parser = agent_parser(), ignore_case = true)]
    agents: Vec<Agent>,

    /// Only sessions started in or below this directory; a bare name matches any directory so named
    #[arg(long, short, value_name = "DIR")]
    project: Option<String>,

    /// Only from this time on: 3h, 2d, 1w, yesterday, 2026-03-01 or 2026-03-01T14:00
    #[arg(long, value_name = "TIME")]
    since: Option<String>,

    /// Only up to this time; a date includes that day
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

impl FilterArgs {
    pub fn to_filter(&self, env: &Env, subagents: bool) -> Result<Filter, CliError> {
        // Finding the time zone takes a fifth as long as a whole search.
        let now = || env.now().to_zoned_datetime(TimeZone::system());
        let time = |flag: &str, text: &Option<String>, day_edge: fn(Date) -> DateTime| {
            let unreadable = |text: &str| {
                CliError::usage(format!("{flag} {text:?} is not a time"))
                    .hint("write an age like 3h, 2d or 1w, or a date like 2026-03-01")
            };
            text.as_deref()
                .map(|text| parse_time(text, &now(), day_edge).ok_or_else(|| unreadable(text)))
                .transpose()
        };
        Ok(Filter {
            agents: self.agents.clone(),
            project: self.project.as_deref().map(|project| Project::parse(env, project)),
            since: time("--since", &self.since, |day| day.at(0, 0, 0, 0))?,
            until: time("--until", &self.until, |day| day.at(23, 59, 59, 999_999_999))?,
            subagents,
        })
    }
}

/// A time without a zone is local. `day_edge` says which moment of a day a bare date means.
fn parse_time(text: &str, now: &ZonedDateTime, day_edge: fn(Date) -> DateTime) -> Option<Timestamp> {
    let local =
        |time: DateTime| time.to_zoned_datetime(now.time_zone().clone()).ok().map(|time| time.timestamp());
    let text = text.trim();
    match text.to_lowercase().as_str() {
        "today" => local(day_edge(now.date())),
        "yesterday" => local(day_edge(now.date().yesterday().ok()?)),
        _ if !text.contains(':') && text.contains('-') => local(day_edge(text.parse().ok()?)),
        age if !text.contains('-') => {
            Some(now.checked_sub(age.parse::<Span>().ok()?.abs()).ok()?.timestamp())
        }
        _ => text.parse().ok().or_else(|| local(text.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_line_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn times_are_ages_dates_or_instants() {
        let now = "2026-03-10T12:00:00Z"
            .parse::<Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(2)));
        let read = |text| parse_time(text, &now, |day| day.at(0, 0, 0, 0)).map(|time| time.to_string());
        assert_eq!(read("3h").unwrap(), "2026-03-10T09:00:00Z");
        assert_eq!(read("2 days ago").unwrap(), "2026-03-08T12:00:00Z");
        assert_eq!(read("Yesterday").unwrap(), "2026-03-08T22:00:00Z");
        assert_eq!(read("2026-03-01").unwrap(), "2026-02-28T22:00:00Z");
        assert_eq!(read("2026-03-01T14:00").unwrap(), "2026-03-01T12:00:00Z");
        assert_eq!(read("2026-03-01T14:00Z").unwrap(), "2026-03-01T14:00:00Z");
        assert_eq!(read("03/01/2026"), None);
    }
}
