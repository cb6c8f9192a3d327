//! A message's way from queued to pushed to seen.

use baton_session::SessionKey;
use jiff::Timestamp;
use rusqlite::{Row, params};

use super::{Mailbox, Result, timestamp};
use crate::protocol::{FetchedMessages, Message, MessageKind, Scope};

/// The most unseen direct messages for one session, and separately the most feed events.
pub(crate) const MAX_WAITING: usize = 256;
/// How long a push has to show in the transcript, in milliseconds.
pub(super) const CONFIRMATION: i64 = 30_000;
pub(super) const MAY_NOT_WAKE: &str =
    "the sender's host may not wake the session, so the message waits for the session's next turn";
pub(crate) const WITHDRAWN: &str = "the message was withdrawn";

const MESSAGE: &str =
    "id, kind, from_agent, from_id, from_name, text, reply_to, created_at, from_host, from_host_name";
/// It is neither lent nor left to its agent.
const IS_FREE: &str = "NOT is_held AND seq NOT IN (SELECT seq FROM loans)";
const UNSEEN_BY: &str = "messages INDEXED BY unseen WHERE to_agent = ?1 AND to_id = ?2 AND seen_at IS NULL";

pub(crate) struct Direct<'a> {
    pub message: &'a Message,
    pub to: &'a SessionKey,
    pub depth: u32,
    pub redactions: usize,
    pub was_cut: bool,
}

impl Mailbox {
    pub fn store(&self, Direct { message, to, depth, redactions, was_cut }: Direct<'_>) -> Result<()> {
        self.insert(message, to)?;
        let facts =
            "UPDATE messages SET depth = ?, redactions = ?, was_cut = ? WHERE seq = last_insert_rowid()";
        self.run(facts, (depth, redactions as u32, was_cut)).map(drop)
    }

