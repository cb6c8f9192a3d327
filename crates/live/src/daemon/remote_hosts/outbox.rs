//! Sending messages to other hosts, and learning what became of them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use baton_session::SessionKey;
use parking_lot::Mutex;

use super::sanitized;
use crate::daemon::{Daemon, DaemonState};
use crate::mailbox::{Direct, MAX_WAITING, WITHDRAWN};
use crate::protocol::remote::{Call, MAX_ASKED, Progress};
use crate::protocol::{DaemonCode, DaemonRefusal, MessageState, Receipt};

/// The most messages that wait for one host.
const MAX_UNSENT: usize = 4_096;
/// How long a sender waits for a linked host's reply, before it is told that its message is queued.
const REPLY_WAIT: Duration = Duration::from_secs(3);

/// The senders that are waiting for a host's reply, by their message's id.
#[derive(Default)]
pub(super) struct PendingSends(Mutex<HashMap<String, Sender<Result<(), DaemonRefusal>>>>);

impl DaemonState {
    pub fn check_outbox(&self, host_id: &str, to: &SessionKey) -> Result<(), DaemonRefusal> {
        let (for_host, for_session) = self.mailbox.unsent(host_id, to)?;
        let full = |count, whom: &str| {
            DaemonCode::QueueFull.refuse(format!("{count} messages wait in the outbox for {whom}"))
        };
        match (for_host, for_session) {
            (_, MAX_WAITING..) => Err(full(for_session, &to.reference())),
            (MAX_UNSENT.., _) => Err(full(for_host, "that host")),
            _ => Ok(()),
        }
    }
}

impl Daemon {
    /// Stores a message for another host. If that host is connected, this returns its refusal.
    pub fn queue_outgoing(
        &self,
        state: parking_lot::MutexGuard<'_, DaemonState>,
        direct: Direct<'_>,
        host_id: &str,
    ) -> Result<(), DaemonRefusal> {
        let (id, (reply, replied)) = (&direct.message.id, mpsc::channel());
        let delay = state.mailbox.delay_for(host_id, direct.to)?;
        state.mailbox.queue_outgoing(direct, host_id)?;
        delay.iter().try_for_each(|reason| state.mailbox.note_delay(id, reason))?;
        if self.remote_hosts.transport.is_distrusted_by(host_id) {
            state.mailbox.fail_unsent(host_id)?;
        }
        self.remote_hosts.pending_sends.0.lock().insert(id.clone(), reply);
        drop(state);
        self.remote_hosts.retry_now(host_id);
        let flushed = self.flush();
        self.remote_hosts.transport.await_first_attempts();
        // It is not sent before the one that is delayed.
        let is_next = delay.is_none() && self.remote_hosts.transport.is_linked(host_id);
        let wait = if is_next { REPLY_WAIT } else { Duration::ZERO };
        let reply = replied.recv_timeout(wait);
        self.remote_hosts.pending_sends.0.lock().remove(id);
        flushed.and(reply.unwrap_or(Ok(())))
    }

