//! The sizes and hashes that a manifest lists.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use baton_agents::Source;
use sha2::{Digest as _, Sha256};

use super::manifest::limit;
use super::{Digest, Error, MAX_BYTES};

/// Copies all of `from`. The outer error is of reading, and the inner of writing.
pub(super) fn copy(name: &str, from: &mut dyn Read, to: &mut dyn Write) -> io::Result<io::Result<Digest>> {
    let (mut hasher, mut bytes, mut buffer) = (Sha256::new(), 0, vec![0; 64 << 10]);
    loop {
        let chunk = match from.read(&mut buffer) {
            Ok(0) => break,
            Ok(len) => &buffer[..len],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        hasher.update(chunk);
        bytes += chunk.len() as u64;
        if let Err(error) = to.write_all(chunk) {
            return Ok(Err(error));
        }
    }
    let sha256 = hex::encode(hasher.finalize());
    Ok(Ok(Digest { name: name.to_owned(), bytes, sha256 }))
}

pub(super) fn digest(name: &str, from: &mut dyn Read) -> io::Result<Digest> {
    copy(name, from, &mut io::sink())?
}

pub(super) fn of_source(source: &Source) -> Result<Vec<Digest>, Error> {
    let originals = source.originals()?.into_iter();
    originals
        .map(|mut each| digest(&each.name, &mut each.bytes).map_err(Error::io("read", each.path)))
        .collect()
}

/// Refuses parts that a receiver would refuse for their size.
pub(super) fn of_parts(folder: &Path, names: &[String]) -> Result<Vec<Digest>, Error> {
    let mut total = 0;
    let of_part = |name: &String| {
        let path = folder.join(name);
        let digest = File::open(&path)
            .and_then(|mut file| digest(name, &mut file))
            .map_err(Error::io("read", path))?;
        total += digest.bytes;
        match limit(name).unwrap_or_default() {
            most if digest.bytes > most => Err(Error::TooLarge { part: name.clone(), most }),
            _ if total > MAX_BYTES => Err(Error::TooLarge { part: "the whole".to_owned(), most: MAX_BYTES }),
            _ => Ok(digest),
        }
    };
    names.iter().map(of_part).collect()
}
