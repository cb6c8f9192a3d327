//! An agent's settings and other small files. They only refine what baton does, so one that is missing,
//! damaged or too large reads as empty.

use std::path::Path;

use baton_session::text::decode;
use serde_json::Value;

/// Claude Code has kept its prompt history in its settings, which made them tens of megabytes.
pub(crate) const MAX_BYTES: u64 = 256 << 20;

/// A project's own settings may be a link to a device or a pipe, which is not opened.
pub(crate) fn text(path: &Path) -> String {
    let is_readable = path.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_BYTES);
    let bytes = is_readable.then(|| baton_os::fs::read_at_most(path, MAX_BYTES).ok()).flatten();
    decode(&bytes.unwrap_or_default()).into_owned()
}

pub(crate) fn json(path: &Path) -> Value {
    parse(&text(path))
}

/// With comments and trailing commas, which some agents allow.
pub(crate) fn parse(text: &str) -> Value {
    let with_comments = || jsonc_parser::parse_to_serde_value(text, &Default::default()).ok();
    crate::lenient_json(text.as_bytes()).or_else(with_comments).unwrap_or_default()
}
