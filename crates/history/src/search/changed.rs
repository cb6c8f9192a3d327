//! Which sessions changed a file.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use baton_agents::{Source, Summary};
use baton_session::{Session, path};
use baton_state::Env;

use super::tracker::{DocumentTracker, Liveness};
use super::{Field, Hit, Match, Results, Snippet};
use crate::Catalog;
use crate::project::spellings;

/// Each with the digest of its call, or with none if it is in a copy of a session that is here too.
pub(crate) type Changes = Vec<(Option<u32>, Match)>;

/// A file, or a directory for every file below it.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    absolute: Vec<String>,
    /// A path like `src/cart.rs` also stands for that file in any other project.
    ending: Option<String>,
}

impl ChangedFile {
    pub fn new(env: &Env, path: &Path) -> Self {
        let given = path.to_string_lossy().into_owned();
        if (path::is_windows(&given) || given.starts_with('/')) && !path.is_absolute() {
            return Self { absolute: vec![given], ending: None };
        }
        let absolute = path::absolute(None, &env.resolve(path).to_string_lossy());
        let absolute =
            spellings(Path::new(&absolute)).iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let is_anchored = ["/", ".", "..", "~"].iter().any(|start| path.starts_with(start));
        Self { absolute, ending: (!is_anchored).then_some(given) }
    }

    /// Any of these files, by their absolute paths.
    pub(crate) fn any_of(absolute: Vec<String>) -> Self {
        Self { absolute, ending: None }
    }

    /// The calls that changed it, the latest first.
    pub(crate) fn changes(
        &self,
        catalog: &Catalog,
        summary: &Summary,
        tracker: &DocumentTracker,
        liveness: &Liveness,
    ) -> Changes {
        let (mut changes, first_own_event) = (Vec::new(), catalog.first_unrepeated_event(summary));
        for (&event, edit) in tracker.edits() {
            let cwd = summary.earlier_dir(event).or(summary.session.cwd.as_deref());
            let paths = edit.paths.iter().map(|path| path::absolute(cwd, path)).filter(|path| self.is(path));
            let digest = Some(edit.digest).filter(|_| event >= first_own_event);
            changes.extend(
                paths.map(|path| (digest, liveness.place(event, Field::Call, Snippet::whole(&path)))),
            );
        }
        changes.reverse();
        changes
    }

    fn is(&self, changed: &str) -> bool {
        let ends_with = |ending: &String| {
            let mut names = path::names(changed).rev();
            ending.rsplit(['/', '\\']).filter(|name| !name.is_empty()).all(|name| names.next() == Some(name))
        };
        self.absolute.iter().any(|path| path::inside(path, changed).is_some())
            || self.ending.as_ref().is_some_and(ends_with)
    }
}

/// The answer to a search for a file and no words: the newest sessions first. An edit belongs to the
/// oldest session that has it, and is only repeated by forks and handoffs.
pub(crate) fn results(mut changers: Vec<(&Source, &Session, Changes)>, limit: usize) -> Results {
    changers.sort_by_key(|(_, session, _)| (session.started_at, session.updated_at, &session.id));
    let (mut makers, mut hits) = (HashMap::<u32, &Session>::new(), Vec::new());
    for (source, session, mut changes) in changers {
        let mut is_own = |digest: u32| *makers.entry(digest).or_insert(session) == session;
        let own: Changes = changes.extract_if(.., |(digest, _)| digest.is_some_and(&mut is_own)).collect();
        let maker = |(digest, _): &(Option<u32>, Match)| {
            digest.map_or(session.task.clone(), |it| makers[&it].reference())
        };
        let repeats = changes.first().filter(|_| own.is_empty()).map(maker);
        let shown = if own.is_empty() { changes } else { own }.into_iter().take(super::MATCHES_SHOWN);
        hits.push(Hit {
            source: source.clone(),
            session: session.clone(),
            matches: shown.map(|(_, found)| found).collect(),
            repeats,
        });
    }
    hits.sort_by_key(|hit| (hit.repeats.is_some(), Reverse(hit.session.updated_at)));
    let has_more = hits.len() > limit;
    hits.truncate(limit);
    Results { hits, has_more, ..Results::default() }
}
