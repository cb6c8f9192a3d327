//! As much of a file as has arrived. It is hashed and flushed as it grows, so its end costs no second pass.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::thread::JoinHandle;

use sha2::{Digest, Sha256};

use crate::wire::BUFFER_BYTES;

/// After so much, the disk is set to work while more arrives.
const FLUSH_BYTES: u64 = 32 << 20;

pub(super) struct PartialFile {
    file: File,
    pub length: u64,
    hasher: Sha256,
    unflushed: u64,
    flushing: Option<JoinHandle<io::Result<()>>>,
}

impl PartialFile {
    /// `file` is open for appending.
    pub fn resume(file: File) -> io::Result<Self> {
        let (mut reader, mut hasher, mut length) =
            (BufReader::with_capacity(BUFFER_BYTES, file), Sha256::new(), 0);
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hasher.update(bytes);
            let read = bytes.len();
            length += read as u64;
            reader.consume(read);
        }
        Ok(Self { file: reader.into_inner(), length, hasher, unflushed: 0, flushing: None })
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)?;
        self.hasher.update(bytes);
        self.length += bytes.len() as u64;
        self.unflushed += bytes.len() as u64;
        if self.unflushed >= FLUSH_BYTES && self.flushing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.await_flushing()?;
            let file = self.file.try_clone()?;
            self.flushing = Some(std::thread::Builder::new().spawn(move || file.sync_data())?);
            self.unflushed = 0;
        }
        Ok(())
    }

    pub fn digest(&self) -> String {
        hex::encode(self.hasher.clone().finalize())
    }

    pub fn clear(&mut self) -> io::Result<()> {
        (self.length, self.hasher) = (0, Sha256::new());
        baton_os::fs::truncate(&self.file, 0)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.await_flushing()?;
        self.file.sync_all()
    }

    /// The system reports a failed write only once, so that of an earlier flush must not be lost.
    fn await_flushing(&mut self) -> io::Result<()> {
        let Some(thread) = self.flushing.take() else { return Ok(()) };
        thread.join().unwrap_or_else(|_| Err(io::Error::other("a flush was cut short")))
    }
}
