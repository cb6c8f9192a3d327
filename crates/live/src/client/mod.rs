//! Calls the daemon, starting it if need be. A call that the daemon dies under is made again.

mod connection;
mod hosts;
mod launch;
mod stream;

use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_agents::Agent;
use baton_os::process::Process;
use baton_session::SessionKey;
use baton_state::Env;

use crate::Error;
use crate::protocol::{
    Announcement, DaemonHealth, DaemonRequest, FeedFilter, Fetch, FetchedMessages, LiveSession, Receipt,
    Scope, SessionStatus, new_id,
};

pub use stream::MessageStream;

const TIMEOUT: Duration = Duration::from_secs(15);

/// Each call has a connection of its own, so it can be shared between threads.
#[derive(Clone, Debug)]
pub struct Client {
    env: Env,
    /// The baton to start the daemon with.
    program: Option<PathBuf>,
    timeout: Duration,
}

impl Client {
    /// Starts the daemon with `program service run` whenever it is not running.
    pub fn starting(env: &Env, program: &Path) -> Self {
        Self { env: env.clone(), program: Some(program.to_owned()), timeout: TIMEOUT }
    }

    /// Fails at once with [`Error::NotRunning`] instead.
    pub fn if_running(env: &Env) -> Self {
        Self { env: env.clone(), program: None, timeout: TIMEOUT }
    }

    /// The longest that one call may take.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn health(&self) -> Result<DaemonHealth, Error> {
        self.call(&DaemonRequest::Health)
    }

    /// A private session is listed only for itself, and for a person.
    pub fn sessions(&self, caller: Option<&SessionKey>) -> Result<Vec<LiveSession>, Error> {
        self.call(&DaemonRequest::Sessions { caller: caller.cloned() })
    }

    pub fn status(&self, caller: &SessionKey) -> Result<SessionStatus, Error> {
        self.call(&DaemonRequest::Status { caller: caller.clone() })
    }

    pub fn announce(&self, announcement: Announcement) -> Result<(), Error> {
        self.call(&DaemonRequest::Announce(announcement))
    }

    /// The session's window has closed, so no turn is started there until it is announced again.
    pub fn leave(&self, key: &SessionKey) -> Result<(), Error> {
        self.call(&DaemonRequest::Leave { key: key.clone() })
    }

    /// The session that was last announced for the first of `processes` that has one.
    pub fn session_of(&self, agent: Agent, processes: Vec<Process>) -> Result<Option<SessionKey>, Error> {
        self.call(&DaemonRequest::SessionOf { agent: agent.name().to_owned(), processes })
    }

    /// Once this returns, the message is on disk.
    pub fn send(
        &self,
        from: Option<&SessionKey>,
        to: &str,
        text: &str,
        reply_to: Option<&str>,
    ) -> Result<Receipt, Error> {
        let (to, text, reply_to) = (to.to_owned(), text.to_owned(), reply_to.map(str::to_owned));
        let is_users = from.is_none() && baton_agents::AgentShell::of(&self.env).is_none();
        self.call(&DaemonRequest::Send { id: new_id(), from: from.cloned(), to, text, reply_to, is_users })
    }

    /// Returns how many subscribers it was queued for.
    pub fn publish(&self, from: &SessionKey, text: &str, reply_to: Option<&str>) -> Result<usize, Error> {
        let (text, reply_to) = (text.to_owned(), reply_to.map(str::to_owned));
        self.call(&DaemonRequest::Publish { id: new_id(), from: from.clone(), text, reply_to })
    }

    /// The state of one message that `from` sent, or of its latest 20, newest first.
    pub fn receipts(&self, from: Option<&SessionKey>, id: Option<&str>) -> Result<Vec<Receipt>, Error> {
        self.call(&DaemonRequest::Receipts { from: from.cloned(), id: id.map(str::to_owned) })
    }

    /// Fails unless the message, which is from a terminal, is still queued.
    pub fn withdraw(&self, id: &str) -> Result<Receipt, Error> {
        self.call(&DaemonRequest::Withdraw { id: id.to_owned() })
    }

    /// As many messages as fit in `max_bytes` when framed, and at least one. They wait again unless the
    /// loan is acknowledged.
    pub fn borrow(
        &self,
        key: &SessionKey,
        scope: Scope,
        max_bytes: usize,
    ) -> Result<(FetchedMessages, Loan), Error> {
        let (fetched, connection): (FetchedMessages, _) =
            self.exchange(&DaemonRequest::Fetch(Fetch { key: key.clone(), scope, max_bytes }))?;
        let ids = fetched.messages.iter().map(|message| message.id.clone()).collect();
        Ok((fetched, Loan { client: self.clone(), key: key.clone(), ids, _connection: connection }))
    }

    /// Like [`Self::borrow`], but acknowledges the messages at once.
    pub fn fetch(&self, key: &SessionKey, scope: Scope, max_bytes: usize) -> Result<FetchedMessages, Error> {
        let (fetched, loan) = self.borrow(key, scope, max_bytes)?;
        loan.acknowledge().map(|()| fetched)
    }

    /// Starts from now, waits for a target that is not there yet, and replaces an earlier filter.
    pub fn subscribe(
        &self,
        caller: &SessionKey,
        target: &str,
        filter: FeedFilter,
    ) -> Result<SessionStatus, Error> {
        self.call(&DaemonRequest::Subscribe { caller: caller.clone(), target: target.to_owned(), filter })
    }

    pub fn unsubscribe(&self, caller: &SessionKey, target: &str) -> Result<SessionStatus, Error> {
        self.call(&DaemonRequest::Unsubscribe { caller: caller.clone(), target: target.to_owned() })
    }

    /// An empty name clears it.
    pub fn set_name(&self, key: &SessionKey, name: &str) -> Result<LiveSession, Error> {
        self.call(&DaemonRequest::SetName { key: key.clone(), name: name.to_owned() })
    }

    pub fn set_private(&self, key: &SessionKey, is_private: bool) -> Result<LiveSession, Error> {
        self.call(&DaemonRequest::SetPrivate { key: key.clone(), is_private })
    }

    /// Becomes the way to wake a session, in place of its agent's own, for as long as the stream is
    /// open. It gets direct messages only, each of which then counts as pushed.
    pub fn listen(&self, announcement: Announcement) -> Result<MessageStream, Error> {
        MessageStream::open(self, DaemonRequest::Listen(announcement))
    }

    /// A session's feed from now on, for a person.
    pub fn follow(&self, target: &str, filter: FeedFilter) -> Result<MessageStream, Error> {
        let is_users = baton_agents::AgentShell::of(&self.env).is_none();
        MessageStream::open(self, DaemonRequest::Follow { target: target.to_owned(), filter, is_users })
    }
}

/// Messages that are on their way to a model. No one else is given them while this lasts.
pub struct Loan {
    client: Client,
    key: SessionKey,
    ids: Vec<String>,
    _connection: connection::Connection,
}

impl Loan {
    /// Says that they have been handed to the agent, and so are seen.
    pub fn acknowledge(self) -> Result<(), Error> {
        if self.ids.is_empty() {
            Ok(())
        } else {
            self.client.call(&DaemonRequest::Acknowledge { key: self.key, ids: self.ids })
        }
    }
}
