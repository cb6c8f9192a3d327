//! The flags that say what another host may do, and how grants are put into words.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_app::AppError;
use baton_link::{GrantChange, Lookback};
use baton_session::text::count;
use baton_state::Env;
use baton_state::hosts::Grants;

use crate::args::{agent_parser, refuse_detached_value};
use crate::ui::Ui;

const MAX_DAYS: u32 = 36_500;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "What the other host may do")]
#[group(id = "sharing")]
pub struct Args {
    /// Everything below, and its bundles count as yours. For your own machines
    #[arg(long)]
    mine: bool,

    /// See, follow and message the sessions in this directory; can be repeated
    #[arg(long = "project", value_name = "DIR")]
    projects: Vec<PathBuf>,

    /// The same, in every directory
    #[arg(long)]
    all_projects: bool,

    /// Start a turn in an idle session. Without this its messages wait for the next turn
    #[arg(long)]
    wake: bool,

    /// Read and search those projects' past sessions, of all agents or of these
    #[arg(long, value_name = "AGENTS", num_args = 0..=1, require_equals = true, value_delimiter = ',', ignore_case = true, value_parser = agent_parser())]
    history: Option<Vec<Agent>>,

    /// How far back history goes: a number of days, or `all` [default: 30]
    #[arg(long, value_name = "DAYS", value_parser = lookback)]
    lookback: Option<Lookback>,

    /// History with prompts and tool output, which `baton resume --host` needs
    #[arg(long)]
    full_history: bool,
}

impl Args {
    /// A directory that is granted must exist, so that a slip is noticed.
    pub fn to_grant(&self, env: &Env) -> Result<GrantChange, AppError> {
        if let Some(missing) = self.projects.iter().find(|project| !env.resolve(project).is_dir()) {
            return Err(AppError::usage(format!("{} is not a directory", missing.display())));
        }
        self.sharing(env)
    }

    pub fn to_take(&self, env: &Env) -> Result<GrantChange, AppError> {
        match self.lookback {
            Some(_) => {
                Err(AppError::usage("a lookback cannot be denied").hint("set it with `baton peers allow`"))
            }
            None => self.sharing(env),
        }
    }

    fn sharing(&self, env: &Env) -> Result<GrantChange, AppError> {
        refuse_detached_value("--history", |word| word.split(',').all(|name| Agent::named(name).is_some()))?;
        // Agents record their directory with no links in it.
        let real = |project: &PathBuf| {
            let path = env.resolve(project);
            path.canonicalize().unwrap_or(path).to_string_lossy().into_owned()
        };
        Ok(GrantChange {
            projects: self.projects.iter().map(real).collect(),
            all_projects: self.all_projects,
            wake: self.wake,
            history: self
                .history
                .as_ref()
                .map(|all| all.iter().map(|agent| agent.name().to_owned()).collect()),
            lookback: self.lookback,
            full_history: self.full_history,
            mine: self.mine,
        })
    }
}

fn lookback(text: &str) -> Result<Lookback, String> {
    let days =
        text.strip_suffix('d').unwrap_or(text).parse().ok().filter(|days| (1..=MAX_DAYS).contains(days));
    let all = text.eq_ignore_ascii_case("all").then_some(Lookback::All);
    days.map(Lookback::Days).or(all).ok_or_else(|| format!("give 1 to {MAX_DAYS} days, or `all`"))
}

/// One line for each thing that a host may do.
pub fn describe(ui: &Ui, grants: &Grants) -> Vec<String> {
    let Grants { projects, wake, history, lookback_days, full_history, mine } = grants;
    let mut lines = vec![match &projects[..] {
        [] => "see no session here".to_owned(),
        _ if grants.covers(None) => {
            "see, follow and message every session here that is not private".to_owned()
        }
        _ => {
            let all: Vec<String> = projects.iter().map(|project| ui.tilde(project)).collect();
            format!("see, follow and message the sessions in {}", all.join(", "))
        }
    }];
    lines.extend(wake.then(|| "start a turn in an idle session".to_owned()));
    if !history.is_empty() {
        let period = lookback_days
            .map_or("all".to_owned(), |days| format!("the last {}", count(days as usize, "day")));
        let depth = if *full_history { "with" } else { "without" };
        let unused = if projects.is_empty() { ", once it has a project" } else { "" };
        lines.push(format!(
            "read {period} of those sessions' history ({}), {depth} prompts and tool output{unused}",
            history.join(", ")
        ));
    }
    lines.extend(mine.then(|| "fetch a session's code, and send bundles that count as yours".to_owned()));
    lines
}
