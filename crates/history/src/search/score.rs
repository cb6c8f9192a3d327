//! How good a match is. The factors are narrow enough that conversation always outranks tool output,
//! and an event with every word always outranks words that are scattered over a session.

use jiff::Timestamp;

use super::document::{DocStats, Field};
use super::query::{Needles, QueryMatch};

/// The age, in days, at which half of the advantage of being new is gone.
const HALF_LIFE: f32 = 30.0;

/// What is known of how one document matches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MatchStrength {
    pub stats: DocStats,
    pub needles: Needles,
    pub is_whole_words: bool,
    pub is_in_order: bool,
}

impl MatchStrength {
    pub fn of(field: Field, text: &str, found: &QueryMatch) -> Self {
        Self {
            stats: DocStats::new(field, text.len()),
            needles: found.needles,
            is_whole_words: found.whole == found.needles,
            is_in_order: found.in_order.is_some(),
        }
    }

    pub fn score(self, all: Needles) -> f32 {
        let field = match self.stats.field() {
            Field::Title | Field::Prompt => 1.0,
            Field::Reply => 0.9,
            Field::Compaction | Field::Notice => 0.4,
            Field::Call | Field::Reasoning => 0.2,
            Field::Output => 0.1,
        };
        let share = self.needles.count_ones() as f32 / all.count_ones() as f32;
        let brevity = 1.0 - 0.02 * f32::from(self.stats.magnitude().clamp(6, 16) - 6);
        let unless = |is_so: bool, factor: f32| if is_so { 1.0 } else { factor };
        field
            * brevity
            * unless(self.needles == all, 0.01 * share)
            * unless(self.is_whole_words, 0.8)
            * unless(self.is_in_order, 0.8)
    }
}

/// The needles that any of them has, and the best score.
pub(crate) fn best(strength: impl Iterator<Item = MatchStrength>, all: Needles) -> (Needles, f32) {
    strength.fold((0, 0.0), |(needles, best), each| (needles | each.needles, each.score(all).max(best)))
}

/// What a session's best match is multiplied by.
pub(crate) fn weight(
    updated_at: Option<Timestamp>,
    matches: usize,
    is_in_title: bool,
    now: Timestamp,
) -> f32 {
    let days = updated_at.map_or(f32::MAX, |time| now.duration_since(time).as_secs_f32() / 86_400.0);
    let recency = 0.6 + 0.4 * HALF_LIFE / (HALF_LIFE + days.max(0.0));
    let frequency = 1.0 + 0.05 * (matches.clamp(1, 64) as f32).ln();
    recency * frequency * if is_in_title { 1.2 } else { 1.0 }
}
