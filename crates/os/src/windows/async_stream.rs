//! Each direction of the pipe has a thread, which passes its bytes through a channel.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::thread;

use tokio::sync::mpsc::{self, Receiver, Sender};

use super::socket::Stream;

const CHUNK_BYTES: usize = 64 << 10;

/// A [`Stream`] for tokio.
#[derive(Debug)]
pub struct AsyncStream {
    stream: Stream,
    incoming: Receiver<Vec<u8>>,
    outgoing: Option<Sender<Vec<u8>>>,
}

#[derive(Debug)]
pub struct AsyncReader<'a>(&'a mut Receiver<Vec<u8>>, &'a Stream);

#[derive(Debug)]
pub struct AsyncWriter<'a>(&'a mut Option<Sender<Vec<u8>>>);

impl AsyncStream {
    pub fn new(stream: Stream) -> io::Result<Self> {
        stream.set_read_timeout(None).and_then(|()| stream.set_write_timeout(None))?;
        let ((read, incoming), (outgoing, mut to_write)) = (mpsc::channel(1), mpsc::channel::<Vec<u8>>(1));
        let (mut reader, mut writer) = (stream.try_clone()?, stream.try_clone()?);
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            while let Ok(length @ 1..) = reader.read(&mut buffer)
                && read.blocking_send(buffer[..length].to_vec()).is_ok()
            {}
        })?;
        // What has been accepted is still written after the stream is dropped, as a socket's buffer would be.
        thread::Builder::new().spawn(move || {
            while to_write.blocking_recv().is_some_and(|bytes| writer.write_all(&bytes).is_ok()) {}
            drop(writer.shutdown(Shutdown::Write));
        })?;
        Ok(Self { stream, incoming, outgoing: Some(outgoing) })
    }

    pub fn split(&mut self) -> (AsyncReader<'_>, AsyncWriter<'_>) {
        (AsyncReader(&mut self.incoming, &self.stream), AsyncWriter(&mut self.outgoing))
    }
}

impl Drop for AsyncStream {
    fn drop(&mut self) {
        self.split().0.close();
    }
}

impl AsyncReader<'_> {
    /// Fills the empty `buffer`, and returns how many bytes came. 0 is the end.
    pub async fn read(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        *buffer = self.0.recv().await.unwrap_or_default();
        Ok(buffer.len())
    }

    /// Stops reading. The other end's writes fail once the stream is dropped.
    pub fn close(&mut self) {
        drop(self.1.shutdown(Shutdown::Read));
    }
}

impl AsyncWriter<'_> {
    pub async fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        let outgoing = self.0.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        outgoing.send(bytes.to_vec()).await.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    /// Ends the other end's input. It does nothing if that end has gone.
    pub fn close(&mut self) {
        *self.0 = None;
    }
}
