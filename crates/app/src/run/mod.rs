//! `baton run`: an agent in this terminal, and the next one when that meets its usage limit.
//!
//! A leg is one start of one agent. A leg's processes have ended before the next leg's copy is written, so two
//! agents are never at work on the task. All that a later `baton resume` needs is in the agents' own sessions.

mod candidates;
mod leg;
mod output;
mod window;

use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use baton_agents::{Agent, Source};
use baton_handoff::{ResumeOptions, Resumed, whereabouts};
use baton_history::Task;
use baton_session::{CARRY_ON, Ending, Limit};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, ErrorCode, Prompter, usage};
use candidates::Candidates;
pub(crate) use candidates::agents_in;
use leg::{LegEnd, LegOutcome, LegPlan};

/// Time enough to read what happened and press a key.
const COUNTDOWN: Duration = Duration::from_secs(5);
const MAX_HEADLESS_LEGS: usize = 24;

#[derive(Debug)]
pub struct RunRequest {
    /// `None` for the task's own agent, or else the first that has room.
    pub agent: Option<Agent>,
    /// The agents to move to, best first. Empty for those of the settings.
    pub then: Vec<Agent>,
    /// The task to go on with: by one of its sessions, or else this checkout's newest. `None` starts a new one.
    pub resume: Option<Option<String>>,
    pub prompt: Option<String>,
    pub is_headless: bool,
    /// Standard output is for baton's own result, so a headless agent's goes to standard error.
    pub keeps_stdout: bool,
    /// The longest wait for a reset.
    pub max_wait: Option<Duration>,
    /// For the first agent. Empty for those of the settings.
    pub arguments: Vec<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct RunReport {
    /// One for each time that an agent was started, in order.
    pub legs: Vec<Leg>,
    /// How the last agent ended, if it did so by itself.
    #[serde(skip)]
    pub exit: Option<ExitStatus>,
    /// Why baton did not go on, if it did not.
    #[serde(skip)]
    pub failure: Option<AppError>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Leg {
    pub agent: &'static str,
    /// Null if the agent stored no session.
    pub id: Option<String>,
    pub ended: Ending,
}

/// What the front end shows and asks between one agent and the next.
pub trait RunScreen: Prompter {
    fn say(&self, news: &str);

    fn resumed(&self, resumed: &Resumed) -> Result<(), AppError>;

    /// Returns at `end`, or earlier with false if a key has stopped it. `action` is what happens then.
    fn wait(&self, action: &str, end: Timestamp, takes_keys: bool) -> Result<bool, AppError>;

    /// Writes on the last line of a running agent's screen, where it stays until the agent draws there.
    fn show_over_agent(&self, news: &str);
}

impl App {
    /// Fails only if no agent was started. Any later failure is in the report.
    pub fn run(&self, request: &RunRequest, screen: &dyn RunScreen) -> Result<RunReport, AppError> {
        self.refuse_inside_agent("run")?;
        let head = request.resume.as_ref().map(|name| self.head_of_named(name.as_deref())).transpose()?;
        let candidates = Candidates::new(self, request, head.as_ref().and_then(Source::agent))?;
        let mut run = Run { app: self, request, screen, candidates, report: RunReport::default() };
        match run.legs(head) {
            Err(error) if run.report.legs.is_empty() => Err(error),
            ended => Ok(RunReport { failure: ended.err(), ..run.report }),
        }
    }

    fn head_of_named(&self, name: Option<&str>) -> Result<Source, AppError> {
        let explain = |error: AppError| match name.and_then(Agent::named).filter(|_| error.is_not_found()) {
            Some(agent) => error
                .without_hints()
                .hint(format!("put the agent first: baton run {} --resume", agent.name())),
            None => error,
        };
        self.head_to_run(&self.resolve(name).map_err(explain)?)
    }

    /// The session with the latest work of `source`'s task. It fails if another window is at work on that.
    fn head_to_run(&self, source: &Source) -> Result<Source, AppError> {
        if source.agent().is_none() {
            return Err(AppError::usage(
                "`run --resume` takes a session of one of your agents, and this is a file",
            )
            .hint("`baton resume FILE --in AGENT --no-launch` makes a session of it"));
        }
        let summary = source.read_summary()?;
        let task = Task::of(&self.env, source, &summary);
        let (head, summary) =
            task.later_than(&summary).map_or((source, &summary), |it| (&it.source, &it.summary));
        let copies = task.fresh_copies_of(summary).map(|copy| &copy.summary.session);
        match copies.chain([&summary.session]).find(|session| whereabouts::is_open(&self.env, session)) {
            Some(open) => Err(AppError::new(
                ErrorCode::Failed,
                format!("this task is open in another window, as {}", open.short_reference()),
            )
            .hint("close that window first, so that only one agent works on the task")),
            None => Ok(head.clone()),
        }
    }
}

struct Run<'a> {
    app: &'a App,
    request: &'a RunRequest,
    screen: &'a dyn RunScreen,
    candidates: Candidates,
    report: RunReport,
}

impl Run<'_> {
    fn legs(&mut self, mut head: Option<Source>) -> Result<(), AppError> {
        let request = self.request;
        let (mut agent, mut prompt) = (self.candidates.first(), request.prompt.as_deref());
        // A new task in a named agent starts as if that had been typed: the user may know of room that baton does not.
        let may_pass_over = self.candidates.count() > 1 && (head.is_some() || request.agent.is_none());
        let known_limit = may_pass_over.then(|| usage::current_limit(&self.app.env, agent)).flatten();
        if prompt.is_none() && (request.is_headless || known_limit.is_some()) {
            let summary = head.as_ref().map(Source::read_summary).transpose()?;
            prompt = summary.filter(|summary| summary.quota.is_stopped).map(|_| CARRY_ON);
        }
        if prompt.is_none() && request.is_headless {
            return Err(AppError::usage(
                "--headless needs --prompt, unless it resumes a task that met a limit",
            ));
        }
        if let Some(limit) = known_limit {
            self.note_limit(agent, &limit);
            agent = self.next_agent()?;
            head = head.map(|head| self.app.head_to_run(&head)).transpose()?;
        }
        loop {
            let LegOutcome { leg, source, has_worked, was_quit, end } =
                self.leg(agent, head.as_ref(), prompt)?;
            self.report.legs.push(leg);
            self.candidates.note_start(agent, has_worked);
            let limit = match end {
                LegEnd::Exited(_) if was_quit && source.is_some() && self.is_going_back(agent)? => None,
                LegEnd::Exited(status) => {
                    self.report.exit = Some(status);
                    return Ok(());
                }
                LegEnd::Limited(limit) => Some(limit),
                LegEnd::TurnTaken(_) => {
                    (head, prompt) = (source.or(head), None);
                    continue;
                }
            };
            limit.iter().for_each(|limit| self.note_limit(agent, limit));
            let unsaved =
                || format!("{} stored no session, so there is no task to go on with", agent.label());
            let source = source.ok_or_else(|| AppError::new(ErrorCode::Failed, unsaved()))?;
            let next = if limit.is_some() { self.next_agent() } else { Ok(self.candidates.first()) };
            agent = next.map_err(|error| error.hint(self.way_on(&source)))?;
            (head, prompt) = (Some(self.app.head_to_run(&source)?), limit.map(|_| CARRY_ON));
        }
    }

