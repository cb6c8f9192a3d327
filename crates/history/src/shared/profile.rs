//! What is said of a session, and the name that it goes by.

use baton_session::Session;
use baton_session::name::{NameSource, Naming};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionProfile {
    /// Redacted.
    pub session: Session,
    /// The last part of its directory.
    pub folder: String,
    pub name: String,
    pub name_source: NameSource,
}

impl SessionProfile {
    /// `session` is redacted, and `explicit` is the name that it has chosen.
    pub(super) fn of(session: Session, explicit: Option<String>) -> Self {
        let Session { title, cwd, agent, id, .. } = &session;
        let naming =
            Naming { explicit: explicit.as_deref(), title: title.as_deref(), cwd: cwd.as_deref(), agent, id };
        let (folder, (name, name_source)) = (naming.folder(), naming.name());
        Self { session, folder, name, name_source }
    }
}
