//! Adds to a timeline what it lacks of its source.
//!
//! A number alone cannot say what is new, since a source can be cut, renumbered or rewritten. So turns are
//! matched by key. Nothing stored is dropped, and the watermark only rises.

use std::collections::{BTreeSet, HashMap, HashSet};

use baton_agents::LogKind;

use super::hashing;
use super::reading::Reading;
use super::save::Handoff;
use super::turn::{Class, Turn};

/// A turn this long is not said twice by chance.
const DISTINCTIVE_CHARS: usize = 16;
/// How many equal turns are tried as the match of one.
const MOST_TRIED: usize = 64;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Extension {
    pub added: usize,
    /// A call got its result, a turn was finished, or one was rewound.
    pub updated: usize,
}

/// The stored turns that nothing has matched yet, by key.
struct Unmatched(HashMap<String, BTreeSet<usize>>);

pub(super) fn extend(handoff: &mut Handoff, reading: &mut Reading) -> Extension {
    handoff.adopt_turns(&mut reading.redactor);
    let mut extension = Extension::default();
    let matches = match reading.source.log_kind() {
        Some(kind) => match_log(handoff, reading, kind),
        None => match_session(handoff, reading),
    };
    let mut watermark = handoff.watermark();
    (handoff.details.source, handoff.details.built_by_old_tool) = (Some(reading.mark()), false);
    for (mut turn, found) in std::mem::take(&mut reading.turns).into_iter().zip(matches) {
        match found {
            Match::Known => {}
            Match::New => {
                watermark = turn.seq.max(watermark.saturating_add(1));
                handoff.turns.push(Turn { seq: watermark, ..turn });
                extension.added += 1;
            }
            Match::At(index) => {
                let stored = &mut handoff.turns[index];
                if stored.key != turn.key
                    || (stored.awaits_result() && stored.result != turn.result && turn.result.is_some())
                {
                    turn.seq = stored.seq;
                    *stored = turn;
                    extension.updated += 1;
                } else if stored.rewound != turn.rewound {
                    stored.rewound = turn.rewound;
                    extension.updated += 1;
                }
            }
        }
    }
    // A secret may stand bare before the turn that gives it away.
    if reading.redactor.secrets() > 0 {
        handoff.turns.iter_mut().for_each(|turn| turn.edit_text(&mut |text| reading.redactor.repeats(text)));
    }
    for change in std::mem::take(&mut reading.subagent_changes) {
        if !handoff.details.subagent_changes.contains(&change) {
            handoff.details.subagent_changes.push(change);
        }
    }
    extension
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Match {
    New,
    /// It needs no turn.
    Known,
    /// It is this stored turn, or a later form of it.
    At(usize),
}

fn match_session(handoff: &mut Handoff, reading: &Reading) -> Vec<Match> {
    if handoff.details.built_by_old_tool {
        handoff.details.covered = covered(handoff, reading);
    }
    let covered: HashSet<&String> = handoff.details.covered.iter().collect();
    let (stored, turns) = (&handoff.turns, &reading.turns);
    let mut unmatched = Unmatched::of(stored);
    let mut matches = vec![Match::New; turns.len()];
    // Live turns have the first claim, should a rewound one be the same.
    for rewound in [false, true] {
        for (turn, found) in turns.iter().zip(&mut matches).filter(|(turn, _)| turn.rewound == rewound) {
            let otherwise = if rewound || covered.contains(&turn.key) { Match::Known } else { Match::New };
            *found = unmatched.take(&turn.key, 0, |_| true).map_or(otherwise, Match::At);
        }
    }
    // Some agents store a reply or a call while it is still coming in.
    let left: BTreeSet<usize> = unmatched.0.into_values().flatten().collect();
    let mut left: Vec<usize> = left.into_iter().rev().take(MOST_TRIED).collect();
    for (turn, found) in turns.iter().zip(&mut matches).filter(|(_, found)| **found == Match::New) {
        if let Some(at) = left.iter().position(|index| has_become(&stored[*index], turn)) {
            *found = Match::At(left.remove(at));
        }
    }
    matches
}

fn has_become(stored: &Turn, turn: &Turn) -> bool {
    let is_more = match (&stored.call, &turn.call) {
        (Some(old), Some(new)) => stored.awaits_result() && old.name == new.name,
        _ => turn.text.starts_with(stored.text.trim_end()),
    };
    is_more && stored.class == turn.class && stored.ts == turn.ts && !turn.ts.is_empty()
}

/// agents-handoff words and classes an agent's turns differently, so no key of its turns would match.
fn covered(handoff: &Handoff, reading: &Reading) -> Vec<String> {
    let (len, latest) = (earlier_len(handoff, reading), handoff.turns.iter().filter_map(Turn::time).max());
    let is_covered = |(turn, offset): &(&Turn, &u64)| match len {
        Some(len) => **offset < len,
        None => turn.time().is_some_and(|time| Some(time) <= latest),
    };
    reading.turns.iter().zip(&reading.offsets).filter(is_covered).map(|(turn, _)| turn.key.clone()).collect()
}

fn earlier_len(handoff: &Handoff, reading: &Reading) -> Option<u64> {
    let hash = Some(handoff.manifest.text("raw_sha256")).filter(|_| reading.bytes > 0)?;
    hashing::earlier_len(reading.source.path(), hash).ok().flatten()
}

fn match_log(handoff: &Handoff, reading: &Reading, kind: LogKind) -> Vec<Match> {
    let Some((known, last)) = appended_to(handoff, reading, kind) else {
        return match_rewritten(&handoff.turns, &reading.turns);
    };
    let found = |index: usize| match last {
        _ if index >= known => Match::New,
        Some(last) if index + 1 == known && kind == LogKind::Text => Match::At(last),
        _ => Match::Known,
    };
    (0..reading.turns.len()).map(found).collect()
}

/// If the log has only been appended to: how many turns it had, and where the last of them is stored.
fn appended_to(handoff: &Handoff, reading: &Reading, kind: LogKind) -> Option<(usize, Option<usize>)> {
    if handoff.details.built_by_old_tool {
        let len = earlier_len(handoff, reading)?;
        let known = match kind {
            LogKind::Json => reading.offsets.partition_point(|offset| *offset < len),
            LogKind::Text => reading.turns.partition_point(|turn| turn.seq <= handoff.watermark()),
        };
        let last = reading.turns.get(known.checked_sub(1)?)?;
        return Some((
            known,
            handoff.turns.iter().rposition(|it| (it.seq, it.class) == (last.seq, last.class)),
        ));
    }
    let mark = handoff.details.source.as_ref()?;
    let last = reading.turns.get(mark.turns.checked_sub(1)?)?;
    let has_grown = || {
        let start = hashing::source(reading.source.path(), mark.bytes);
        kind == LogKind::Text && start.is_ok_and(|(hash, _)| hash == handoff.manifest.text("raw_sha256"))
    };
    (reading.keys_before(mark.turns) == mark.settled && (last.key == mark.last || has_grown()))
        .then(|| (mark.turns, handoff.turns.iter().rposition(|turn| turn.key == mark.last)))
}

/// A short turn with no time, such as `ok`, is the stored one only if its neighbours say so.
fn match_rewritten(stored: &[Turn], turns: &[Turn]) -> Vec<Match> {
    let mut unmatched = Unmatched::of(stored);
    let mut previous: Option<(usize, usize)> = None;
    let found = |(index, turn): (usize, &Turn)| {
        let is_distinctive =
            turn.class != Class::Tool && turn.text.trim().chars().nth(DISTINCTIVE_CHARS).is_some();
        let is_it = |at: usize| {
            let has_same_next =
                turns.get(index + 1).zip(stored.get(at + 1)).is_some_and(|(a, b)| a.key == b.key);
            let follows = match previous {
                Some((before, its)) => at > its && (before + 1 == index || index - before == at - its),
                None => at == 0 || (index == 0 && at + 1 == stored.len()),
            };
            !turn.ts.is_empty() || is_distinctive || has_same_next || follows
        };
        let at = unmatched.take(&turn.key, previous.map_or(0, |(_, its)| its + 1), is_it);
        previous = at.map(|at| (index, at)).or(previous);
        at.map_or(Match::New, |_| Match::Known)
    };
    turns.iter().enumerate().map(found).collect()
}

impl Unmatched {
    fn of(stored: &[Turn]) -> Self {
        let mut by_key = HashMap::<_, BTreeSet<_>>::new();
        for (index, turn) in stored.iter().enumerate() {
            by_key.entry(turn.key.clone()).or_default().insert(index);
        }
        Self(by_key)
    }

    /// The first from `start` on that `is_it`, or else an earlier one.
    fn take(&mut self, key: &str, start: usize, is_it: impl Fn(usize) -> bool) -> Option<usize> {
        let places = self.0.get_mut(key)?;
        let at = places
            .range(start..)
            .chain(places.range(..start))
            .take(MOST_TRIED)
            .copied()
            .find(|at| is_it(*at))?;
        places.take(&at)
    }
}
