//! Bundles that cross a link. Those that a host has delivered join those from the repositories.

use std::fs::File;
use std::path::Path;

use baton_bundle::Draft;
use baton_state::hosts::Host;
use baton_state::inbox::Attempt;
use baton_state::{Database, Env, Settings};

use super::names::digest;
use super::{Error, Item, ItemKind, ReceivedItems, judge};

/// A send to a host. Until it is [finished](Self::finish), sending the same again is the same attempt.
#[derive(Debug)]
pub struct HostSend {
    pub attempt: String,
    /// An earlier try, which was interrupted, had already delivered it.
    pub was_there: bool,
    digest: String,
}

#[derive(Clone, Debug)]
pub struct Accepted {
    pub item: Item,
    /// If not, the same bundle or attempt had been received before.
    pub is_new: bool,
}

impl HostSend {
    pub fn begin(env: &Env, host: &Host, draft: &Draft) -> Result<Self, Error> {
        let digest = digest(&[host.id.as_bytes(), draft.substance().as_bytes()]);
        let new = Attempt { id: draft.manifest.id.clone(), sent_at: env.now() };
        let attempt = Database::open(env)?.begin_attempt(&digest, &new)?.id;
        Ok(Self { attempt, was_there: false, digest })
    }

    /// Records that the user has been told.
    pub fn finish(self, env: &Env) -> Result<(), Error> {
        Ok(Database::open(env)?.finish_attempt(&self.digest)?)
    }
}

/// Keeps a copy of `file` if it is intact and trusted, and otherwise gives [`Error::Refused`].
pub fn accept_from_host(
    env: &Env,
    settings: &Settings,
    host: &Host,
    file: &Path,
    attempt: &str,
) -> Result<Accepted, Error> {
    let mut item = Item::new(String::new(), ItemKind::Bundle, host.name.clone(), env.now());
    let proof =
        judge::bundle(env, settings, file, &mut item, false, &mut |_| None)?.map_err(Error::Refused)?;
    let shelf = ReceivedItems(env);
    let (_lock, database) = (shelf.lock()?, Database::open(env)?);
    let id = digest(&[host.id.as_bytes(), attempt.as_bytes()]);
    if let Some(item) = database.inbox_item_with_proof(&proof)?.or(database.inbox_items(&id)?.pop()) {
        return Ok(Accepted { item, is_new: false });
    }
    (item.id, item.host_id, item.problem) = (id, Some(host.id.clone()), None);
    shelf.put(&item.id, |copy| {
        let copied = File::open(file).and_then(|mut file| std::io::copy(&mut file, copy));
        copied.map(|bytes| item.bytes = bytes).map_err(Error::io("copy", file))
    })?;
    database.put_inbox_item(&item.id, Some(&proof), &item)?;
    Ok(Accepted { item, is_new: true })
}

/// How many of a host's items have not been dropped, and their bytes.
pub fn kept_from_host(env: &Env, host_id: &str) -> Result<(usize, u64), Error> {
    let items =
        ReceivedItems(env).items()?.into_iter().filter(|item| item.host_id.as_deref() == Some(host_id));
    Ok(items.fold((0, 0), |(count, bytes), item| (count + 1, bytes + item.bytes)))
}
