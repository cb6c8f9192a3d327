//! Where the work stands, and what comes next.

use baton_session::text::{count, printable};
use baton_session::{Ending, PlanStatus};

use super::needs::{MCP_SERVER, Needs, PROGRAM};
use super::schema::{
    Capabilities, Capability, Contract, Evidence, Execution, NextAction, State, Status, Unknown, Work,
};
use super::{HandoffFacts, UNKNOWN, evidence, line, quote, relative};

const MAX_FILES: usize = 2_000;
const MAX_PENDING: usize = 200;

pub(super) fn work(facts: &HandoffFacts<'_>) -> Work {
    let HandoffFacts { brief, observer, session, .. } = facts;
    let mut additions = facts.additions.clone();
    // JSON writers differ on control characters, and the state hash must not.
    additions.edit_text(&mut |text| *text = printable(text).into_owned());
    let errors = evidence::errors(brief, observer);
    let evidence = evidence::evidence(facts, &errors);
    let status = status(facts, &evidence);
    let current = brief.open_items.iter().find(|item| item.status == PlanStatus::InProgress);
    let current = current.map(|item| item.text.as_str()).or(unanswered(facts));
    let pending_work: Vec<String> =
        brief.open_items.iter().take(MAX_PENDING).map(|item| line(&item.text)).collect();
    let completed = observer.completed.items.iter().map(|(text, _)| text);
    let changed_files =
        brief.files_changed.iter().take(MAX_FILES).map(|path| relative(session, path)).collect();
    Work {
        input_contract: Contract {
            objective: brief.objective.as_deref().map(quote),
            latest_request: brief.latest_request.as_deref().map(quote),
        },
        state: State {
            status,
            current_action: current.map_or_else(|| UNKNOWN.to_owned(), line),
            ended: brief.ended,
            last_reply: brief.last_reply.as_deref().map(quote),
            completed_work: completed.filter(|text| !pending_work.contains(text)).cloned().collect(),
            pending_work,
            blockers: additions.blockers,
            unknowns: unknowns(facts, status),
        },
        execution: Execution { changed_files, ..observer.last_call.clone() },
        capabilities: capabilities(facts),
        evidence,
        decisions: additions.decisions,
        errors,
        next_action: additions.next_action.unwrap_or_else(|| next_action(facts)),
    }
}

fn status(facts: &HandoffFacts<'_>, evidence: &Evidence) -> Status {
    let HandoffFacts { brief, additions, observer, .. } = facts;
    let has_open_work = !matches!(brief.ended, Ending::Finished | Ending::Unknown)
        || !brief.open_items.is_empty()
        || brief.more_open_items > 0
        || !evidence.unresolved.is_empty()
        || additions.next_action.is_some();
    // A check from before the latest request says nothing of that request.
    let is_proven = evidence.verified.iter().any(|claim| Some(claim.event) > observer.last_request);
    match (additions.blockers.is_empty(), has_open_work, is_proven) {
        (false, ..) => Status::Blocked,
        (_, true, _) => Status::InProgress,
        (_, _, true) => Status::Completed,
        _ => Status::Active,
    }
}

/// The latest request, if its turn did not finish.
fn unanswered<'a>(facts: &HandoffFacts<'a>) -> Option<&'a str> {
    let is_cut_short =
        matches!(facts.brief.ended, Ending::Interrupted | Ending::RateLimited | Ending::Failed);
    facts.brief.latest_request.as_deref().filter(|request| is_cut_short && !request.trim().is_empty())
}

fn next_action(facts: &HandoffFacts<'_>) -> NextAction {
    let HandoffFacts { brief, observer, .. } = facts;
    let item = brief
        .open_items
        .iter()
        .find(|item| item.status == PlanStatus::InProgress)
        .or(brief.open_items.first());
    let request =
        unanswered(facts).filter(|_| item.is_none() || observer.last_request > observer.last_plan_change);
    let (objective, reason) = match (request, item) {
        (Some(request), _) => {
            (quote(request), format!("the latest request; its turn ended as {}", brief.ended.describe()))
        }
        (None, Some(item)) => (quote(&item.text), "the next open item of the agent's plan".to_owned()),
        (None, None) => (UNKNOWN.to_owned(), "the session names no next step".to_owned()),
    };
    // A command that was cut short is another command.
    let check =
        brief.last_check.iter().map(|check| &check.command).filter(|command| quote(command) == **command);
    NextAction {
        objective,
        reason: Some(reason),
        verification: check.cloned().collect(),
        ..NextAction::default()
    }
}

fn capabilities(facts: &HandoffFacts<'_>) -> Capabilities {
    let Needs { programs, mcp_servers } = facts.observer.needs(Some(&facts.session.agent));
    let programs = programs.into_iter().map(|name| (PROGRAM, name));
    let all = programs.chain(mcp_servers.into_iter().map(|name| (MCP_SERVER, name)));
    let capability = |(kind, name): (&'static str, String)| Capability {
        id: format!("{kind}:{name}"),
        name,
        kind,
        provider: UNKNOWN,
    };
    Capabilities { required: all.map(capability).collect() }
}

/// What the session does not say, and what there was no room for.
fn unknowns(facts: &HandoffFacts<'_>, status: Status) -> Vec<Unknown> {
    let HandoffFacts { brief, observer, .. } = facts;
    let over = |all: usize, limit: usize, more: usize| all.saturating_sub(limit).saturating_add(more);
    let unlisted = [
        (over(brief.files_changed.len(), MAX_FILES, brief.more_files_changed), "changed file"),
        (over(brief.open_items.len(), MAX_PENDING, brief.more_open_items), "pending item"),
        (observer.completed.dropped, "completed item"),
        (observer.failures.dropped, "earlier error"),
        (observer.checks.dropped, "earlier check"),
        (observer.changes.dropped, "earlier edit"),
    ];
    let unlisted = unlisted.into_iter().filter(|(number, _)| *number > 0);
    let open = [
        (status == Status::Active, "whether the work is done: no passing test or build shows it"),
        (observer.has_more_needs, "further programs or MCP servers, for which there was no room"),
    ];
    let open = open.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned());
    let texts = open.chain(unlisted.map(|(number, noun)| format!("{} not listed", count(number, noun))));
    texts.map(|unknown| Unknown { unknown }).collect()
}
