//! Bytes that are needed again later, and wait in a file so that they take no memory.

use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::rc::Rc;

use baton_os::FileError;

use crate::Store;

/// This much stays in memory, so that a small store entry needs no file.
const IN_MEMORY: usize = 1 << 20;

/// Its file has no name, so nobody else can edit what was verified, and a kill leaves nothing behind.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// `None` if nothing may be written.
    folder: Option<PathBuf>,
    file: OnceCell<Option<File>>,
    bytes_in_file: Cell<u64>,
    bytes_in_memory: Cell<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Location {
    Memory(Rc<[u8]>),
    File { offset: u64, len: usize },
}

impl Store<'_> {
    /// It is in the store, because the system's temporary folder is often held in memory.
    pub(crate) fn scratch(&self) -> Rc<Scratch> {
        let folder = self.check_writable().ok().map(|()| self.root().to_owned());
        Rc::new(Scratch { folder, ..Scratch::default() })
    }
}

impl Scratch {
    /// What cannot be written stays in memory, so that a full or read-only disk weakens no check.
    pub(super) fn put(&self, bytes: &[u8]) -> Location {
        let in_memory = self.bytes_in_memory.get() + bytes.len();
        if in_memory > IN_MEMORY
            && let Some(offset) = self.append(bytes)
        {
            return Location::File { offset, len: bytes.len() };
        }
        self.bytes_in_memory.set(in_memory);
        Location::Memory(bytes.into())
    }

    pub(super) fn get<T>(
        &self,
        location: &Location,
        decode: impl FnOnce(Vec<u8>) -> io::Result<T>,
    ) -> Result<T, FileError> {
        let bytes = match *location {
            Location::Memory(ref bytes) => Ok(bytes.to_vec()),
            Location::File { offset, len } => self.read(offset, len),
        };
        let failed =
            |error| FileError::at("read a temporary file in", self.folder.clone().unwrap_or_default())(error);
        bytes.and_then(decode).map_err(failed)
    }

    fn append(&self, bytes: &[u8]) -> Option<u64> {
        let (mut file, offset) = (self.file()?, self.bytes_in_file.get());
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes)).ok()?;
        self.bytes_in_file.set(offset + bytes.len() as u64);
        Some(offset)
    }

    fn read(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (self.file().ok_or(io::ErrorKind::NotFound)?, vec![0; len]);
        baton_os::fs::read_exact_at(file, &mut bytes, offset).map(|()| bytes)
    }

    fn file(&self) -> Option<&File> {
        self.file.get_or_init(|| tempfile::tempfile_in(self.folder.as_ref()?).ok()).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_come_back_whether_or_not_a_file_can_be_made() {
        let dir = tempfile::tempdir().unwrap();
        for (folder, has_file) in [(dir.path().to_owned(), true), (dir.path().join("missing"), false)] {
            let scratch = Scratch { folder: Some(folder), ..Scratch::default() };
            let parts = [b'a', b'b', b'c'].map(|byte| vec![byte; IN_MEMORY]);
            let locations = parts.each_ref().map(|part| scratch.put(part));
            assert_eq!(matches!(locations[2], Location::File { .. }), has_file);
            assert!(locations.map(|location| scratch.get(&location, Ok).unwrap()) == parts);
            // Windows lists the file until it is closed.
            drop(scratch);
            assert_eq!(dir.path().read_dir().unwrap().count(), 0);
        }
    }
}
