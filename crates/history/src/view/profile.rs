//! What is said of a session, and the name that it goes by.

use baton_session::text::{one_line, printable};
use baton_session::{Redactor, Session};
use serde::{Deserialize, Serialize};

const NAME_BYTES: usize = 96;
const FOLDER_BYTES: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    /// Redacted.
    pub session: Session,
    /// The last part of its directory.
    pub folder: String,
    pub name: String,
    pub name_source: NameSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameSource {
    Explicit,
    Native,
    Fallback,
}

impl Profile {
    /// `explicit` is the name that the session has chosen.
    pub(super) fn of(mut session: Session, mut explicit: Option<String>) -> Self {
        let mut redactor = Redactor::default();
        redactor.session(&mut session);
        explicit.iter_mut().for_each(|name| redactor.text(name));
        let folder = session.cwd.as_deref().and_then(|cwd| cwd.rsplit('/').find(|part| !part.is_empty()));
        let folder = label(folder.unwrap_or("session"), FOLDER_BYTES);
        let (name, name_source) = match (explicit, &session.title) {
            (Some(name), _) => (name, NameSource::Explicit),
            (None, Some(title)) => (title.clone(), NameSource::Native),
            (None, None) => {
                (format!("{folder} · {} · {}", session.agent, session.short_id()), NameSource::Fallback)
            }
        };
        Self { session, folder, name: label(&name, NAME_BYTES), name_source }
    }
}

fn label(text: &str, bytes: usize) -> String {
    let mut line = one_line(&printable(text), bytes);
    line.truncate(line.floor_char_boundary(bytes));
    line
}
