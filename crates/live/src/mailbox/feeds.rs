//! The queue of feed events for each subscriber.
//!
//! Events are gathered by adding to the last row while nobody has fetched it. That needs no timer,
//! and nothing waits in memory for a kill to lose.

use baton_session::SessionKey;
use baton_session::text::count;

use super::{MAX_WAITING, Mailbox, Result, Subscriber};
use crate::protocol::{FeedFilter, FeedMode, MAX_TEXT, Message, MessageKind, new_id};

/// In seconds.
const WINDOW: u32 = 2;
const DIGEST_WINDOW: u32 = 60;
const LAST_REPLY: &str = "\nLast reply: ";

/// Something that a session did, before any subscriber's filter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FeedEvent {
    pub kind: MessageKind,
    pub text: String,
    /// For a tool: the agent's name for it, and the neutral one.
    pub tool: Option<(String, String)>,
    /// Its command or file, which only the user is shown.
    pub subject: Option<String>,
}

/// The latest unseen row from one session to another.
struct LastRow {
    seq: i64,
    kind: String,
    text: String,
    created_at: i64,
    replies: u32,
    tools: u32,
}

impl FeedEvent {
    pub fn new(kind: MessageKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), tool: None, subject: None }
    }

    /// Its text as someone with this filter gets it, if they do.
    pub fn text_for(&self, filter: &FeedFilter) -> Option<String> {
        let is_in_mode = match (self.kind, filter.mode) {
            (MessageKind::Activity, FeedMode::Markers | FeedMode::Tools)
            | (MessageKind::Tool, FeedMode::Markers | FeedMode::Text) => false,
            (kind, _) => filter.kinds.is_empty() || filter.kinds.contains(&kind) || kind == MessageKind::Gap,
        };
        let is_wanted_tool =
            self.tool.as_ref().filter(|_| !filter.tools.is_empty()).is_none_or(|(own, neutral)| {
                filter
                    .tools
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(own) || name.eq_ignore_ascii_case(neutral))
            });
        let is_withheld = self.kind == MessageKind::Activity && filter.include_text == Some(false);
        let text = || {
            if is_withheld {
                format!("A reply of {}", count(self.text.len(), "byte"))
            } else {
                self.text.clone()
            }
        };
        (is_in_mode && is_wanted_tool).then(text)
    }
}

/// A line of a queued event, without the label that gathering may have given it.
pub(crate) fn unlabelled(line: &str) -> &str {
    ["[activity] ", LAST_REPLY.trim_start()].iter().find_map(|label| line.strip_prefix(label)).unwrap_or(line)
}

impl Mailbox {
    /// What a session shared and nobody has fetched yet is taken back when it goes private.
    pub fn withdraw_feed(&self, from: &SessionKey) -> Result<()> {
        let queued = "DELETE FROM messages WHERE from_agent = ? AND from_id = ? AND from_host IS NULL AND kind != 'direct' AND seen_at IS NULL";
        self.run(queued, (&from.agent, &from.id)).map(drop)
    }

