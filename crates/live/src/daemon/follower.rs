//! A person who watches a feed. A slow one holds up nobody, and is told what they missed.

use std::collections::VecDeque;

use baton_session::text::count;
use parking_lot::Mutex;

use super::wakeup::Wakeup;
use crate::mailbox::{FeedEvent, MAX_WAITING};
use crate::protocol::{DaemonRefusal, FeedFilter, Message, MessageKind, SessionAddress, new_id};

/// Room for the most that one reading of a transcript gives, with its gap.
const CAPACITY: usize = 2 * MAX_WAITING;

pub(super) struct Follower {
    pub target: SessionAddress,
    pub wakeup: Wakeup,
    filter: FeedFilter,
    /// The user sees each tool's command or file, and an agent's shell does not.
    is_users: bool,
    /// The latest events, and how many were dropped before them.
    queue: Mutex<(VecDeque<Message>, usize)>,
    refusal: Mutex<Option<DaemonRefusal>>,
}

impl Follower {
    pub fn new(target: SessionAddress, filter: FeedFilter, is_users: bool) -> Self {
        Self {
            target,
            filter,
            is_users,
            wakeup: Wakeup::default(),
            queue: Mutex::default(),
            refusal: Mutex::default(),
        }
    }

    /// Ends the feed, with the reason.
    pub fn refuse(&self, refusal: DaemonRefusal) {
        *self.refusal.lock() = Some(refusal);
        self.wakeup.notify();
    }

    pub fn refusal(&self) -> Option<DaemonRefusal> {
        self.refusal.lock().clone()
    }

    /// `message` is the event but for its text.
    pub fn offer(&self, event: &FeedEvent, message: &Message) {
        let Some(text) = event.text_for(&self.filter) else { return };
        let (messages, dropped) = &mut *self.queue.lock();
        if messages.len() == CAPACITY {
            messages.pop_front();
            *dropped += 1;
        }
        messages.push_back(Message {
            text,
            subject: event.subject.clone().filter(|_| self.is_users),
            ..message.clone()
        });
        self.wakeup.notify();
    }

    pub fn take(&self) -> Vec<Message> {
        let (messages, dropped) = std::mem::take(&mut *self.queue.lock());
        let gap = messages.front().filter(|_| dropped > 0).map(|next| Message {
            id: new_id(),
            kind: MessageKind::Gap,
            text: format!("{} dropped: the output was too slow.", count(dropped, "event")),
            subject: None,
            reply_to: None,
            ..next.clone()
        });
        gap.into_iter().chain(messages).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use baton_session::SessionKey;

    #[test]
    fn a_slow_follower_is_told_of_the_gap_without_waiting_for_another_event() {
        let follower = Follower::new(
            SessionAddress::local(SessionKey { agent: "pi".into(), id: "a".into() }),
            FeedFilter::default(),
            true,
        );
        let message = Message {
            id: new_id(),
            kind: MessageKind::Activity,
            from: None,
            from_name: String::new(),
            text: String::new(),
            subject: None,
            reply_to: None,
            at: jiff::Timestamp::UNIX_EPOCH,
            host_id: None,
            host_name: None,
        };
        (0..CAPACITY + 3)
            .for_each(|n| follower.offer(&FeedEvent::new(MessageKind::Activity, n.to_string()), &message));
        let texts: Vec<String> = follower.take().into_iter().map(|message| message.text).collect();
        assert_eq!(texts[..2], ["3 events dropped: the output was too slow.", "3"]);
        assert_eq!((texts.len(), follower.take()), (CAPACITY + 1, Vec::new()));
    }
}
