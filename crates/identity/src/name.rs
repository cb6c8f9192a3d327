//! Names end up in notices that a model reads, so each is one word, without markup.

use baton_state::{Env, Settings};

use crate::{Error, MAX_NAME_CHARS};

/// Unicode counts these as letters, and they show as nothing.
const FILLERS: [char; 4] = ['\u{115f}', '\u{1160}', '\u{3164}', '\u{ffa0}'];

pub fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| (c.is_alphanumeric() || "._-@+".contains(c)) && !FILLERS.contains(&c);
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(is_allowed)
        && name.chars().count() <= MAX_NAME_CHARS
}

pub(crate) fn check<'a>(name: &'a str, what: &'static str) -> Result<&'a str, Error> {
    if is_name(name) { Ok(name) } else { Err(Error::BadName { what }) }
}

/// The name on the user's own card.
pub(crate) fn own<'a>(env: &'a Env, settings: &'a Settings) -> Result<&'a str, Error> {
    if let Some(chosen) = settings.identity_name() {
        return check(chosen, "identity.name");
    }
    let folder = env.home().file_name().and_then(|name| name.to_str());
    let logins = [env.var("USER"), env.var("LOGNAME"), env.var("USERNAME"), folder];
    Ok(logins.into_iter().flatten().find(|name| is_name(name)).unwrap_or("user"))
}
