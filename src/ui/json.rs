use std::fmt::Write;
use std::io;

use baton_session::text::is_unprintable;

/// Compact JSON that is safe to print. JSON must escape only the first 32 control characters, and
/// a terminal acts on others too.
pub fn to_json(value: &impl serde::Serialize) -> io::Result<String> {
    let json = serde_json::to_string(value)?;
    if !json.contains(is_unprintable) {
        return Ok(json);
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unprintable(c) {
            write!(safe, "\\u{:04x}", u32::from(c)).map_err(io::Error::other)?
        } else {
            safe.push(c)
        }
    }
    Ok(safe)
}