    /// `message` has the text that the subscriber's filter gives.
    pub fn feed(&self, subscriber: &Subscriber, message: &Message) -> Result<()> {
        let Subscriber { key, target_id, filter, .. } = subscriber;
        let (now, values) = (message.at.as_millisecond(), (&key.agent, &key.id, target_id));
        let query = "SELECT seq, kind, text, created_at, replies, tools FROM messages INDEXED BY unseen
                     WHERE to_agent = ? AND to_id = ? AND from_id = ? AND kind != 'direct' AND seen_at IS NULL
                     AND seq NOT IN (SELECT seq FROM loans) ORDER BY seq DESC LIMIT 1";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(LastRow {
                seq: row.get(0)?,
                kind: row.get(1)?,
                text: row.get(2)?,
                created_at: row.get(3)?,
                replies: row.get(4)?,
                tools: row.get(5)?,
            })
        };
        let last = self.rows(query, values, read)?.pop();
        let is_routine =
            |kind: &str| [MessageKind::Activity.name(), MessageKind::Tool.name()].contains(&kind);
        let is_digest = filter.mode == FeedMode::Digest && is_routine(message.kind.name());
        let window =
            i64::from(filter.window.unwrap_or(if is_digest { DIGEST_WINDOW } else { WINDOW })) * 1_000;
        let open = last.as_ref().filter(|last| {
            is_routine(&last.kind)
                && is_routine(message.kind.name())
                && (0..window).contains(&(now - last.created_at))
        });
        match open {
            Some(last) if is_digest => return self.add_to_digest(last, message),
            Some(last) if last.text.len() + message.text.len() < MAX_TEXT => {
                let text = format!("{}\n[{}] {}", last.text, message.kind.name(), message.text);
                return self.rewrite(last.seq, &text, 0, 0);
            }
            _ => {}
        }
        let recent = "SELECT count(*) FROM messages WHERE to_agent = ? AND to_id = ? AND +from_id = ? AND created_at > ? AND kind NOT IN ('direct', 'gap')";
        let is_too_fast = match filter.max_per_minute {
            Some(_) if matches!(message.kind, MessageKind::Gap | MessageKind::SessionEnded) => false,
            Some(max) => self.count(recent, (values.0, values.1, values.2, now - 60_000))? >= max as usize,
            None => false,
        };
        if is_too_fast || self.waiting(key)?.1 >= MAX_WAITING {
            return self.drop_event(subscriber, message, last);
        }
        self.insert(message, key)?;
        if is_digest {
            let empty = LastRow {
                seq: self.0.last_insert_rowid(),
                kind: String::new(),
                text: String::new(),
                created_at: now,
                replies: 0,
                tools: 0,
            };
            self.add_to_digest(&empty, message)?;
        } else if message.kind == MessageKind::Gap {
            self.count_gap(subscriber)?;
        }
        Ok(())
    }

    fn add_to_digest(&self, last: &LastRow, message: &Message) -> Result<()> {
        let is_reply = message.kind == MessageKind::Activity;
        let (replies, tools) = (last.replies + u32::from(is_reply), last.tools + u32::from(!is_reply));
        let reply = if is_reply {
            Some(message.text.as_str())
        } else {
            last.text.split_once(LAST_REPLY).map(|(_, reply)| reply)
        };
        let reply = reply.map(|reply| format!("{LAST_REPLY}{reply}")).unwrap_or_default();
        self.rewrite(
            last.seq,
            &format!("{}, {}.{reply}", count(replies as usize, "reply"), count(tools as usize, "tool event")),
            replies,
            tools,
        )
    }

    /// One gap stands for all the events that are dropped in a row, so it needs no room in the queue.
    fn drop_event(&self, subscriber: &Subscriber, message: &Message, last: Option<LastRow>) -> Result<()> {
        let (seq, dropped) = match last.filter(|last| last.kind == MessageKind::Gap.name() && last.tools > 0)
        {
            Some(gap) => (gap.seq, gap.tools + 1),
            None => {
                self.count_gap(subscriber)?;
                self.insert(
                    &Message { id: new_id(), kind: MessageKind::Gap, reply_to: None, ..message.clone() },
                    &subscriber.key,
                )?;
                (self.0.last_insert_rowid(), 1)
            }
        };
        let text = format!(
            "{} dropped: the queue was full, or max_per_minute was reached. read_session_history has them.",
            count(dropped as usize, "event")
        );
        self.rewrite(seq, &text, 0, dropped)
    }

    fn rewrite(&self, seq: i64, text: &str, replies: u32, tools: u32) -> Result<()> {
        self.run(
            "UPDATE messages SET text = ?, replies = ?, tools = ? WHERE seq = ?",
            (text, replies, tools, seq),
        )
        .map(drop)
    }
}
