//! Reading files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::read_at;
use crate::platform::IS_WINDOWS;

/// A whole file. One that is larger than `limit`, or endless, is an error.
pub fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let len = file.metadata()?.len();
    if len <= limit {
        bytes.reserve_exact(len as usize);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if len.max(bytes.len() as u64) > limit {
        let limit =
            if limit < 1 << 20 { format!("{} KiB", limit >> 10) } else { format!("{} MiB", limit >> 20) };
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over {limit}")));
    }
    Ok(bytes)
}

/// Like [`read_at`], but fails unless it fills `buffer`.
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    struct At<'a>(&'a File, u64);
    impl Read for At<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            read_at(self.0, buffer, self.1).inspect(|length| self.1 += *length as u64)
        }
    }
    At(file, offset).read_exact(buffer)
}

/// Whether an error says that there is no such file, rather than that it cannot be reached.
pub fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory) || IS_WINDOWS && error.kind() == InvalidFilename
}
