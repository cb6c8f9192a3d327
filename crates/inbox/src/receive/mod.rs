//! Receiving: each message is copied, verified and recorded, and only then removed from the inbox.
//! Any step can be repeated without harm.

mod fetch_messages;
pub(crate) mod from_host;
pub(crate) mod received_items;
pub(crate) mod verify_message;

use std::collections::HashSet;
use std::fs::File;

use baton_git::objects::FolderEntry;
use baton_identity::Ask;
use baton_state::Database;
use jiff::SignedDuration;

use crate::client::Inbox;
use crate::opencode_handoff::link_checks::LinkChecks;
use crate::opencode_handoff::received_link;
use crate::opencode_handoff::settings::Trust;
use crate::opencode_handoff::share::Origins;
use crate::repository::Repository;
use crate::repository::commit::Edit;
use crate::{Error, InboxClient, Item, ItemKind, ItemState, ReceivedItems, Warning, remove_if_present};
use fetch_messages::{FoundMessage, REMOVAL, messages};

/// For one inbox in one check.
const MAX_NEW: usize = 1_000;
/// Of bundles that are held, waiting or rejected, which any writer can cause.
const MAX_UNACCEPTED_BYTES: u64 = 1 << 30;
/// How long a rejected message stays, for its sender or the user to put right.
const REJECTED_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Until this is [announced](Self::announce), the next check reports the same items again.
pub struct Checked {
    /// Those of which the user has not been told, and all that are waiting.
    pub items: Vec<Item>,
    /// All that are held, new or not.
    pub held: usize,
    /// Messages that had been accepted before, and were ignored.
    pub repeated: usize,
    pub warnings: Vec<Warning>,
    /// What kept an inbox from being read or cleared.
    pub failures: Vec<Error>,
    database: Database,
    _lock: File,
}

struct Check<'a, 'b> {
    client: &'a InboxClient<'a>,
    received: ReceivedItems<'a>,
    database: &'a Database,
    link_checks: LinkChecks,
    ask: Ask<'b>,
    items: Vec<Item>,
    verified: HashSet<String>,
    repeated: usize,
    warnings: Vec<Warning>,
}

impl InboxClient<'_> {
    /// Receives from each of the user's inboxes, and looks again at whatever is not accepted yet.
    pub fn check(&self, ask: Ask<'_>) -> Result<Checked, Error> {
        let link_checks =
            LinkChecks { trust: Trust::load(self.env)?, origins: Origins::load(self.settings)? };
        let received = ReceivedItems(self.env);
        let (lock, database) = (received.lock()?, Database::open(self.env)?);
        let items = database.inbox_items("")?;
        received.sweep(&items, &lock)?;
        let (verified, warnings) = (HashSet::new(), Vec::new());
        let mut check = Check {
            client: self,
            received,
            database: &database,
            link_checks,
            ask,
            items,
            verified,
            repeated: 0,
            warnings,
        };

        let (mut failures, mut has_inbox) = (Vec::new(), false);
        for mode in &self.layout.modes {
            let found = self.own_place(mode).and_then(|place| self.find(&place));
            has_inbox |= !matches!(found, Ok(None) | Err(Error::NoToken));
            failures.extend(found.and_then(|inbox| inbox.map_or(Ok(()), |inbox| check.receive(inbox))).err());
        }
        if !has_inbox && failures.is_empty() {
            failures.push(Error::NoOwnInbox);
        }
        // Someone who only receives from linked hosts needs no repository.
        if !has_inbox && database.hosts().is_ok_and(|hosts| !hosts.is_empty()) {
            failures.clear();
        }
        failures.dedup_by_key(|failure| failure.to_string());
        (0..check.items.len()).try_for_each(|index| check.review(index))?;

        let Check { mut items, repeated, warnings, .. } = check;
        let held = items.iter().filter(|item| item.state() == ItemState::Held).count();
        items.retain(|item| !item.is_dropped && (!item.is_announced || item.state() == ItemState::Waiting));
        Ok(Checked { items, held, repeated, warnings, failures, database, _lock: lock })
    }
}

impl Checked {
    pub fn in_state(&self, state: ItemState) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.state() == state)
    }

    /// Records that the user has been told. Returns the failures.
    pub fn announce(self) -> Result<Vec<Error>, Error> {
        for item in self.items.into_iter().filter(|item| !item.is_announced) {
            self.database.put_inbox_item(&item.id.clone(), None, &Item { is_announced: true, ..item })?;
        }
        Ok(self.failures)
    }
}

