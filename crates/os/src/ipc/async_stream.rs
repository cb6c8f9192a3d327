use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use rustix::net::{Shutdown, shutdown};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::UnixStream;
use tokio::net::unix::{ReadHalf, WriteHalf};

use super::stream::Stream;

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
    /// Makes the other end's writes fail. It does nothing if that end has gone.
    pub fn close(&self) {
        shutdown(self.0.as_ref(), Shutdown::Read).unwrap_or_default();
    }
}

impl AsyncWriter<'_> {
    /// Ends the other end's input. It does nothing if that end has gone.
    pub fn close(&self) {
        shutdown(self.0.as_ref(), Shutdown::Write).unwrap_or_default();
    }
}

impl AsyncRead for AsyncReader<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl AsyncWrite for AsyncWriter<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
