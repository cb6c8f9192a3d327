//! A stream carries one request and its answer, each a line of JSON. Plain bytes may follow either.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::Duration;

use baton_live::line;
use baton_os::{FileError, ipc};
use baton_session::text::{one_line, printable};
use baton_state::describe;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, RemoteCode, RemoteRefusal};

pub(super) const BUFFER_BYTES: usize = 256 << 10;
pub(super) const REQUEST_BYTES: u64 = 64 << 10;
/// For an answer that holds no session's text.
pub(super) const SHORT_ANSWER_BYTES: u64 = 64 << 10;
/// How long the other end may be silent.
const TIMEOUT: Duration = Duration::from_secs(60);
const MESSAGE_CHARS: usize = 400;

pub(super) struct Connection {
    stream: BufReader<ipc::Stream>,
    /// What errors call the other end.
    other: String,
}

impl Connection {
    pub fn new(stream: ipc::Stream, other: &str) -> Result<Self, Error> {
        let connection = Self { stream: BufReader::new(stream), other: other.to_owned() };
        connection.set_timeout(TIMEOUT).map(|()| connection)
    }

    /// Reads a request and hands it to `answer`, whose failure is sent in place of a reply. The result
    /// is for the daemon's log: it is an error only if this host is at fault.
    pub fn serve<R: DeserializeOwned>(
        stream: ipc::Stream,
        answer: impl FnOnce(R, &mut Self) -> Result<(), Error>,
    ) -> io::Result<()> {
        let mut connection = Self::new(stream, "the other host").map_err(io::Error::other)?;
        let unknown = |_| {
            RemoteCode::Unsupported
                .refuse("the other host does not know this request; upgrade baton on both hosts")
        };
        let request =
            connection.line(REQUEST_BYTES).and_then(|line| serde_json::from_slice(&line).map_err(unknown));
        let Err(error) = request.and_then(|request| answer(request, &mut connection)) else { return Ok(()) };
        if error.code() != Some(RemoteCode::PeerUnavailable) {
            // If the other end has gone, there is nobody to tell.
            drop(connection.send(&Err::<(), _>(error.for_other_host())));
        }
        if error.code().is_some() { Ok(()) } else { Err(io::Error::other(describe(&error))) }
    }

    pub fn set_timeout(&self, time: Duration) -> Result<(), Error> {
        let socket = self.stream.get_ref();
        let set = socket.set_read_timeout(Some(time)).and_then(|()| socket.set_write_timeout(Some(time)));
        set.map_err(|error| self.broken(&error))
    }

    pub fn send(&mut self, value: &impl Serialize) -> Result<(), Error> {
        self.write(&line::encode(value).map_err(|error| RemoteCode::Internal.refuse(error.to_string()))?)
    }

    pub fn reply(&mut self, value: &impl Serialize) -> Result<(), Error> {
        self.send(&Ok::<_, RemoteRefusal>(value))
    }

    /// Waits for an answer of at most `max` bytes.
    pub fn answer<T: DeserializeOwned>(&mut self, max: u64) -> Result<T, Error> {
        let line = self.line(max)?;
        let answer: Result<T, RemoteRefusal> = serde_json::from_slice(&line).map_err(|_| self.malformed())?;
        answer.map_err(|RemoteRefusal { code, message }| {
            code.refuse(format!("{}: {}", self.other, one_line(&printable(&message), MESSAGE_CHARS)))
        })
    }

    pub fn malformed(&self) -> Error {
        RemoteCode::PeerUnavailable
            .refuse(format!("{} sent something that is malformed or too large", self.other))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.stream.get_mut().write_all(bytes).map_err(|error| self.broken(&error))
    }

    /// Hands exactly `size` bytes to `take`, as they come.
    pub fn receive_bytes(
        &mut self,
        mut size: u64,
        mut take: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut buffer = vec![0; BUFFER_BYTES];
        while size > 0 {
            match (&mut self.stream).take(size).read(&mut buffer) {
                Ok(0) => return Err(self.broken(&io::ErrorKind::UnexpectedEof.into())),
                Ok(read) => {
                    take(&buffer[..read])?;
                    size -= read as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(self.broken(&error)),
            }
        }
        Ok(())
    }

    /// Sends all of `source` for as long as `may_go_on` says so. No line can follow a part of the
    /// bytes, so a failure closes the stream.
    pub fn send_bytes(
        &mut self,
        source: impl Read,
        mut may_go_on: impl FnMut() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut source = BufReader::with_capacity(BUFFER_BYTES, source);
        let mut send_all = || loop {
            may_go_on()?;
            let bytes = source.fill_buf().map_err(FileError::at("read", "what is being sent"))?;
            if bytes.is_empty() {
                return Ok(());
            }
            let length = bytes.len();
            self.write(bytes)?;
            source.consume(length);
        };
        // It fails only if the stream is closed already.
        send_all().inspect_err(|_| drop(self.stream.get_ref().shutdown(std::net::Shutdown::Write)))
    }

    fn line(&mut self, max: u64) -> Result<Vec<u8>, Error> {
        line::read_bytes(&mut self.stream, max).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData => self.malformed(),
            _ => self.broken(&error),
        })
    }

    fn broken(&self, error: &io::Error) -> Error {
        let is_silent = matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut);
        let other = &self.other;
        RemoteCode::PeerUnavailable.refuse(if is_silent {
            format!("{other} does not answer")
        } else {
            format!("the link to {other} broke")
        })
    }
}
