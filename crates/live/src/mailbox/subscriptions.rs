//! Which session has subscribed to which other, and with what filter.

use baton_session::SessionKey;
use jiff::Timestamp;

use super::{Mailbox, Result};
use crate::protocol::{FeedFilter, SessionAddress};

#[derive(Clone, Debug)]
pub(crate) struct Subscriber {
    pub key: SessionKey,
    pub target_agent: Option<String>,
    pub target_id: String,
    pub target_host: Option<String>,
    pub filter: FeedFilter,
    pub gaps: usize,
}

impl Subscriber {
    /// `None` until a session with that id has been found.
    pub fn target(&self) -> Option<SessionAddress> {
        let key = SessionKey { agent: self.target_agent.clone()?, id: self.target_id.clone() };
        Some(SessionAddress { key, host_id: self.target_host.clone() })
    }
}

impl Mailbox {
    pub fn subscribe(&self, subscriber: &Subscriber, now: Timestamp) -> Result<()> {
        let Subscriber { key, target_agent, target_id, target_host, filter, .. } = subscriber;
        let filter = serde_json::json!(filter).to_string();
        let upsert = "INSERT INTO subscriptions VALUES (?1, ?2, ?3, ?4, ?5, 0, ?6, ?7)
                      ON CONFLICT DO UPDATE SET target_agent = ?3, filter = ?5, used_at = ?6, target_host = ?7";
        self.run(
            upsert,
            (&key.agent, &key.id, target_agent, target_id, filter, now.as_millisecond(), target_host),
        )
        .map(drop)
    }

    pub fn found_target(
        &self,
        Subscriber { key, target_agent, target_id, target_host, .. }: &Subscriber,
    ) -> Result<()> {
        let update = "UPDATE subscriptions SET target_agent = ?, target_host = ? WHERE agent = ? AND id = ? AND target_id = ?";
        self.run(update, (target_agent, target_host, &key.agent, &key.id, target_id)).map(drop)
    }

    /// Its queued events go with it.
    pub fn unsubscribe(&self, key: &SessionKey, target_id: &str) -> Result<()> {
        let values = (&key.agent, &key.id, target_id);
        self.run("DELETE FROM subscriptions WHERE agent = ? AND id = ? AND target_id = ?", values)?;
        let queued = "DELETE FROM messages WHERE to_agent = ? AND to_id = ? AND from_id = ? AND kind != 'direct' AND seen_at IS NULL";
        self.run(queued, values).map(drop)
    }

    pub fn subscribers(&self) -> Result<Vec<Subscriber>> {
        self.rows(
            "SELECT agent, id, target_agent, target_id, filter, gaps, target_host FROM subscriptions",
            [],
            |row| {
                Ok(Subscriber {
                    key: SessionKey { agent: row.get(0)?, id: row.get(1)? },
                    target_agent: row.get(2)?,
                    target_id: row.get(3)?,
                    target_host: row.get(6)?,
                    filter: serde_json::from_str(&row.get::<_, String>(4)?).unwrap_or_default(),
                    gaps: row.get::<_, u32>(5)? as usize,
                })
            },
        )
    }

    pub(super) fn keep_subscriptions(&self, key: &SessionKey, now: Timestamp) -> Result<()> {
        self.run(
            "UPDATE subscriptions SET used_at = ? WHERE agent = ? AND id = ?",
            (now.as_millisecond(), &key.agent, &key.id),
        )
        .map(drop)
    }

    pub(super) fn count_gap(&self, Subscriber { key, target_id, .. }: &Subscriber) -> Result<()> {
        self.run(
            "UPDATE subscriptions SET gaps = gaps + 1 WHERE agent = ? AND id = ? AND target_id = ?",
            (&key.agent, &key.id, target_id),
        )
        .map(drop)
    }
}
