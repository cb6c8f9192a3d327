//! The name that a session goes by among other sessions. A prompt never supplies one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Redactor;
use crate::text::{one_line, printable};

pub const MAX_BYTES: usize = 96;
const FOLDER_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NameSource {
    /// The session chose it.
    Explicit,
    /// It is the agent's title.
    Native,
    Fallback,
}

/// What a name can be made of.
pub struct Naming<'a> {
    pub explicit: Option<&'a str>,
    pub title: Option<&'a str>,
    pub cwd: Option<&'a str>,
    pub agent: &'a str,
    pub id: &'a str,
}

impl Naming<'_> {
    pub fn name(&self) -> (String, NameSource) {
        let (name, source) = match (self.explicit, self.title) {
            (Some(name), _) => (clean(name), NameSource::Explicit),
            (None, Some(title)) => (clean(title), NameSource::Native),
            (None, None) => {
                let parts = [&self.folder(), self.agent, crate::id::short(self.id)];
                (clean(&parts.join(" · ")), NameSource::Fallback)
            }
        };
        (cut(name, MAX_BYTES), source)
    }

    /// The last part of the directory.
    pub fn folder(&self) -> String {
        let folder = self.cwd.and_then(|cwd| crate::path::names(cwd).next_back());
        cut(clean(folder.unwrap_or("session")), FOLDER_BYTES)
    }
}

/// For a name that another host gave.
pub fn received(name: &str) -> String {
    cut(clean(&name[..name.floor_char_boundary(4 * MAX_BYTES)]), MAX_BYTES)
}

/// On one line, and redacted.
pub fn clean(text: &str) -> String {
    let mut text = one_line(&printable(text), usize::MAX);
    Redactor::default().text(&mut text);
    text
}

fn cut(mut text: String, bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(bytes));
    text
}
