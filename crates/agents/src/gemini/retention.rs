//! `general.sessionRetention`, from the user's settings.

use std::path::Path;

use jiff::SignedDuration;

use crate::read::side_file;

const DEFAULT: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Settings that cannot be read are taken to leave the default, which errs towards a warning.
pub(super) fn period(root: &Path) -> Option<SignedDuration> {
    let settings = side_file::json(&root.join("settings.json"));
    let retention = &settings["general"]["sessionRetention"];
    (retention["enabled"] != false).then(|| retention["maxAge"].as_str().and_then(age).unwrap_or(DEFAULT))
}

/// Like `24h`, `7d`, `4w` or `2m`.
fn age(text: &str) -> Option<SignedDuration> {
    let units = [('h', 1), ('d', 24), ('w', 7 * 24), ('m', 30 * 24)];
    let (number, hours) = units.iter().find_map(|(unit, hours)| Some((text.strip_suffix(*unit)?, hours)))?;
    Some(SignedDuration::from_hours(i64::from(number.parse::<u32>().ok()?) * hours))
}
