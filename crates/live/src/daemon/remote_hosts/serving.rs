//! Answering another host. This host decides what that one sees, each time that it asks.

use std::io::{self, BufReader};
use std::sync::Arc;
use std::time::Instant;

use baton_os::ipc;
use baton_session::frame::OWN_TERMINAL;
use baton_session::{SessionKey, name};
use baton_state::hosts::Host;

use super::{TIMEOUT, hide_internal, not_found};
use crate::daemon::checks::{check, check_remote};
use crate::daemon::{Daemon, DaemonState, log_failure};
use crate::line::{self, write};
use crate::mailbox::Direct;
use crate::protocol::remote::{self, Call, MAX_ASKED, MAX_CALL, OutgoingMessage, Progress};
use crate::protocol::{DaemonCode, DaemonRefusal, Message, MessageKind, MessageState};
use crate::{LinkObserver, Service};

/// One host may send as much as this many sessions of this one could.
const SESSIONS_PER_HOST: usize = 60;

pub(in crate::daemon) struct RemoteRequestHandler(pub Arc<Daemon>);

impl Service for RemoteRequestHandler {
    fn name(&self) -> &'static str {
        remote::SERVICE
    }

    fn serve(&self, host_id: &str, stream: ipc::Stream) -> io::Result<()> {
        let daemon = &self.0;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.set_write_timeout(Some(TIMEOUT))?;
        let Ok(call) = line::read(BufReader::new(&stream), MAX_CALL) else {
            let refusal =
                DaemonCode::Unsupported.refuse("the call is too long, or not one that this host knows");
            return write(&stream, &Err::<(), _>(refusal));
        };
        let host = match daemon.trusted(host_id) {
            Ok(host) => host,
            Err(refusal) => return write(&stream, &Err::<(), _>(hide_internal(refusal))),
        };
        match call {
            Call::List => write(&stream, &daemon.list_for(&host).map_err(hide_internal)),
            Call::Changed => {
                let refreshed = daemon.refresh_list(host_id).map_err(hide_internal);
                daemon.remote_hosts.retry_now(host_id);
                daemon.reader_wakeup.notify();
                write(&stream, &refreshed)
            }
            Call::Deliver(outgoing) => {
                write(&stream, &daemon.receive(&host, outgoing).map_err(hide_internal))
            }
            Call::Progress { ids } => {
                let known =
                    ids.iter().take(MAX_ASKED).filter_map(|id| daemon.progress(host_id, id).transpose());
                write(&stream, &known.collect::<Result<Vec<_>, _>>().map_err(hide_internal))
            }
            Call::Withdraw { id } => {
                let withdrawn = daemon.lock().mailbox.withdraw(&id, Some(host_id), daemon.env.now());
                write(&stream, &withdrawn.map_err(|error| hide_internal(error.into())))
            }
            Call::Follow { target, after } => daemon.serve_feed(&stream, &host, &target, after),
        }
    }
}

impl LinkObserver for RemoteRequestHandler {
    fn hosts_changed(&self) {
        log_failure("follow a change of hosts", self.0.sync_hosts());
        self.0.remote_hosts.transport.wake_services();
    }

    fn distrusted_by(&self, host_id: &str) {
        log_failure("fail a host's messages", self.0.lock().mailbox.fail_unsent(host_id));
        self.0.remote_hosts.transport.wake_services();
    }

    fn linked(&self, host_id: &str) {
        super::begin(&self.0);
        self.0.remote_hosts.retry_now(host_id);
        self.0.remote_hosts.notify_hosts([host_id.to_owned()]);
        self.0.remote_hosts.transport.wake_services();
    }
}

impl Daemon {
    /// Whether a host may list and follow a session.
    pub(super) fn is_visible_to(&self, host: &Host, key: &SessionKey) -> Result<bool, DaemonRefusal> {
        self.load_privacy([key]);
        Ok(!host.grants.projects.is_empty()
            && check(key).is_ok()
            && !self.lock().is_private(key)
            && self.directory_of(key)?.is_some_and(|cwd| host.grants.covers(cwd.as_deref())))
    }

