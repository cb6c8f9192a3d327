//! SHA-256, as agents-handoff takes it of documents and of sources.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(Sha256::new_with_prefix(bytes))
}

/// Of a document without its `key`, in its own order and spelt as `JSON.stringify` spells it.
pub(crate) fn self_hash(document: &Map<String, Value>, key: &str) -> String {
    let mut rest = document.clone();
    rest.shift_remove(key);
    sha256(Value::Object(rest).to_string())
}

/// The hash of a source's first `limit` bytes, decoded as UTF-8, and how many there were.
pub(crate) fn source(path: &Path, limit: u64) -> io::Result<(String, u64)> {
    let mut hasher = Sha256::new();
    let len = each_line(path, limit, |line, _| hasher.update(&*String::from_utf8_lossy(line)))?;
    Ok((hex(hasher), len))
}

/// How long the source was when it had this hash, if whole lines are all that it has gained since.
pub(crate) fn earlier_len(path: &Path, hash: &str) -> io::Result<Option<u64>> {
    let (mut hasher, mut found) = (Sha256::new(), None);
    each_line(path, u64::MAX, |line, start| {
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        for part in [text, &line[text.len()..]] {
            hasher.update(&*String::from_utf8_lossy(part));
            if found.is_none() && hex(hasher.clone()) == hash {
                found = Some(start + line.len() as u64);
            }
        }
    })?;
    Ok(found)
}

/// Visits each line with its offset, and returns the bytes read. A very long line comes in parts.
pub(crate) fn each_line(path: &Path, limit: u64, mut visit: impl FnMut(&[u8], u64)) -> io::Result<u64> {
    const LONGEST: u64 = 256 << 20;
    let (mut file, mut line, mut offset) = (BufReader::new(File::open(path)?.take(limit)), Vec::new(), 0);
    while file.by_ref().take(LONGEST).read_until(b'\n', &mut line)? > 0 {
        visit(&line, offset);
        offset += line.len() as u64;
        line.clear();
        line.shrink_to(1 << 20);
    }
    Ok(offset)
}

pub(crate) fn hex(hasher: Sha256) -> String {
    hex::encode(hasher.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_self_hash_keeps_the_order_and_spells_as_javascript_does() {
        let document = r#"{ "z": "窑/\u0001\n\u007f", "seal": "x", "a": { "seal": 1 } }"#;
        let spelt = "{\"z\":\"窑/\\u0001\\n\u{7f}\",\"a\":{\"seal\":1}}";
        assert_eq!(self_hash(&serde_json::from_str(document).unwrap(), "seal"), sha256(spelt));
    }
}
