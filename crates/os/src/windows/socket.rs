//! Named pipes that behave as Unix sockets do. A private file at the socket's path holds the pipe's name.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use uuid::Uuid;

use super::pipe::{Event, Pipe};
use crate::fs;

/// The longest path that a socket can have.
pub const MAX_PATH_BYTES: usize = 32_000;
const PREFIX: &str = r"\\.\pipe\baton-";
/// The empty message that ends a stream waits only for a reader that has stopped reading.
const END_LIMIT: Duration = Duration::from_secs(30);

/// A named pipe that accepts connections.
#[derive(Debug)]
pub struct Listener {
    name: String,
    /// There always is one, so that nobody else can take the name.
    waiting: Mutex<Pipe>,
}

impl Listener {
    /// Listens at `path`, for the owner alone. It replaces whatever is there, so the caller must know
    /// that no other process is listening.
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        let name = new_name();
        let waiting = Pipe::create(&name, true)?.into();
        fs::replace(path.as_ref(), name.as_bytes()).map_err(|error| error.source)?;
        Ok(Self { name, waiting })
    }

    /// Waits for each connection in turn, and never ends.
    pub fn incoming(&self) -> impl Iterator<Item = io::Result<Stream>> {
        std::iter::repeat_with(|| {
            let mut waiting = self.waiting.lock();
            let accepted = waiting.accept();
            let connected = std::mem::replace(&mut *waiting, Pipe::create(&self.name, false)?);
            accepted.and_then(|()| Stream::new(connected))
        })
    }
}

/// One end of a local connection. A shared reference can read and write too.
#[derive(Debug)]
pub struct Stream(Arc<Connection>);

#[derive(Debug)]
struct Connection {
    pipe: Pipe,
    reading: Direction,
    writing: Direction,
}

#[derive(Debug)]
struct Direction {
    timeout: Mutex<Option<Duration>>,
    has_ended: Event,
}

impl Stream {
    fn new(pipe: Pipe) -> io::Result<Self> {
        let direction = || Event::new().map(|has_ended| Direction { timeout: None.into(), has_ended });
        Ok(Self(Arc::new(Connection { pipe, reading: direction()?, writing: direction()? })))
    }

    /// Connects to a socket of another program's, which cannot be done here.
    pub fn connect(_path: impl AsRef<Path>) -> io::Result<Self> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Connects to a [`Listener`], and only if that belongs to this user.
    pub fn connect_to_own(path: &Path) -> io::Result<Self> {
        let name = std::fs::read_to_string(path)?;
        let is_ours = name.strip_prefix(PREFIX).is_some_and(|id| Uuid::try_parse(id).is_ok());
        if is_ours { Self::new(Pipe::connect(&name)?) } else { Err(ErrorKind::ConnectionRefused.into()) }
    }

    /// Two streams that are connected to each other.
    pub fn pair() -> io::Result<(Self, Self)> {
        let name = new_name();
        let (one, other) = (Pipe::create(&name, true)?, Pipe::connect(&name)?);
        one.accept()?;
        Ok((Self::new(one)?, Self::new(other)?))
    }

    /// Fails if the other end belongs to another user, whom the pipe's ACL has already kept out.
    pub fn check_peer(&self) -> io::Result<()> {
        Ok(())
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self(self.0.clone()))
    }

    pub fn set_read_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
        *self.0.reading.timeout.lock() = limit;
        Ok(())
    }

    pub fn set_write_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
        *self.0.writing.timeout.lock() = limit;
        Ok(())
    }

    /// A pipe's buffer keeps the size that it was created with.
    pub fn request_send_buffer(&self, _bytes: usize) {}

    /// The other end learns only that writing has ended.
    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let Connection { pipe, reading, writing } = &*self.0;
        if how != Shutdown::Write {
            reading.has_ended.set();
        }
        if how != Shutdown::Read && !writing.has_ended.is_set() {
            writing.has_ended.set();
            // If both directions end, the stream is about to be dropped, which tells the other end too.
            let limit = if how == Shutdown::Both { Duration::ZERO } else { END_LIMIT };
            drop(pipe.write(&[], Some(limit), &Event::new()?));
        }
        Ok(())
    }
}

fn new_name() -> String {
    format!("{PREFIX}{}", Uuid::new_v4())
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Direction { timeout, has_ended } = &self.0.reading;
        if buffer.is_empty() || has_ended.is_set() {
            return Ok(0);
        }
        let limit = *timeout.lock();
        let length = self.0.pipe.read(buffer, limit, has_ended)?;
        if length == 0 {
            has_ended.set();
        }
        Ok(length)
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Direction { timeout, has_ended } = &self.0.writing;
        let limit = *timeout.lock();
        match bytes {
            _ if has_ended.is_set() => Err(ErrorKind::BrokenPipe.into()),
            [] => Ok(0),
            _ => self.0.pipe.write(bytes, limit, has_ended),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self).read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
