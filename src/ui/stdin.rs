use std::io::{self, BufRead, Read};
use std::sync::mpsc;
use std::time::Duration;

use baton_app::AppError;
use baton_os::FileError;

/// Reads standard input to its end, or up to `max_bytes`.
pub fn read(max_bytes: u64) -> Result<Vec<u8>, AppError> {
    let mut bytes = Vec::new();
    io::stdin().take(max_bytes).read_to_end(&mut bytes).map_err(FileError::at("read", "standard input"))?;
    Ok(bytes)
}

/// Whether standard input has something to read, or has ended, within `time`.
pub fn is_ready_within(time: Duration) -> bool {
    let (ready, receiver) = mpsc::channel();
    std::thread::spawn(move || ready.send(io::stdin().lock().fill_buf().is_ok()));
    receiver.recv_timeout(time).unwrap_or(false)
}
