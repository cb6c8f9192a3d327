//! Errors and evidence. The brief has the last word on what fails and on the last check, since it
//! also knows of subagents, the user's own commands and earlier handoffs.

use baton_session::text::count;
use baton_session::{Brief, CheckStatus};

use super::failures::{Cause, Failure, failed};
use super::schema::{Claim, Evidence, Problem};
use super::{HandoffFacts, Observer, UNKNOWN, line, relative};

pub(super) fn errors(brief: &Brief, observer: &Observer) -> Vec<Problem> {
    let is_failing = |event| brief.failing_commands.iter().any(|failure| failure.event == event);
    let seen = |failure: &Failure| {
        let resolved_by_event = failure.resolved_by.filter(|_| !is_failing(failure.event));
        let is_open = match failure.cause {
            Cause::Command(_) if is_failing(failure.event) => true,
            Cause::Command(_) => brief.earlier_failing_commands > 0 && !failure.is_in_doubt,
            Cause::Model => true,
            // The agent may have reached its end another way.
            Cause::Tool(_) => false,
        };
        Problem {
            error: failure.text.clone(),
            timestamp: failure.at.map_or_else(|| UNKNOWN.to_owned(), |time| time.to_string()),
            resolved: resolved_by_event.map(|_| true).or(is_open.then_some(false)),
            event: failure.event,
            resolved_by_event,
        }
    };
    let mut errors: Vec<Problem> = observer.failures.items.iter().map(seen).collect();
    let is_seen = |event| observer.failures.items.iter().any(|failure| failure.event == event);
    errors.extend(brief.failing_commands.iter().filter(|failure| !is_seen(failure.event)).map(|failure| {
        Problem {
            error: failed(&line(&failure.command), failure.exit_code),
            timestamp: UNKNOWN.to_owned(),
            resolved: Some(false),
            event: failure.event,
            resolved_by_event: None,
        }
    }));
    errors.sort_by_key(|error| error.event);
    errors
}

pub(super) fn evidence(facts: &HandoffFacts<'_>, errors: &[Problem]) -> Evidence {
    let HandoffFacts { brief, observer, session, .. } = facts;
    let mut evidence = Evidence::default();
    let plain = |claim, event| Claim { claim, event, status: None };
    let done = |(text, event): &(String, usize)| plain(format!("marked done: {text}"), *event);
    let changed =
        |(path, event): &(String, usize)| plain(format!("changed {}", relative(session, path)), *event);
    evidence.observed.extend(observer.completed.items.iter().map(done));
    evidence.observed.extend(observer.changes.items.iter().map(changed));
    for error in errors.iter().filter(|error| error.resolved == Some(false)) {
        evidence.unresolved.push(plain(error.error.clone(), error.event));
    }

    if let Some(last) = &brief.last_check {
        let after = last.files_changed_after.len().saturating_add(last.more_files_changed_after);
        for check in observer.checks.items.iter().filter(|check| check.event < last.event) {
            let is_stale = after > 0 || observer.last_disturbance > Some(check.event);
            let doubt = is_stale.then(|| "files may have changed after it".to_owned());
            evidence.add_check(&check.command, check.ran.status, check.event, doubt);
        }
        let doubt = (after > 0).then(|| format!("{} changed after it", count(after, "file")));
        evidence.add_check(&line(&last.command), last.status, last.event, doubt);
    }
    for claims in [&mut evidence.observed, &mut evidence.unresolved] {
        claims.sort_by_key(|claim| claim.event);
    }
    evidence
}

impl Evidence {
    /// `doubt` says why a pass may no longer hold.
    fn add_check(&mut self, command: &str, status: CheckStatus, event: usize, doubt: Option<String>) {
        let (claims, what) = match (status, doubt) {
            (CheckStatus::Passed, None) => (&mut self.verified, "passed".to_owned()),
            (CheckStatus::Passed, Some(doubt)) => (&mut self.observed, format!("passed, but {doubt}")),
            (CheckStatus::Failed, _) => match self.unresolved.iter_mut().find(|claim| claim.event == event) {
                Some(known) => return known.status = Some(status),
                None => (&mut self.observed, "failed".to_owned()),
            },
            (CheckStatus::Interrupted, _) => (&mut self.unresolved, "was interrupted".to_owned()),
            (CheckStatus::Unknown, _) => (&mut self.unresolved, "ran, with no clear result".to_owned()),
        };
        claims.push(Claim { claim: format!("{command} {what}"), event, status: Some(status) });
    }
}
