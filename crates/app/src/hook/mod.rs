//! What baton does when an agent calls one of its hooks.
//!
//! The agent waits for its hooks, so all slow work is left to other processes. There is no [`App`](crate::App)
//! here: most calls need no settings, and a wrong setting must not fail the agent's turn.

mod background;
mod task;

use std::path::Path;
use std::time::Duration;

use baton_agents::Agent;
use baton_agents::live::{HookCall, HookPhase, TurnState};
use baton_live::Client;
use baton_live::protocol::{Announcement, EditedFile, FetchedMessages, HookReport, Message, Scope};
use baton_os::fs::RealPath;
use baton_session::{SessionKey, frame};
use baton_state::Env;

use crate::AppError;
use crate::live::{announcement, notice, own_program};

/// For each call to the daemon, which takes about a millisecond unless the daemon has to be started.
const TIMEOUT: Duration = Duration::from_secs(1);
/// This much of a prompt fits in a request. A message further on in the prompt is confirmed from the transcript.
const MAX_PROMPT: usize = 1 << 20;

/// Handles one call. `reply` gets at most one answer, in the agent's own format, and the messages in that answer
/// count as delivered only if `reply` succeeds.
pub fn answer(
    env: &Env,
    agent: Agent,
    call: &HookCall,
    reply: impl Fn(&str) -> Result<(), AppError>,
) -> Result<(), AppError> {
    let session = SessionKey { agent: agent.name().to_owned(), id: call.session.clone() };
    if let Some(reason) = call.is_automatic().then(|| task::reason_to_stop(env, &session)).flatten() {
        return reply(&call.block(&reason));
    }
    let started = background::start(env, call, &session);
    let advice = task::advice(env, agent, call, &session);
    let mut has_replied = false;
    let exchanged = exchange(env, agent, call, &session, |fetched| {
        let answer = answer_with(call, advice.as_deref(), fetched);
        has_replied = answer.is_some();
        answer.as_deref().map_or(Ok(()), &reply)
    });
    // The advice is given even if the daemon failed, or was not asked.
    if let Some(advice) = advice.filter(|_| !has_replied) {
        reply(&call.answer(&advice, String::new()))?;
    }
    exchanged.and(started)
}

/// Tells the daemon about the session, and takes the messages that are waiting for it.
fn exchange(
    env: &Env,
    agent: Agent,
    call: &HookCall,
    session: &SessionKey,
    deliver: impl FnOnce(&FetchedMessages) -> Result<(), AppError>,
) -> Result<(), AppError> {
    let scope = match call.phase {
        HookPhase::RateLimited
        | HookPhase::TurnEnd
        | HookPhase::Retry
        | HookPhase::Milestone
        | HookPhase::MayCompact
        | HookPhase::Ending => return Ok(()),
        HookPhase::Closed => return Ok(Client::if_running(env).with_timeout(TIMEOUT).leave(session)?),
        // Waiting messages are left for the daemon to push, which wakes the session.
        HookPhase::Opened => None,
        HookPhase::Asking | HookPhase::SubagentEdit => None,
        HookPhase::TurnStart if !is_woken(call) => Some(Scope::AndUnconfirmed),
        HookPhase::TurnStart | HookPhase::WithinTurn => Some(Scope::Queued),
    };
    let client = Client::starting(env, &own_program()?).with_timeout(TIMEOUT);
    let prompt =
        call.prompt.as_deref().map(|prompt| prompt[..prompt.floor_char_boundary(MAX_PROMPT)].to_owned());
    // A subagent may work in a worktree of its own.
    let cwd = call.cwd.clone().filter(|_| call.phase != HookPhase::SubagentEdit);
    client.announce(Announcement {
        prompt,
        report: report(env, call),
        ..announcement(agent, &call.session, cwd)
    })?;
    let Some(scope) = scope.and_then(|scope| scope.within(call.admission(env))) else { return Ok(()) };
    let (fetched, loan) = client.borrow(session, scope, call.max_context())?;
    deliver(&fetched)?;
    Ok(loan.acknowledge()?)
}

fn report(env: &Env, call: &HookCall) -> HookReport {
    let turn = match call.phase {
        HookPhase::Opened => TurnState::Idle,
        HookPhase::Asking => TurnState::Waiting,
        _ => TurnState::Working,
    };
    let cwd = env.resolve(Path::new(call.cwd.as_deref().unwrap_or(".")));
    let cwd = cwd.real_path().unwrap_or(cwd);
    let root = env.checkout_of(&cwd).unwrap_or(&cwd);
    let in_checkout = |named: &String| {
        let path = cwd.join(named);
        let path = path.real_path().unwrap_or(path);
        let name = path.strip_prefix(root).ok()?.to_string_lossy().into_owned();
        Some(EditedFile { checkout: root.to_string_lossy().into_owned(), name })
    };
    HookReport { turn: Some(turn), edited: call.edited.iter().filter_map(in_checkout).collect() }
}

/// Whether a message started this turn. The agent may then hold more messages that were pushed after it.
fn is_woken(call: &HookCall) -> bool {
    call.prompt.as_deref().is_some_and(|prompt| frame::message_ids(prompt).next().is_some())
}

/// `None` if there is nothing to say.
fn answer_with(
    call: &HookCall,
    advice: Option<&str>,
    FetchedMessages { messages, remaining }: &FetchedMessages,
) -> Option<String> {
    let mut notices = Vec::from_iter(call.folded().map(notice::of_text));
    notices.extend(messages.iter().map(notice::of_message));
    if *remaining > 0 {
        notices.push(format!("baton: {remaining} more waiting"));
    }
    notices.extend(advice.map(str::to_owned));
    let context: Vec<String> = messages.iter().map(Message::framed).collect();
    (!notices.is_empty()).then(|| call.answer(&notices.join("\n"), context.join("\n")))
}
