//! Subscriptions to a session's feed, and passing its events to the subscribers.

use std::sync::Arc;

use baton_session::SessionKey;

use super::checks::{check, check_filter, split, split_host};
use super::text::without_received;
use super::{Daemon, DaemonState};
use crate::mailbox::{FeedEvent, Position, Subscriber};
use crate::protocol::{
    DaemonCode, DaemonRefusal, FeedFilter, HERE, LiveSession, Message, MessageKind, SessionAddress,
    SessionStatus, Subscription, new_id,
};

const MAX_PER_SESSION: usize = 64;
const MAX_SUBSCRIPTIONS: usize = 1_024;

impl Daemon {
    pub fn subscribe(
        self: &Arc<Self>,
        caller: &SessionKey,
        target: &str,
        filter: FeedFilter,
    ) -> Result<SessionStatus, DaemonRefusal> {
        check(caller)?;
        let (session, host) = split_host(target)?;
        let (agent, id) = split(session)?;
        check_filter(&filter)?;
        // A private target is subscribed to like any other, and then looks like one that never came.
        let resolved = match self.locate(target, None) {
            Err(DaemonRefusal { code: DaemonCode::SessionAmbiguous, .. }) => {
                self.locate(target, Some(caller))
            }
            other => other,
        };
        let found = match resolved {
            Err(DaemonRefusal { code: DaemonCode::SessionNotFound, .. })
                if host.is_none_or(|host| host == HERE) =>
            {
                agent.map(|agent| {
                    SessionAddress::local(SessionKey { agent: agent.name().to_owned(), id: id.to_owned() })
                })
            }
            other => Some(other?),
        };
        if found.as_ref().map_or(id == caller.id, |found| *found == SessionAddress::local(caller.clone())) {
            return Err(DaemonCode::InvalidArgument.refuse("a session cannot subscribe to itself"));
        }
        let mut tails = self.tails();
        let local = found.iter().filter(|target| target.host_id.is_none());
        local.for_each(|target| _ = tails.catch_up(self, &target.key));
        let state = self.lock();
        let others: Vec<Subscriber> = state
            .mailbox
            .subscribers()?
            .into_iter()
            .filter(|each| each.key != *caller || each.target_id != id)
            .collect();
        if others.len() >= MAX_SUBSCRIPTIONS
            || others.iter().filter(|each| each.key == *caller).count() >= MAX_PER_SESSION
        {
            return Err(DaemonCode::QueueFull.refuse("there are too many subscriptions; end one first"));
        }
        let subscriber = Subscriber {
            key: caller.clone(),
            target_agent: found.as_ref().map(|found| found.key.agent.clone()),
            target_host: found.as_ref().and_then(|found| found.host_id.clone()),
            target_id: id.to_owned(),
            filter,
            gaps: 0,
        };
        state.mailbox.transaction(|| state.mailbox.subscribe(&subscriber, self.env.now()))?;
        drop((state, tails));
        self.flush()?;
        self.reader_wakeup.notify();
        self.remote_hosts.wakeup.notify();
        found.iter().for_each(|target| self.await_inbound_feed(target));
        self.session_status(caller)
    }

    pub fn unsubscribe(&self, caller: &SessionKey, target: &str) -> Result<SessionStatus, DaemonRefusal> {
        let (_, id) = split(split_host(target)?.0)?;
        let state = self.lock();
        state.mailbox.transaction(|| state.mailbox.unsubscribe(caller, id))?;
        drop(state);
        self.remote_hosts.wakeup.notify();
        self.session_status(caller)
    }

    pub fn session_status(&self, caller: &SessionKey) -> Result<SessionStatus, DaemonRefusal> {
        self.await_loans();
        let session = self.own_session(caller)?;
        let (tails, state) = (self.tails(), self.lock());
        let subscription = |each: Subscriber| {
            let is_following = each.target().is_some_and(|target| match target.host_id {
                Some(_) => self.is_receiving_feed(&target),
                None => tails.is_reading(&target.key) && !state.is_private(&target.key),
            });
            Subscription { target: each.target_id, is_following, gaps: each.gaps, filter: each.filter }
        };
        let own = state.mailbox.subscribers()?.into_iter().filter(|each| each.key == *caller);
        let (direct, feed) = state.mailbox.waiting(caller)?;
        Ok(SessionStatus {
            session,
            subscriptions: own.map(subscription).collect(),
            queue_depth: direct + feed,
            delivery_error: state.mailbox.delivery_error(caller)?,
        })
    }

