//! `chats/<hash>/<id>/store.db`: blobs under their hashes. The root blob lists the messages of the live branch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};
use serde_json::json;

use super::{Cursor, HEADER};
use crate::read::rows::Rows;
use crate::read::{side_file, sqlite};
use crate::{Discovery, Error, Source, lenient_json};

/// The protobuf field of the root blob that names a message.
const MESSAGE_FIELD: u64 = 1;

/// Returns the directory of each session, which outlasts its database.
pub(super) fn discover(root: &Arc<Path>, found: &mut Discovery) -> HashMap<String, String> {
    let mut sessions = found.list(&root.join("acp-sessions"));
    for project in found.list(&root.join("chats")) {
        sessions.extend(found.list(&project.path));
    }
    let mut directories = HashMap::new();
    for session in sessions {
        let cwd = side_file::json(&session.path.join("meta.json"))["cwd"].as_str().map(str::to_owned);
        directories.extend(cwd.map(|cwd| (session.name.clone(), cwd)));
        let Some(database) = found.file(session.path.join("store.db")) else { continue };
        let log = found.file(session.path.join("store.db-wal")).filter(|log| log.stat.len > 0);
        let source = Source::new(&Cursor, Some(root), &session.name, database.path).with_file(database.stat);
        let source = log.into_iter().fold(source, |source, log| source.with_file(log.stat));
        found.sources.push(Source { part: Some("cli".to_owned()), ..source });
    }
    directories
}

pub(super) struct Session {
    connection: Connection,
    path: PathBuf,
    header: String,
    /// Their hashes, in hex.
    messages: Vec<String>,
}

impl Session {
    /// The session's own row also has a key for encryption, which is left there.
    pub fn open(source: &Source) -> Result<Self, Error> {
        let (path, connection) = (source.path().to_owned(), sqlite::open(source.path())?);
        let meta =
            connection.query_row("SELECT value FROM meta WHERE key = '0'", [], |row| sqlite::bytes(row, 0));
        let meta = meta.optional().map_err(sqlite::error(&path))?.unwrap_or_default();
        let meta = hex::decode(&meta).ok().and_then(|json| lenient_json(&json)).unwrap_or_default();
        let described = json!({
            "name": meta["name"].as_str().filter(|name| *name != "New Agent"),
            "model": meta["lastUsedModel"],
            "createdAt": meta["createdAt"],
            "lastUpdatedAt": source.modified.as_millisecond(),
        });
        let header = json!({ HEADER: described }).to_string();
        let mut session = Self { connection, path, header, messages: Vec::new() };
        let root = session.blob(meta["latestRootBlobId"].as_str().unwrap_or_default())?;
        let messages =
            listed_messages(&root).ok_or_else(|| Error::UnknownFormat { path: session.path.clone() })?;
        session.messages = messages;
        Ok(session)
    }

    fn blob(&self, id: &str) -> Result<Vec<u8>, Error> {
        let read = || {
            let mut query = self.connection.prepare_cached("SELECT data FROM blobs WHERE id = ?")?;
            query.query_row([id], |row| sqlite::bytes(row, 0)).optional()
        };
        Ok(read().map_err(sqlite::error(&self.path))?.unwrap_or_default())
    }
}

impl Rows for Session {
    fn count(&self) -> usize {
        1 + self.messages.len()
    }

    fn row(&self, index: usize) -> Result<Vec<u8>, Error> {
        match index.checked_sub(1) {
            Some(index) => self.blob(&self.messages[index]),
            None => Ok(self.header.clone().into_bytes()),
        }
    }
}

/// `None` if `root` is not protobuf.
fn listed_messages(mut root: &[u8]) -> Option<Vec<String>> {
    let mut messages = Vec::new();
    while !root.is_empty() {
        let tag = varint(&mut root)?;
        let len = match tag & 7 {
            0 => varint(&mut root).map(|_| 0)?,
            1 => 8,
            2 => usize::try_from(varint(&mut root)?).ok()?,
            5 => 4,
            _ => return None,
        };
        let value = root.split_off(..len)?;
        messages.extend((tag == MESSAGE_FIELD << 3 | 2).then(|| hex::encode(value)));
    }
    Some(messages)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(bytes.split_off(..=last)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}
