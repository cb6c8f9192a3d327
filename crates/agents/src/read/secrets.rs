//! The secrets that a session gives away anywhere, so that they are also removed where they stand bare.

use std::collections::HashSet;

use baton_session::text::one_line;
use baton_session::{EventLoader, Redactor, Session};

use super::log::PREVIEW_CHARS;
use crate::{Error, Source, Summary, Transcript};

impl Source {
    /// Teaches `redactor` the secrets of the session's subagents, and of the session that it worked for.
    /// They are looked for among `sources`. One that cannot be read teaches what it can.
    pub fn learn_from_relatives(&self, summary: &Summary, sources: &[Source], redactor: &mut Redactor) {
        let (mut waiting, mut seen) = (self.relatives(summary, sources), HashSet::from([self.key.clone()]));
        while let Some(source) = waiting.pop() {
            if seen.insert(source.key.clone())
                && let Ok(reading) = source.read(None, &mut |change| redactor.learn_from(change))
            {
                waiting.extend(source.relatives(&reading.summary, sources));
            }
        }
    }

    /// Redacts what describes the session. The session is read only if that may hold a bare secret.
    pub fn redact_description(&self, session: &mut Session) {
        let mut redactor = Redactor::default();
        if session.title.as_deref().is_some_and(Redactor::may_need_context)
            && self.read(None, &mut |change| redactor.learn_from(change)).is_err()
        {
            session.title = None;
        }
        redactor.session(session);
    }

    fn relatives(&self, summary: &Summary, sources: &[Source]) -> Vec<Source> {
        let Session { id, parent, .. } = &summary.session;
        let is_related = |other: &&Source| {
            other.format_name() == self.format_name()
                && (other.parent.as_ref() == Some(id)
                    || summary.subagents.contains(&other.key)
                    || parent.as_ref().is_some_and(|parent| other.may_have_id(parent)))
        };
        let embedded = summary.subagents.iter().filter_map(|id| self.embedded(id));
        sources.iter().filter(is_related).cloned().chain(embedded).collect()
    }
}

impl Transcript {
    /// The start of the first request, which is redacted before it is cut.
    pub fn redacted_preview(&mut self, redactor: &mut Redactor) -> Result<Option<String>, Error> {
        let Some(entry) = self.outline.entries.iter().find(|entry| entry.is_request()) else {
            return Ok(None);
        };
        let mut request = self.bodies.load(entry)?.body;
        redactor.event(&mut request);
        Ok(Some(one_line(request.text(), PREVIEW_CHARS)))
    }
}
