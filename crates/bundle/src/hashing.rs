//! Hashing a stream, and the sizes and hashes that a manifest lists.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use baton_agents::Source;
use baton_os::FileError;
use sha2::{Digest as _, Sha256};

use crate::manifest::limit;
use crate::{Digest, Error, MAX_BYTES};

/// Hashes what is written to it.
#[derive(Default)]
pub struct Sha256Writer(Sha256);

impl Sha256Writer {
    /// The hash, in hex.
    pub fn finish(self) -> String {
        hex::encode(self.0.finalize())
    }
}

impl Write for Sha256Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Copies all of `from`. The outer error is of reading, and the inner of writing.
pub(crate) fn copy(name: &str, from: &mut dyn Read, to: &mut dyn Write) -> io::Result<io::Result<Digest>> {
    let (mut hasher, mut bytes, mut buffer) = (Sha256Writer::default(), 0, vec![0; 64 << 10]);
    loop {
        let chunk = match from.read(&mut buffer) {
            Ok(0) => break,
            Ok(len) => &buffer[..len],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        hasher.write_all(chunk)?;
        bytes += chunk.len() as u64;
        if let Err(error) = to.write_all(chunk) {
            return Ok(Err(error));
        }
    }
    Ok(Ok(Digest { name: name.to_owned(), bytes, sha256: hasher.finish() }))
}

pub(crate) fn digest(name: &str, from: &mut dyn Read) -> io::Result<Digest> {
    copy(name, from, &mut io::sink())?
}

pub(crate) fn of_source(source: &Source) -> Result<Vec<Digest>, Error> {
    let originals = source.originals()?.into_iter();
    originals
        .map(|mut each| Ok(digest(&each.name, &mut each.bytes).map_err(FileError::at("read", each.path))?))
        .collect()
}

/// Refuses parts that a receiver would refuse for their size.
pub(crate) fn of_parts(folder: &Path, names: &[String]) -> Result<Vec<Digest>, Error> {
    let mut total = 0;
    let of_part = |name: &String| {
        let path = folder.join(name);
        let digest = File::open(&path)
            .and_then(|mut file| digest(name, &mut file))
            .map_err(FileError::at("read", path))?;
        total += digest.bytes;
        match limit(name).unwrap_or_default() {
            most if digest.bytes > most => Err(Error::TooLarge { part: name.clone(), most }),
            _ if total > MAX_BYTES => Err(Error::TooLarge { part: "the whole".to_owned(), most: MAX_BYTES }),
            _ => Ok(digest),
        }
    };
    names.iter().map(of_part).collect()
}
