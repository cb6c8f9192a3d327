//! An agent waits for its hooks, so this leaves all slow work to others, and never fails.

mod background;
mod task;

use std::io::{self, Write};
use std::time::Duration;

use baton_agents::Agent;
use baton_agents::live::{HookCall, HookPhase, Process};
use baton_app::AppError;
use baton_live::Client;
use baton_live::protocol::{Announcement, FetchedMessages, Message, Scope};
use baton_session::{SessionKey, frame, text};
use baton_state::Env;
use serde_json::Value;

use super::daemon::own_program;
use crate::args::agent_parser;

/// For each call to the daemon, which takes about a millisecond unless it has to be started.
const TIMEOUT: Duration = Duration::from_millis(1000);
/// The input can hold a tool's whole result.
const MAX_INPUT: u64 = 256 << 20;
/// So much fits in a request. A message further on in a prompt is confirmed from the transcript.
const MAX_PROMPT: usize = 1 << 20;

/// Tell baton that a session is open, and give it its waiting messages
///
/// `baton setup` has each agent run this. It reads the agent's JSON on stdin, and exits 0 whatever happens.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent that runs it
    #[arg(long, value_parser = agent_parser())]
    agent: Agent,
}

pub fn run(args: &Args) {
    // Only for someone who runs it by hand: Gemini CLI would put it on screen at every tool.
    if let Err(error) = answer(args.agent)
        && io::IsTerminal::is_terminal(&io::stderr())
    {
        crate::ui::errors::report(&crate::ui::Ui::plain(), &error);
    }
}

fn answer(agent: Agent) -> Result<(), AppError> {
    let mut input = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(io::stdin(), MAX_INPUT), &mut input).map_err(failure)?;
    let Some(call) = agent.read_hook(input) else { return Ok(()) };
    let env = Env::from_process()?;
    let who = SessionKey { agent: agent.name().to_owned(), id: call.session.clone() };
    if let Some(reason) = call.is_automatic().then(|| task::reason_to_stop(&env, &who)).flatten() {
        return print(&call.block(&reason));
    }
    let started = background::start(&env, &call, &who);
    let advice = task::advice(&env, agent, &call, &who);
    let mut is_answered = false;
    let exchanged = exchange(&env, agent, &call, &who, &mut |fetched| {
        let answer = delivery(&call, advice.as_deref(), fetched);
        is_answered = answer.is_some();
        answer.iter().try_for_each(print)
    });
    // It does not depend on the daemon.
    advice.iter().filter(|_| !is_answered).try_for_each(|line| print(&call.answer(line, String::new())))?;
    exchanged.and(started)
}

/// Tells the daemon of the session, and takes the messages that are waiting for it.
fn exchange(
    env: &Env,
    agent: Agent,
    call: &HookCall,
    who: &SessionKey,
    deliver: &mut dyn FnMut(&FetchedMessages) -> Result<(), AppError>,
) -> Result<(), AppError> {
    let scope = match call.moment {
        HookPhase::RateLimited
        | HookPhase::TurnEnd
        | HookPhase::Retry
        | HookPhase::Milestone
        | HookPhase::MayCompact
        | HookPhase::Ending => return Ok(()),
        HookPhase::Closed => {
            return Client::if_running(env).with_timeout(TIMEOUT).leave(who).map_err(failure);
        }
        // What waits is left for a push, which wakes the session.
        HookPhase::Opened => None,
        HookPhase::TurnStart if !is_woken(call) => Some(Scope::AndUnconfirmed),
        HookPhase::TurnStart | HookPhase::WithinTurn => Some(Scope::Queued),
    };
    let client = Client::starting(env, &own_program()?).with_timeout(TIMEOUT);
    let announcement = announcement(agent, &call.session, call.cwd.clone());
    let prompt =
        call.prompt.as_deref().map(|prompt| prompt[..prompt.floor_char_boundary(MAX_PROMPT)].to_owned());
    client.announce(Announcement { prompt, ..announcement }).map_err(failure)?;
    let Some(scope) = scope.and_then(|scope| scope.within(call.admission(env))) else { return Ok(()) };
    let (fetched, loan) = client.borrow(who, scope, call.max_context())?;
    deliver(&fetched)?;
    Ok(loan.acknowledge()?)
}

fn print(answer: &Value) -> Result<(), AppError> {
    writeln!(io::stdout(), "{answer}").map_err(failure)
}

/// A message started this turn, and the agent may hold more that were pushed after it.
fn is_woken(call: &HookCall) -> bool {
    call.prompt.as_deref().is_some_and(|prompt| frame::message_ids(prompt).next().is_some())
}

/// For the agent that started this process.
pub(super) fn announcement(agent: Agent, id: &str, cwd: Option<String>) -> Announcement {
    Announcement {
        who: SessionKey { agent: agent.name().to_owned(), id: id.to_owned() },
        cwd,
        process: Process::first_non_shell(&Process::ancestors()),
        is_exclusive: agent.is_exclusive(),
        prompt: None,
    }
}

fn delivery(
    call: &HookCall,
    advice: Option<&str>,
    FetchedMessages { messages, remaining }: &FetchedMessages,
) -> Option<Value> {
    let mut notices: Vec<String> =
        call.folded().map(on_screen).into_iter().chain(messages.iter().map(notice)).collect();
    if *remaining > 0 {
        notices.push(format!("baton: {remaining} more waiting"));
    }
    notices.extend(advice.map(str::to_owned));
    let context: Vec<String> = messages.iter().map(Message::framed).collect();
    (!notices.is_empty()).then(|| call.answer(&notices.join("\n"), context.join("\n")))
}

/// What the user is shown.
pub(super) fn notice(Message { kind, from_name, text, host_name, .. }: &Message) -> String {
    let host = host_name.as_ref().map(|host| format!("host {host}, ")).unwrap_or_default();
    on_screen(&format!("{} from {host}{from_name}: {text}", kind.name()))
}

/// One line, so that a sender cannot make up another.
fn on_screen(line: &str) -> String {
    format!("baton: {}", text::one_line(&text::printable(line), usize::MAX))
}

pub(super) fn failure(error: impl ToString) -> AppError {
    AppError::new(baton_app::ErrorCode::Failed, error.to_string())
}
