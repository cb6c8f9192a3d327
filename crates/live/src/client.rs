//! Calls the daemon, starting it if need be. A call that the daemon dies under is made again.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use baton_agents::Agent;
use baton_agents::live::Process;
use baton_state::Env;
use serde::de::DeserializeOwned;

use crate::launch::launch;
use crate::protocol::{
    Announcement, Fetched, Filter, Greeting, Health, LiveSession, Message, Receipt, Refusal, Request, Scope,
    Standing, VERSION, Who,
};
use crate::{Error, Paths};

const PATIENCE: Duration = Duration::from_secs(15);
const BUFFER: usize = 8 << 10;
const POLL: Duration = Duration::from_millis(3);
/// How long a daemon that was started has to appear, before another is.
const START_AGAIN: Duration = Duration::from_millis(500);

/// Each call has a connection of its own, so it can be shared between threads.
#[derive(Clone, Debug)]
pub struct Client {
    env: Env,
    /// The baton to start the daemon with.
    program: Option<PathBuf>,
    patience: Duration,
}

/// Messages as they come. It outlasts restarts of the daemon, and ends only with an error.
pub struct Stream {
    client: Client,
    request: Request,
    connection: BufReader<UnixStream>,
    /// Whether the daemon has gone away since the last message.
    pub was_interrupted: bool,
}

impl Client {
    /// Starts the daemon with `program service run` whenever it is not running.
    pub fn starting(env: &Env, program: &Path) -> Self {
        Self { env: env.clone(), program: Some(program.to_owned()), patience: PATIENCE }
    }

    /// Fails at once with [`Error::NotRunning`] instead.
    pub fn if_running(env: &Env) -> Self {
        Self { env: env.clone(), program: None, patience: PATIENCE }
    }