    pub fn insert(&self, message: &Message, to: &SessionKey) -> Result<()> {
        let Message { id, kind, from, from_name, text, reply_to, at, host_id, host_name, .. } = message;
        let (agent, session) = from.as_ref().map(|from| (&from.agent, &from.id)).unzip();
        let values = params![
            id,
            kind.name(),
            agent,
            session,
            from_name,
            text,
            reply_to,
            at.as_millisecond(),
            host_id,
            host_name,
            to.agent,
            to.id
        ];
        self.run(
            &format!(
                "INSERT INTO messages ({MESSAGE}, to_agent, to_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            ),
            values,
        )
        .map(drop)
    }

    /// The message waits for a hook or `read_messages`.
    pub fn forbid_waking(&self, to: &SessionKey, id: &str) -> Result<()> {
        let update =
            "UPDATE messages SET may_wake = 0, detail = ? WHERE id = ? AND to_agent = ? AND to_id = ?";
        self.run(update, [MAY_NOT_WAKE, id, &to.agent, &to.id]).map(drop)
    }

    /// Unseen direct messages from one host, or from this one.
    pub fn waiting_from(&self, key: &SessionKey, host: Option<&str>) -> Result<usize> {
        let query = format!("SELECT count(*) FROM {UNSEEN_BY} AND kind = 'direct' AND from_host IS ?3");
        self.count(&query, (&key.agent, &key.id, host))
    }

    /// The sessions that have been given the message with this id.
    pub fn holders(&self, id: &str) -> Result<Vec<SessionKey>> {
        let query = "SELECT to_agent, to_id FROM messages WHERE id = ?";
        self.rows(query, [id], |row| Ok(SessionKey { agent: row.get(0)?, id: row.get(1)? }))
    }

    /// Unseen direct messages, and unseen feed events.
    pub fn waiting(&self, key: &SessionKey) -> Result<(usize, usize)> {
        let count = |is_direct| {
            self.count(
                &format!("SELECT count(*) FROM {UNSEEN_BY} AND (kind = 'direct') = ?3"),
                (&key.agent, &key.id, is_direct),
            )
        };
        Ok((count(true)?, count(false)?))
    }

    /// Each session with unseen direct messages: how many, and the time of the latest push among them.
    pub fn recipients(&self) -> Result<Vec<(SessionKey, usize, Option<Timestamp>)>> {
        let query = "SELECT to_agent, to_id, count(*), max(pushed_at) FROM messages INDEXED BY unseen
                     WHERE seen_at IS NULL AND kind = 'direct' GROUP BY to_agent, to_id";
        self.rows(query, [], |row| {
            let key = SessionKey { agent: row.get(0)?, id: row.get(1)? };
            Ok((key, row.get::<_, u32>(2)? as usize, row.get::<_, Option<i64>>(3)?.map(timestamp)))
        })
    }

    pub fn has_pushed(&self, key: &SessionKey) -> Result<bool> {
        Ok(self.count(
            &format!("SELECT count(*) FROM {UNSEEN_BY} AND pushed_at IS NOT NULL"),
            (&key.agent, &key.id),
        )? > 0)
    }

    /// Marks the next message as pushed to `process`, before it is. A crash in between leaves it
    /// unconfirmed, and so never pushed twice. `None` also while `window` pushes await confirmation,
    /// or the session is closed.
    pub fn claim(
        &self,
        key: &SessionKey,
        process: &str,
        window: usize,
        now: Timestamp,
    ) -> Result<Option<Message>> {
        let recent = now.as_millisecond() - CONFIRMATION;
        self.age_future_pushes(key, now)?;
        let in_flight = format!("SELECT count(*) FROM {UNSEEN_BY} AND pushed_at > ?3");
        if self.has_left(key)? || self.count(&in_flight, (&key.agent, &key.id, recent))? >= window {
            return Ok(None);
        }
        let next = format!(
            "SELECT min(seq) FROM {UNSEEN_BY} AND kind = 'direct' AND may_wake AND {IS_FREE} AND (pushed_at IS NULL OR (pushed_at <= ?3 AND ?4 != '' AND pushed_to NOT IN ('', ?4)))"
        );
        let claim = format!(
            "UPDATE messages SET pushed_at = ?5, pushed_to = ?4, detail = NULL WHERE seq = ({next}) RETURNING {MESSAGE}, depth"
        );
        self.transaction(|| {
            let values = (&key.agent, &key.id, recent, process, now.as_millisecond());
            let claimed = self.rows(&claim, values, |row| Ok((read(row)?, row.get("depth")?)))?.pop();
            // An answer can come before the confirmation, or with none at all.
            claimed.map(|(message, depth)| self.set_depth(key, depth, now).map(|()| message)).transpose()
        })
    }

    /// A push failed. If it certainly did not arrive, the message is queued again.
    pub fn push_failed(&self, key: &SessionKey, id: &str, reason: &str, is_certain: bool) -> Result<()> {
        let update = "UPDATE messages SET detail = ?4, pushed_at = iif(?5, NULL, 0) WHERE id = ?3 AND to_agent = ?1 AND to_id = ?2";
        self.run(update, (&key.agent, &key.id, id, reason, is_certain)).map(drop)
    }

    /// Says why a session's queued messages are not being pushed.
    pub fn explain(&self, key: &SessionKey, reason: &str) -> Result<()> {
        let update = format!(
            "UPDATE messages SET detail = ?3 WHERE seq IN (SELECT seq FROM {UNSEEN_BY} AND pushed_at IS NULL AND kind = 'direct' AND may_wake AND detail IS NOT ?3)"
        );
        self.run(&update, (&key.agent, &key.id, reason)).map(drop)
    }

    pub fn delivery_error(&self, key: &SessionKey) -> Result<Option<String>> {
        let query = format!(
            "SELECT detail FROM {UNSEEN_BY} AND detail IS NOT NULL AND pushed_to IS NOT NULL ORDER BY seq DESC LIMIT 1"
        );
        Ok(self.rows(&query, (&key.agent, &key.id), |row| row.get(0))?.pop())
    }

    /// The message has shown in the session's own conversation.
    pub fn confirm(&self, key: &SessionKey, id: &str, now: Timestamp) -> Result<()> {
        self.see(key, id, false, now)
    }

    /// Its agent decides whether a pushed message reaches the model. With no reason, it no longer does.
    pub fn set_held(&self, key: &SessionKey, id: &str, reason: Option<&str>) -> Result<()> {
        let update = "UPDATE messages SET is_held = ?4 IS NOT NULL, detail = ?4 WHERE id = ?3 AND to_agent = ?1 AND to_id = ?2";
        self.run(update, (&key.agent, &key.id, id, reason)).map(drop)
    }

    /// Until [`Self::end_loan`], nobody else is given the same messages. Nothing of that is on the disk.
    pub fn lend(
        &self,
        key: &SessionKey,
        token: &str,
        scope: Scope,
        max_bytes: usize,
        now: Timestamp,
    ) -> Result<FetchedMessages> {
        self.age_future_pushes(key, now)?;
        let pushed_before = match scope {
            Scope::Feeds | Scope::Queued => -1,
            Scope::AndUnconfirmed => now.as_millisecond() - CONFIRMATION,
            Scope::Unseen => i64::MAX,
        };
        let query = format!(
            "SELECT {MESSAGE}, seq FROM {UNSEEN_BY} AND {IS_FREE} AND coalesce(pushed_at, -1) <= ?3 AND (?4 OR kind != 'direct')
             ORDER BY kind != 'direct', seq"
        );
        let values = (&key.agent, &key.id, pushed_before, scope != Scope::Feeds);
        let mut waiting = self.rows(&query, values, |row| Ok((read(row)?, row.get::<_, i64>("seq")?)))?;
        let mut bytes = 0;
        let fitting = waiting.iter().take_while(|(message, _)| {
            bytes += message.framed().len() + 2;
            bytes <= max_bytes
        });
        let remaining = waiting.split_off(fitting.count().max(1).min(waiting.len())).len();
        self.transaction(|| {
            self.keep_subscriptions(key, now)?;
            waiting
                .iter()
                .try_for_each(|(_, seq)| self.run("INSERT INTO loans VALUES (?, ?)", (seq, token)).map(drop))
        })?;
        Ok(FetchedMessages { messages: waiting.into_iter().map(|(message, _)| message).collect(), remaining })
    }

    /// The messages have been handed to the session's agent.
    pub fn acknowledge(&self, key: &SessionKey, ids: &[String], now: Timestamp) -> Result<()> {
        self.transaction(|| ids.iter().try_for_each(|id| self.see(key, id, true, now)))
    }

    pub fn has_loans(&self) -> Result<bool> {
        Ok(self.count("SELECT count(*) FROM loans JOIN messages USING (seq) WHERE seen_at IS NULL", [])? > 0)
    }

    /// Returns whether any of its messages is waiting again.
    pub fn end_loan(&self, token: &str) -> Result<bool> {
        let unseen =
            "SELECT count(*) FROM loans JOIN messages USING (seq) WHERE token = ? AND seen_at IS NULL";
        let is_waiting = self.count(unseen, [token])? > 0;
        self.run("DELETE FROM loans WHERE token = ?", [token]).map(|_| is_waiting)
    }

    /// The sessions for which a direct message has waited since before this time.
    pub fn waiting_since(&self, before: Timestamp) -> Result<Vec<SessionKey>> {
        let query = "SELECT DISTINCT to_agent, to_id FROM messages INDEXED BY unseen
                     WHERE seen_at IS NULL AND kind = 'direct' AND created_at < ?";
        self.rows(query, [before.as_millisecond()], |row| {
            Ok(SessionKey { agent: row.get(0)?, id: row.get(1)? })
        })
    }

    /// Gives up the messages from `before` that time which are held, or are for a session that is `gone`.
    pub fn expire(&self, gone: &[SessionKey], before: Timestamp, now: Timestamp) -> Result<()> {
        let expire = "UPDATE messages SET seen_at = ?1, is_expired = 1, text = '', detail = ?3
                      WHERE seen_at IS NULL AND kind = 'direct' AND created_at < ?2";
        let (now, before) = (now.as_millisecond(), before.as_millisecond());
        self.transaction(|| {
            self.run(
                &format!("{expire} AND is_held"),
                (now, before, "the message expired: the session's agent did not accept it"),
            )?;
            gone.iter().try_for_each(|key| {
                let values =
                    (now, before, "the message expired: the session no longer exists", &key.agent, &key.id);
                self.run(&format!("{expire} AND to_agent = ?4 AND to_id = ?5"), values).map(drop)
            })
        })
    }

    /// Returns whether the message, which is from a terminal or from `host`, was still queued.
    pub fn withdraw(&self, id: &str, host: Option<&str>, now: Timestamp) -> Result<bool> {
        let update = format!(
            "UPDATE messages SET seen_at = ?3, is_expired = 1, text = '', detail = ?4
             WHERE id = ?1 AND from_host IS ?2 AND kind = 'direct' AND seen_at IS NULL AND pushed_at IS NULL AND {IS_FREE}"
        );
        Ok(self.run(&update, (id, host, now.as_millisecond(), WITHDRAWN))? > 0)
    }

    /// The latest texts that a session was given by others.
    pub fn received(&self, key: &SessionKey) -> Result<Vec<String>> {
        let query = "SELECT text FROM messages WHERE to_agent = ? AND to_id = ? AND coalesce(seen_at, pushed_at) IS NOT NULL
                     ORDER BY created_at DESC LIMIT 64";
        self.rows(query, (&key.agent, &key.id), |row| row.get(0))
    }

    /// After the clock has gone back, a push would count as just made until the clock had caught up.
    fn age_future_pushes(&self, key: &SessionKey, now: Timestamp) -> Result<()> {
        let update = format!(
            "UPDATE messages SET pushed_at = 0 WHERE seq IN (SELECT seq FROM {UNSEEN_BY} AND pushed_at > ?3)"
        );
        self.run(&update, (&key.agent, &key.id, now.as_millisecond() + CONFIRMATION)).map(drop)
    }

    fn see(&self, key: &SessionKey, id: &str, is_fetched: bool, now: Timestamp) -> Result<()> {
        // A push that is only being confirmed set the depth when it was made.
        let update = "UPDATE messages SET seen_at = ?4 WHERE id = ?3 AND to_agent = ?1 AND to_id = ?2 AND seen_at IS NULL
                      RETURNING iif(pushed_at IS NULL OR ?5, depth, 0)";
        let depths =
            self.rows(update, (&key.agent, &key.id, id, now.as_millisecond(), is_fetched), |row| {
                row.get::<_, u32>(0)
            })?;
        depths.into_iter().filter(|depth| *depth > 0).try_for_each(|depth| self.set_depth(key, depth, now))
    }
}

fn read(row: &Row<'_>) -> Result<Message> {
    let kind: String = row.get(1)?;
    let from = row.get::<_, Option<String>>(2)?.zip(row.get(3)?).map(|(agent, id)| SessionKey { agent, id });
    Ok(Message {
        id: row.get(0)?,
        kind: kind.parse().unwrap_or(MessageKind::Activity),
        from,
        from_name: row.get(4)?,
        text: row.get(5)?,
        subject: None,
        reply_to: row.get(6)?,
        at: timestamp(row.get(7)?),
        host_id: row.get(8)?,
        host_name: row.get(9)?,
    })
}
