//! The keys that the user trusts, and under which names.

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, TransactionBehavior};

use super::inbox::Account;
use crate::{Database, Error};

const COLUMNS: &str = "name, fingerprint, card";
const PRUNE_ACCOUNTS: &str =
    "DELETE FROM contact_accounts WHERE folded_name NOT IN (SELECT folded_name FROM contact_keys)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContactKey {
    pub name: String,
    pub fingerprint: String,
    pub card: String,
}

impl Database {
    /// By name, and a name's newest key first.
    pub fn contact_keys(&self) -> Result<Vec<ContactKey>, Error> {
        let query = format!("SELECT {COLUMNS} FROM contact_keys ORDER BY folded_name, rowid DESC");
        self.rows(&query, [], read_key)
    }

    /// Each with the contact's name in lower case.
    pub fn contact_accounts(&self) -> Result<Vec<(String, Account)>, Error> {
        self.rows("SELECT folded_name, login, has_card FROM contact_accounts", [], |row| {
            Ok((row.get(0)?, Account { login: row.get(1)?, has_card: row.get(2)? }))
        })
    }

    /// Makes `keys`, which have one name, all of a contact's keys. Returns those that had the name or one
    /// of the fingerprints. They are removed if `may_replace` them, and otherwise nothing changes.
    pub fn put_contact(
        &mut self,
        keys: &[ContactKey],
        account: Option<&Account>,
        at: Timestamp,
        may_replace: &dyn Fn(&[ContactKey]) -> bool,
    ) -> Result<Vec<ContactKey>, Error> {
        put(&mut self.connection, keys, account, at, may_replace).map_err(|source| self.error(source))
    }

    /// Returns the keys that were removed.
    pub fn remove_contact(&mut self, name: &str) -> Result<Vec<ContactKey>, Error> {
        let delete = format!("DELETE FROM contact_keys WHERE folded_name = ? RETURNING {COLUMNS}");
        let removed = self.connection.transaction().and_then(|transaction| {
            let removed = keys_of(&transaction, &delete, [name.to_lowercase()])?;
            transaction.execute(PRUNE_ACCOUNTS, [])?;
            transaction.commit().map(|()| removed)
        });
        removed.map_err(|source| self.error(source))
    }
}

fn put(
    connection: &mut Connection,
    keys: &[ContactKey],
    account: Option<&Account>,
    at: Timestamp,
    may_replace: &dyn Fn(&[ContactKey]) -> bool,
) -> rusqlite::Result<Vec<ContactKey>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let delete =
        format!("DELETE FROM contact_keys WHERE folded_name = ? OR fingerprint = ? RETURNING {COLUMNS}");
    let mut conflicts = Vec::new();
    for key in keys {
        conflicts.extend(keys_of(&transaction, &delete, [&key.name.to_lowercase(), &key.fingerprint])?);
    }
    if !may_replace(&conflicts) {
        return transaction.rollback().map(|()| conflicts);
    }
    for ContactKey { name, fingerprint, card } in keys {
        let folded = name.to_lowercase();
        let insert =
            format!("INSERT INTO contact_keys ({COLUMNS}, folded_name, added_at) VALUES (?, ?, ?, ?, ?)");
        transaction.execute(&insert, [name, fingerprint, card, &folded, &at.to_string()])?;
        if let Some(Account { login, has_card }) = account {
            let insert = "REPLACE INTO contact_accounts (folded_name, login, has_card) VALUES (?, ?, ?)";
            transaction.execute(insert, (&folded, login, has_card))?;
        } else {
            // The keys no longer are those that the account lists.
            transaction
                .execute("UPDATE contact_accounts SET has_card = 1 WHERE folded_name = ?", [&folded])?;
        }
    }
    transaction.execute(PRUNE_ACCOUNTS, [])?;
    transaction.commit().map(|()| conflicts)
}

fn keys_of(connection: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<Vec<ContactKey>> {
    connection.prepare(sql)?.query_map(values, read_key)?.collect()
}

fn read_key(row: &Row<'_>) -> rusqlite::Result<ContactKey> {
    Ok(ContactKey { name: row.get(0)?, fingerprint: row.get(1)?, card: row.get(2)? })
}
