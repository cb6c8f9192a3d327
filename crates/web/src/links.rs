//! The addresses of the web view's pages. Each starts with the token.

use baton_session::SessionKey;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Clone)]
pub(crate) struct Links {
    token: String,
}

/// The addresses within one session.
#[derive(Clone)]
pub(crate) struct SessionLinks {
    pub page: String,
}

impl Links {
    pub fn new(token: &str) -> Self {
        Self { token: token.to_owned() }
    }

    /// Parameters with no value are left out.
    pub fn to(&self, path: &str, parameters: &[(&str, &str)]) -> String {
        with_query(&format!("/{}/{path}", self.token), parameters)
    }

    pub fn session(&self, key: &SessionKey, off_branch: bool) -> SessionLinks {
        let [agent, id] = [&key.agent, &key.id].map(|part| utf8_percent_encode(part, ESCAPED));
        let kind = if off_branch { "off-branch" } else { "session" };
        SessionLinks { page: self.to(&format!("{kind}/{agent}/{id}"), &[]) }
    }
}

impl SessionLinks {
    /// The session's page, scrolled to an event, with `words` marked.
    pub fn at(&self, position: usize, words: &str) -> String {
        format!("{}#e{position}", with_query(&self.page, &[("at", &position.to_string()), ("q", words)]))
    }

    /// A page with all of one event.
    pub fn whole_event(&self, position: usize) -> String {
        format!("{}/event/{position}", self.page)
    }

    pub fn image(&self, position: usize, index: usize) -> String {
        format!("{}/image/{position}/{index}", self.page)
    }
}

fn with_query(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}
