use std::io::{self, Read, Write};

use sha2::{Digest as _, Sha256};

use super::Digest;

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
