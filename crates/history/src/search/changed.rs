//! Which sessions changed a file.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use baton_agents::Source;
use baton_session::Session;
use baton_session::text::absolute_path;
use baton_state::Env;

use super::ledger::{Ledger, Liveness};
use super::{Field, Hit, Match, Results, Snippet};
use crate::filter::spellings;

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
    pub(crate) fn changes(&self, session: &Session, ledger: &Ledger, liveness: &Liveness) -> Vec<Match> {
        let paths =
            ledger.changes().map(|(event, path)| (event, absolute_path(session.cwd.as_deref(), path)));
        let to_match = |(event, path): (_, String)| Match {
            position: liveness.position(event),
            field: Field::Call,
            snippet: Snippet::whole(&path),
        };
        let mut matches: Vec<Match> =
            paths.filter(|(_, path)| self.is(Path::new(path))).map(to_match).collect();
        matches.reverse();
        matches
    }

    fn is(&self, changed: &Path) -> bool {
        self.absolute.iter().any(|path| changed.starts_with(path))
            || self.ending.as_ref().is_some_and(|ending| changed.ends_with(ending))
    }
}

/// The answer to a search for a file and no words: the newest sessions first.
pub(crate) fn results(mut changers: Vec<(&Source, &Session, Vec<Match>)>, limit: usize) -> Results {
    changers.sort_by_key(|(_, session, _)| Reverse((session.updated_at, &session.id)));
    let has_more = changers.len() > limit;
    let hit = |(source, session, mut matches): (&Source, &Session, Vec<Match>)| {
        matches.truncate(super::MATCHES_SHOWN);
        Hit { source: source.clone(), session: session.clone(), matches, repeats: None }
    };
    Results { hits: changers.into_iter().take(limit).map(hit).collect(), has_more, ..Results::default() }
}
