//! Where a query matches what may be seen of a session.

use baton_session::EventLoader;

use super::SharedSession;
use super::policy::Screened;
use crate::{Field, Match, Query, Snippet};

/// A snippet is cut from the text as it was, so each is made again from the redacted event. There are
/// none if a word stands only in a secret or a withheld event: a hit would let it be guessed, a letter
/// at a time. For the same reason, only a word that may be seen excludes a session.
pub(super) fn redacted_matches(
    query: &Query,
    fields: &[Field],
    shared: &SharedSession,
    proposed: &[Match],
) -> Result<Vec<Match>, baton_agents::Error> {
    let Screened { outline, mut bodies, withheld, .. } = shared.open()?;
    let entries = &outline.entries;
    let proposed: Vec<&Match> = proposed.iter().filter(|each| !each.off_branch).collect();
    // The rest of the session is read only for the words that the proposed places do not account for.
    let first = proposed.iter().map(|each| (each.position, each.field));
    let rest = entries
        .iter()
        .zip(1..)
        .flat_map(|(entry, position)| Field::named(entry.kind().name()).map(move |field| (position, field)));
    let (mut matches, mut covered) = (Vec::new(), 0);
    for (index, (position, field)) in first.chain([(1, Field::Title)]).chain(rest).enumerate() {
        let is_proposed = index < proposed.len();
        if !is_proposed && covered == query.all() && query.excluded().is_none() {
            break;
        }
        let at = position.checked_sub(1).filter(|at| *at < entries.len());
        let text = match at {
            _ if field == Field::Title => shared.profile.session.title.clone().unwrap_or_default(),
            Some(at) if withheld[at].is_none() => {
                field.text(&shared.shown(bodies.load(&entries[at])?).body).into_owned()
            }
            _ => continue,
        };
        if fields.contains(&field) && query.excluded().is_some_and(|it| it.find(&text).needles != 0) {
            return Ok(Vec::new());
        }
        let found = query.find(&text);
        if fields.contains(&field) && (found.needles & !covered != 0 || (is_proposed && found.needles != 0)) {
            covered |= found.needles;
            matches.push(Match {
                position,
                field,
                snippet: Snippet::around(&text, &found),
                off_branch: false,
            });
        }
    }
    Ok(if covered == query.all() { matches } else { Vec::new() })
}
