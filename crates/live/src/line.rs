//! One JSON value to a line, as on the daemon's socket and across a link.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reads one value from a line of at most `max` bytes.
pub fn read<T: DeserializeOwned>(from: impl BufRead, max: u64) -> io::Result<T> {
    Ok(serde_json::from_slice(&read_bytes(from, max)?)?)
}

/// Reads a line without parsing it. One of more than `max` bytes fails with `InvalidData`.
pub fn read_bytes(from: impl BufRead, max: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    Read::take(from, max).read_until(b'\n', &mut line)?;
    match line.last() {
        Some(b'\n') => Ok(line),
        _ if line.len() as u64 == max => Err(io::ErrorKind::InvalidData.into()),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

pub(crate) fn write(mut to: impl Write, value: &impl Serialize) -> io::Result<()> {
    to.write_all(&encode(value)?)
}

pub fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}
