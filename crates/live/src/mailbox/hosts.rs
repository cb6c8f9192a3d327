//! What is known of other hosts' sessions, and forgetting all of a host when its pairing ends.

use baton_session::SessionKey;
use baton_state::hosts::Host;
use jiff::Timestamp;
use serde_json::json;

use super::{DAY, Mailbox, Result};
use crate::protocol::{LiveSession, SessionAddress};

/// For each host, of the sessions that it no longer lists.
const UNLISTED_KEPT: i64 = 1_024;

impl Mailbox {
    /// `hosts` are all that are trusted now.
    pub fn retain_only(&self, hosts: &[Host]) -> Result<()> {
        let known: Vec<(String, String)> =
            self.rows("SELECT id, pairing FROM hosts", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        self.transaction(|| {
            for (id, pairing) in &known {
                if !hosts.iter().any(|host| host.id == *id && host.pairing == *pairing) {
                    self.forget_host(id)?;
                }
            }
            hosts.iter().try_for_each(|Host { id, name, pairing, grants, .. }| {
                self.run("REPLACE INTO hosts VALUES (?, ?, ?)", [id, name, pairing])?;
                let update = "UPDATE messages SET may_wake = ?1, detail = iif(?1, NULL, ?3)
                              WHERE from_host = ?2 AND seen_at IS NULL AND kind = 'direct' AND may_wake != ?1";
                self.run(update, (grants.wake, id, super::messages::MAY_NOT_WAKE)).map(drop)
            })
        })
    }

    pub fn knows_pairing(&self, host: &Host) -> Result<bool> {
        Ok(self
            .count("SELECT count(*) FROM hosts WHERE id = ? AND pairing = ?", [&host.id, &host.pairing])?
            > 0)
    }

    /// Each host's id and label.
    pub fn hosts(&self) -> Result<Vec<(String, String)>> {
        self.rows("SELECT id, name FROM hosts", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    fn forget_host(&self, id: &str) -> Result<()> {
        [
            "UPDATE outbox SET letter = NULL, state = 'failed', detail = 'the recipient''s host is no longer trusted' WHERE host = ? AND letter IS NOT NULL",
            "UPDATE outbox SET is_open = 0 WHERE host = ?",
            "DELETE FROM messages WHERE from_host = ? AND seen_at IS NULL",
            "DELETE FROM subscriptions WHERE target_host = ?",
            "DELETE FROM remote_sessions WHERE host = ?",
            "DELETE FROM hosts WHERE id = ?",
        ]
        .iter()
        .try_for_each(|statement| self.run(statement, [id]).map(drop))
    }

    /// Replaces a host's list. A session that has left it can still be written to.
    pub fn set_listed(&self, host: &str, sessions: &[LiveSession], now: Timestamp) -> Result<()> {
        self.transaction(|| {
            self.run(
                "UPDATE remote_sessions SET listing = NULL WHERE host = ? AND listing IS NOT NULL",
                [host],
            )?;
            let listed = |each: &LiveSession| {
                self.upsert_remote_session(host, &each.key, Some(json!(each).to_string()), now)
            };
            sessions.iter().try_for_each(listed)?;
            self.trim_unlisted(host)
        })
    }

    pub fn note_sender(&self, host: &str, key: &SessionKey, now: Timestamp) -> Result<()> {
        self.upsert_remote_session(host, key, None, now).and_then(|()| self.trim_unlisted(host))
    }

    /// With no listing, it has sent a message.
    fn upsert_remote_session(
        &self,
        host: &str,
        key: &SessionKey,
        listing: Option<String>,
        now: Timestamp,
    ) -> Result<()> {
        let upsert = "INSERT INTO remote_sessions SELECT ?1, id, ?3, ?4, ?4 IS NULL, ?5 FROM hosts WHERE id = ?2
                      ON CONFLICT DO UPDATE SET listing = coalesce(?4, listing), has_sent = has_sent OR ?4 IS NULL, heard_at = ?5";
        self.run(upsert, (&key.id, host, &key.agent, listing, now.as_millisecond())).map(drop)
    }

    fn trim_unlisted(&self, host: &str) -> Result<()> {
        let surplus = "DELETE FROM remote_sessions WHERE rowid IN (SELECT rowid FROM remote_sessions
                       WHERE host = ? AND listing IS NULL ORDER BY heard_at DESC, rowid DESC LIMIT -1 OFFSET ?)";
        self.run(surplus, (host, UNLISTED_KEPT)).map(drop)
    }

    /// The sessions in the hosts' latest lists, and whether each was heard of in the last day.
    pub fn listed(&self, now: Timestamp) -> Result<Vec<(LiveSession, bool)>> {
        let query =
            "SELECT listing, host, name, abs(heard_at - ?) < ? FROM remote_sessions JOIN hosts ON host = hosts.id
                     WHERE listing IS NOT NULL ORDER BY name, host, remote_sessions.id";
        self.rows(query, [now.as_millisecond(), DAY], |row| {
            let session = super::from_json(row, 0)?;
            Ok((LiveSession { host_id: row.get(1)?, host_name: row.get(2)?, ..session }, row.get(3)?))
        })
    }

    /// Other hosts' sessions with this id, and whether each is listed or has sent a message.
    pub fn remote_sessions(&self, id: &str) -> Result<Vec<(SessionAddress, bool)>> {
        let query = "SELECT agent, host, listing IS NOT NULL OR has_sent FROM remote_sessions WHERE id = ?";
        self.rows(query, [id], |row| {
            Ok((
                SessionAddress {
                    key: SessionKey { agent: row.get(0)?, id: id.to_owned() },
                    host_id: row.get(1)?,
                },
                row.get(2)?,
            ))
        })
    }
}
