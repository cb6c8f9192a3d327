//! One start of one agent, until it ends or baton ends it.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use baton_agents::run::Start;
use baton_agents::{Agent, Source, Transcript};
use baton_os::FileError;
use baton_os::process::{Foreground, Process};
use baton_os::terminal::Terminal;
use baton_session::{Brief, Ending, Limit};
use baton_state::Env;
use jiff::Timestamp;

use super::output::AgentOutput;
use super::window::{Status, Window};
use super::{Leg, RunRequest, RunScreen};
use crate::AppError;

/// The pause between two looks at the agent is this many times as long as a look takes, within these bounds.
const PAUSE_PER_LOOK: u32 = 100;
const MIN_PAUSE: Duration = Duration::from_millis(400);
const MAX_PAUSE: Duration = Duration::from_secs(3);
/// A limit must hold for this long, since an agent may get round it by itself, with another model.
const SETTLING_TIME: Duration = Duration::from_millis(1_500);

pub(super) struct LegPlan<'a> {
    pub agent: Agent,
    pub cwd: PathBuf,
    pub session: Option<String>,
    pub prompt: Option<&'a str>,
    pub arguments: Vec<String>,
    /// The agent to offer the way back to, from this time on.
    pub way_back: Option<(Agent, Timestamp)>,
}

pub(super) struct LegOutcome {
    pub leg: Leg,
    pub source: Option<Source>,
    pub has_worked: bool,
    /// The agent ended by itself and without a failure, as it does when the user quits it.
    pub was_quit: bool,
    pub end: LegEnd,
}

pub(super) enum LegEnd {
    Exited(ExitStatus),
    Limited(Limit),
    /// The agent has had the prompt's turn, and its window is still to be opened.
    TurnTaken(ExitStatus),
}

pub(super) fn run(
    env: &Env,
    request: &RunRequest,
    plan: &LegPlan<'_>,
    screen: &dyn RunScreen,
) -> Result<LegOutcome, AppError> {
    let LegPlan { agent, prompt, .. } = *plan;
    let (env, folder) = (&env.clone().with_cwd(&plan.cwd), env.temporary_folder("baton-run-")?);
    let (session, is_headless, program) = (plan.session.as_deref(), request.is_headless, agent.program(env)?);
    let start = Start { session, prompt, is_headless, arguments: &plan.arguments, folder: folder.path() };
    let invocation = agent.invocation(env, &start)?;
    invocation.warning.into_iter().for_each(|warning| screen.warn(warning.into()));
    if invocation.is_one_turn {
        screen.say(&format!("{} works on the prompt first, and then opens its window.", agent.label()));
    }

    let mut command = env.command_in(&program, &plan.cwd);
    command.args(invocation.arguments).envs(invocation.variables);
    let output = match is_headless {
        true => AgentOutput::redirect(
            &mut command,
            folder.path(),
            prompt.unwrap_or_default(),
            request.keeps_stdout,
        )?,
        false => AgentOutput::default(),
    };
    let (terminal, window) =
        (Terminal::remember().filter(|_| !is_headless), Window::new(env, agent, invocation.observer));
    let child = Foreground::start(&mut command).map_err(FileError::at("start", &program))?;
    let way_back = plan.way_back;
    let mut running = RunningAgent { agent, child, window, output, terminal, way_back, screen };
    let end = match running.supervise().map_err(FileError::at("wait for", &program))? {
        LegEnd::Exited(status) if invocation.is_one_turn && !running.child.was_signalled() => {
            LegEnd::TurnTaken(status)
        }
        end => end,
    };
    tracing::debug!(?agent, is_limited = matches!(end, LegEnd::Limited(_)), "a leg has ended");

    let current = running.window.current().map(|(_, session)| session);
    let stored = current.and_then(|session| session.stored.as_ref());
    let (source, id) = stored.map(|(source, summary)| (source.clone(), summary.session.id.clone())).unzip();
    let leg =
        Leg { agent: agent.name(), id: id.or(plan.session.clone()), ended: ending(&end, source.as_ref()) };
    let has_worked = current.is_some_and(|session| session.has_worked);
    let was_quit =
        matches!(end, LegEnd::Exited(status) if status.success()) && !running.child.was_signalled();
    Ok(LegOutcome { leg, source, has_worked, was_quit, end })
}

