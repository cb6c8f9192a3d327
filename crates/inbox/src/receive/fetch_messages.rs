//! Finds the messages in an inbox and in its recent history, and copies them without verifying them.

use std::collections::HashSet;

use baton_git::Commit;
use baton_git::objects::{FOLDER_MODE, FolderEntry};
use baton_session::text::is_unprintable;

use crate::client::Inbox;
use crate::item::LinkEvidence;
use crate::names::{BUNDLE_ENDING, LINK_ENDING, MessageName, digest};
use crate::opencode_handoff::share::MAX_LINK_BYTES;
use crate::{Error, Item, ItemKind, MAX_MESSAGE_BYTES, Problem, ReceivedItems};

/// Starts the subject of a commit in which an owner removes messages.
pub(super) const REMOVAL: &str = "consume/clean handoff(s) for";
const MAX_NAME_CHARS: usize = 255;

pub(super) struct FoundMessage {
    pub id: String,
    pub entry: FolderEntry,
    /// If not, it came and went since the last check.
    pub is_present: bool,
    kind: ItemKind,
    /// One whose tree has it.
    commit: String,
    was_consumed: bool,
}

/// Any writer can delete or overwrite a message, so all that was written since `cursor` counts too.
pub(crate) fn messages(inbox: &Inbox<'_>, cursor: Option<&str>) -> Result<Vec<FoundMessage>, Error> {
    let (Some(tip), folder) = (&inbox.repository.tip, inbox.folder()) else { return Ok(Vec::new()) };
    let cursor = match cursor {
        Some(cursor) if cursor == tip || inbox.repository.has_commit(cursor)? => cursor,
        _ => tip,
    };
    let recent = if cursor == tip { Vec::new() } else { folder.changes(&[&format!("{cursor}..{tip}")])? };
    let present = inbox.entries()?.into_iter().map(|entry| (entry, tip.clone(), true));
    let written = recent.into_iter().filter_map(|change| Some((change.after?, change.commit, false)));
    let place = inbox.place.to_string();
    let message = |(entry, commit, is_present): (FolderEntry, String, bool)| {
        let kind = match &entry.name {
            _ if entry.mode == FOLDER_MODE => return None,
            name if name.ends_with(LINK_ENDING.as_bytes()) => ItemKind::Link,
            name if name.ends_with(BUNDLE_ENDING.as_bytes()) => ItemKind::Bundle,
            _ => return None,
        };
        let id = digest(&[place.as_bytes(), &entry.name, entry.object.as_bytes()]);
        Some(FoundMessage { id, entry, is_present, kind, commit, was_consumed: false })
    };
    let mut seen = HashSet::new();
    let mut found: Vec<FoundMessage> =
        present.chain(written).filter_map(message).filter(|found| seen.insert(found.id.clone())).collect();
    if !found.is_empty() {
        // What was consumed before this machine's first check is not in its memory.
        let removals = folder.changes(&["--fixed-strings", &format!("--grep={REMOVAL}"), cursor])?;
        let consumed: HashSet<_> = removals
            .into_iter()
            .filter_map(|change| change.before)
            .map(|old| (old.name, old.object))
            .collect();
        for each in &mut found {
            each.was_consumed = consumed.contains(&(each.entry.name.clone(), each.entry.object.clone()));
        }
    }
    found.sort_by(|one, other| one.entry.name.cmp(&other.entry.name));
    Ok(found)
}

impl FoundMessage {
    pub fn copy(&self, inbox: &Inbox<'_>, received: ReceivedItems<'_>) -> Result<Item, Error> {
        let (folder, name) = (inbox.folder(), self.entry.name());
        let mut item =
            Item::new(self.id.clone(), self.kind, inbox.place.remote.to_string(), received.0.now());
        let is_odd = |c: char| c.is_control() || is_unprintable(c);
        item.file =
            Some(name.chars().map(|c| if is_odd(c) { '\u{fffd}' } else { c }).take(MAX_NAME_CHARS).collect());
        (item.claimed_sender, item.sent_at) =
            self.message_name().map(|name| (name.sender, name.sent_at)).unzip();
        match self.kind {
            _ if self.was_consumed => item.problem = Some(Problem::Restored),
            ItemKind::Link => {
                item.evidence = Some(LinkEvidence {
                    repository: inbox.place.slug().cloned(),
                    recipient: inbox.place.owner.clone(),
                    content: folder.text(&self.entry, MAX_LINK_BYTES)?,
                    commit: self.last_commit(inbox)?,
                    answer: None,
                });
            }
            ItemKind::Bundle => {
                let copied = inbox.repository.with_file(folder.path, &self.entry, |folder| {
                    let copy = |bytes| {
                        received.put(&item.id, |file| Ok(folder.copy(&self.entry, file)?)).map(|()| bytes)
                    };
                    folder.size(&self.entry, MAX_MESSAGE_BYTES)?.map(copy).transpose()
                });
                match copied?.flatten() {
                    Some(bytes) => item.bytes = bytes,
                    None => item.problem = Some(Problem::TooLarge),
                }
            }
        }
        Ok(item)
    }

    /// The sender of a link may have committed it again, with a signature this time.
    pub fn refresh(&self, inbox: &Inbox<'_>, item: &mut Item) -> Result<(), Error> {
        if let Some(evidence) = &mut item.evidence {
            let commit = self.last_commit(inbox)?;
            if evidence.commit != commit {
                (evidence.commit, evidence.answer) = (commit, None);
            }
        }
        Ok(())
    }

    fn message_name(&self) -> Option<MessageName> {
        match self.kind {
            ItemKind::Link => MessageName::of_link(&self.entry.name()),
            ItemKind::Bundle => MessageName::of_bundle(&self.entry.name()),
        }
    }

    /// A name that is not a message's is given to no command.
    fn last_commit(&self, inbox: &Inbox<'_>) -> Result<Option<Commit>, Error> {
        let commit =
            self.message_name().map(|_| inbox.folder().last_commit(&self.commit, &self.entry.name()));
        Ok(commit.transpose()?.flatten())
    }
}
