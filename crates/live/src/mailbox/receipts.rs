//! What became of direct messages.

use baton_session::SessionKey;
use jiff::Timestamp;
use rusqlite::Row;

use super::messages::CONFIRMATION;
use super::{Mailbox, Result, timestamp};
use crate::protocol::{MessageState, Receipt};

const RECEIPTS: i64 = 20;
const RECEIPT: &str =
    "id, to_agent, to_id, seen_at, pushed_at, detail, created_at, redactions, was_cut, is_expired";

impl Mailbox {
    /// Of what a session or the terminal of this host has sent, to this host or another. Newest first.
    pub fn receipts(
        &self,
        from: Option<&SessionKey>,
        id: Option<&str>,
        now: Timestamp,
    ) -> Result<Vec<Receipt>> {
        let (agent, session) = from.map(|from| (&from.agent, &from.id)).unzip();
        let which =
            if id.is_some() { "id = ?3 AND +from_agent IS ?1" } else { "?3 IS NULL AND from_agent IS ?1" };
        let query = format!(
            "SELECT {RECEIPT} FROM messages WHERE {which} AND from_id IS ?2 AND from_host IS NULL AND kind = 'direct'
             ORDER BY seq DESC LIMIT {RECEIPTS}"
        );
        let mut receipts = self.rows(&query, (agent, session, id), |row| read(row, now))?;
        let outgoing = self.outbox_receipts(from, id, RECEIPTS)?;
        if !outgoing.is_empty() {
            receipts.extend(outgoing);
            receipts.sort_by_key(|receipt| std::cmp::Reverse(receipt.at));
            receipts.truncate(RECEIPTS as usize);
        }
        Ok(receipts)
    }

    /// Of a message that came from another host.
    pub fn receipt_for_host(&self, host: &str, id: &str, now: Timestamp) -> Result<Option<Receipt>> {
        // Why a push failed may name this host's files.
        let columns = RECEIPT.replace("detail", "iif(pushed_to IS NULL, detail, NULL)");
        let query =
            format!("SELECT {columns} FROM messages WHERE id = ? AND +from_host = ? AND kind = 'direct'");
        Ok(self.rows(&query, [id, host], |row| read(row, now))?.pop())
    }
}

fn read(row: &Row<'_>, now: Timestamp) -> Result<Receipt> {
    let state = match (row.get::<_, Option<i64>>(3)?, row.get::<_, Option<i64>>(4)?) {
        (Some(_), _) if row.get(9)? => MessageState::Failed,
        (Some(_), _) => MessageState::Seen,
        (None, None) => MessageState::Queued,
        (None, Some(at)) if (now.as_millisecond() - at).abs() < CONFIRMATION => MessageState::Pushed,
        (None, Some(_)) => MessageState::Unconfirmed,
    };
    Ok(Receipt {
        id: row.get(0)?,
        to: SessionKey { agent: row.get(1)?, id: row.get(2)? },
        state,
        detail: if state == MessageState::Seen { None } else { row.get(5)? },
        at: timestamp(row.get(6)?),
        redactions: row.get::<_, u32>(7)? as usize,
        was_cut: row.get(8)?,
        host_id: None,
        host_name: None,
    })
}
