//! The view for the commands that an agent runs in its shell, which name and find sessions as a person would.

use baton_agents::Source;
use baton_session::{Redactor, Session};

use super::matches::redacted_matches;
use super::{Error, View};
use crate::{Filter, Hit, Listed, Query, Results, SearchRequest, resolve};

impl View {
    /// Like [`resolve`], among the sessions that may be seen.
    pub fn resolve(&mut self, reference: &str) -> Result<Source, Error> {
        let mut candidates = match resolve(&self.env, reference) {
            Ok(source) => return self.admit(&source, reference).map(|()| source),
            Err(crate::Error::Ambiguous { candidates, .. }) => candidates,
            Err(crate::Error::NotFound { .. }) => Vec::new(),
            Err(error) => return Err(error.into()),
        };
        let shared = candidates.drain(..).filter_map(|each| self.session(&each.reference(), None).ok());
        let (mut sources, candidates): (Vec<_>, Vec<_>) =
            shared.map(|it| (it.source, it.profile.session)).unzip();
        let reference = reference.to_owned();
        match sources.pop() {
            Some(only) if sources.is_empty() => Ok(only),
            Some(_) => Err(crate::Error::Ambiguous { reference, candidates }.into()),
            None => Err(Error::NotFound { id: reference }),
        }
    }

    /// Fails unless the session may be seen. `reference` is what it was asked for by.
    pub fn admit(&mut self, source: &Source, reference: &str) -> Result<(), Error> {
        let listed = Listed { source: source.clone(), summary: source.read_summary()? };
        if self.is_private(source, &listed.summary.session)? {
            return Err(Error::NotFound { id: reference.to_owned() });
        }
        self.check_project(&listed)
    }

    /// Redacted, and newest first.
    pub fn list(&mut self, filter: &Filter, limit: Option<usize>) -> Result<Vec<Session>, Error> {
        let (all, mut listed) = (self.catalog.list(&self.narrowed(filter), None), Vec::new());
        for each in all {
            if limit != Some(listed.len()) && self.may_see(&each.source, &each.summary.session)? {
                listed.push(each);
            }
        }
        let tasks = self.catalog.tasks(&listed);
        let shown = |Listed { source, summary }| {
            let mut session = self.described(source, summary.session);
            tasks.describe(&mut session);
            session
        };
        Ok(listed.into_iter().map(shown).collect())
    }

    /// `search` gives the hits of the whole history.
    pub fn search_with(
        &mut self,
        request: &SearchRequest,
        search: impl FnOnce(&SearchRequest) -> Results,
    ) -> Result<Results, Error> {
        let (query, filter) =
            (request.query.as_ref().map(Query::excluding_nothing), self.narrowed(&request.filter));
        let wide = SearchRequest { query, filter, limit: usize::MAX, ..request.clone() };
        let (found, mut hits) = (search(&wide), Vec::new());
        let fields = self.fields(&request.fields);
        for Hit { source, session, mut matches, .. } in found.hits {
            if hits.len() > request.limit || !self.may_see(&source, &session)? {
                continue;
            }
            let shared = self.present(source.clone(), session.clone());
            match &request.query {
                Some(query) => matches = redacted_matches(query, &fields, &shared, &matches)?,
                None => matches.retain(|each| Redactor::default().find(&each.snippet.text).is_empty()),
            }
            if !matches.is_empty() {
                hits.push(Hit {
                    session: self.described(source.clone(), session),
                    source,
                    matches,
                    repeats: None,
                });
            }
        }
        let has_more = hits.drain(request.limit.min(hits.len())..).count() > 0;
        // A warning may name a file of a private session.
        Ok(Results { hits, has_more, unindexed: found.unindexed, warnings: Vec::new() })
    }

    /// What may be said of a session in a list. `None` if it may not be seen.
    pub fn describe(&mut self, session: &Session) -> Option<Session> {
        let shared = self.session(&session.reference(), None).ok()?;
        Some(self.described(shared.source, session.clone()))
    }

    fn described(&self, source: Source, session: Session) -> Session {
        let shared = self.present(source, session);
        let preview =
            shared.profile.session.title.is_none().then(|| shared.preview().ok()).flatten().flatten();
        Session { preview, ..shared.profile.session }
    }
}
