//! The flags that say what another host may do.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_app::AppError;
use baton_app::hosts::GrantRequest;
use baton_link::Lookback;

use crate::args::{agent_parser, refuse_detached_value};

const MAX_DAYS: u32 = 36_500;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "What the other host may do")]
#[group(id = "grants")]
pub struct GrantArgs {
    /// Do everything below, and send bundles that are trusted like yours. For your own computers
    #[arg(long)]
    mine: bool,

    /// See, follow and message the sessions in this directory; can be repeated
    #[arg(long = "project", value_name = "DIR")]
    projects: Vec<PathBuf>,

    /// See, follow and message the sessions in every directory
    #[arg(long)]
    all_projects: bool,

    /// Start a turn in an idle session. Without this, the host's messages wait for the next turn
    #[arg(long)]
    wake: bool,

    /// Read and search the past sessions of the shared projects, from every agent or only from AGENTS
    #[arg(long, value_name = "AGENTS", num_args = 0..=1, require_equals = true, value_delimiter = ',', ignore_case = true, value_parser = agent_parser(Agent::ALL.to_vec()))]
    history: Option<Vec<Agent>>,

    /// How far back the host may read past sessions: a number of days, or `all`. AGENT=DAYS is for one agent [default: 30]
    #[arg(long = "lookback", value_name = "DAYS", value_delimiter = ',', value_parser = agents_lookback)]
    lookbacks: Vec<(Option<Agent>, Lookback)>,

    /// Also read the prompts and tool output of past sessions, which `baton resume --host` needs
    #[arg(long)]
    full_history: bool,
}

impl GrantArgs {
    pub fn to_request(&self) -> Result<GrantRequest, AppError> {
        refuse_detached_value("--history", |word| word.split(',').all(|name| Agent::named(name).is_some()))?;
        Ok(GrantRequest {
            mine: self.mine,
            projects: self.projects.clone(),
            all_projects: self.all_projects,
            wake: self.wake,
            history: self.history.clone(),
            lookbacks: self.lookbacks.clone(),
            full_history: self.full_history,
        })
    }
}

fn agents_lookback(text: &str) -> Result<(Option<Agent>, Lookback), String> {
    let Some((agent, days)) = text.split_once('=') else { return Ok((None, lookback(text)?)) };
    Ok((Some(Agent::named(agent).ok_or_else(|| format!("no agent is named {agent:?}"))?), lookback(days)?))
}

fn lookback(text: &str) -> Result<Lookback, String> {
    let days =
        text.strip_suffix('d').unwrap_or(text).parse().ok().filter(|days| (1..=MAX_DAYS).contains(days));
    let all = text.eq_ignore_ascii_case("all").then_some(Lookback::All);
    days.map(Lookback::Days).or(all).ok_or_else(|| format!("give 1 to {MAX_DAYS} days, or `all`"))
}
