//! What has been received, how far each inbox has been read, and which sends are unfinished.

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::Type;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::sqlite::from_json;
use crate::{Database, Error};

const MAX_SEALED: u32 = 100;

/// What names a message in the repository, so that a second attempt finds the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub id: String,
    pub sent_at: Timestamp,
}

impl Database {
    /// Those whose id starts with `prefix`, in the order of their arrival.
    pub fn inbox_items<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<T>, Error> {
        self.records("inbox_items", "id >= ?1 AND id < ?1 || '~'", prefix)
    }

    pub fn inbox_item_with_proof<T: DeserializeOwned>(&self, proof: &str) -> Result<Option<T>, Error> {
        Ok(self.records("inbox_items", "proof = ?1", proof)?.pop())
    }

    /// Returns `false`, and changes nothing, if another item has this proof. An item keeps one that it has.
    pub fn put_inbox_item(
        &self,
        id: &str,
        proof: Option<&str>,
        record: &impl Serialize,
    ) -> Result<bool, Error> {
        let statement = "INSERT INTO inbox_items (id, proof, record) SELECT ?1, ?2, ?3
            WHERE NOT EXISTS (SELECT 1 FROM inbox_items WHERE proof = ?2 AND id != ?1)
            ON CONFLICT (id) DO UPDATE SET proof = coalesce(?2, proof), record = ?3";
        let changed = self.connection.execute(statement, (id, proof, serde_json::json!(record).to_string()));
        Ok(changed.map_err(|source| self.error(source))? > 0)
    }

    pub fn inbox_cursor(&self, inbox: &str) -> Result<Option<String>, Error> {
        let query = "SELECT commit_id FROM inbox_cursors WHERE inbox = ?";
        Ok(self.rows(query, [inbox], |row| row.get(0))?.pop())
    }

    pub fn set_inbox_cursor(&self, inbox: &str, commit: &str) -> Result<(), Error> {
        self.change("REPLACE INTO inbox_cursors (inbox, commit_id) VALUES (?, ?)", [inbox, commit])
    }

    /// Returns the unfinished attempt with this digest, which is `new` if there was none.
    pub fn begin_attempt(&self, digest: &str, new: &Attempt) -> Result<Attempt, Error> {
        let statement = "INSERT INTO inbox_attempts (digest, id, sent_at) VALUES (?, ?, ?)
            ON CONFLICT (digest) DO UPDATE SET id = id RETURNING id, sent_at";
        let unreadable = |error| rusqlite::Error::FromSqlConversionFailure(1, Type::Text, Box::new(error));
        let attempt = |row: &Row<'_>| {
            Ok(Attempt { id: row.get(0)?, sent_at: row.get::<_, String>(1)?.parse().map_err(unreadable)? })
        };
        let values = [digest, &new.id, &new.sent_at.to_string()];
        self.connection.query_row(statement, values, attempt).map_err(|source| self.error(source))
    }

    pub fn finish_attempt(&self, digest: &str) -> Result<(), Error> {
        self.change("DELETE FROM inbox_attempts WHERE digest = ?", [digest])
    }

    /// Only the latest are kept.
    pub fn put_sealed(&self, sha256: &str, record: &impl Serialize) -> Result<(), Error> {
        let record = serde_json::json!(record).to_string();
        self.change("REPLACE INTO sealed_bundles (sha256, record) VALUES (?, ?)", [sha256, &record])?;
        let prune = "DELETE FROM sealed_bundles WHERE rowid <= (SELECT max(rowid) FROM sealed_bundles) - ?";
        self.change(prune, [MAX_SEALED])
    }

    pub fn sealed<T: DeserializeOwned>(&self, sha256: &str) -> Result<Option<T>, Error> {
        Ok(self.records("sealed_bundles", "sha256 = ?1", sha256)?.pop())
    }

    fn records<T: DeserializeOwned>(
        &self,
        table: &str,
        condition: &str,
        value: &str,
    ) -> Result<Vec<T>, Error> {
        let query = format!("SELECT record FROM {table} WHERE {condition} ORDER BY rowid");
        self.rows(&query, [value], |row| from_json(row, 0))
    }
}

/// The GitHub account of a contact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// In lower case.
    pub login: String,
    /// If not, the contact's keys are those that the account lists.
    pub has_card: bool,
}
