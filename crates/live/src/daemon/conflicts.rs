//! Tells two open sessions that they have edited the same file. It blocks nothing and wakes nobody.

use std::collections::{HashMap, HashSet};

use baton_session::SessionKey;
use baton_session::text::{one_line, printable};
use jiff::{SignedDuration, Timestamp};

use super::Daemon;
use crate::protocol::{Conflict, DaemonRefusal, EditedFile, Message, MessageKind, new_id};

/// How long an edit counts as just made.
const RECENT: SignedDuration = SignedDuration::from_mins(10);
const MAX_FILES: usize = 10_000;
/// Of one call, so that a change to a whole tree does not fill a model's context.
const MAX_NAMED: usize = 10;
const NAME_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct RecentEdits(HashMap<EditedFile, FileEdits>);

#[derive(Default)]
struct FileEdits {
    /// When each session last edited it.
    editors: HashMap<SessionKey, Timestamp>,
    /// The pairs that know of each other, in both orders. They are forgotten once nobody edits the file.
    told: HashSet<(SessionKey, SessionKey)>,
}

impl RecentEdits {
    /// Returns each other session that has just edited one of the files and does not know of this one, with those files.
    fn note(
        &mut self,
        key: &SessionKey,
        files: &[EditedFile],
        now: Timestamp,
    ) -> HashMap<SessionKey, Vec<String>> {
        self.0.retain(|_, file| {
            file.editors.retain(|_, at| now.duration_since(*at).abs() < RECENT);
            !file.editors.is_empty()
        });
        let mut others = HashMap::<_, Vec<_>>::new();
        for file in files.iter().take(MAX_FILES.saturating_sub(self.0.len())) {
            let FileEdits { editors, told } = self.0.entry(file.clone()).or_default();
            for other in editors.keys().filter(|other| *other != key) {
                if told.insert((key.clone(), other.clone())) && told.insert((other.clone(), key.clone())) {
                    others.entry(other.clone()).or_default().push(shown(&file.name));
                }
            }
            editors.insert(key.clone(), now);
        }
        others
    }

    /// With sessions that may have closed since.
    pub fn conflicts_of(&self, key: &SessionKey, now: Timestamp) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for (file, FileEdits { editors, .. }) in &self.0 {
            let recent =
                || editors.iter().filter(|(_, at)| now.duration_since(**at).abs() < RECENT).map(|it| it.0);
            if recent().any(|editor| editor == key) {
                let others = recent().filter(|other| *other != key);
                conflicts
                    .extend(others.map(|other| Conflict { file: shown(&file.name), with: other.clone() }));
            }
        }
        conflicts.sort_by(|a, b| (&a.file, &a.with).cmp(&(&b.file, &b.with)));
        conflicts
    }
}

impl Daemon {
    /// Each of the two gets the warning with its next hook, and the one that has just edited is in a hook now.
    pub fn note_edits(&self, key: &SessionKey, files: &[EditedFile]) -> Result<(), DaemonRefusal> {
        if files.is_empty() {
            return Ok(());
        }
        let others = self.lock().edits.note(key, files, self.env.now());
        for (other, files) in others {
            if self.is_announced_open(&other)? {
                self.warn(key, &other, &files)?;
                self.warn(&other, key, &files)?;
            }
        }
        Ok(())
    }

    /// A private session is not named.
    fn warn(&self, to: &SessionKey, other: &SessionKey, files: &[String]) -> Result<(), DaemonRefusal> {
        self.load_privacy([other]);
        let from = Some(other.clone()).filter(|other| !self.lock().is_private(other));
        let name = from.as_ref().map(|from| self.name_of(from, None)).transpose()?;
        let mut named = files[..files.len().min(MAX_NAMED)].join(", ");
        if files.len() > MAX_NAMED {
            named += &format!(" and {} more", files.len() - MAX_NAMED);
        }
        let who = from.as_ref().map_or_else(|| "Another session".to_owned(), SessionKey::reference);
        let message = Message {
            id: new_id(),
            kind: MessageKind::Conflict,
            from,
            from_name: name.map_or_else(|| "baton".to_owned(), |(name, _)| name),
            text: format!(
                "{who} is open in this checkout and has just edited {named} too. Read it again before you change it."
            ),
            subject: None,
            reply_to: None,
            at: self.env.now(),
            host_id: None,
            host_name: None,
        };
        Ok(self.lock().mailbox.insert(&message, to)?)
    }
}

fn shown(name: &str) -> String {
    one_line(&printable(name), NAME_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_is_told_once_of_a_file_until_both_have_left_it_alone() {
        let (mut edits, [a, b]) = (RecentEdits::default(), ["a", "b"].map(|id| SessionKey::new("pi", id)));
        let mut edit = |key: &SessionKey, checkout: &str, minute: i64| {
            let file = EditedFile { checkout: checkout.to_owned(), name: "x.rs".to_owned() };
            edits.note(key, &[file], Timestamp::from_second(60 * minute).unwrap()).len()
        };
        assert_eq!(
            [edit(&a, "/one", 0), edit(&b, "/two", 1), edit(&b, "/one", 2), edit(&a, "/one", 3)],
            [0, 0, 1, 0]
        );
        assert_eq!([edit(&b, "/one", 20), edit(&a, "/one", 21)], [0, 1]);
    }
}
