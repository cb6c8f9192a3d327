//! Where a named session is. Nothing is unpacked or fetched yet.

use std::path::PathBuf;

use baton_agents::{Agent, Source};
use baton_session::Session;

use super::remote::Remote;
use crate::open::Resolved;
use crate::{App, AppError, ErrorCode, NoPrompts, Prompter};

/// A session as the caller named it.
#[derive(Clone, Debug, Default)]
pub struct SessionName {
    /// An id or a part of one, a file, or a received item. `None` for this project's latest work.
    pub reference: Option<String>,
    /// The name or id of the linked host that has the session.
    pub host: Option<String>,
}

/// A session that has been found among those that the caller may see.
pub struct LocatedSession(pub(crate) Location);

pub(crate) enum Location {
    Local(Box<Source>),
    Bundle(PathBuf),
    Remote(Box<Remote>, Box<Session>),
}

impl LocatedSession {
    /// A bundle is unpacked in a temporary folder while it is being read.
    pub fn is_bundle(&self) -> bool {
        matches!(self.0, Location::Bundle(_))
    }
}

/// A session in an agent's own format. The session of a bundle never is, so this needs no signature.
#[derive(Clone, Debug)]
pub struct NativeSession {
    source: Source,
    agent: Agent,
}

impl NativeSession {
    /// `None` for the session of a bundle, an unsigned brief or any other file.
    pub fn new(source: Source) -> Option<Self> {
        Some(Self { agent: source.agent()?, source })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn agent(&self) -> Agent {
        self.agent
    }
}

impl App {
    /// Like [`Self::locate`], but it does not wait for a host that is offline if there is a copy here.
    pub(super) fn locate_at_once(&self, name: &SessionName) -> Result<LocatedSession, AppError> {
        if let Some(remote) = self.remote(name.host.as_deref())?
            && self.daemon()?.health()?.offline.contains(&remote.host.id)
            && let Some(copy) = remote.kept_copy(&self.settings, name.reference.as_deref(), &NoPrompts)?
        {
            return Ok(LocatedSession(Location::Bundle(copy)));
        }
        self.locate(name, &NoPrompts)
    }

    pub fn locate(&self, name: &SessionName, prompter: &dyn Prompter) -> Result<LocatedSession, AppError> {
        let reference = name.reference.as_deref();
        Ok(LocatedSession(match self.remote(name.host.as_deref())? {
            Some(remote) => match remote.session(reference, prompter) {
                Ok(session) => Location::Remote(Box::new(remote), Box::new(session)),
                Err(error) if error.code == ErrorCode::HostUnavailable => {
                    Location::Bundle(remote.kept_copy(&self.settings, reference, prompter)?.ok_or(error)?)
                }
                Err(error) => return Err(error),
            },
            None => match self.resolve_any(reference)? {
                Resolved::Session(source) => Location::Local(source),
                Resolved::Bundle(path) => Location::Bundle(path),
            },
        }))
    }
}
