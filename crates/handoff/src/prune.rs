//! Removing the copies that nobody has worked in.

use baton_history::archive::{self, Forgetting};
use baton_history::{Catalog, Filter, Listed};
use baton_session::{Entry, EntryKind, Kind, NoticeKind};
use baton_state::Env;

use crate::whereabouts;

pub struct PruneReport {
    pub removed: Vec<Listed>,
    /// One for each copy that is still there.
    pub warnings: Vec<String>,
}

/// The copies that can go, newest first.
pub fn unused_copies(env: &Env, filter: &Filter) -> Vec<Listed> {
    let tasks = Catalog::discover(env, &[]).list_tasks(filter, None);
    let copies =
        tasks.iter().flat_map(|task| task.unused_copies().rev()).filter(|it| !it.source.is_other_accounts);
    copies.filter(|copy| filter.matches(&copy.summary.session) && is_unused(env, copy)).cloned().collect()
}

/// One that cannot be removed does not stop the rest.
pub fn remove(env: &Env, copies: Vec<Listed>) -> PruneReport {
    let mut report = PruneReport { removed: Vec::new(), warnings: Vec::new() };
    for copy in copies {
        match remove_one(env, &copy) {
            Ok(()) => report.removed.push(copy),
            Err(reason) => report.warnings.push(format!("{}: {reason}", copy.summary.session.reference())),
        }
    }
    report
}

fn remove_one(env: &Env, copy: &Listed) -> Result<(), String> {
    // The user may have taken a while to answer.
    let agent = copy.source.agent().filter(|_| is_unused(env, copy)).ok_or("it is now in use")?;
    agent.remove(env, &copy.source, &copy.summary.session.id).map_err(|error| error.describe())?;
    match Forgetting::plan(env, &copy.summary.session.reference()).and_then(Forgetting::carry_out) {
        Ok(_) | Err(archive::Error::NotArchived { .. }) => Ok(()),
        Err(error) => Err(baton_state::describe(&error)),
    }
}

/// It is read whole, since a `!` command or a damaged line is no turn, and yet would be lost.
fn is_unused(env: &Env, copy: &Listed) -> bool {
    let Ok(transcript) = copy.source.open() else { return false };
    let (summary, mut events) = (&transcript.summary, transcript.outline.entries.iter());
    let is_own =
        |entry: &Entry| entry.kind() != Kind::Notice || entry.detail == EntryKind::Notice(NoticeKind::Shell);
    summary.worked_at.is_none()
        && summary.warnings.is_empty()
        && !events.any(|entry| entry.id > summary.first_own_event && is_own(entry))
        && !whereabouts::is_open(env, &summary.session)
}
