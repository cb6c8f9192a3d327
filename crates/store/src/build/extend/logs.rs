//! Matches a log's turns, which may have no time to tell equal ones apart.

use baton_agents::LogKind;
use baton_os::FileError;

use super::{Match, Unmatched, earlier_len};
use crate::agents_handoff::hashing;
use crate::build::reading::Reading;
use crate::format::entry::StoreEntry;
use crate::format::kept_turn::KeptTurn;
use crate::format::turn::Class;

/// A turn this long is not said twice by chance.
const DISTINCTIVE_CHARS: usize = 16;
const MAX_MARKER_BYTES: usize = "### **Assistant**".len();

/// Also says whether the log ends before the timeline does.
pub(super) fn match_log(
    entry: &StoreEntry,
    reading: &Reading,
    kind: LogKind,
) -> Result<(Vec<Match>, bool), FileError> {
    let Some((known, last)) = appended_to(entry, reading, kind) else {
        return match_rewritten(&entry.turns, &reading.turns, kind);
    };
    let found = |index: usize| match last {
        _ if index >= known => Match::New,
        Some(last) if index + 1 == known && kind == LogKind::Text => Match::At(last),
        _ => Match::Known,
    };
    Ok(((0..reading.turns.len()).map(found).collect(), false))
}

/// If the log has only been appended to: how many turns it had, and where the last of them is stored.
fn appended_to(entry: &StoreEntry, reading: &Reading, kind: LogKind) -> Option<(usize, Option<usize>)> {
    if entry.details.built_by_old_tool {
        let len = earlier_len(entry, reading)?;
        let known = match kind {
            LogKind::Json => reading.offsets.partition_point(|offset| *offset < len),
            LogKind::Text => reading.turns.partition_point(|turn| turn.seq <= entry.watermark()),
        };
        let last = reading.turns.get(known.checked_sub(1)?)?;
        return Some((
            known,
            entry.turns.iter().rposition(|it| (it.seq, it.class) == (last.seq, last.class)),
        ));
    }
    let mark = entry.details.source.as_ref().filter(|mark| !mark.is_behind)?;
    let last = reading.turns.get(mark.turns.checked_sub(1)?)?;
    let has_grown = || {
        let start = hashing::source(reading.source.path(), mark.bytes);
        kind == LogKind::Text && start.is_ok_and(|(hash, _)| hash == entry.manifest.text("raw_sha256"))
    };
    (reading.keys_before(mark.turns) == mark.settled && (last.key == mark.last || has_grown()))
        .then(|| (mark.turns, entry.turns.iter().rposition(|turn| turn.key == mark.last)))
}

/// A short turn with no time, such as `ok`, is the stored one only if its neighbours say so.
fn match_rewritten(
    stored: &[KeptTurn],
    turns: &[KeptTurn],
    kind: LogKind,
) -> Result<(Vec<Match>, bool), FileError> {
    let mut unmatched = Unmatched::of(stored);
    let mut previous: Option<(usize, usize)> = None;
    let found = |(index, turn): (usize, &KeptTurn)| {
        let is_distinctive =
            turn.class != Class::Tool && turn.text()?.trim().chars().nth(DISTINCTIVE_CHARS).is_some();
        let is_it = |at: usize| {
            let has_same_next =
                turns.get(index + 1).zip(stored.get(at + 1)).is_some_and(|(a, b)| a.key == b.key);
            let follows = match previous {
                Some((before, its)) => at > its && (before + 1 == index || index - before == at - its),
                None => at == 0 || (index == 0 && at + 1 == stored.len()),
            };
            !turn.ts.is_empty() || is_distinctive || has_same_next || follows
        };
        let next = previous.map_or(0, |(_, its)| its + 1);
        // A text log's turn has no end, so the last on either side may be part of the other's.
        let other = stored.get(next).filter(|it| kind == LogKind::Text && it.class == turn.class);
        let (at, found) = match (unmatched.take(&turn.key, next, is_it), other) {
            (Some(at), _) => (at, Match::Known),
            (None, Some(other)) if index + 1 == turns.len() && is_cut(&turn.text()?, &other.text()?) => {
                (next, Match::Known)
            }
            (None, Some(other))
                if next + 1 == stored.len()
                    && previous.is_some_and(|(before, _)| before + 1 == index)
                    && is_cut(&other.text()?, &turn.text()?) =>
            {
                (next, Match::At(next))
            }
            (None, _) => return Ok(Match::New),
        };
        previous = Some((index, at));
        Ok(found)
    };
    let matches = turns.iter().enumerate().map(found).collect::<Result<Vec<Match>, FileError>>()?;
    let is_behind = previous.is_some_and(|(index, at)| {
        index + 1 == turns.len()
            && (at + 1 < stored.len() || matches[index] == Match::Known && turns[index].key != stored[at].key)
    });
    Ok((matches, is_behind))
}

/// Whether a text log that stops inside `whole`, or inside the marker after it, would end in `part`.
fn is_cut(part: &str, whole: &str) -> bool {
    let before_marker =
        part.rsplit_once('\n').filter(|(_, marker)| !marker.is_empty() && marker.len() <= MAX_MARKER_BYTES);
    whole.starts_with(part.trim_end_matches('\u{fffd}'))
        || before_marker.is_some_and(|(text, _)| text.trim() == whole.trim())
}
