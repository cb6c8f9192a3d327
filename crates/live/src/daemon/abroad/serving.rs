//! Answering another host. This host decides what that one sees, each time that it asks.

use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Instant;

use baton_session::frame::OWN_TERMINAL;
use baton_session::{SessionKey, name};
use baton_state::hosts::Host;

use super::super::checks::{check, check_remote};
use super::super::hub::{Core, Hub};
use super::super::report;
use super::TIMEOUT;
use crate::line::{self, write};
use crate::mailbox::Direct;
use crate::protocol::{DaemonCode, DaemonRefusal, Message, MessageKind, MessageState};
use crate::remote::{self, Call, MAX_ASKED, MAX_CALL, OutgoingMessage, Progress};
use crate::{Daemon, Service};

/// One host may send as much as this many sessions of this one could.
const SESSIONS_PER_HOST: usize = 60;

pub(in crate::daemon) struct RemoteRequestHandler(pub Arc<Hub>);

impl Service for RemoteRequestHandler {
    fn name(&self) -> &'static str {
        remote::SERVICE
    }

    fn serve(&self, host_id: &str, stream: UnixStream) -> io::Result<()> {
        let hub = &self.0;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.set_write_timeout(Some(TIMEOUT))?;
        let Ok(call) = line::read(BufReader::new(&stream), MAX_CALL) else {
            let refusal = DaemonRefusal::new(
                DaemonCode::Unsupported,
                "the call is too long, or not one that this host knows",
            );
            return write(&stream, &Err::<(), _>(refusal));
        };
        let host = match hub.trusted(host_id) {
            Ok(host) => host,
            Err(refusal) => return write(&stream, &Err::<(), _>(guarded(refusal))),
        };
        match call {
            Call::List => write(&stream, &hub.list_for(&host).map_err(guarded)),
            Call::Changed => {
                let refreshed = hub.refresh_list(host_id).map_err(guarded);
                hub.abroad.retry_now(host_id);
                hub.reader.ring();
                write(&stream, &refreshed)
            }
            Call::Deliver(letter) => write(&stream, &hub.receive(&host, letter).map_err(guarded)),
            Call::Progress { ids } => {
                let known = ids.iter().take(MAX_ASKED).filter_map(|id| hub.progress(host_id, id).transpose());
                write(&stream, &known.collect::<Result<Vec<_>, _>>().map_err(guarded))
            }
            Call::Follow { target, after } => hub.export(&stream, &host, &target, after),
        }
    }
}

impl Daemon for RemoteRequestHandler {
    fn hosts_changed(&self) {
        report("follow a change of hosts", self.0.settle_hosts());
    }

    fn distrusted_by(&self, host_id: &str) {
        report("fail a host's messages", self.0.lock().mailbox.fail_unsent(host_id));
    }

    fn linked(&self, host_id: &str) {
        super::begin(&self.0);
        self.0.abroad.retry_now(host_id);
        self.0.abroad.notify([host_id.to_owned()]);
    }
}

impl Hub {
    /// Whether a host may list and follow a session.
    pub(super) fn shows(&self, host: &Host, who: &SessionKey) -> Result<bool, DaemonRefusal> {
        self.trace([who]);
        Ok(!host.grants.projects.is_empty()
            && check(who).is_ok()
            && !self.lock().is_private(who)
            && self.directory_of(who)?.is_some_and(|cwd| host.grants.covers(cwd.as_deref())))
    }

    /// Whether a host may write to a session. One that wrote to it first can be answered.
    fn takes_from(&self, host: &Host, who: &SessionKey) -> Result<bool, DaemonRefusal> {
        let core = self.lock();
        let is_answer = !core.is_private(who) && core.mailbox.has_written_to(who, &host.id)?;
        drop(core);
        Ok(is_answer || self.shows(host, who)?)
    }

    pub fn admits(&self, host_id: &str, who: &SessionKey) -> Result<bool, DaemonRefusal> {
        match self.trusted(host_id) {
            Err(DaemonRefusal { code: DaemonCode::PeerUnavailable, .. }) => Ok(false),
            host => self.takes_from(&host?, who),
        }
    }

    pub fn deliver(&self, host_id: &str, letter: OutgoingMessage) -> Result<Progress, DaemonRefusal> {
        self.receive(&self.trusted(host_id)?, letter)
    }

    fn receive(&self, host: &Host, letter: OutgoingMessage) -> Result<Progress, DaemonRefusal> {
        let OutgoingMessage { id, from, from_name, to, text, reply_to, depth } = letter;
        if let Some(earlier) = self.progress(&host.id, &id)? {
            return self.flush().map(|()| earlier);
        }
        from.iter().chain([&to]).try_for_each(check_remote)?;
        let (message, ..) = self.compose(id.clone(), MessageKind::Direct, None, text, reply_to)?;
        if !self.takes_from(host, &to)? {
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
        let mut core = self.lock();
        if !core.mailbox.knows_pairing(host)? {
            return Err(DaemonRefusal::new(DaemonCode::PeerUnavailable, "the host is not trusted"));
        }
        // The first try of a repeated call may have got here in the meantime.
        if core.mailbox.receipt_for_host(&host.id, &id, self.env.now())?.is_none() {
            if !core.mailbox.holders(&id)?.is_empty() {
                return Err(DaemonRefusal::new(DaemonCode::InvalidArgument, "another message has this id"));
            }
            core.check_room(&to, Some(&host.id))?;
            self.count_arrival(&mut core, &host.id)?;
            let direct =
                Direct { message: &message, to: &to, depth: depth.max(1), redactions: 0, was_cut: false };
            core.mailbox.together(|| {
                core.mailbox.store(direct)?;
                if !host.grants.wake {
                    core.mailbox.forbid_waking(&to, &id)?;
                }
                message.from.iter().try_for_each(|from| core.mailbox.note_sender(&host.id, from, message.at))
            })?;
        }
        self.push_and_flush(core, &to)?;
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

    pub(super) fn count_arrival(&self, core: &mut Core, host_id: &str) -> Result<(), DaemonRefusal> {
        let most = SESSIONS_PER_HOST.saturating_mul(self.settings.messages_per_minute());
        if core.arrived.admit(host_id.to_owned(), most, Instant::now()) {
            return Ok(());
        }
        Err(DaemonRefusal::new(
            DaemonCode::RateLimited,
            format!("a host can send {most} messages in a minute"),
        ))
    }
}

/// The same for a session that is hidden as for one that does not exist.
pub(super) fn not_found(who: &SessionKey) -> DaemonRefusal {
    DaemonRefusal::new(DaemonCode::SessionNotFound, format!("no session has the id {}", who.id))
}

/// A fault of this host's is for its own log, since it may name files.
pub(super) fn guarded(refusal: DaemonRefusal) -> DaemonRefusal {
    if refusal.code != DaemonCode::Internal {
        return refusal;
    }
    report("answer another host", Err::<(), _>(refusal));
    DaemonRefusal::new(DaemonCode::Internal, "the host has a fault of its own")
}
