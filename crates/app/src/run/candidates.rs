//! The agents that the user has allowed for a run, and when each has room.

use baton_agents::Agent;
use baton_history::usage::record_limit;
use baton_session::Limit;
use baton_state::Env;
use baton_state::Settings;
use jiff::{SignedDuration, Timestamp};

use super::{RunRequest, RunScreen};
use crate::usage::{agent_with_room, current_limit};
use crate::{App, AppError, ErrorCode};

/// Clocks differ, and a request that is a moment early would be refused again.
const RESET_MARGIN: SignedDuration = SignedDuration::from_secs(3);
/// A reset may come late. An agent is left alone for at least this long after each start in a row that did no work.
/// After one more, it is not tried again until another agent has done some.
const RETRY_PAUSES: [SignedDuration; 3] =
    [SignedDuration::from_secs(10), SignedDuration::from_mins(1), SignedDuration::from_mins(5)];

struct Candidate {
    agent: Agent,
    /// The end of the last limit that it met in this run.
    limited_until: Option<Timestamp>,
    /// How often it was started and did no work, since any agent last did some.
    fruitless_starts: usize,
}

impl Candidate {
    fn new(agent: Agent) -> Self {
        Self { agent, limited_until: None, fruitless_starts: 0 }
    }

    fn note_limit(&mut self, ends_at: Option<Timestamp>, now: Timestamp) {
        let pause = RETRY_PAUSES.iter().take(self.fruitless_starts).next_back().copied().unwrap_or_default();
        let after = |time: Timestamp, pause| time.checked_add(pause).unwrap_or(time);
        self.limited_until =
            Some(after(ends_at.unwrap_or(now).max(now), RESET_MARGIN).max(after(now, pause)));
    }

    fn is_worth_trying(&self) -> bool {
        self.fruitless_starts <= RETRY_PAUSES.len()
    }

    fn has_room_at(&self, env: &Env) -> Timestamp {
        let recorded = current_limit(env, self.agent).and_then(|limit| limit.ends_at());
        recorded.max(self.limited_until).unwrap_or(Timestamp::MIN)
    }
}

pub(super) struct Candidates {
    /// Best first, and never empty.
    agents: Vec<Candidate>,
    /// The user named no agent to move to, and has not refused one.
    may_ask: bool,
}

impl Candidates {
    /// `own` is the agent of the task that is to be resumed.
    pub fn new(app: &App, request: &RunRequest, own: Option<Agent>) -> Result<Self, AppError> {
        let env = &app.env;
        let then = if request.then.is_empty() { agents_in(&app.settings)? } else { request.then.clone() };
        let first = match request.agent {
            Some(named) => named,
            None if !request.arguments.is_empty() => {
                return Err(AppError::usage("name the agent that the arguments are for")
                    .hint("for example: baton run claude -- --model opus"));
            }
            None => default_agent(env, own, &then)?,
        };
        let mut agents: Vec<Candidate> = Vec::new();
        for agent in [first].into_iter().chain(own.filter(|_| request.agent.is_none())).chain(then.clone()) {
            // A name that is wrong should come to light now, and not in the night.
            agent.program(env).map_err(not_installed)?;
            if agents.iter().all(|known| known.agent != agent) {
                agents.push(Candidate::new(agent));
            }
        }
        Ok(Self { agents, may_ask: then.is_empty() })
    }

    pub fn first(&self) -> Agent {
        self.agents[0].agent
    }

    pub fn count(&self) -> usize {
        self.agents.len()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.agents.iter().map(|each| each.agent.name()).collect()
    }

    pub fn note_start(&mut self, agent: Agent, has_worked: bool) {
        for each in &mut self.agents {
            each.fruitless_starts =
                if has_worked { 0 } else { each.fruitless_starts + usize::from(each.agent == agent) };
        }
    }

    pub fn note_limit(&mut self, env: &Env, agent: Agent, limit: &Limit) {
        for limited in self.agents.iter_mut().filter(|each| each.agent == agent) {
            limited.note_limit(limit.ends_at(), Timestamp::now());
        }
        if let Err(error) = record_limit(env, agent, limit) {
            tracing::debug!(%error, "other commands will not know of this limit");
        }
    }

    /// The best agent that has room `now`, or else the one that has room soonest, with that time.
    pub fn soonest(&self, env: &Env, now: Timestamp) -> Option<(Agent, Timestamp)> {
        let left = self.agents.iter().filter(|each| each.is_worth_trying());
        left.map(|each| (each.agent, each.has_room_at(env).max(now))).min_by_key(|(_, at)| *at)
    }

    /// The first choice, and when it has room again.
    pub fn way_back(&self, env: &Env) -> Option<(Agent, Timestamp)> {
        let first = &self.agents[0];
        first.limited_until.map(|_| (first.agent, first.has_room_at(env)))
    }

    /// If none of the agents has room, offers one that has. It is allowed from then on.
    pub fn ask_for_another(
        &mut self,
        env: &Env,
        request: &RunRequest,
        screen: &dyn RunScreen,
    ) -> Result<Option<Agent>, AppError> {
        let (now, known) = (Timestamp::now(), Vec::from_iter(self.agents.iter().map(|each| each.agent)));
        let should_ask =
            self.may_ask && !request.is_headless && self.soonest(env, now).is_none_or(|(_, at)| at > now);
        let Some(other) = should_ask.then(|| agent_with_room(env, &known)).flatten() else { return Ok(None) };
        self.may_ask = screen.suggest(format!("Go on in {}?", other.label()).into())? == Some(true);
        self.agents.extend(self.may_ask.then(|| Candidate::new(other)));
        Ok(self.may_ask.then_some(other))
    }
}

/// With no agent named anywhere, it is the only one that is installed, or else the one last used in this checkout.
fn default_agent(env: &Env, own: Option<Agent>, then: &[Agent]) -> Result<Agent, AppError> {
    let own = own.filter(|own| Agent::runnable().any(|agent| agent == *own));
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

/// Those of the setting `run.then`.
pub(crate) fn agents_in(settings: &Settings) -> Result<Vec<Agent>, AppError> {
    let words = settings.run_then();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_whose_reset_never_comes_is_tried_less_and_less_often_and_then_left() {
        let (agent, now) = (Agent::named("claude").unwrap(), Timestamp::UNIX_EPOCH);
        let other = Agent::named("codex").unwrap();
        let mut candidates = Candidates { agents: vec![Candidate::new(agent)], may_ask: false };
        let pauses = [true, false, false, false, false].map(|has_worked| {
            candidates.note_start(agent, has_worked);
            let only = &mut candidates.agents[0];
            only.note_limit(Some(now), now);
            only.limited_until.filter(|_| only.is_worth_trying()).map(Timestamp::as_second)
        });
        assert_eq!(pauses, [Some(3), Some(10), Some(60), Some(300), None]);
        candidates.note_start(other, true);
        assert!(candidates.agents[0].is_worth_trying());
    }
}
