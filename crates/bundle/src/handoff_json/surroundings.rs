//! What the work has produced, and the conditions that it was done in.

use baton_session::text::one_line;

use super::schema::{Artifact, Artifacts, Permissions};
use super::{HandoffFacts, line, relative};

const PERMISSION_CHARS: usize = 80;

pub(super) fn artifacts(HandoffFacts { observer, session, .. }: &HandoffFacts<'_>) -> Option<Artifacts> {
    let artifact = |(path, event): &(String, usize)| Artifact {
        path: relative(session, path),
        purpose: format!("last changed at event {event}"),
    };
    let manifest: Vec<Artifact> = observer.changes.items.iter().map(artifact).collect();
    (!manifest.is_empty()).then_some(Artifacts { manifest })
}

/// They describe the sender's session, and grant the recipient's nothing.
pub(super) fn permissions(facts: &HandoffFacts<'_>) -> Option<Permissions> {
    let current: Vec<String> =
        facts.permissions.iter().map(|it| one_line(&line(it), PERMISSION_CHARS)).collect();
    (!current.is_empty()).then_some(Permissions { current })
}

pub(super) fn environment(HandoffFacts { session, commit, .. }: &HandoffFacts<'_>) -> Option<String> {
    let known =
        [("model", session.model.as_deref()), ("branch", session.branch.as_deref()), ("commit", *commit)];
    let known: Vec<String> =
        known.iter().filter_map(|(name, it)| Some(format!("{name}={}", line((*it)?)))).collect();
    (!known.is_empty()).then(|| known.join(" "))
}