struct RunningAgent<'a> {
    agent: Agent,
    child: Foreground,
    window: Window<'a>,
    output: AgentOutput,
    terminal: Option<Terminal>,
    way_back: Option<(Agent, Timestamp)>,
    screen: &'a dyn RunScreen,
}

impl RunningAgent<'_> {
    /// The agent's processes have ended by the time this returns.
    fn supervise(&mut self) -> io::Result<LegEnd> {
        let started = self.child.processes().first().copied();
        let end = match self.watch(started)? {
            LegEnd::Exited(status) => {
                self.window.look(started, &[]);
                // A user who quits at a limit has left. A headless agent ends there by itself.
                let has_failed =
                    !self.child.was_signalled() && (self.terminal.is_none() || !status.success());
                self.window.limit().filter(|_| has_failed).map_or(LegEnd::Exited(status), LegEnd::Limited)
            }
            end => end,
        };
        if !matches!(end, LegEnd::Exited(_)) {
            self.child.end(&self.window.servers())?;
            self.window.look(started, &[]);
            self.terminal.iter().try_for_each(Terminal::restore)?;
        }
        self.output.pass_on();
        Ok(end)
    }

    fn watch(&mut self, started: Option<Process>) -> io::Result<LegEnd> {
        let (mut pause, mut limited_since) = (MIN_PAUSE, None);
        let (mut earlier, mut shown) = (Status::Busy, None);
        loop {
            if let Some(status) = self.child.wait(pause)? {
                return Ok(LegEnd::Exited(status));
            }
            self.output.pass_on();
            let began = Instant::now();
            self.window.look(started, &self.child.processes());
            pause = (began.elapsed() * PAUSE_PER_LOOK).clamp(MIN_PAUSE, MAX_PAUSE);
            let status = self.window.status();
            limited_since = limited_since.or(Some(began)).filter(|_| matches!(status, Status::Limited(_)));
            match status.clone() {
                Status::Limited(limit)
                    if limited_since.is_some_and(|since| began - since >= SETTLING_TIME) =>
                {
                    return Ok(LegEnd::Limited(limit));
                }
                Status::Limited(_) => pause = MIN_PAUSE,
                // An agent that has only just changed its state may still be drawing.
                _ if status == earlier => self.show(self.news(&status), &mut shown)?,
                _ => {}
            }
            earlier = status;
        }
    }

    fn news(&self, status: &Status) -> Option<String> {
        let label = self.agent.label();
        match status {
            Status::Busy => self
                .window
                .limit()
                .map(|_| format!("{label} is at its limit. The task moves on once nothing is running here.")),
            Status::BetweenTurns => {
                let (first, _) = self.way_back.filter(|(_, has_room_at)| *has_room_at <= Timestamp::now())?;
                let has_worked = self.window.current()?.1.has_worked;
                has_worked
                    .then(|| format!("{} has room again. To go back to it, quit {label}.", first.label()))
            }
            Status::Limited(_) => None,
        }
    }

    /// It reads no key, since the user may be writing a prompt.
    fn show(&self, news: Option<String>, shown: &mut Option<String>) -> io::Result<()> {
        let Some(terminal) = self.terminal.as_ref().filter(|_| news != *shown) else { return Ok(()) };
        *shown = news;
        match shown {
            Some(news) => self.child.while_paused(|| self.screen.show_over_agent(news)),
            None => terminal.ask_for_redraw()?,
        }
        Ok(())
    }
}

fn ending(end: &LegEnd, source: Option<&Source>) -> Ending {
    let recorded = || {
        let Transcript { outline, mut bodies, .. } = source?.open().ok()?;
        Some(Brief::of(&outline, None, &[], &mut bodies).ok()?.ended)
    };
    match (end, recorded()) {
        (LegEnd::Limited(_), _) => Ending::RateLimited,
        // Not every agent records a failure.
        (LegEnd::Exited(status) | LegEnd::TurnTaken(status), Some(Ending::Finished) | None)
            if !status.success() =>
        {
            Ending::Failed
        }
        (_, recorded) => recorded.unwrap_or(Ending::Unknown),
    }
}
