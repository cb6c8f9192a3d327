//! The agents that the user has allowed for a run, and when each has room.

use baton_agents::Agent;
use baton_history::usage::record_limit;
use baton_session::Limit;
use baton_state::Env;
use jiff::{SignedDuration, Timestamp};

use super::{RunRequest, RunScreen};
use crate::usage::{agent_with_room, current_limit};
use crate::{App, AppError, ErrorCode};

/// Clocks differ, and a request that is a moment early would be refused again.
const RESET_MARGIN: SignedDuration = SignedDuration::from_secs(3);

pub(super) struct Candidates {
    /// Best first, and never empty. Each comes with the end of the last limit that it met in this run.
    agents: Vec<(Agent, Timestamp)>,
    /// The user named no agent to move to, and has not refused one.
    may_ask: bool,
}

impl Candidates {
    /// `own` is the agent of the task that is to be resumed.
    pub fn new(app: &App, request: &RunRequest, own: Option<Agent>) -> Result<Self, AppError> {
        let env = &app.env;
        let then = if request.then.is_empty() { from_settings(app)? } else { request.then.clone() };
        let first = match request.agent {
            Some(named) => named,
            None if !request.arguments.is_empty() => {
                return Err(AppError::usage("name the agent that the arguments are for")
                    .hint("for example: baton run claude -- --model opus"));
            }
            None => default_agent(env, own, &then)?,
        };
        let mut agents: Vec<(Agent, Timestamp)> = Vec::new();
        for agent in [first].into_iter().chain(own.filter(|_| request.agent.is_none())).chain(then.clone()) {
            // A name that is wrong should come to light now, and not in the night.
            agent.program(env).map_err(not_installed)?;
            if agents.iter().all(|(known, _)| *known != agent) {
                agents.push((agent, Timestamp::MIN));
            }
        }
        Ok(Self { agents, may_ask: then.is_empty() })
    }

    pub fn first(&self) -> Agent {
        self.agents[0].0
    }

    pub fn count(&self) -> usize {
        self.agents.len()
    }

    pub fn note_limit(&mut self, env: &Env, agent: Agent, limit: &Limit) {
        let now = Timestamp::now();
        let end = limit.ends_at().unwrap_or(now).max(now).checked_add(RESET_MARGIN).unwrap_or(now);
        self.agents.iter_mut().filter(|(known, _)| *known == agent).for_each(|(_, known)| *known = end);
        if let Err(error) = record_limit(env, agent, limit) {
            tracing::debug!(%error, "other commands will not know of this limit");
        }
    }

    /// The best agent that has room `now`, or else the one that has room soonest, with that time.
    pub fn soonest(&self, env: &Env, now: Timestamp) -> (Agent, Timestamp) {
        let times = self.agents.iter().map(|each| (each.0, has_room_at(env, *each).max(now)));
        times.min_by_key(|(_, at)| *at).unwrap_or((self.first(), now))
    }

    /// The first choice, and when it has room again.
    pub fn way_back(&self, env: &Env) -> Option<(Agent, Timestamp)> {
        let first = self.agents[0];
        (first.1 > Timestamp::MIN).then(|| (first.0, has_room_at(env, first)))
    }

    /// If none of the agents has room, offers one that has. It is allowed from then on.
    pub fn ask_for_another(
        &mut self,
        env: &Env,
        request: &RunRequest,
        screen: &dyn RunScreen,
    ) -> Result<Option<Agent>, AppError> {
        let (now, known) = (Timestamp::now(), Vec::from_iter(self.agents.iter().map(|(agent, _)| *agent)));
        let should_ask = self.may_ask && !request.is_headless && self.soonest(env, now).1 > now;
        let Some(other) = should_ask.then(|| agent_with_room(env, &known)).flatten() else { return Ok(None) };
        self.may_ask = screen.suggest(format!("Go on in {}?", other.label()).into())? == Some(true);
        self.agents.extend(self.may_ask.then_some((other, Timestamp::MIN)));
        Ok(self.may_ask.then_some(other))
    }
}

fn has_room_at(env: &Env, (agent, known): (Agent, Timestamp)) -> Timestamp {
    current_limit(env, agent).and_then(|limit| limit.ends_at()).map_or(known, |end| end.max(known))
}

/// With no agent named anywhere, it is the only one that is installed, or else the one last used in this checkout.
fn default_agent(env: &Env, own: Option<Agent>, then: &[Agent]) -> Result<Agent, AppError> {
    let named: Vec<Agent> = own.into_iter().chain(then.iter().copied()).collect();
    if let Some(agent) = named.iter().find(|agent| current_limit(env, **agent).is_none()).or(named.first()) {
        return Ok(*agent);
    }
    let newest_here = baton_history::Task::newest_here(env).ok().and_then(|task| task.head().source.agent());
    let installed: Vec<Agent> = Agent::runnable().filter(|agent| agent.program(env).is_ok()).collect();
    match installed[..] {
        [only] => Ok(only),
        _ => newest_here.filter(|agent| installed.contains(agent)).ok_or_else(|| {
            AppError::usage("name the agent to start").hint("for example: baton run claude --then codex")
        }),
    }
}

fn from_settings(app: &App) -> Result<Vec<Agent>, AppError> {
    let words = app.settings.run_then();
    let agent = |name: &str| {
        Agent::runnable().find(|agent| agent.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Vec::from_iter(Agent::runnable().map(Agent::name)).join(", ");
            AppError::usage(format!("the setting run.then has {name:?}, which is not one of {names}"))
        })
    };
    words
        .iter()
        .flat_map(|word| word.split(','))
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .map(agent)
        .collect()
}

fn not_installed(error: baton_agents::Error) -> AppError {
    match &error {
        baton_agents::Error::NotInstalled { install_command, .. } => AppError::of(ErrorCode::Failed, &error)
            .hint(format!("install it with `{install_command}`, or leave it out")),
        _ => error.into(),
    }
}
