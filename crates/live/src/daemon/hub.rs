//! What the daemon's threads share. Whoever needs both locks takes that of the tails first.

use std::collections::{HashMap, VecDeque};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use baton_state::{Env, Labels, Settings};
use jiff::Timestamp;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::abroad::{Abroad, Export};
use super::directory::Descriptions;
use super::follower::Follower;
use super::tails::Tails;
use crate::mailbox::Mailbox;
use crate::protocol::{Code, Health, Refusal, Who};
use crate::{Error, Paths, Transport, with_causes};

pub(super) struct Hub {
    pub env: Env,
    pub settings: Settings,
    core: Mutex<Core>,
    tails: Mutex<Tails>,
    pub descriptions: Descriptions,
    pub abroad: Abroad,
    pub courier: Bell,
    pub reader: Bell,
    pub connections: AtomicUsize,
    /// Takes the connection of whoever asked, which closes once the daemon has let go of its lock.
    pub stop: Sender<UnixStream>,
    socket: String,
    started_at: Timestamp,
}

pub(super) struct Core {
    pub mailbox: Mailbox,
    pub labels: Labels,
    /// Oldest first. The last one for a session gets its messages.
    pub listeners: Vec<Arc<Listener>>,
    pub followers: Vec<Arc<Follower>>,
    pub exports: Vec<Arc<Export>>,
    /// When each session sent in the last minute.
    pub sent: HashMap<Who, VecDeque<Instant>>,
}

pub(super) struct Listener {
    pub who: Who,
    pub bell: Bell,
    /// Rung when it has been given a message.
    pub served: Bell,
}

/// Wakes one thread. A ring while that is busy is not lost.
#[derive(Default)]
pub(super) struct Bell {
    has_rung: Mutex<bool>,
    rung: Condvar,
}

impl Hub {
    pub fn new(
        env: &Env,
        settings: &Settings,
        socket: &Path,
        stop: Sender<UnixStream>,
        transport: Arc<dyn Transport>,
    ) -> Result<Self, Error> {
        let (mailbox, labels) = (Mailbox::open(&Paths::new(env).mailbox)?, Labels::load(env)?);
        Ok(Self {
            env: env.clone(),
            settings: settings.clone(),
            core: Mutex::new(Core {
                mailbox,
                labels,
                listeners: Vec::new(),
                followers: Vec::new(),
                exports: Vec::new(),
                sent: HashMap::new(),
            }),
            tails: Mutex::default(),
            descriptions: Descriptions::default(),
            abroad: Abroad::new(transport),
            courier: Bell::default(),
            reader: Bell::default(),
            connections: AtomicUsize::new(0),
            stop,
            socket: socket.to_string_lossy().into_owned(),
            started_at: env.now(),
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, Core> {
        self.core.lock()
    }

    pub fn tails(&self) -> MutexGuard<'_, Tails> {
        self.tails.lock()
    }

    /// Wakes whichever thread pushes to this session.
    pub fn wake(&self, core: &Core, who: &Who) {
        core.listener(who).map_or(&self.courier, |listener| &listener.bell).ring();
    }

    /// Comes between storing something and telling its sender that it is accepted.
    pub fn flush(&self) -> Result<(), Refusal> {
        Ok(crate::mailbox::flush(&Paths::new(&self.env).mailbox)?)
    }

    pub fn health(&self) -> Result<Health, Refusal> {
        let core = self.lock();
        Ok(Health {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started_at: self.started_at,
            socket: self.socket.clone(),
            listeners: core.listeners.len(),
            followed: core.followers.len() + core.mailbox.subscribers()?.len(),
            waiting: core.mailbox.recipients()?.iter().map(|(_, count, _)| count).sum(),
            outbox: core.mailbox.unsent_by_host()?.into_iter().collect(),
        })
    }
}

impl Core {
    pub fn listener(&self, who: &Who) -> Option<&Arc<Listener>> {
        self.listeners.iter().rfind(|listener| listener.who == *who)
    }

    pub fn is_private(&self, who: &Who) -> bool {
        self.labels.is_private(&who.agent, &who.id)
    }
}

impl Bell {
    pub fn ring(&self) {
        *self.has_rung.lock() = true;
        self.rung.notify_one();
    }

    /// Returns whether it rang, rather than the time running out.
    pub fn wait(&self, at_most: Option<Duration>) -> bool {
        const LONG: Duration = Duration::from_secs(3_600);
        let mut has_rung = self.has_rung.lock();
        self.rung.wait_while_for(&mut has_rung, |has_rung| !*has_rung, at_most.unwrap_or(LONG));
        std::mem::take(&mut *has_rung)
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        Self::new(Code::Internal, format!("cannot use the mailbox: {error}"))
    }
}

impl From<baton_state::Error> for Refusal {
    fn from(error: baton_state::Error) -> Self {
        Self::new(Code::Internal, with_causes(&error))
    }
}
