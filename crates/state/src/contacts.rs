//! The keys that the user trusts, and under which names.

use jiff::Timestamp;
use rusqlite::{Connection, Params, TransactionBehavior};

use crate::{Database, Error};

/// The format that brought the table.
const SINCE: usize = 2;
const COLUMNS: &str = "name, fingerprint, card";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContactKey {
    pub name: String,
    pub fingerprint: String,
    pub card: String,
}

impl Database {
    /// By name, and a name's newest key first.
    pub fn contact_keys(&self) -> Result<Vec<ContactKey>, Error> {
        if self.version()? < SINCE {
            return Ok(Vec::new());
        }
        let query = format!("SELECT {COLUMNS} FROM contact_keys ORDER BY folded_name, rowid DESC");
        rows(&self.connection, &query, []).map_err(|source| self.error(source))
    }

    /// Returns the keys that had the same name or fingerprint. If there are any, nothing changes
    /// unless `replace` is set, and then they are removed.
    pub fn add_contact_key(
        &mut self,
        key: &ContactKey,
        at: Timestamp,
        replace: bool,
    ) -> Result<Vec<ContactKey>, Error> {
        add(&mut self.connection, key, at, replace).map_err(|source| self.error(source))
    }

    /// Returns the keys that were removed.
    pub fn remove_contact(&self, name: &str) -> Result<Vec<ContactKey>, Error> {
        let delete = format!("DELETE FROM contact_keys WHERE folded_name = ? RETURNING {COLUMNS}");
        rows(&self.connection, &delete, [name.to_lowercase()]).map_err(|source| self.error(source))
    }
}

fn add(
    connection: &mut Connection,
    key: &ContactKey,
    at: Timestamp,
    replace: bool,
) -> rusqlite::Result<Vec<ContactKey>> {
    let ContactKey { name, fingerprint, card } = key;
    let folded = name.to_lowercase();
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let delete =
        format!("DELETE FROM contact_keys WHERE folded_name = ? OR fingerprint = ? RETURNING {COLUMNS}");
    let in_the_way = rows(&transaction, &delete, [&folded, fingerprint])?;
    if replace || in_the_way.is_empty() {
        let insert =
            format!("INSERT INTO contact_keys ({COLUMNS}, folded_name, added_at) VALUES (?, ?, ?, ?, ?)");
        transaction.execute(&insert, [name, fingerprint, card, &folded, &at.to_string()])?;
        transaction.commit()?;
    } else {
        transaction.rollback()?;
    }
    Ok(in_the_way)
}

fn rows(connection: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<Vec<ContactKey>> {
    let mut statement = connection.prepare(sql)?;
    let keys = statement.query_map(values, |row| {
        Ok(ContactKey { name: row.get(0)?, fingerprint: row.get(1)?, card: row.get(2)? })
    })?;
    keys.collect()
}