    /// Fails if any message is left to be tried again.
    pub(super) fn empty_outbox(&self, host_id: &str) -> Result<(), DaemonRefusal> {
        let (mut delayed, mut outcome) = (Vec::new(), Ok(()));
        loop {
            let mut batch = self.lock().mailbox.next_outgoing(host_id)?;
            batch.retain(|outgoing| !delayed.contains(&outgoing.to));
            if batch.is_empty() {
                return outcome;
            }
            for outgoing in batch {
                let (id, to) = (outgoing.id.clone(), outgoing.to.clone());
                // The host's pairing may have ended since the batch was read.
                let mut state = self.lock();
                if !state.mailbox.is_unsent(&id)? {
                    continue;
                }
                state.maybe_sent.insert(id.clone());
                drop(state);
                let reply = match self.remote_hosts.call::<Progress>(host_id, &Call::Deliver(outgoing)) {
                    Ok((progress, _)) => self.note_progress(host_id, Progress { id: id.clone(), ..progress }),
                    Err(refusal) if is_link_down(refusal.code) => return Err(refusal),
                    Err(refusal) if is_temporary(refusal.code) => {
                        tracing::debug!(id, code = ?refusal.code, "a message stays in the outbox");
                        let detail = format!("the message waits in the outbox: {refusal}");
                        let mut state = self.lock();
                        state.maybe_sent.remove(&id);
                        state.mailbox.note_delay(&id, &detail)?;
                        drop(state);
                        delayed.push(to);
                        outcome = Err(refusal);
                        Ok(())
                    }
                    Err(refusal) => {
                        let (state, detail) = (MessageState::Failed, Some(refusal.message.clone()));
                        self.note_progress(host_id, Progress { id: id.clone(), state, detail })?;
                        Err(refusal)
                    }
                };
                match self.remote_hosts.pending_sends.0.lock().remove(&id) {
                    // Its sender may have stopped waiting, and then finds this in the receipt.
                    Some(sender) => drop(sender.send(reply)),
                    None if reply.as_ref().is_err_and(|refusal| refusal.code == DaemonCode::Internal) => {
                        return reply;
                    }
                    None => {}
                }
            }
        }
    }

    /// Asks the linked hosts about those of these messages that they hold and that have not been seen.
    /// Returns whether there were any.
    pub fn refresh_receipts(self: &Arc<Self>, receipts: &[Receipt]) -> Result<bool, DaemonRefusal> {
        let mut open = HashMap::<String, Vec<String>>::new();
        for Receipt { id, host_id, state, .. } in receipts.iter().take(MAX_ASKED) {
            if let Some(host) =
                host_id.as_ref().filter(|_| !matches!(state, MessageState::Seen | MessageState::Failed))
                && !self.lock().mailbox.is_unsent(id)?
            {
                open.entry(host.clone()).or_default().push(id.clone());
            }
        }
        let hosts: Vec<String> = open.keys().cloned().collect();
        let has_any = !hosts.is_empty();
        self.ask_each(hosts, move |daemon, host| {
            let ids = open.get(host).cloned().unwrap_or_default();
            let (all, _) =
                daemon.remote_hosts.call::<Vec<Progress>>(host, &Call::Progress { ids: ids.clone() })?;
            let mut asked = all.into_iter().take(ids.len()).filter(|progress| ids.contains(&progress.id));
            asked.try_for_each(|progress| daemon.note_progress(host, progress))
        });
        Ok(has_any)
    }

    /// Returns whether it was still queued, here or on its host.
    pub fn withdraw_outgoing(&self, host_id: &str, id: &str) -> Result<bool, DaemonRefusal> {
        let withdrawn =
            Progress { id: id.to_owned(), state: MessageState::Failed, detail: Some(WITHDRAWN.to_owned()) };
        let state = self.lock();
        if state.mailbox.is_unsent(id)? && !state.maybe_sent.contains(id) {
            return Ok(state.mailbox.note_progress(host_id, &withdrawn).map(|()| true)?);
        }
        drop(state);
        let (was_queued, _) =
            self.remote_hosts.call::<bool>(host_id, &Call::Withdraw { id: id.to_owned() })?;
        was_queued.then(|| self.note_progress(host_id, withdrawn)).transpose().map(|_| was_queued)
    }

    fn note_progress(&self, host_id: &str, progress: Progress) -> Result<(), DaemonRefusal> {
        let progress = Progress { detail: progress.detail.as_deref().map(sanitized), ..progress };
        let mut state = self.lock();
        state.maybe_sent.remove(&progress.id);
        Ok(state.mailbox.note_progress(host_id, &progress)?)
    }
}

fn is_link_down(code: DaemonCode) -> bool {
    matches!(code, DaemonCode::PeerUnavailable | DaemonCode::GatewayUnavailable)
}

fn is_temporary(code: DaemonCode) -> bool {
    matches!(code, DaemonCode::QueueFull | DaemonCode::RateLimited | DaemonCode::Internal)
}