    /// The longest that one call may take.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub fn health(&self) -> Result<Health, Error> {
        self.call(&Request::Health)
    }

    /// Works on a daemon of any version. Returns once it has ended, and false if none was running.
    pub fn stop(&self) -> Result<bool, Error> {
        let Ok((mut connection, _)) = self.open_socket(BUFFER) else { return Ok(false) };
        send(&mut connection, &Request::Stop)
            .and_then(|()| io::copy(&mut connection, &mut io::sink()))
            .map_err(Error::Connection)?;
        Ok(true)
    }

    /// A private session is listed only for itself, and for a person.
    pub fn sessions(&self, caller: Option<&Who>) -> Result<Vec<LiveSession>, Error> {
        self.call(&Request::Sessions { caller: caller.cloned() })
    }

    pub fn standing(&self, caller: &Who) -> Result<Standing, Error> {
        self.call(&Request::Standing { caller: caller.clone() })
    }

    pub fn announce(&self, announcement: Announcement) -> Result<(), Error> {
        self.call(&Request::Announce(announcement))
    }

    /// The session's window has closed, so no turn is started there until it is announced again.
    pub fn leave(&self, who: &Who) -> Result<(), Error> {
        self.call(&Request::Leave { who: who.clone() })
    }

    /// The session that was last announced for the first of `processes` that has one.
    pub fn session_of(&self, agent: Agent, processes: Vec<Process>) -> Result<Option<Who>, Error> {
        self.call(&Request::SessionOf { agent: agent.name().to_owned(), processes })
    }

    /// Once this returns, the message is on disk.
    pub fn send(
        &self,
        from: Option<&Who>,
        to: &str,
        text: &str,
        reply_to: Option<&str>,
    ) -> Result<Receipt, Error> {
        let (to, text, reply_to) = (to.to_owned(), text.to_owned(), reply_to.map(str::to_owned));
        self.call(&Request::Send { id: new_id(), from: from.cloned(), to, text, reply_to })
    }

    /// Returns how many subscribers it was queued for.
    pub fn publish(&self, from: &Who, text: &str, reply_to: Option<&str>) -> Result<usize, Error> {
        let (text, reply_to) = (text.to_owned(), reply_to.map(str::to_owned));
        self.call(&Request::Publish { id: new_id(), from: from.clone(), text, reply_to })
    }

    /// The state of one message that `from` sent, or of its latest 20, newest first.
    pub fn receipts(&self, from: Option<&Who>, id: Option<&str>) -> Result<Vec<Receipt>, Error> {
        self.call(&Request::Receipts { from: from.cloned(), id: id.map(str::to_owned) })
    }

    /// As many messages as fit in `max_bytes` when framed, and at least one.
    pub fn fetch(&self, who: &Who, scope: Scope, max_bytes: usize) -> Result<Fetched, Error> {
        self.call(&Request::Fetch { token: new_id(), who: who.clone(), scope, max_bytes })
    }

    /// Starts from now, waits for a target that is not there yet, and replaces an earlier filter.
    pub fn subscribe(&self, caller: &Who, target: &str, filter: Filter) -> Result<Standing, Error> {
        self.call(&Request::Subscribe { caller: caller.clone(), target: target.to_owned(), filter })
    }

    pub fn unsubscribe(&self, caller: &Who, target: &str) -> Result<Standing, Error> {
        self.call(&Request::Unsubscribe { caller: caller.clone(), target: target.to_owned() })
    }

    /// An empty name clears it.
    pub fn set_name(&self, who: &Who, name: &str) -> Result<LiveSession, Error> {
        self.call(&Request::SetName { who: who.clone(), name: name.to_owned() })
    }

    pub fn set_private(&self, who: &Who, is_private: bool) -> Result<LiveSession, Error> {
        self.call(&Request::SetPrivate { who: who.clone(), is_private })
    }

    /// Becomes the way to wake a session, in place of its agent's own, for as long as the stream is
    /// open. It gets direct messages only, each of which then counts as pushed.
    pub fn listen(&self, announcement: Announcement) -> Result<Stream, Error> {
        self.stream(Request::Listen(announcement))
    }

    /// A session's feed from now on, for a person.
    pub fn follow(&self, target: &str, filter: Filter) -> Result<Stream, Error> {
        self.stream(Request::Follow { target: target.to_owned(), filter })
    }

    fn stream(&self, request: Request) -> Result<Stream, Error> {
        let ((), connection) = self.exchange(&request)?;
        connection.get_ref().set_read_timeout(None).map_err(Error::Connection)?;
        Ok(Stream { client: self.clone(), request, connection, was_interrupted: false })
    }

    pub(crate) fn call<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Error> {
        self.exchange(request).map(|(answer, _)| answer)
    }

    pub(crate) fn exchange<T: DeserializeOwned>(
        &self,
        request: &Request,
    ) -> Result<(T, BufReader<UnixStream>), Error> {
        let (began, mut started) = (Instant::now(), None::<(Instant, Receiver<ExitStatus>)>);
        // What follows the answer to a dial is the caller's, and must stay in the socket.
        let buffer = if matches!(request, Request::Dial { .. }) { 1 } else { BUFFER };
        loop {
            let failure = match self.open_socket(buffer) {
                Ok((_, Greeting { protocol, .. })) if protocol != VERSION => {
                    return Err(Error::OtherVersion { ours: VERSION, theirs: protocol });
                }
                Ok((mut connection, _)) => {
                    match send(&mut connection, request)
                        .and_then(|()| receive::<Result<T, Refusal>>(&mut connection))
                    {
                        Ok(answer) => return Ok((answer?, connection)),
                        Err(error) => Error::Connection(error),
                    }
                }
                Err(_) => {
                    let program = self.program.as_ref().ok_or(Error::NotRunning)?;
                    let failure = Error::DidNotStart { log: Paths::new(&self.env).log };
                    // One that was killed is worth starting again. One that refused to run is not.
                    let status = started.as_ref().and_then(|(_, ended)| ended.try_recv().ok());
                    if status.and_then(|status| status.code()).is_some_and(|code| code != 0) {
                        return Err(failure);
                    }
                    if started.as_ref().is_none_or(|(at, _)| at.elapsed() > START_AGAIN) {
                        started = Some((Instant::now(), launch(&self.env, program)?));
                    }
                    failure
                }
            };
            if began.elapsed() > self.patience {
                return Err(failure);
            }
            std::thread::sleep(POLL);
        }
    }

    fn open_socket(&self, buffer: usize) -> io::Result<(BufReader<UnixStream>, Greeting)> {
        let path = OsString::from_vec(std::fs::read(Paths::new(&self.env).address)?);
        // A dead daemon's address may be in /tmp, where anyone can have made that path again.
        if std::fs::symlink_metadata(&path)?.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let socket = UnixStream::connect(path)?;
        socket.set_read_timeout(Some(self.patience))?;
        socket.set_write_timeout(Some(self.patience))?;
        let mut connection = BufReader::with_capacity(buffer, socket);
        let greeting = receive(&mut connection)?;
        Ok((connection, greeting))
    }
}

impl Stream {
    /// `None` if nothing came in that time, or the daemon was restarted.
    pub fn receive_within(&mut self, time: Duration) -> Result<Option<Message>, Error> {
        self.connection.get_ref().set_read_timeout(Some(time)).map_err(Error::Connection)?;
        let is_open = match self.connection.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(None),
            filled => filled.is_ok_and(|bytes| !bytes.is_empty()),
        };
        if is_open && let Ok(message) = receive::<Result<Message, Refusal>>(&mut self.connection) {
            return Ok(Some(message?));
        }
        *self = Self { was_interrupted: true, ..self.client.stream(self.request.clone())? };
        Ok(None)
    }

    pub fn receive(&mut self) -> Result<Message, Error> {
        self.was_interrupted = false;
        loop {
            match receive::<Result<Message, Refusal>>(&mut self.connection) {
                Ok(message) => return Ok(message?),
                Err(_) => *self = Self { was_interrupted: true, ..self.client.stream(self.request.clone())? },
            }
        }
    }
}

pub(crate) fn new_id() -> String {
    baton_session::frame::message_id(uuid::Uuid::new_v4().as_u128())
}

fn send(connection: &mut BufReader<UnixStream>, request: &Request) -> io::Result<()> {
    connection.get_mut().write_all(&[serde_json::to_vec(request)?, vec![b'\n']].concat())
}

fn receive<T: DeserializeOwned>(connection: &mut BufReader<UnixStream>) -> io::Result<T> {
    let mut line = Vec::new();
    connection.read_until(b'\n', &mut line)?;
    if line.ends_with(b"\n") {
        Ok(serde_json::from_slice(&line)?)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
