//! Which agents have room, and where the tokens went.

use baton_agents::{Agent, Source};
use baton_history::usage::{Account, Ledger, Prices, limit_of};
use baton_history::{Catalog, Filter, Listed, Progress};
use baton_session::{Limit, Tokens, UsageWindow};
use baton_state::Env;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

pub use baton_history::usage::{Grouping, UsageRow};

use crate::{App, AppError};

#[derive(Debug)]
pub struct UsageRequest {
    /// Only this session and its subagents.
    pub session: Option<String>,
    /// Its times apply to each model call, and the rest to the session that a call was made for.
    pub filter: Filter,
    pub by: Grouping,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UsageReport {
    pub total: Tokens,
    /// What the rows are grouped by.
    pub by: Grouping,
    pub rows: Vec<UsageRow>,
    /// One for each agent that has said anything of its limit.
    pub limits: Vec<AgentLimit>,
    /// The date of baton's own table of prices.
    pub prices_as_of: &'static str,
    pub warnings: Vec<String>,
    /// The agents that are installed, and of whose limits nothing is known.
    #[serde(skip)]
    pub silent_agents: Vec<Agent>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentLimit {
    pub agent: &'static str,
    /// Whether it has no room now. A limit with no stated end is taken to last an hour.
    pub limited: bool,
    /// When the limit ends or ended. Null if the agent had room, or did not say.
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
    /// When the agent said this.
    #[schemars(with = "String")]
    pub seen_at: Timestamp,
    pub windows: Vec<UsageWindow>,
}

impl AgentLimit {
    /// What follows the agent's name in a sentence.
    pub fn describe(&self, now: Timestamp) -> String {
        match (self.limited, self.resets_at) {
            (true, Some(end)) => format!("at its limit until {}", clock_time(end, now)),
            (true, None) => "at its limit, and did not say for how long".to_owned(),
            (false, _) => "has room".to_owned(),
        }
    }
}

/// The same calls, summed up in each way that the web view shows.
pub struct UsageCharts {
    /// For each agent in `by_agent`, in that order.
    pub by_day: Vec<Vec<UsageRow>>,
    pub by_agent: Vec<UsageRow>,
    pub by_project: Vec<UsageRow>,
    pub by_model: Vec<UsageRow>,
    pub limits: Vec<AgentLimit>,
    pub silent_agents: Vec<Agent>,
    pub prices_as_of: &'static str,
}

impl App {
    pub fn usage(
        &self,
        request: &UsageRequest,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<UsageReport, AppError> {
        let (prices, view) = (Prices::load(&self.env)?, self.agent_view()?);
        let named = request.session.as_deref().map(|name| self.resolve(Some(name))).transpose()?;
        if named.as_ref().is_some_and(|source| !source.is_in_store()) {
            return Err(AppError::usage(
                "`usage` counts the sessions in the agents' own folders, and this is a file",
            )
            .hint("`baton brief FILE` gives the tokens of a file"));
        }
        let mut catalog = self.catalog(&[]);
        let ledger = Ledger::of(&mut catalog, progress);
        let Filter { since, until, .. } = request.filter;
        let sessions = Filter { since: None, until: None, subagents: true, ..request.filter.clone() };
        let is_wanted = |account: &&Account| {
            let is_named = |named: &Source| {
                let is_it =
                    |each: &Listed| each.source.key == named.key && each.source.agent() == named.agent();
                ledger.ancestry(account).any(is_it)
            };
            let Listed { source, summary } = ledger.top_level(account);
            named.as_ref().is_none_or(is_named)
                && sessions.matches(&summary.session)
                && view.as_ref().is_none_or(|view| view.may_see(source, &summary.session).unwrap_or(false))
        };
        let accounts: Vec<&Account> = ledger.accounts().filter(is_wanted).collect();
        let period = since.unwrap_or(Timestamp::MIN)..=until.unwrap_or(Timestamp::MAX);
        let mut rows = ledger.rows(&self.env, &accounts, &period, request.by, &prices);
        if view.is_some() {
            // A title may hold a secret, and a warning may name a private session's file.
            rows.iter_mut().for_each(|row| row.title = None);
            catalog.warnings.clear();
        }
        let (limits, silent_agents) = self.limits(&mut catalog, &request.filter.agents);
        Ok(UsageReport {
            total: rows.iter().map(|row| row.tokens).sum(),
            by: request.by,
            rows,
            limits,
            prices_as_of: Prices::DATE,
            warnings: catalog.warnings,
            silent_agents,
        })
    }

    /// Only for the user, since it leaves no session out.
    pub(crate) fn usage_charts(
        &self,
        mut catalog: Catalog,
        since: Option<Timestamp>,
    ) -> Result<UsageCharts, AppError> {
        let (prices, ledger) = (Prices::load(&self.env)?, Ledger::of(&mut catalog, &mut |_| {}));
        let period = since.unwrap_or(Timestamp::MIN)..=Timestamp::MAX;
        let rows = |agent: Option<&str>, by| {
            let is_of_agent = |account: &&Account| {
                agent.is_none_or(|agent| ledger.top_level(account).summary.session.agent == agent)
            };
            ledger.rows(
                &self.env,
                &Vec::from_iter(ledger.accounts().filter(is_of_agent)),
                &period,
                by,
                &prices,
            )
        };
        let (by_agent, (limits, silent_agents)) =
            (rows(None, Grouping::Agent), self.limits(&mut catalog, &[]));
        Ok(UsageCharts {
            by_day: by_agent.iter().map(|agent| rows(Some(&agent.key), Grouping::Day)).collect(),
            by_agent,
            by_project: rows(None, Grouping::Project),
            by_model: rows(None, Grouping::Model),
            limits,
            silent_agents,
            prices_as_of: Prices::DATE,
        })
    }

    fn limits(&self, catalog: &mut Catalog, only: &[Agent]) -> (Vec<AgentLimit>, Vec<Agent>) {
        let (mut known, mut silent) = (Vec::new(), Vec::new());
        for &agent in Agent::ALL.iter().filter(|agent| only.is_empty() || only.contains(agent)) {
            match limit_of(catalog, agent) {
                Some(limit) => known.push(AgentLimit {
                    agent: agent.name(),
                    limited: limit.holds_at(self.env.now()),
                    resets_at: limit.stated_reset(),
                    seen_at: limit.seen_at,
                    windows: limit.windows,
                }),
                None => silent.extend(agent.program(&self.env).is_ok().then_some(agent)),
            }
        }
        (known, silent)
    }

    /// The agents that a session could be handed to, but that have no room now.
    pub fn limited_agents(&self) -> Vec<Agent> {
        Agent::writable().filter(|agent| current_limit(&self.env, *agent).is_some()).collect()
    }
}

/// `None` if the agent has room, as far as is known.
pub(crate) fn current_limit(env: &Env, agent: Agent) -> Option<Limit> {
    limit_of(&mut Catalog::discover(env, &[agent]), agent).filter(|limit| limit.holds_at(env.now()))
}

/// The first installed agent that has room, other than those in `except`.
pub(crate) fn agent_with_room(env: &Env, except: &[Agent]) -> Option<Agent> {
    let mut others = Agent::writable().filter(|agent| !except.contains(agent));
    others.find(|agent| agent.program(env).is_ok() && current_limit(env, *agent).is_none())
}

/// Such as "Codex is at its usage limit until 14:30".
pub fn describe_limit(agent: Agent, limit: &Limit, now: Timestamp) -> String {
    match limit.stated_reset() {
        Some(end) => format!("{} is at its usage limit until {}", agent.label(), clock_time(end, now)),
        None => format!("{} is at its usage limit, and did not say for how long", agent.label()),
    }
}

/// The local time, after its day unless that is today.
pub fn clock_time(time: Timestamp, now: Timestamp) -> String {
    let zone = TimeZone::system();
    let (time, today) = (zone.to_datetime(time), zone.to_datetime(now).date());
    time.strftime(if time.date() == today { "%H:%M" } else { "%a %-d %b, %H:%M" }).to_string()
}
