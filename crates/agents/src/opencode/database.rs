//! Sessions in `opencode.db`. Each query is its own short transaction, so OpenCode never waits.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_session::text::fingerprint;
use jiff::Timestamp;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use serde_json::Value;

use super::OpenCode;
use super::stored::{Message, Store};
use crate::read::sqlite::{self, bytes};
use crate::{Error, Source};

struct Layout {
    sessions: &'static str,
    /// A session's row can stay as it is while a turn runs, so its last message is looked at too.
    activity: &'static str,
    keys: &'static str,
    message: &'static str,
    parts_table: &'static str,
    parts: &'static str,
}

/// Newest first.
const LAYOUTS: [Layout; 2] = [
    Layout {
        sessions: "session_v2",
        activity: "SELECT m.rowid || ' ' || m.time_updated FROM session_message m
                   WHERE m.session_id = s.id ORDER BY m.seq DESC LIMIT 1",
        keys: "SELECT rowid FROM session_message WHERE session_id = ? ORDER BY seq",
        message: "SELECT id, type, data FROM session_message WHERE rowid = ? AND session_id = ?",
        parts_table: "session_part",
        parts: "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal",
    },
    Layout {
        sessions: "session",
        activity: "SELECT m.rowid || ' ' || m.time_updated || ' '
                       || (SELECT count(*) || ' ' || total(p.time_updated) FROM part p WHERE p.message_id = m.id)
                   FROM message m WHERE m.session_id = s.id ORDER BY m.time_created DESC, m.id DESC LIMIT 1",
        keys: "SELECT rowid FROM message WHERE session_id = ? ORDER BY time_created, id",
        message: "SELECT id, '', data FROM message WHERE rowid = ? AND session_id = ?",
        parts_table: "part",
        parts: "SELECT data FROM part WHERE message_id = ? ORDER BY id",
    },
];

pub(super) fn sessions(root: &Arc<Path>, path: &Path) -> Result<Vec<Source>, Error> {
    let source = |table: &str, row: &Row<'_>| {
        let updated: i64 = row.get(2).unwrap_or_default();
        let changing = (3..6).map(|column| bytes(row, column)).collect::<rusqlite::Result<Vec<_>>>()?;
        Ok(Source {
            part: Some(table.to_owned()),
            is_stub: changing[2].is_empty(),
            parent: row.get(1).unwrap_or_default(),
            modified: Timestamp::from_millisecond(updated).unwrap_or_default(),
            stamp: fingerprint(&(table, updated, changing)),
            ..Source::new(&OpenCode, Some(root), &String::from_utf8_lossy(&bytes(row, 0)?), path.to_owned())
        })
    };
    let known = sqlite::read(path, |connection| {
        let mut known = Vec::new();
        for Layout { sessions, activity, .. } in &LAYOUTS {
            if connection.table_exists(None, *sessions)? {
                let query = format!(
                    "SELECT id, parent_id, time_updated, title, revert, ({activity}) FROM {sessions} s"
                );
                let mut query = connection.prepare(&query)?;
                known.push(query.query_map([], |row| source(sessions, row))?.collect::<Result<Vec<_>, _>>()?);
            }
        }
        Ok(known)
    })?;
    if known.is_empty() { Err(Error::UnknownFormat { path: path.to_owned() }) } else { Ok(known.concat()) }
}

/// Whether only OpenCode 1.x has written to it.
pub(super) fn is_of_version_1(path: &Path) -> bool {
    let has_new_layout = |connection: &Connection| connection.table_exists(None, LAYOUTS[0].sessions);
    path.is_file() && sqlite::read(path, has_new_layout).is_ok_and(|has_it| !has_it)
}

pub(super) struct Session {
    connection: Connection,
    path: PathBuf,
    layout: &'static Layout,
    has_parts: bool,
    id: String,
}

impl Session {
    pub fn open(path: &Path, table: &str, id: &str) -> Result<Self, Error> {
        let layout = LAYOUTS.iter().find(|layout| layout.sessions == table);
        let layout = layout.ok_or_else(|| Error::UnknownFormat { path: path.to_owned() })?;
        let connection = sqlite::open(path)?;
        let has_parts = connection.table_exists(None, layout.parts_table).map_err(sqlite::error(path))?;
        Ok(Self { connection, path: path.to_owned(), layout, has_parts, id: id.to_owned() })
    }

    fn run<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        query(&self.connection).map_err(|error| match error {
            rusqlite::Error::QueryReturnedNoRows => Error::Changed { path: self.path.clone() },
            other => sqlite::error(&self.path)(other),
        })
    }
}

impl Store for Session {
    fn info(&self) -> Result<Vec<u8>, Error> {
        let table = self.layout.sessions;
        let has_rules = self.run(|connection| connection.column_exists(None, table, "permission"))?;
        let rules =
            if has_rules { "CASE WHEN json_valid(permission) THEN json(permission) END" } else { "NULL" };
        let query = format!(
            "SELECT json_object('id', id, 'parentID', parent_id, 'directory', directory, 'title', title,
                                'permission', {rules},
                                'time', json_object('created', time_created, 'updated', time_updated),
                                'revert', CASE WHEN json_valid(revert) THEN json(revert) END)
             FROM {table} WHERE id = ?"
        );
        self.run(|connection| connection.query_row(&query, [&self.id], |row| bytes(row, 0)))
    }

    fn row(&self) -> Result<Value, Error> {
        let cell = |row: &Row<'_>, column| {
            let value = match row.get_ref(column)? {
                ValueRef::Null => Value::Null,
                ValueRef::Integer(number) => number.into(),
                ValueRef::Real(number) => number.into(),
                ValueRef::Text(text) | ValueRef::Blob(text) => String::from_utf8_lossy(text).into(),
            };
            Ok((row.as_ref().column_name(column)?.to_owned(), value))
        };
        let cells =
            |row: &Row<'_>| (0..row.as_ref().column_count()).map(|column| cell(row, column)).collect();
        let query = format!("SELECT * FROM {} WHERE id = ?", self.layout.sessions);
        self.run(|connection| connection.query_row(&query, [&self.id], cells))
    }

    fn keys(&self) -> Result<Vec<u64>, Error> {
        let key = |row: &Row<'_>| row.get(0).map(i64::cast_unsigned);
        self.run(|connection| connection.prepare(self.layout.keys)?.query_map([&self.id], key)?.collect())
    }

    fn message(&self, key: u64) -> Result<Message, Error> {
        self.run(|connection| {
            let read = |row: &Row<'_>| {
                Ok(Message { id: row.get(0)?, kind: row.get(1)?, info: bytes(row, 2)?, parts: Vec::new() })
            };
            let mut message = connection
                .prepare_cached(self.layout.message)?
                .query_row((key.cast_signed(), &self.id), read)?;
            if self.has_parts {
                let mut parts = connection.prepare_cached(self.layout.parts)?;
                message.parts =
                    parts.query_map([&message.id], |row| bytes(row, 0))?.collect::<Result<_, _>>()?;
            }
            Ok(message)
        })
    }
}
