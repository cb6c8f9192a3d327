//! Adds to a timeline what it lacks of its source.
//!
//! A number alone cannot say what is new, since a source can be cut, renumbered or rewritten. So turns are
//! matched by key. Nothing stored is dropped, and the watermark only rises.

mod logs;

use std::collections::{BTreeSet, HashMap, HashSet};

use baton_os::FileError;

use super::reading::Reading;
use crate::agents_handoff::hashing;
use crate::format::entry::StoreEntry;
use crate::format::kept_turn::KeptTurn;
use crate::format::manifest::SourceMark;

/// How many equal turns are tried as the match of one.
const MAX_TRIED: usize = 64;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Extension {
    pub added: usize,
    /// A call got its result, a turn was finished, or one was rewound.
    pub updated: usize,
}

/// The stored turns that nothing has matched yet, by key.
struct Unmatched(HashMap<String, BTreeSet<usize>>);

pub(crate) fn extend(entry: &mut StoreEntry, reading: &mut Reading) -> Result<Extension, FileError> {
    entry.adopt_turns(&mut reading.redactor)?;
    let mut extension = Extension::default();
    let (matches, is_behind) = match reading.source.log_kind() {
        Some(kind) => logs::match_log(entry, reading, kind)?,
        None => (match_session(entry, reading)?, false),
    };
    let mut watermark = entry.watermark();
    entry.details.source = Some(SourceMark { is_behind, ..reading.mark() });
    entry.details.built_by_old_tool = false;
    for (mut turn, found) in std::mem::take(&mut reading.turns).into_iter().zip(matches) {
        match found {
            Match::Known => {}
            Match::New => {
                watermark = turn.seq.max(watermark.saturating_add(1));
                turn.seq = watermark;
                entry.turns.push(turn);
                extension.added += 1;
            }
            Match::At(index) => {
                let stored = &mut entry.turns[index];
                if stored.key != turn.key
                    || (stored.awaits_result && stored.result != turn.result && turn.result.is_some())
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
    if reading.redactor.known() > 0 {
        entry.redact_repeats(&mut reading.redactor)?;
    }
    for change in std::mem::take(&mut reading.subagent_changes) {
        if !entry.details.subagent_changes.contains(&change) {
            entry.details.subagent_changes.push(change);
        }
    }
    Ok(extension)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Match {
    New,
    /// It needs no turn.
    Known,
    /// It is this stored turn, or a later form of it.
    At(usize),
}

fn match_session(entry: &mut StoreEntry, reading: &Reading) -> Result<Vec<Match>, FileError> {
    if entry.details.built_by_old_tool {
        entry.details.covered = covered(entry, reading);
    }
    let covered: HashSet<&String> = entry.details.covered.iter().collect();
    let (stored, turns) = (&entry.turns, &reading.turns);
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
    let mut left: Vec<usize> = left.into_iter().rev().take(MAX_TRIED).collect();
    for (turn, found) in turns.iter().zip(&mut matches).filter(|(_, found)| **found == Match::New) {
        for at in 0..left.len() {
            if has_become(&stored[left[at]], turn)? {
                *found = Match::At(left.remove(at));
                break;
            }
        }
    }
    Ok(matches)
}

fn has_become(stored: &KeptTurn, turn: &KeptTurn) -> Result<bool, FileError> {
    if stored.class != turn.class || stored.ts != turn.ts || turn.ts.is_empty() {
        return Ok(false);
    }
    let (stored, turn) = (stored.load()?, turn.load()?);
    Ok(match (&stored.call, &turn.call) {
        (Some(old), Some(new)) => stored.awaits_result() && old.name == new.name,
        _ => turn.text.starts_with(stored.text.trim_end()),
    })
}

/// agents-handoff words and classes an agent's turns differently, so no key of its turns would match.
fn covered(entry: &StoreEntry, reading: &Reading) -> Vec<String> {
    let (len, latest) = (earlier_len(entry, reading), entry.turns.iter().filter_map(KeptTurn::time).max());
    let is_covered = |(turn, offset): &(&KeptTurn, &u64)| match len {
        Some(len) => **offset < len,
        None => turn.time().is_some_and(|time| Some(time) <= latest),
    };
    reading.turns.iter().zip(&reading.offsets).filter(is_covered).map(|(turn, _)| turn.key.clone()).collect()
}

fn earlier_len(entry: &StoreEntry, reading: &Reading) -> Option<u64> {
    let hash = Some(entry.manifest.text("raw_sha256")).filter(|_| reading.bytes > 0)?;
    hashing::earlier_len(reading.source.path(), hash).ok().flatten()
}

impl Unmatched {
    fn of(stored: &[KeptTurn]) -> Self {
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
            .take(MAX_TRIED)
            .copied()
            .find(|at| is_it(*at))?;
        places.take(&at)
    }
}
