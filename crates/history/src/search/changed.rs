//! Which sessions changed a file.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use baton_agents::Source;
use baton_session::Session;
use baton_session::text::absolute_path;
use baton_state::Env;

use super::ledger::{Ledger, Liveness};
use super::{Field, Hit, Match, Results, Snippet};
use crate::filter::spellings;

/// Each with the digest of its call.
pub(crate) type Changes = Vec<(u32, Match)>;

/// A file, or a directory for every file below it.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    absolute: Vec<PathBuf>,
    /// A path like `src/cart.rs` also stands for that file in any other project.
    ending: Option<PathBuf>,
}

impl ChangedFile {
    pub fn new(env: &Env, path: &Path) -> Self {
        let absolute = absolute_path(None, &env.resolve(path).to_string_lossy());
        let is_anchored = ["/", ".", "..", "~"].iter().any(|start| path.starts_with(start));
        Self { absolute: spellings(Path::new(&absolute)), ending: (!is_anchored).then(|| path.to_owned()) }
    }

    /// The calls that changed it, the latest first.
    pub(crate) fn changes(&self, session: &Session, ledger: &Ledger, liveness: &Liveness) -> Changes {
        let mut changes = Vec::new();
        for (event, edit) in ledger.edits() {
            let paths = edit.paths.iter().map(|path| absolute_path(session.cwd.as_deref(), path));
            changes.extend(paths.filter(|path| self.is(Path::new(path))).map(|path| {
                (
                    edit.digest,
                    Match {
                        position: liveness.position(*event),
                        field: Field::Call,
                        snippet: Snippet::whole(&path),
                    },
                )
            }));
        }
        changes.reverse();
        changes
    }

    fn is(&self, changed: &Path) -> bool {
        self.absolute.iter().any(|path| changed.starts_with(path))
            || self.ending.as_ref().is_some_and(|ending| changed.ends_with(ending))
    }
}

/// The answer to a search for a file and no words: the newest sessions first. An edit belongs to the
/// oldest session that has it, and is only repeated by forks and hand-offs.
pub(crate) fn results(mut changers: Vec<(&Source, &Session, Changes)>, limit: usize) -> Results {
    changers.sort_by_key(|(_, session, _)| (session.started_at, session.updated_at, &session.id));
    let (mut makers, mut hits) = (HashMap::<u32, &Session>::new(), Vec::new());
    for (source, session, mut changes) in changers {
        let mut is_own = |digest: u32| *makers.entry(digest).or_insert(session) == session;
        let own: Changes = changes.extract_if(.., |(digest, _)| is_own(*digest)).collect();
        let repeats =
            changes.first().filter(|_| own.is_empty()).map(|(digest, _)| makers[digest].reference());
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
