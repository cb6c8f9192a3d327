//! Direct messages for other hosts. Each waits here until its host has stored or refused it.

use baton_session::SessionKey;
use rusqlite::params;
use serde_json::json;

use super::{Direct, Mailbox, Result, timestamp};
use crate::protocol::remote::{OutgoingMessage, Progress};
use crate::protocol::{MessageState, Receipt};

const DISTRUSTED: &str =
    "that host has revoked this one, or has lost its pairing; pair them again with `baton invite`";
const WAITING: &str = "the message waits in the outbox until its host can be reached";

impl Mailbox {
    pub fn queue_outgoing(
        &self,
        Direct { message, to, depth, redactions, was_cut }: Direct<'_>,
        host: &str,
    ) -> Result<()> {
        let outgoing = OutgoingMessage {
            id: message.id.clone(),
            from: message.from.clone(),
            from_name: message.from_name.clone(),
            to: to.clone(),
            text: message.text.clone(),
            reply_to: message.reply_to.clone(),
            depth,
        };
        let (agent, session) = message.from.as_ref().map(|from| (&from.agent, &from.id)).unzip();
        let insert = "INSERT INTO outbox (host, host_name, id, to_agent, to_id, from_agent, from_id, letter, detail, created_at, redactions, was_cut)
                      SELECT id, name, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM hosts WHERE id = ?";
        let (outgoing, at) = (json!(outgoing).to_string(), message.at.as_millisecond());
        let values = params![
            message.id,
            to.agent,
            to.id,
            agent,
            session,
            outgoing,
            WAITING,
            at,
            redactions as u32,
            was_cut,
            host
        ];
        self.run(insert, values).map(drop)
    }

    /// How many wait for a host, and how many of those for one session.
    pub fn unsent(&self, host: &str, to: &SessionKey) -> Result<(usize, usize)> {
        let all = "SELECT count(*) FROM outbox WHERE host = ? AND letter IS NOT NULL";
        let own = self.count(&format!("{all} AND to_agent = ? AND to_id = ?"), (host, &to.agent, &to.id))?;
        Ok((self.count(all, [host])?, own))
    }

    /// Each host that messages wait for, and how many do.
    pub fn unsent_by_host(&self) -> Result<Vec<(String, usize)>> {
        let query = "SELECT host, count(*) FROM outbox WHERE letter IS NOT NULL GROUP BY host";
        self.rows(query, [], |row| Ok((row.get(0)?, row.get::<_, u32>(1)? as usize)))
    }

    /// The oldest for each recipient. The next is sent only after it, which keeps them in order.
    pub fn next_outgoing(&self, host: &str) -> Result<Vec<OutgoingMessage>> {
        let query = "SELECT letter, min(seq) FROM outbox WHERE host = ? AND letter IS NOT NULL GROUP BY to_agent, to_id ORDER BY 2";
        self.rows(query, [host], |row| super::from_json(row, 0))
    }

    /// The host has stored it, or refused it for good.
    pub fn note_progress(&self, host: &str, Progress { id, state, detail }: &Progress) -> Result<()> {
        let update = "UPDATE outbox SET letter = NULL, state = ?, detail = ? WHERE id = ? AND host = ? AND state NOT IN ('seen', 'failed')";
        self.run(update, (json!(state).as_str(), detail, id, host)).map(drop)
    }

    /// The host does not trust this one, so it takes nothing more and tells of nothing more.
    pub fn fail_unsent(&self, host: &str) -> Result<()> {
        let update =
            "UPDATE outbox SET state = iif(letter IS NULL, state, 'failed'), letter = NULL, detail = ?
                      WHERE host = ? AND state NOT IN ('seen', 'failed')";
        self.run(update, [DISTRUSTED, host]).map(drop)
    }

    /// It is to be tried again.
    pub fn note_delay(&self, id: &str, reason: &str) -> Result<()> {
        self.run("UPDATE outbox SET detail = ? WHERE id = ? AND letter IS NOT NULL", [reason, id]).map(drop)
    }

    /// Why the host has not taken the oldest message for this session, if it has given a reason.
    pub fn delay_for(&self, host: &str, to: &SessionKey) -> Result<Option<String>> {
        let query =
            "SELECT detail FROM outbox WHERE host = ? AND to_agent = ? AND to_id = ? AND letter IS NOT NULL
                     ORDER BY seq LIMIT 1";
        let oldest: Option<String> =
            self.rows(query, [host, &to.agent, &to.id], |row| row.get(0))?.pop().flatten();
        Ok(oldest.filter(|detail| detail != WAITING))
    }

    pub fn is_unsent(&self, id: &str) -> Result<bool> {
        Ok(self.count("SELECT count(*) FROM outbox WHERE id = ? AND letter IS NOT NULL", [id])? > 0)
    }

    pub fn has_written_to(&self, from: &SessionKey, host: &str) -> Result<bool> {
        let query =
            "SELECT count(*) FROM outbox WHERE from_agent = ? AND from_id = ? AND host = ? AND is_open";
        Ok(self.count(query, (&from.agent, &from.id, host))? > 0)
    }

    pub(super) fn outbox_receipts(
        &self,
        from: Option<&SessionKey>,
        id: Option<&str>,
        max: i64,
    ) -> Result<Vec<Receipt>> {
        let (agent, session) = from.map(|from| (&from.agent, &from.id)).unzip();
        let which =
            if id.is_some() { "id = ?3 AND +from_agent IS ?1" } else { "?3 IS NULL AND from_agent IS ?1" };
        let query = format!(
            "SELECT id, to_agent, to_id, state, detail, created_at, redactions, was_cut, host, host_name FROM outbox
             WHERE {which} AND from_id IS ?2 ORDER BY seq DESC LIMIT {max}"
        );
        self.rows(&query, (agent, session, id), |row| {
            Ok(Receipt {
                id: row.get(0)?,
                to: SessionKey { agent: row.get(1)?, id: row.get(2)? },
                state: serde_json::from_value(row.get::<_, String>(3)?.into())
                    .unwrap_or(MessageState::Queued),
                detail: row.get(4)?,
                at: timestamp(row.get(5)?),
                redactions: row.get::<_, u32>(6)? as usize,
                was_cut: row.get(7)?,
                host_id: row.get(8)?,
                host_name: row.get(9)?,
            })
        })
    }
}
