//! Who hears a session's feed, and handing its events to them.

use super::directory::split;
use super::hub::{Core, Hub};
use super::presence::check;
use super::sending::without_received;
use crate::client::new_id;
use crate::mailbox::{FeedEvent, Position, Subscriber};
use crate::protocol::{
    Code, Filter, Kind, LiveSession, MAX_ID, Message, Refusal, Standing, Subscription, Who,
};

const MAX_PER_SESSION: usize = 64;
const MAX_SUBSCRIPTIONS: usize = 1_024;
const MAX_FILTER_NAMES: usize = 64;

impl Hub {
    pub fn subscribe(&self, caller: &Who, target: &str, filter: Filter) -> Result<Standing, Refusal> {
        check(caller)?;
        let (agent, id) = split(target)?;
        if filter.kinds.len().max(filter.tools.len()) > MAX_FILTER_NAMES
            || filter.tools.iter().any(|name| name.len() > MAX_ID)
        {
            return Err(Refusal::new(
                Code::InvalidArgument,
                format!("a filter can name {MAX_FILTER_NAMES} kinds or tools, of {MAX_ID} bytes each"),
            ));
        }
        // A private target is subscribed to like any other, and then looks like one that never came.
        let resolved = match self.resolve(target, None) {
            Err(Refusal { code: Code::SessionAmbiguous, .. }) => self.resolve(target, Some(caller)),
            other => other,
        };
        let found = match resolved {
            Err(Refusal { code: Code::SessionNotFound, .. }) => {
                agent.map(|agent| Who { agent: agent.name().to_owned(), id: id.to_owned() })
            }
            other => Some(other?),
        };
        if found.as_ref().map_or(id == caller.id, |found| found == caller) {
            return Err(Refusal::new(Code::InvalidArgument, "a session cannot subscribe to itself"));
        }
        let mut tails = self.tails();
        found.iter().for_each(|target| _ = tails.catch_up(self, target));
        let core = self.lock();
        let others: Vec<Subscriber> = core
            .mailbox
            .subscribers()?
            .into_iter()
            .filter(|each| each.who != *caller || each.target_id != id)
            .collect();
        if others.len() >= MAX_SUBSCRIPTIONS
            || others.iter().filter(|each| each.who == *caller).count() >= MAX_PER_SESSION
        {
            return Err(Refusal::new(Code::QueueFull, "there are too many subscriptions; end one first"));
        }
        let subscriber = Subscriber {
            who: caller.clone(),
            target_agent: found.map(|found| found.agent),
            target_id: id.to_owned(),
            filter,
            gaps: 0,
        };
        core.mailbox.together(|| core.mailbox.subscribe(&subscriber, self.env.now()))?;
        drop((core, tails));
        self.flush()?;
        self.reader.ring();
        self.standing(caller)
    }

    pub fn unsubscribe(&self, caller: &Who, target: &str) -> Result<Standing, Refusal> {
        let (_, id) = split(target)?;
        let core = self.lock();
        core.mailbox.together(|| core.mailbox.unsubscribe(caller, id))?;
        drop(core);
        self.standing(caller)
    }

    pub fn standing(&self, caller: &Who) -> Result<Standing, Refusal> {
        let session = self.own_session(caller)?;
        let (tails, core) = (self.tails(), self.lock());
        let subscription = |each: Subscriber| {
            let target = each.target_agent.map(|agent| Who { agent, id: each.target_id.clone() });
            let is_following =
                target.is_some_and(|target| tails.is_reading(&target) && !core.is_private(&target));
            Subscription { target: each.target_id, is_following, gaps: each.gaps, filter: each.filter }
        };
        let own = core.mailbox.subscribers()?.into_iter().filter(|each| each.who == *caller);
        let (direct, feed) = core.mailbox.waiting(caller)?;
        Ok(Standing {
            session,
            subscriptions: own.map(subscription).collect(),
            queue_depth: direct + feed,
            delivery_error: core.mailbox.delivery_error(caller)?,
        })
    }

    pub fn set_private(&self, who: &Who, is_private: bool) -> Result<LiveSession, Refusal> {
        check(who)?;
        // What it wrote while it was private is read, and so passed over, before it is public again.
        let mut tails = self.tails();
        tails.catch_up(self, who);
        let was_private = self.lock().is_private(who);
        self.relabel(who, |label| label.is_private = is_private)?;
        if is_private {
            self.lock().mailbox.withdraw_feed(who)?;
        } else if was_private {
            self.share(
                who,
                &[FeedEvent::new(Kind::Gap, "Some of this session's events were not shared.")],
                None,
            )?;
        }
        drop(tails);
        self.own_session(who)
    }

    /// Queues events, and in the same step notes how far the transcript has been shared.
    pub fn share(&self, from: &Who, events: &[FeedEvent], next: Option<Position>) -> rusqlite::Result<()> {
        let from_name = if events.is_empty() { String::new() } else { self.name_of(from)? };
        let core = self.lock();
        let received = if events.is_empty() { Vec::new() } else { core.mailbox.received(from)? };
        let own_words = |event: &FeedEvent| {
            let text = if event.kind == Kind::Activity {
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
                reply_to: None,
                at: self.env.now(),
            };
            (FeedEvent { text, ..event.clone() }, message)
        };
        let events: Vec<_> = events.iter().map(own_words).collect();
        events.iter().for_each(|(event, message)| core.tell_followers(event, message));
        core.mailbox.together(|| {
            events.iter().try_for_each(|(event, message)| core.tell_subscribers(event, message))?;
            next.map_or(Ok(()), |next| core.mailbox.set_position(from, next))
        })
    }
}

impl Core {
    pub fn subscribers_of(&self, target: &Who) -> rusqlite::Result<Vec<Subscriber>> {
        let mut subscribers = self.mailbox.subscribers()?;
        subscribers.retain(|each| {
            each.target_id == target.id
                && each.target_agent.as_ref().is_none_or(|agent| *agent == target.agent)
        });
        Ok(subscribers)
    }

    /// `message` is the event but for its text.
    pub fn tell_subscribers(&self, event: &FeedEvent, message: &Message) -> rusqlite::Result<()> {
        let Some(from) = message.from.as_ref().filter(|from| !self.is_private(from)) else { return Ok(()) };
        for subscriber in self.subscribers_of(from)? {
            if let Some(text) = event.text_for(&subscriber.filter) {
                self.mailbox.feed(&subscriber, &Message { text, ..message.clone() })?;
            }
        }
        Ok(())
    }

    /// Followers are people, who also see a private session.
    pub fn tell_followers(&self, event: &FeedEvent, message: &Message) {
        let watching = self.followers.iter().filter(|each| message.from.as_ref() == Some(&each.target));
        watching.for_each(|follower| follower.offer(event, message));
    }
}
