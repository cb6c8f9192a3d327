use std::io;

use rustix::net::{Shutdown, shutdown};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::{ReadHalf, WriteHalf};

use super::socket::Stream;

/// A [`Stream`] for tokio.
#[derive(Debug)]
pub struct AsyncStream(UnixStream);

#[derive(Debug)]
pub struct AsyncReader<'a>(ReadHalf<'a>);

#[derive(Debug)]
pub struct AsyncWriter<'a>(WriteHalf<'a>);

impl AsyncStream {
    /// Must be called inside a tokio runtime.
    pub fn new(stream: Stream) -> io::Result<Self> {
        stream.0.set_nonblocking(true)?;
        UnixStream::from_std(stream.0).map(Self)
    }

    pub fn split(&mut self) -> (AsyncReader<'_>, AsyncWriter<'_>) {
        let (reader, writer) = self.0.split();
        (AsyncReader(reader), AsyncWriter(writer))
    }
}

impl AsyncReader<'_> {
    /// Fills the empty `buffer` up to its capacity, and returns how many bytes came. 0 is the end.
    pub async fn read(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        self.0.read_buf(buffer).await
    }

    /// Makes the other end's writes fail. It does nothing if that end has gone.
    pub fn close(&mut self) {
        shutdown(self.0.as_ref(), Shutdown::Read).unwrap_or_default();
    }
}

impl AsyncWriter<'_> {
    pub async fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).await
    }

    /// Ends the other end's input. It does nothing if that end has gone.
    pub fn close(&mut self) {
        shutdown(self.0.as_ref(), Shutdown::Write).unwrap_or_default();
    }
}
