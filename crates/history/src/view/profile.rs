//! What is said of a session, and the name that it goes by.

use baton_session::name::{NameSource, Naming};
use baton_session::{Redactor, Session};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    /// Redacted.
    pub session: Session,
    /// The last part of its directory.
    pub folder: String,
    pub name: String,
    pub name_source: NameSource,
}

impl Profile {
    /// `explicit` is the name that the session has chosen.
    pub(super) fn of(mut session: Session, mut explicit: Option<String>) -> Self {
        let mut redactor = Redactor::default();
        redactor.session(&mut session);
        explicit.iter_mut().for_each(|name| redactor.text(name));
        let Session { title, cwd, agent, id, .. } = &session;
        let naming =
            Naming { explicit: explicit.as_deref(), title: title.as_deref(), cwd: cwd.as_deref(), agent, id };
        let (folder, (name, name_source)) = (naming.folder(), naming.name());
        Self { session, folder, name, name_source }
    }
}
