//! The hosts that this one is linked with, and what each may see.

mod invitations;
mod teams;

use std::collections::BTreeMap;
use std::net::SocketAddr;

use jiff::Timestamp;
use rusqlite::{Row, Transaction, TransactionBehavior};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::sqlite::{from_json, timestamp};
use crate::{Database, Error};

pub use invitations::{InvitationRow, Offer, Role};
pub use teams::TeamRow;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// Its public key, as 64 hex digits.
    pub id: String,
    /// A label, never an identity.
    pub name: String,
    /// Random, and new each time that it is linked. Nothing from an earlier pairing holds in a later one.
    pub pairing: String,
    pub grants: Grants,
    /// The fingerprint of the key that signs its bundles, once it has proved that.
    pub signer: Option<String>,
}

/// What this host lets another do. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Grants {
    /// Sessions started in or below these directories are visible, unless they are private.
    pub projects: Vec<String>,
    /// Its messages may start a turn in an idle session.
    pub wake: bool,
    /// The agents whose past sessions it may read. They are named, so that a later release shares no more.
    pub history: Vec<String>,
    /// How many days back it may read. `None` is all.
    pub lookback_days: Option<u32>,
    /// The agents that have another lookback than that.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub agent_lookback_days: BTreeMap<String, Option<u32>>,
    /// History includes prompts and tool output.
    pub full_history: bool,
    /// It is the user's own: its bundles count as theirs, and it may fetch a session's code.
    pub mine: bool,
}

/// Why a host is trusted, and where it was last found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostRoute {
    pub host_id: String,
    /// False if it is trusted only as a member of the team.
    pub is_paired: bool,
    pub addresses: Vec<SocketAddr>,
}

/// A host that was revoked, or removed from the team.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RevokedHost {
    pub ended_at: Timestamp,
    /// No invitation up to this [`InvitationRow::seq`] lets it back.
    pub last_invitation: i64,
    /// Not even membership of the team makes it trusted.
    pub is_blocked: bool,
}

impl Grants {
    /// `None` is all.
    pub fn lookback_for(&self, agent: &str) -> Option<u32> {
        self.agent_lookback_days.get(agent).copied().unwrap_or(self.lookback_days)
    }

    /// The start of the agent's history that may be read. `None` if all of it may.
    pub fn cutoff(&self, agent: &str, now: Timestamp) -> Option<Timestamp> {
        let since = |days: u32| now.checked_sub(jiff::SignedDuration::from_hours(24 * i64::from(days)));
        self.lookback_for(agent).map(|days| since(days).unwrap_or(Timestamp::MIN))
    }

    /// Agents make a title of the first prompt, and some use its very words.
    pub fn shows_title(&self, session: &baton_session::Session, now: Timestamp) -> bool {
        let is_in_window = session.started_at >= self.cutoff(&session.agent, now);
        self.full_history && self.history.contains(&session.agent) && is_in_window
    }

    /// A session with no known directory is covered only by `/`.
    pub fn covers(&self, cwd: Option<&str>) -> bool {
        let is_under =
            |project: &String| cwd.is_some_and(|cwd| baton_session::path::inside(project, cwd).is_some());
        self.projects.iter().any(|project| project == "/" || is_under(project))
    }
}

impl Database {
    pub fn hosts(&self) -> Result<Vec<Host>, Error> {
        self.rows("SELECT id, name, pairing, grants, signer FROM hosts ORDER BY name, id", [], read_host)
    }

    /// `Some` exactly for a host that is trusted now.
    pub fn host(&self, id: &str) -> Result<Option<Host>, Error> {
        let query = "SELECT id, name, pairing, grants, signer FROM hosts WHERE id = ?";
        Ok(self.rows(query, [id], read_host)?.pop())
    }

    /// Within one pairing, a signer that is stored is not lost to a `Host` that was read before it.
    pub fn put_host(&self, Host { id, name, pairing, grants, signer }: &Host) -> Result<(), Error> {
        let statement = "INSERT INTO hosts (id, name, pairing, grants, signer) VALUES (?1, ?2, ?3, ?4, ?5)
                         ON CONFLICT DO UPDATE SET name = ?2, pairing = ?3, grants = ?4,
                         signer = coalesce(?5, iif(pairing = ?3, signer, NULL))";
        self.change(statement, (id, name, pairing, json!(grants).to_string(), signer))
    }

    pub fn set_host_signer(&self, id: &str, pairing: &str, fingerprint: &str) -> Result<(), Error> {
        self.change("UPDATE hosts SET signer = ? WHERE id = ? AND pairing = ?", [fingerprint, id, pairing])
    }

    pub fn routes(&self) -> Result<Vec<HostRoute>, Error> {
        self.rows("SELECT id, is_paired, addresses FROM hosts", [], |row| {
            Ok(HostRoute { host_id: row.get(0)?, is_paired: row.get(1)?, addresses: from_json(row, 2)? })
        })
    }

    pub fn set_route(&self, HostRoute { host_id, is_paired, addresses }: &HostRoute) -> Result<(), Error> {
        let statement = "UPDATE hosts SET is_paired = ?, addresses = ? WHERE id = ?";
        self.change(statement, (is_paired, json!(addresses).to_string(), host_id))
    }

    pub fn remove_host(&self, id: &str) -> Result<(), Error> {
        self.change("DELETE FROM hosts WHERE id = ?", [id])
    }

    /// No invitation that exists now will let it back. A block lasts until [`Self::unblock_host`].
    pub fn mark_revoked(&self, id: &str, is_blocked: bool, now: Timestamp) -> Result<(), Error> {
        let statement = "INSERT INTO former_hosts
                         VALUES (?1, ?2, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'invitations'), 0), ?3)
                         ON CONFLICT DO UPDATE SET ended_at = ?2, last_invitation = excluded.last_invitation,
                         is_blocked = is_blocked OR ?3";
        self.change(statement, (id, now.as_millisecond(), is_blocked))
    }

    pub fn unblock_host(&self, id: &str) -> Result<(), Error> {
        self.change("UPDATE former_hosts SET is_blocked = 0 WHERE id = ?", [id])
    }

    pub fn revoked_host(&self, id: &str) -> Result<Option<RevokedHost>, Error> {
        let query = "SELECT ended_at, last_invitation, is_blocked FROM former_hosts WHERE id = ?";
        let read = |row: &Row<'_>| {
            Ok(RevokedHost {
                ended_at: timestamp(row.get(0)?),
                last_invitation: row.get(1)?,
                is_blocked: row.get(2)?,
            })
        };
        Ok(self.rows(query, [id], read)?.pop())
    }

    /// Changes hosts, invitations and teams all at once, or not at all.
    pub fn with_hosts_locked<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
            .map_err(|source| self.error(source))?;
        let done = work()?;
        transaction.commit().map_err(|source| self.error(source))?;
        Ok(done)
    }
}

fn read_host(row: &Row<'_>) -> rusqlite::Result<Host> {
    Ok(Host {
        id: row.get(0)?,
        name: row.get(1)?,
        pairing: row.get(2)?,
        grants: from_json(row, 3)?,
        signer: row.get(4)?,
    })
}
