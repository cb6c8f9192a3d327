use std::fmt::Write;
use std::io;

use baton_session::text::is_unprintable;

/// Compact JSON that is safe to print. JSON must escape only the first 32 control characters, and
/// a terminal acts on others too.
pub fn to_json(value: &impl serde::Serialize) -> io::Result<String> {
    escaped(serde_json::to_string(value)?)
}

/// The same, indented.
pub fn to_indented_json(value: &impl serde::Serialize) -> io::Result<String> {
    escaped(serde_json::to_string_pretty(value)?)
}

fn escaped(json: String) -> io::Result<String> {
    if !json.contains(is_unprintable) {
        return Ok(json);
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unprintable(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                write!(safe, "\\u{unit:04x}").map_err(io::Error::other)?;
            }
        } else {
            safe.push(c)
        }
    }
    Ok(safe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_terminal_would_act_on_is_escaped_and_kept() {
        let value = ["a\u{9b}\u{202e}"];
        assert_eq!(to_json(&value).unwrap(), r#"["a\u009b\u202e"]"#);
        assert_eq!(to_indented_json(&value).unwrap(), "[\n  \"a\\u009b\\u202e\"\n]");
    }
}
