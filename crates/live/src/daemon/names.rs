//! What a session is called.

use baton_session::text::{one_line, printable};
use baton_session::{Redactor, Session};
use baton_state::Label;

use crate::protocol::{MAX_NAME, NameSource, Who};

/// A prompt never supplies a name.
pub(super) fn name(
    who: &Who,
    label: Label,
    session: Option<&Session>,
    cwd: Option<&str>,
) -> (String, NameSource) {
    let (mut name, source) = match (label.name, session.and_then(|session| session.title.as_deref())) {
        (Some(name), _) => (name, NameSource::Explicit),
        (None, Some(title)) => (clean(title), NameSource::Native),
        (None, None) => {
            let project = cwd.and_then(|cwd| cwd.rsplit('/').find(|part| !part.is_empty())).unwrap_or("-");
            let short = Session { id: who.id.clone(), ..Session::default() }.short_id().to_owned();
            (format!("{} · {} · {short}", one_line(&clean(project), 40), who.agent), NameSource::Fallback)
        }
    };
    name.truncate(name.floor_char_boundary(MAX_NAME));
    (name, source)
}

/// For a name that another host gave.
pub(super) fn clean_name(name: &str) -> String {
    let mut name = clean(&name[..name.floor_char_boundary(4 * MAX_NAME)]);
    name.truncate(name.floor_char_boundary(MAX_NAME));
    name
}

pub(super) fn clean(text: &str) -> String {
    let mut text = one_line(&printable(text), usize::MAX);
    Redactor::default().text(&mut text);
    text
}
