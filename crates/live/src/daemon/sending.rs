//! Accepting messages, within the limits that stop two agents from talking for ever.

use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_agents::Agent;
use baton_session::SessionKey;
use baton_session::frame::OWN_TERMINAL;
use jiff::{SignedDuration, Timestamp};
use parking_lot::MutexGuard;

use super::checks::{check, check_id};
use super::text::{clean_text, without_received};
use super::{Daemon, DaemonState, log_failure};
use crate::mailbox::{Direct, FeedEvent, MAX_WAITING};
use crate::protocol::{
    DaemonCode, DaemonRefusal, FetchedMessages, MAX_ID, Message, MessageKind, Receipt, Scope, SessionAddress,
};

const HEAD_START: Duration = Duration::from_millis(2);
const ACKNOWLEDGEMENT_WAIT: Duration = Duration::from_millis(200);
/// How long a message waits for a session that no longer exists.
const MAX_WAIT: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Daemon {
    pub fn send(
        self: &Arc<Self>,
        id: String,
        from: Option<SessionKey>,
        to: &str,
        text: String,
        reply_to: Option<String>,
        is_users: bool,
    ) -> Result<Receipt, DaemonRefusal> {
        let receipt = |state: &DaemonState| {
            state.mailbox.receipts(from.as_ref(), Some(&id), self.env.now()).map(|mut found| found.pop())
        };
        if let Some(earlier) = receipt(&self.lock())? {
            return self.flush().map(|()| earlier);
        }
        let (mut message, redactions, was_cut) =
            self.compose(id.clone(), MessageKind::Direct, from.clone(), text, reply_to)?;
        let SessionAddress { key: to, host_id } = self.locate(to, from.as_ref())?;
        if from.as_ref() == Some(&to) && host_id.is_none() {
            return Err(DaemonCode::InvalidArgument.refuse("a session cannot send to itself"));
        }
        match (&from, &host_id) {
            (Some(from), Some(host)) => message.from_name = self.name_of(from, Some(&self.trusted(host)?))?.0,
            (None, _) if is_users => OWN_TERMINAL.clone_into(&mut message.from_name),
            _ => {}
        }
        let depth = from.as_ref().map_or(Ok(1), |from| self.next_depth(from))?;

        let mut state = self.lock();
        // The first try of a repeated request may have got here in the meantime.
        if let Some(earlier) = receipt(&state)? {
            return Ok(earlier);
        }
        match &host_id {
            Some(host) => state.check_outbox(host, &to)?,
            None => state.check_room(&to, None)?,
        }
        from.iter().try_for_each(|from| self.check_send_rate(&mut state, from))?;
        let direct = Direct { message: &message, to: &to, depth, redactions, was_cut };
        let not_stored = || DaemonCode::Internal.refuse("the message was not stored");
        if let Some(host) = &host_id {
            self.queue_outgoing(state, direct, host)?;
            return receipt(&self.lock())?.ok_or_else(not_stored);
        }
        state.mailbox.transaction(|| state.mailbox.store(direct))?;
        let stored = receipt(&state)?.ok_or_else(not_stored)?;
        self.push_and_flush(state, &to).map(|()| stored)
    }

    /// Comes after a direct message has been stored, and before its sender is told so.
    pub fn push_and_flush(
        &self,
        state: MutexGuard<'_, DaemonState>,
        to: &SessionKey,
    ) -> Result<(), DaemonRefusal> {
        let listener = state.listener(to).cloned();
        listener.iter().for_each(|listener| _ = listener.served.wait(Some(Duration::ZERO)));
        self.wake(&state, to);
        drop(state);
        // A push writes to the mailbox too, and would have to wait for the flush.
        listener.iter().for_each(|listener| _ = listener.served.wait(Some(HEAD_START)));
        self.flush()
    }

    pub fn publish(
        &self,
        id: String,
        from: SessionKey,
        text: String,
        reply_to: Option<String>,
    ) -> Result<usize, DaemonRefusal> {
        let (message, ..) =
            self.compose(id, MessageKind::Announcement, Some(from.clone()), text, reply_to)?;
        // What the session said before this comes before it.
        self.tails().catch_up(self, &from);
        let mut state = self.lock();
        // Not even a count tells of a private subscriber.
        let public = |state: &DaemonState, all: Vec<SessionKey>| {
            all.iter().filter(|key| !state.is_private(key)).count()
        };
        let earlier = state.mailbox.holders(&message.id)?;
        if !earlier.is_empty() {
            return Ok(public(&state, earlier));
        }
        if state.is_private(&from) {
            return Err(DaemonCode::InvalidArgument.refuse("a private session has no subscribers"));
        }
        if without_received(&message.text, &state.mailbox.received(&from)?) != message.text {
            return Err(DaemonCode::InvalidArgument
                .refuse("text that was received is not published again; say it in your own words"));
        }
        self.check_send_rate(&mut state, &from)?;
        let event = FeedEvent::new(MessageKind::Announcement, message.text.as_str());
        state.send_to_followers(&event, &message);
        state.mailbox.transaction(|| state.send_to_subscribers(&event, &message))?;
        let told = public(&state, state.mailbox.holders(&message.id)?);
        drop(state);
        self.flush().map(|()| told)
    }

    pub fn receipts(
        self: &Arc<Self>,
        from: Option<&SessionKey>,
        id: Option<&str>,
    ) -> Result<Vec<Receipt>, DaemonRefusal> {
        self.await_loans();
        let stored = || self.lock().mailbox.receipts(from, id, self.env.now());
        let receipts = stored()?;
        Ok(if self.refresh_receipts(&receipts)? { stored()? } else { receipts })
    }

    /// Lends messages under `token`. They are seen once they are acknowledged.
    pub fn fetch(
        &self,
        key: &SessionKey,
        token: &str,
        scope: Scope,
        max_bytes: usize,
    ) -> Result<FetchedMessages, DaemonRefusal> {
        check(key)?;
        if matches!(scope, Scope::AndUnconfirmed | Scope::Unseen) {
            self.confirm_pushed(key);
        }
        Ok(self.lock().mailbox.lend(key, token, scope, max_bytes, self.env.now())?)
    }

    /// An acknowledgement follows its delivery at once, and whoever asks just then should hear of it.
    pub fn await_loans(&self) {
        let began = Instant::now();
        while began.elapsed() < ACKNOWLEDGEMENT_WAIT && self.lock().mailbox.has_loans().unwrap_or(false) {
            std::thread::sleep(HEAD_START);
        }
    }

    /// Gives up the old messages that can no longer arrive.
    pub fn expire_messages(&self) -> Result<(), DaemonRefusal> {
        let before = self.env.now().checked_sub(MAX_WAIT).unwrap_or(Timestamp::MIN);
        let mut gone = self.lock().mailbox.waiting_since(before)?;
        for agent in Agent::messageable()
            .filter(|agent| gone.iter().any(|key| key.agent == agent.name()))
            .collect::<Vec<_>>()
        {
            let (found, open) = (agent.discover(&self.env), self.open_sessions(&[agent])?);
            let exists = |key: &SessionKey| {
                open.contains_key(key) || found.sources.iter().any(|it| it.may_have_id(&key.id))
            };
            // A folder that cannot be read may hold it still.
            gone.retain(|key| key.agent != agent.name() || (found.warnings.is_empty() && !exists(key)));
        }
        Ok(self.lock().mailbox.expire(&gone, before, self.env.now())?)
    }

    /// Looks in a session's transcript for what was pushed to it, if anything is outstanding.
    pub fn confirm_pushed(&self, key: &SessionKey) {
        let has_pushed = log_failure("read the mailbox", self.lock().mailbox.has_pushed(key));
        if has_pushed == Some(true) {
            self.tails().catch_up(self, key);
        }
    }

    /// Also returns the count of redactions, and whether the text was cut.
    pub fn compose(
        &self,
        id: String,
        kind: MessageKind,
        from: Option<SessionKey>,
        text: String,
        reply_to: Option<String>,
    ) -> Result<(Message, usize, bool), DaemonRefusal> {
        from.iter().try_for_each(check)?;
        check_id(&id)?;
        let reply_to = reply_to.filter(|earlier| !earlier.is_empty());
        if reply_to.as_ref().is_some_and(|earlier| earlier.len() > MAX_ID) {
            return Err(
                DaemonCode::InvalidArgument.refuse(format!("reply_to can have at most {MAX_ID} bytes"))
            );
        }
        let mut redactor = from.as_ref().map(|from| self.tails().redactor(self, from)).unwrap_or_default();
        let (text, was_cut) = clean_text(text, &mut redactor);
        let reply_to = reply_to.map(|earlier| clean_text(earlier, &mut redactor).0);
        if text.is_empty() {
            return Err(DaemonCode::InvalidArgument.refuse("the text is blank"));
        }
        let from_name = from.as_ref().map(|from| self.name_of(from, None)).transpose()?;
        let from_name = from_name.map_or_else(|| "terminal".to_owned(), |(name, _)| name);
        Ok((
            Message {
                id,
                kind,
                from,
                from_name,
                text,
                subject: None,
                reply_to,
                at: self.env.now(),
                host_id: None,
                host_name: None,
            },
            redactor.secrets(),
            was_cut,
        ))
    }

    fn next_depth(&self, from: &SessionKey) -> Result<u32, DaemonRefusal> {
        let max = self.settings.reply_depth();
        self.await_loans();
        let Some((depth, since)) = self.lock().mailbox.depth(from)? else { return Ok(1) };
        if (depth as usize) < max {
            return Ok(depth + 1);
        }
        // Without hooks, only the transcript tells that a person has spoken.
        if self.tails().catch_up(self, from).is_some_and(|prompted_at| prompted_at > since) {
            self.lock().mailbox.set_depth(from, 0, self.env.now())?;
            return Ok(1);
        }
        let message = format!(
            "{max} messages have gone back and forth with no word from a person; tell your user, and send again only when they ask"
        );
        Err(DaemonCode::ReplyDepth.refuse(message))
    }

    fn check_send_rate(&self, state: &mut DaemonState, from: &SessionKey) -> Result<(), DaemonRefusal> {
        let max = self.settings.messages_per_minute();
        if state.sent.admit(from.reference(), max, Instant::now()) {
            return Ok(());
        }
        Err(DaemonCode::RateLimited.refuse(format!("a session can send or publish {max} times in a minute")))
    }
}

impl DaemonState {
    /// Each host has room of its own, so that one cannot crowd out the others.
    pub fn check_room(&self, to: &SessionKey, from_host: Option<&str>) -> Result<(), DaemonRefusal> {
        let waiting = self.mailbox.waiting_from(to, from_host)?;
        if waiting < MAX_WAITING {
            return Ok(());
        }
        Err(DaemonCode::QueueFull
            .refuse(format!("{} has {waiting} messages that it has not seen", to.reference())))
    }
}
