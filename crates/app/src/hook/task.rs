//! What a hook tells the user about their task: where it has gone, or how to go on at a usage limit.
//!
//! A hook never fails, so a session that cannot be read gives no advice.

use baton_agents::live::{HookCall, HookPhase};
use baton_agents::{Agent, Source};
use baton_handoff::whereabouts::{self, Moved};
use baton_history::Task;
use baton_os::shell::Shell;
use baton_session::text::{one_line, printable};
use baton_session::{SessionKey, id};
use baton_state::Env;
use jiff::SignedDuration;

/// A limit that was hit longer ago than this may well have been reset.
const RECENT: SignedDuration = SignedDuration::from_mins(30);

/// Why the agent must not go on by itself, if it must not.
pub(super) fn reason_to_stop(env: &Env, session: &SessionKey) -> Option<String> {
    Some(format!("baton did not let this session go on by itself. {}", whereabouts(env, session)?))
}

/// A line for the user, if the task has moved on or the agent has hit its usage limit.
pub(super) fn advice(env: &Env, agent: Agent, call: &HookCall, session: &SessionKey) -> Option<String> {
    let is_typed = call.phase == HookPhase::TurnStart && !super::is_woken(call);
    let may_have_moved = is_typed && whereabouts::may_have_moved(env, agent, &session.id).unwrap_or(false);
    let is_limited = || match call.phase {
        HookPhase::RateLimited => true,
        phase => (phase == HookPhase::TurnEnd || call.may_follow_limit()) && has_just_hit_limit(env, call),
    };
    may_have_moved
        .then(|| whereabouts(env, session))
        .flatten()
        .or_else(|| is_limited().then(|| rate_limit_hint(env, agent, call, session)))
}

fn whereabouts(env: &Env, session: &SessionKey) -> Option<String> {
    let source = baton_history::resolve(env, &session.reference()).ok()?;
    let line = match whereabouts::moved(env, &source, &source.read_summary().ok()?).ok()?? {
        Moved::ToSession(copy) => {
            let label = Agent::named(&copy.agent).map_or("another agent", Agent::label);
            let back = format!("baton resume {} --in {}", copy.short_id(), session.agent);
            format!("This task has moved on to {label}. To go on with its latest work, quit and run: {back}")
        }
        Moved::ToHost(host) => {
            let back =
                format!("baton resume --host {} --apply --in {}", Shell::USERS.quote(&host), session.agent);
            format!("This task has moved on to {host}. To bring it back, quit and run: {back}")
        }
    };
    Some(one_line(&printable(&line), usize::MAX))
}

fn has_just_hit_limit(env: &Env, call: &HookCall) -> bool {
    let limited_at = || Source::from_file(call.transcript.as_ref()?).ok()?.read_summary().ok()?.limited_at;
    limited_at().is_some_and(|at| env.now().duration_since(at).abs() < RECENT)
}

/// The command names no session where it can do without, so that it takes the latest work if it is run later.
fn rate_limit_hint(env: &Env, agent: Agent, call: &HookCall, session: &SessionKey) -> String {
    let next = crate::usage::agent_with_room(env, &[agent]);
    let (label, name) = next.map_or(("another agent", "AGENT"), |next| (next.label(), next.name()));
    let there = call.cwd.as_ref().map_or_else(|| env.clone(), |cwd| env.clone().with_cwd(cwd.as_ref()));
    let is_default = Task::newest_here(&there).is_ok_and(|task| task.head().summary.session.id == session.id);
    let named = if is_default { String::new() } else { format!("{} ", id::short(&session.id)) };
    printable(&format!("To go on in {label}, run: baton resume {named}--in {name}")).into_owned()
}
