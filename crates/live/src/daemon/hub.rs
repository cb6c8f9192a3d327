//! What the daemon's threads share. Whoever needs both locks takes that of the tails first.

use std::collections::HashSet;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use baton_session::SessionKey;
use baton_state::{Env, Labels, Settings};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

use super::abroad::{Abroad, Export};
use super::bell::Wakeup;
use super::descriptions::Descriptions;
use super::follower::Follower;
use super::rates::Rates;
use super::tails::Tails;
use crate::mailbox::Mailbox;
use crate::protocol::{DaemonCode, DaemonHealth, DaemonRefusal};
use crate::{Error, Paths, Transport, with_causes};

pub(super) struct Hub {
    pub env: Env,
    pub settings: Settings,
    core: Mutex<Core>,
    tails: Mutex<Tails>,
    pub descriptions: Descriptions,
    pub abroad: Abroad,
    pub courier: Wakeup,
    pub reader: Wakeup,
    /// Takes the connection of whoever asked, which closes once the daemon has let go of its lock.
    pub stop: Sender<UnixStream>,
    socket: String,
    started_at: Timestamp,
    is_on_demand: bool,
}

pub(super) struct Core {
    pub mailbox: Mailbox,
    pub labels: Labels,
    /// The sessions that [`Hub::trace`] has looked at since a label last changed.
    pub traced: HashSet<SessionKey>,
    /// Oldest first. The last one for a session gets its messages.
    pub listeners: Vec<Arc<Listener>>,
    pub followers: Vec<Arc<Follower>>,
    pub exports: Vec<Arc<Export>>,
    /// By session, and by host.
    pub sent: Rates,
    pub arrived: Rates,
}

pub(super) struct Listener {
    pub who: SessionKey,
    pub bell: Wakeup,
    /// Rung when it has been given a message.
    pub served: Wakeup,
}

impl Hub {
    pub fn new(
        env: &Env,
        settings: &Settings,
        socket: &Path,
        stop: Sender<UnixStream>,
        transport: Arc<dyn Transport>,
        is_on_demand: bool,
    ) -> Result<Self, Error> {
        let (mailbox, labels) = (Mailbox::open(&Paths::new(env).mailbox)?, Labels::load(env)?);
        Ok(Self {
            env: env.clone(),
            settings: settings.clone(),
            core: Mutex::new(Core {
                mailbox,
                labels,
                traced: HashSet::new(),
                listeners: Vec::new(),
                followers: Vec::new(),
                exports: Vec::new(),
                sent: Rates::default(),
                arrived: Rates::default(),
            }),
            tails: Mutex::default(),
            descriptions: Descriptions::default(),
            abroad: Abroad::new(transport),
            courier: Wakeup::default(),
            reader: Wakeup::default(),
            stop,
            socket: socket.to_string_lossy().into_owned(),
            started_at: env.now(),
            is_on_demand,
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, Core> {
        self.core.lock()
    }

    pub fn tails(&self) -> MutexGuard<'_, Tails> {
        self.tails.lock()
    }

    /// Wakes whichever thread pushes to this session.
    pub fn wake(&self, core: &Core, who: &SessionKey) {
        core.listener(who).map_or(&self.courier, |listener| &listener.bell).ring();
    }

    /// Comes between storing something and telling its sender that it is accepted.
    pub fn flush(&self) -> Result<(), DaemonRefusal> {
        Ok(crate::mailbox::flush(&Paths::new(&self.env).mailbox)?)
    }

    pub fn health(&self) -> Result<DaemonHealth, DaemonRefusal> {
        let hosts = self.lock().mailbox.hosts()?.into_iter().map(|(id, _)| id);
        let offline = hosts.filter(|id| !self.abroad.transport.is_linked(id)).collect();
        let core = self.lock();
        Ok(DaemonHealth {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started_at: self.started_at,
            is_on_demand: self.is_on_demand,
            socket: self.socket.clone(),
            listeners: core.listeners.len(),
            followed: core.followers.len() + core.mailbox.subscribers()?.len(),
            waiting: core.mailbox.recipients()?.iter().map(|(_, count, _)| count).sum(),
            outbox: core.mailbox.unsent_by_host()?.into_iter().collect(),
            offline,
        })
    }
}

impl Core {
    pub fn listener(&self, who: &SessionKey) -> Option<&Arc<Listener>> {
        self.listeners.iter().rfind(|listener| listener.who == *who)
    }

    pub fn is_private(&self, who: &SessionKey) -> bool {
        self.labels.is_private(&who.agent, &who.id)
    }

    pub fn prune(&self, now: Timestamp) -> rusqlite::Result<()> {
        let followed = self.followers.iter().map(|follower| &follower.target.who);
        let watched = followed.chain(self.exports.iter().map(|export| &export.target));
        self.mailbox.prune(now, &watched.map(|who| who.id.as_str()).collect::<Vec<_>>())
    }
}

impl From<rusqlite::Error> for DaemonRefusal {
    fn from(error: rusqlite::Error) -> Self {
        Self::new(DaemonCode::Internal, format!("cannot use the mailbox: {error}"))
    }
}

impl From<baton_state::Error> for DaemonRefusal {
    fn from(error: baton_state::Error) -> Self {
        Self::new(DaemonCode::Internal, with_causes(&error))
    }
}
