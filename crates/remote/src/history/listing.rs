//! More of a host's sessions than one page holds, and those that a reference can mean.

use baton_agents::Agent;
use baton_history::Filter;
use baton_history::shared::{Criteria, Findings, SessionProfile};
use baton_session::Session;
use baton_session::id::{has_part, keep_named};
use baton_session::name::NameSource;

use super::MAX_ROWS;
use crate::{Error, RemoteHost};

/// Another host could go on listing for ever.
const MAX_LISTED: usize = 10_000;

impl RemoteHost<'_> {
    /// As many pages as `limit` takes. A cursor is left if there are more.
    pub fn find_all(&self, criteria: &Criteria, limit: Option<usize>) -> Result<Findings, Error> {
        gather(limit, |cursor, wanted| Ok(self.find(criteria, cursor, wanted)?.content))
    }

    /// The sessions that `reference` names, as an id or a part of one.
    pub fn candidates(&self, reference: &str) -> Result<Vec<Session>, Error> {
        let criteria = Criteria { id_part: Some(reference.to_owned()), ..Criteria::default() };
        let rows =
            if reference.is_empty() { Vec::new() } else { self.find_all(&criteria, Some(MAX_ROWS))?.rows };
        let mut candidates: Vec<Session> = rows.into_iter().map(|row| titled(row.profile)).collect();
        keep_matching(&mut candidates, reference);
        Ok(candidates)
    }
}

/// Keeps the sessions that `reference` names, as an id or a part of one, alone or after `AGENT:`.
pub fn keep_matching(sessions: &mut Vec<Session>, reference: &str) {
    let scoped = reference.split_once(':').and_then(|(agent, id)| Some((Agent::named(agent)?, id)));
    let id = scoped.map_or(reference, |(_, id)| id);
    sessions.retain(|it| {
        !id.is_empty() && has_part(&it.id, id) && scoped.is_none_or(|(agent, _)| agent.name() == it.agent)
    });
    keep_named(sessions, id, |session| &session.id);
}

/// What to ask a host for, to get the list that `filter` gives here.
pub fn criteria(Filter { agents, project, since, until, subagents }: Filter) -> Criteria {
    Criteria {
        agents: agents.iter().map(|agent| agent.name().to_owned()).collect(),
        project,
        updated_after: since,
        started_before: until,
        subagents,
        with_previews: true,
        ..Criteria::default()
    }
}

/// The session, under the name that it chose if it has no title to show.
pub fn titled(SessionProfile { mut session, name, name_source, .. }: SessionProfile) -> Session {
    session.title = session.title.or((name_source == NameSource::Explicit).then_some(name));
    session
}

fn gather(
    limit: Option<usize>,
    mut page: impl FnMut(Option<&str>, usize) -> Result<Findings, Error>,
) -> Result<Findings, Error> {
    let (max, mut all) = (limit.unwrap_or(MAX_LISTED).min(MAX_LISTED), Findings::default());
    while all.rows.len() < max {
        let Findings { rows, next_cursor, warnings } =
            page(all.next_cursor.as_deref(), MAX_ROWS.min(max - all.rows.len()))?;
        all.rows.extend(rows);
        all.next_cursor = next_cursor;
        keep_new(&mut all.warnings, warnings);
        if all.next_cursor.is_none() {
            break;
        }
    }
    if all.rows.len() == MAX_LISTED && all.next_cursor.is_some() {
        all.warnings.push(format!("only the first {MAX_LISTED} sessions of a host are given"));
    }
    Ok(all)
}

/// Each page repeats the warnings of the whole search, and adds its own.
fn keep_new(kept: &mut Vec<String>, warnings: Vec<String>) {
    for warning in warnings {
        if !kept.contains(&warning) && kept.len() < MAX_ROWS {
            kept.push(warning);
        }
    }
}

#[cfg(test)]
mod tests {
    use baton_history::shared::FoundSession;

    use super::*;

    #[test]
    fn the_warnings_of_every_page_are_kept_once() {
        let (folder, name) = (String::new(), String::new());
        let profile =
            SessionProfile { session: Session::default(), folder, name, name_source: NameSource::Fallback };
        let all = gather(None, |cursor, _| {
            Ok(Findings {
                rows: vec![FoundSession { profile: profile.clone(), matches: Vec::new() }],
                next_cursor: cursor.is_none().then(|| "second".to_owned()),
                warnings: vec!["search".to_owned(), cursor.unwrap_or("first").to_owned()],
            })
        });
        assert_eq!(all.unwrap().warnings, ["search", "first", "second"]);
    }
}