    /// Whether a host may write to a session. One that wrote to it first can be answered.
    fn accepts_from(&self, host: &Host, key: &SessionKey) -> Result<bool, DaemonRefusal> {
        let state = self.lock();
        let is_answer = !state.is_private(key) && state.mailbox.has_written_to(key, &host.id)?;
        drop(state);
        Ok(is_answer || self.is_visible_to(host, key)?)
    }

    pub fn admits(&self, host_id: &str, key: &SessionKey) -> Result<bool, DaemonRefusal> {
        match self.trusted(host_id) {
            Err(DaemonRefusal { code: DaemonCode::PeerUnavailable, .. }) => Ok(false),
            host => self.accepts_from(&host?, key),
        }
    }

    pub fn deliver(&self, host_id: &str, outgoing: OutgoingMessage) -> Result<Progress, DaemonRefusal> {
        self.receive(&self.trusted(host_id)?, outgoing)
    }

    fn receive(&self, host: &Host, outgoing: OutgoingMessage) -> Result<Progress, DaemonRefusal> {
        let OutgoingMessage { id, from, from_name, to, text, reply_to, depth } = outgoing;
        if let Some(earlier) = self.progress(&host.id, &id)? {
            return self.flush().map(|()| earlier);
        }
        from.iter().chain([&to]).try_for_each(check_remote)?;
        let (message, ..) = self.compose(id.clone(), MessageKind::Direct, None, text, reply_to)?;
        if !self.accepts_from(host, &to)? {
            return Err(not_found(&to));
        }
        let message = Message {
            from_name: match &from {
                Some(_) => name::received(&from_name),
                None if host.grants.mine && from_name == OWN_TERMINAL => from_name,
                None => message.from_name.clone(),
            },
            from,
            host_id: Some(host.id.clone()),
            host_name: Some(host.name.clone()),
            ..message
        };
        let mut state = self.lock();
        if !state.mailbox.knows_pairing(host)? {
            return Err(DaemonCode::PeerUnavailable.refuse("the host is not trusted"));
        }
        // The first try of a repeated call may have got here in the meantime.
        if state.mailbox.receipt_for_host(&host.id, &id, self.env.now())?.is_none() {
            if !state.mailbox.holders(&id)?.is_empty() {
                return Err(DaemonCode::InvalidArgument.refuse("another message has this id"));
            }
            state.check_room(&to, Some(&host.id))?;
            self.check_arrival_rate(&mut state, &host.id)?;
            let direct =
                Direct { message: &message, to: &to, depth: depth.max(1), redactions: 0, was_cut: false };
            state.mailbox.transaction(|| {
                state.mailbox.store(direct)?;
                if !host.grants.wake {
                    state.mailbox.forbid_waking(&to, &id)?;
                }
                message.from.iter().try_for_each(|from| state.mailbox.note_sender(&host.id, from, message.at))
            })?;
        }
        self.push_and_flush(state, &to)?;
        Ok(self.progress(&host.id, &id)?.unwrap_or(Progress {
            id,
            state: MessageState::Queued,
            detail: None,
        }))
    }

    fn progress(&self, host_id: &str, id: &str) -> Result<Option<Progress>, DaemonRefusal> {
        let receipt = self.lock().mailbox.receipt_for_host(host_id, id, self.env.now())?;
        Ok(receipt.map(|receipt| Progress { id: receipt.id, state: receipt.state, detail: receipt.detail }))
    }

    pub(super) fn check_arrival_rate(
        &self,
        state: &mut DaemonState,
        host_id: &str,
    ) -> Result<(), DaemonRefusal> {
        let max = SESSIONS_PER_HOST.saturating_mul(self.settings.messages_per_minute());
        if state.arrived.admit(host_id.to_owned(), max, Instant::now()) {
            return Ok(());
        }
        Err(DaemonCode::RateLimited.refuse(format!("a host can send {max} messages in a minute")))
    }
}
