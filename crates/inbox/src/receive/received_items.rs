//! What has been received: a row for each message, and a bundle for each that has content.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::{Durability, Existing};
use baton_state::{Database, Env};

use crate::item::REFERENCE_PREFIX;
use crate::names::BUNDLE_ENDING;
use crate::{Error, Item, ItemState, remove_if_present};

/// A shorter start of an id could be meant for anything.
const SHORTEST_ID: usize = 4;

#[derive(Clone, Copy)]
pub struct ReceivedItems<'a>(pub &'a Env);

impl ReceivedItems<'_> {
    /// Makes a reference mean a received item.
    pub const PREFIX: &'static str = REFERENCE_PREFIX;

    /// All that were not dropped, oldest first. Nothing is written.
    pub fn items(self) -> Result<Vec<Item>, Error> {
        let mut items = self.remembered("")?;
        items.retain(|item| !item.is_dropped);
        Ok(items)
    }

    /// Those that were accepted. The newest of those that have not been resumed is first.
    pub fn ready(self) -> Result<Vec<Item>, Error> {
        let mut items = self.items()?;
        items.retain(|item| item.state() == ItemState::Ready);
        items.sort_by_key(|item| (!item.is_resumed, item.sent_at.unwrap_or(item.received_at)));
        items.reverse();
        Ok(items)
    }

    /// Does nothing unless `bundle` is that of an item.
    pub fn note_resumed(self, bundle: &Path) -> Result<(), Error> {
        let id = bundle.file_stem().and_then(|id| id.to_str()).filter(|id| self.path(id) == bundle);
        let Some(id) = id else { return Ok(()) };
        let _lock = self.lock()?;
        let item = Item { is_resumed: true, is_announced: true, ..self.find(id)? };
        Database::open(self.0)?.put_inbox_item(id, None, &item)?;
        Ok(())
    }

    /// By its id or a start of it, with or without the prefix.
    pub fn find(self, reference: &str) -> Result<Item, Error> {
        let id = reference.strip_prefix(Self::PREFIX).unwrap_or(reference).to_ascii_lowercase();
        let mut items = if id.len() < SHORTEST_ID { Vec::new() } else { self.remembered(&id)? };
        items.retain(|item| !item.is_dropped);
        match items.pop() {
            Some(item) if items.is_empty() => Ok(item),
            Some(_) => Err(Error::AmbiguousItem { id }),
            None => Err(Error::NoItem { id }),
        }
    }

    /// The bundle of an item that was accepted. Whoever opens it checks it again.
    pub fn bundle(self, item: &Item) -> Result<PathBuf, Error> {
        let refusal =
            |problem| Error::NotReady { id: item.short_id().to_owned(), state: item.state(), problem };
        item.problem.clone().map(refusal).map_or_else(|| Ok(self.path(&item.id)), Err)
    }

    /// Deletes its content. It stays known, so it is not accepted again, and the next check removes it
    /// from the repository if it is still there.
    pub fn drop_item(self, reference: &str) -> Result<Item, Error> {
        let found = self.find(reference)?;
        let _lock = self.lock()?;
        let mut item = self.find(&found.id)?;
        self.discard(&Database::open(self.0)?, &mut item)?;
        Ok(Item { is_dropped: true, ..found })
    }

    pub(super) fn discard(self, database: &Database, item: &mut Item) -> Result<(), Error> {
        *item = Item { is_dropped: true, title: None, note: None, bytes: 0, ..item.clone() };
        database.put_inbox_item(&item.id, None, item)?;
        Ok(remove_if_present(&self.path(&item.id))?)
    }

    pub(crate) fn remembered(self, prefix: &str) -> Result<Vec<Item>, Error> {
        Ok(Database::open_existing(self.0)?
            .map(|database| database.inbox_items(prefix))
            .transpose()?
            .unwrap_or_default())
    }

    pub(crate) fn path(self, id: &str) -> PathBuf {
        self.folder().join(format!("{id}{BUNDLE_ENDING}"))
    }

    /// When this returns, the file would survive a loss of power.
    pub(crate) fn put(
        self,
        id: &str,
        fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut staged = baton_os::fs::stage(&self.path(id))?;
        fill(&mut staged)?;
        Ok(staged.commit(Durability::Full, Existing::Replace)?)
    }

    pub(crate) fn sync(self) -> Result<(), FileError> {
        baton_os::fs::sync_dir(&self.folder())
    }

    /// Whoever writes here holds it.
    pub(crate) fn lock(self) -> Result<File, FileError> {
        baton_os::lock::exclusive(&self.0.state_dir().join("inbox.lock"))
    }

    /// Removes the half-written files, and those of dropped items, that a kill has left.
    pub(super) fn sweep(self, items: &[Item], _lock: &File) -> Result<(), FileError> {
        let files =
            std::fs::read_dir(self.folder()).into_iter().flatten().flatten().map(|entry| entry.path());
        let staged = files.filter(|path| path.extension().is_some_and(|ending| ending == "tmp"));
        let dropped =
            items.iter().filter(|item| item.state() == ItemState::Dropped).map(|item| self.path(&item.id));
        staged.chain(dropped).try_for_each(|path| remove_if_present(&path))
    }

    fn folder(self) -> PathBuf {
        self.0.data_dir().join("inbox")
    }
}
