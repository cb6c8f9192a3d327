use std::io::{self, Read};

use baton_app::AppError;
use baton_os::FileError;

/// Reads standard input to its end, or up to `max_bytes`.
pub fn read(max_bytes: u64) -> Result<Vec<u8>, AppError> {
    let mut bytes = Vec::new();
    io::stdin().take(max_bytes).read_to_end(&mut bytes).map_err(FileError::at("read", "standard input"))?;
    Ok(bytes)
}