    pub fn set_private(&self, key: &SessionKey, is_private: bool) -> Result<LiveSession, DaemonRefusal> {
        check(key)?;
        // What it wrote while it was private is read, and so passed over, before it is public again.
        let mut tails = self.tails();
        tails.catch_up(self, key);
        let was_private = self.lock().is_private(key);
        if was_private && !tails.is_reading(key) {
            self.lock().mailbox.set_position(key, Position::END)?;
        }
        self.relabel(key, |label| label.is_private = is_private)?;
        if is_private {
            let mut state = self.lock();
            state.end_outbound_feeds(|feed| feed.target == *key);
            state.mailbox.withdraw_feed(key)?;
        } else if was_private {
            self.share(
                key,
                &[FeedEvent::new(MessageKind::Gap, "Some of this session's events were not shared.")],
                None,
            )?;
        }
        drop(tails);
        self.own_session(key)
    }

    /// Queues events, and in the same step notes how far the transcript has been shared.
    pub fn share(
        &self,
        from: &SessionKey,
        events: &[FeedEvent],
        next: Option<Position>,
    ) -> rusqlite::Result<()> {
        let from_name = if events.is_empty() { String::new() } else { self.name_of(from, None)?.0 };
        self.load_privacy(events.first().map(|_| from));
        let state = self.lock();
        let received = if events.is_empty() { Vec::new() } else { state.mailbox.received(from)? };
        let own_words = |event: &FeedEvent| {
            let text = if event.kind == MessageKind::Activity {
                without_received(&event.text, &received)
            } else {
                event.text.clone()
            };
            let (from, from_name) = (Some(from.clone()), from_name.clone());
            let message = Message {
                id: new_id(),
                kind: event.kind,
                from,
                from_name,
                text: String::new(),
                subject: None,
                reply_to: None,
                at: self.env.now(),
                host_id: None,
                host_name: None,
            };
            (FeedEvent { text, ..event.clone() }, message)
        };
        let events: Vec<_> = events.iter().map(own_words).collect();
        events.iter().for_each(|(event, message)| state.send_to_followers(event, message));
        state.mailbox.transaction(|| {
            events.iter().try_for_each(|(event, message)| state.send_to_subscribers(event, message))?;
            next.map_or(Ok(()), |next| state.mailbox.set_position(from, next))
        })
    }
}

impl DaemonState {
    pub fn subscribers_of(
        &self,
        SessionAddress { key: target, host_id }: &SessionAddress,
    ) -> rusqlite::Result<Vec<Subscriber>> {
        let mut subscribers = self.mailbox.subscribers()?;
        subscribers.retain(|each| {
            each.target_id == target.id
                && each.target_host == *host_id
                && each.target_agent.as_ref().is_none_or(|agent| *agent == target.agent)
        });
        Ok(subscribers)
    }

    /// `message` is the event but for its text.
    pub fn send_to_subscribers(&self, event: &FeedEvent, message: &Message) -> rusqlite::Result<()> {
        let is_shared = |from: &SessionAddress| from.host_id.is_some() || !self.is_private(&from.key);
        let Some(from) = sender(message).filter(is_shared) else { return Ok(()) };
        let outbound_feeds =
            self.outbound_feeds.iter().filter(|feed| from.host_id.is_none() && feed.target == from.key);
        outbound_feeds.for_each(|feed| feed.offer(event, message));
        for subscriber in self.subscribers_of(&from)? {
            if let Some(text) = event.text_for(&subscriber.filter) {
                self.mailbox.feed(&subscriber, &Message { text, ..message.clone() })?;
            }
        }
        Ok(())
    }

    /// Followers are people, who also see a private session.
    pub fn send_to_followers(&self, event: &FeedEvent, message: &Message) {
        let from = sender(message);
        let watching = self.followers.iter().filter(|each| from.as_ref() == Some(&each.target));
        watching.for_each(|follower| follower.offer(event, message));
    }
}

fn sender(message: &Message) -> Option<SessionAddress> {
    Some(SessionAddress { key: message.from.clone()?, host_id: message.host_id.clone() })
}