    fn note_limit(&mut self, agent: Agent, limit: &Limit) {
        self.screen.say(&format!("{}.", usage::describe_limit(agent, limit, Timestamp::now())));
        self.candidates.note_limit(&self.app.env, agent, limit);
    }

    /// The first choice and when it has room again, if the user can be offered to leave `agent` for it.
    fn way_back(&self, agent: Agent) -> Option<(Agent, Timestamp)> {
        let way_back = self.candidates.way_back(&self.app.env);
        way_back.filter(|(first, _)| *first != agent && !self.request.is_headless)
    }

    fn is_going_back(&self, agent: Agent) -> Result<bool, AppError> {
        match self.way_back(agent).filter(|(_, has_room_at)| *has_room_at <= Timestamp::now()) {
            Some((first, _)) => {
                let question = format!("{} has room again. Go back to it?", first.label());
                Ok(self.screen.suggest(question.into())? == Some(true))
            }
            None => Ok(false),
        }
    }

    fn way_on(&self, source: &Source) -> String {
        let name = baton_session::id::short(source.id.as_deref().unwrap_or(&source.key));
        let command = match self.candidates.count() {
            1 => format!("baton resume {name}"),
            _ => format!("baton run --resume {name} --then {}", self.candidates.names().join(",")),
        };
        format!("nothing is lost; `{command}` opens the task again")
    }

    fn leg(&self, agent: Agent, head: Option<&Source>, prompt: Option<&str>) -> Result<LegOutcome, AppError> {
        let App { env, settings, .. } = self.app;
        let options = ResumeOptions { will_launch: true, ..ResumeOptions::new(settings, Some(agent)) };
        let resumed = head.map(|head| baton_handoff::resume(env, head, &options)).transpose()?;
        resumed.iter().try_for_each(|resumed| self.screen.resumed(resumed))?;
        let (given, is_first_choice) = (&self.request.arguments, agent == self.candidates.first());
        let plan = LegPlan {
            agent,
            cwd: resumed.as_ref().map_or_else(|| env.cwd().to_owned(), |resumed| PathBuf::from(&resumed.cwd)),
            session: resumed.and_then(|resumed| resumed.id),
            prompt,
            arguments: match (is_first_choice && !given.is_empty(), self.report.legs.is_empty()) {
                (false, _) => settings.arguments(agent.name()),
                (true, true) => given.clone(),
                (true, false) => agent.lasting_arguments(given),
            },
            way_back: self.way_back(agent),
        };
        leg::run(env, self.request, &plan, self.screen)
    }

    /// Returns once that agent has room, and the user has had time to object.
    fn next_agent(&mut self) -> Result<Agent, AppError> {
        let give_up = |reason: String| Err(AppError::new(ErrorCode::Failed, reason));
        if self.request.is_headless && self.report.legs.len() >= MAX_HEADLESS_LEGS {
            return give_up(format!(
                "the task has met {MAX_HEADLESS_LEGS} usage limits, and is still not done"
            ));
        }
        if let Some(agreed) = self.candidates.ask_for_another(&self.app.env, self.request, self.screen)? {
            return Ok(agreed);
        }
        let now = Timestamp::now();
        let Some((agent, has_room_at)) = self.candidates.soonest(&self.app.env, now) else {
            return give_up("each agent met its usage limit again after every reset, and did no work".into());
        };
        let (wait, at) =
            (has_room_at.duration_since(now).unsigned_abs(), usage::clock_time(has_room_at, now));
        if self.request.max_wait.is_some_and(|longest| wait > longest) {
            return give_up(format!("no agent has room before {at}, which is later than --max-wait allows"));
        }
        if wait > COUNTDOWN {
            self.screen
                .say(&format!("No agent has room. The first to try again is {}, at {at}.", agent.label()));
        }
        let countdown = if self.request.is_headless { Duration::ZERO } else { COUNTDOWN };
        let end = has_room_at.max(now.checked_add(countdown).unwrap_or(now));
        match self.screen.wait(&format!("Going on in {}", agent.label()), end, !self.request.is_headless)? {
            true => Ok(agent),
            false => Err(AppError::new(ErrorCode::Declined, "A key stopped the countdown.")),
        }
    }
}