impl Check<'_, '_> {
    fn receive(&mut self, mut inbox: Inbox<'_>) -> Result<(), Error> {
        let (Some(tip), name) = (inbox.repository.tip.clone(), inbox.place.to_string()) else {
            return Ok(());
        };
        let (mut new, mut is_complete, mut finished) = (0, true, Vec::new());
        for found in messages(&inbox, self.database.inbox_cursor(&name)?.as_deref())? {
            let known = self.items.iter().position(|item| item.id == found.id);
            new += usize::from(known.is_none());
            let index = match known {
                Some(index) => Some(self.take_known(index, &inbox, &found)?),
                None if new <= MAX_NEW => self.take(&inbox, &found)?,
                None => None,
            };
            is_complete &= index.is_some();
            let state = index.map(|index| self.items[index].state());
            if found.is_present
                && matches!(state, Some(ItemState::Ready | ItemState::Held | ItemState::Dropped))
            {
                finished.push(found.entry);
            }
        }
        if is_complete {
            self.database.set_inbox_cursor(&name, &tip)?;
        } else {
            self.warnings.push(Warning::Postponed { repository: name });
        }
        self.warnings.extend(inbox.warning_if_public().filter(|_| new > 0));
        remove(&mut inbox, &finished)
    }

    /// `None` if there is no room for it.
    fn take(&mut self, inbox: &Inbox<'_>, found: &FoundMessage) -> Result<Option<usize>, Error> {
        let mut item = found.copy(inbox, self.received)?;
        let proof = self.verify(&mut item)?;
        let is_unaccepted = |item: &&Item| item.problem.is_some();
        let unaccepted: u64 =
            self.items.iter().chain([&item]).filter(is_unaccepted).map(|item| item.bytes).sum();
        if proof.is_none() && unaccepted > MAX_UNACCEPTED_BYTES {
            remove_if_present(&self.received.path(&item.id))?;
            return Ok(None);
        }
        tracing::debug!(id = item.id, state = ?item.state(), "received a message");
        self.record(&mut item, proof.as_deref())?;
        self.items.push(item);
        Ok(Some(self.items.len() - 1))
    }

    fn take_known(&mut self, index: usize, inbox: &Inbox<'_>, found: &FoundMessage) -> Result<usize, Error> {
        let item = &mut self.items[index];
        if item.problem.is_none() {
            self.repeated += usize::from(found.is_present && item.is_announced);
        } else if found.is_present && !item.is_dropped {
            found.refresh(inbox, item)?;
        }
        self.review(index).map(|()| index)
    }

    fn review(&mut self, index: usize) -> Result<(), Error> {
        let before = &self.items[index];
        if before.is_dropped || before.problem.is_none() || self.verified.contains(&before.id) {
            return Ok(());
        }
        let (mut item, state) = (before.clone(), before.state());
        let proof = self.verify(&mut item)?;
        item.is_announced &= item.state() == state;
        if item.state() == ItemState::Rejected
            && item.is_announced
            && self.client.env.now().duration_since(item.received_at) > REJECTED_LIFE
        {
            self.received.discard(self.database, &mut item)?;
        } else if item != self.items[index] {
            self.record(&mut item, proof.as_deref())?;
        }
        self.items[index] = item;
        Ok(())
    }

    /// Returns the proof of an item that is accepted.
    fn verify(&mut self, item: &mut Item) -> Result<Option<String>, Error> {
        self.verified.insert(item.id.clone());
        if item.problem.as_ref().is_some_and(|problem| problem.is_final()) {
            return Ok(None);
        }
        let (InboxClient { env, settings, .. }, path) = (self.client, self.received.path(&item.id));
        let acceptance = match item.kind {
            ItemKind::Link => received_link::verify(self.client, &self.link_checks, item)?,
            ItemKind::Bundle if !path.exists() => return Ok(None),
            ItemKind::Bundle => verify_message::bundle(env, settings, &path, item, true, self.ask)?,
        };
        item.problem = acceptance.as_ref().err().cloned();
        Ok(acceptance.ok())
    }

    fn record(&mut self, item: &mut Item, proof: Option<&str>) -> Result<(), Error> {
        if self.database.put_inbox_item(&item.id, proof, item)? {
            return Ok(());
        }
        self.repeated += 1;
        self.received.discard(self.database, item)
    }
}

/// A file that has been changed since it was read stays.
fn remove(inbox: &mut Inbox<'_>, finished: &[FolderEntry]) -> Result<(), Error> {
    let (folder, message) = (inbox.place.folder(), format!("{REMOVAL} {}", inbox.place.owner));
    if finished.is_empty() {
        return Ok(());
    }
    inbox.repository.publish(|repository: &Repository<'_>| {
        let mut remove = repository.entries(folder.clone())?;
        remove.retain(|entry| finished.contains(entry));
        let (folder, message, is_signed) = (folder.clone(), message.clone(), repository.signs_always()?);
        Ok((!remove.is_empty()).then(|| Edit { folder, add: Vec::new(), remove, message, is_signed }))
    })
}
