//! Bundles that a linked host delivers. They are kept with those that came through a repository.

use std::fs::File;
use std::path::Path;

use baton_os::FileError;
use baton_state::hosts::Host;
use baton_state::{Database, Env, Settings};

use super::verify_message;
use crate::names::digest;
use crate::{Error, Item, ItemKind, ReceivedItems};

#[derive(Clone, Debug)]
pub struct AcceptedFromHost {
    pub item: Item,
    /// If not, the same bundle or attempt had been received before.
    pub is_new: bool,
}

/// Keeps a copy of `file` if it is intact and trusted, and otherwise gives [`Error::Refused`].
pub fn accept_from_host(
    env: &Env,
    settings: &Settings,
    host: &Host,
    file: &Path,
    attempt: &str,
) -> Result<AcceptedFromHost, Error> {
    let mut item = Item::new(String::new(), ItemKind::Bundle, host.name.clone(), env.now());
    let proof = verify_message::bundle(env, settings, file, &mut item, false, &mut |_| None)?
        .map_err(Error::Refused)?;
    let received = ReceivedItems(env);
    let (_lock, database) = (received.lock()?, Database::open(env)?);
    let id = digest(&[host.id.as_bytes(), attempt.as_bytes()]);
    if let Some(item) = database.inbox_item_with_proof(&proof)?.or(database.inbox_items(&id)?.pop()) {
        return Ok(AcceptedFromHost { item, is_new: false });
    }
    (item.id, item.host_id, item.problem) = (id, Some(host.id.clone()), None);
    received.put(&item.id, |copy| {
        let copied = File::open(file).and_then(|mut file| std::io::copy(&mut file, copy));
        item.bytes = copied.map_err(FileError::at("copy", file))?;
        Ok(())
    })?;
    database.put_inbox_item(&item.id, Some(&proof), &item)?;
    Ok(AcceptedFromHost { item, is_new: true })
}

/// How many of a host's items have not been dropped, and their bytes.
pub fn kept_from_host(env: &Env, host_id: &str) -> Result<(usize, u64), Error> {
    let items =
        ReceivedItems(env).items()?.into_iter().filter(|item| item.host_id.as_deref() == Some(host_id));
    Ok(items.fold((0, 0), |(count, bytes), item| (count + 1, bytes + item.bytes)))
}
