//! Decides from sizes alone how much of each event travels. Limits are in bytes, and
//! costs and room in hundredths of a token.
//!
//! Everything is carried while it fits. Past that, the least useful goes first:
//!
//! 1. the middle of long arguments and results, at any age;
//! 2. old results, then old calls, then old replies, for which a compaction summary stands in;
//! 3. the same three among the recent events, then the summary;
//! 4. the middle of long prompts, then old prompts.
//!
//! The first prompt, the latest prompt and the last reply are only ever shortened, and the two trust
//! notices around another person's session always travel.

use std::ops::Range;

use baton_session::{Entry, EntryKind, NoticeKind, tokens};

use super::cost::{CALL_COST, FRAME_COST, IMAGE_COST, MESSAGE_COST};
use super::images;

/// Tool text is clipped no further than this, and prompts first no further than this.
const CLIP_FLOOR: usize = 3_000;
const LAST_RESORT_FLOOR: usize = 120;
/// More than baton ever writes in one.
const MAX_TRUST_NOTICE: usize = 800;
/// OpenAI takes 1 MiB of arguments and 10 MiB of output; escapes may grow an argument string.
const MAX_ARGUMENTS: usize = 500_000;
const MAX_TEXT: usize = 8_000_000;
/// No byte counts for less, so that the largest budget still fits in one request.
const MIN_BYTE_COST: usize = 20;
/// OpenAI takes 16,384 items, and the session needs room to go on.
const MAX_ITEMS: usize = 14_000;

/// How much of one event travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Allowance {
    pub keep: bool,
    /// The limit on its text, or on a call's arguments.
    pub text: usize,
    /// The limit on a call's result. `None` replaces the result with a pointer to it.
    pub result: Option<usize>,
    pub images: bool,
}

impl Allowance {
    pub fn keeps_text_of(self, entry: &Entry) -> bool {
        self.keep && entry.size as usize <= self.text
    }

    pub fn keeps_all_of(self, entry: &Entry) -> bool {
        self.keeps_text_of(entry) && self.result.is_some_and(|limit| entry.result_size as usize <= limit)
    }
}

/// Events of one tier are given up together, oldest first.
#[derive(Clone, Copy, PartialEq)]
enum Tier {
    Never,
    Tool,
    Reply,
    Summary,
    Prompt,
    Always,
}

fn tier(entry: &Entry) -> Tier {
    match entry.detail {
        EntryKind::Prompt | EntryKind::Notice(NoticeKind::Task | NoticeKind::Quoted) => Tier::Prompt,
        EntryKind::Notice(NoticeKind::Trust) => Tier::Always,
        EntryKind::Reply => Tier::Reply,
        EntryKind::Compaction if entry.size == 0 => Tier::Never,
        EntryKind::Compaction | EntryKind::Notice(NoticeKind::Summary) => Tier::Summary,
        EntryKind::Shell { .. }
        | EntryKind::FileChange { .. }
        | EntryKind::Plan
        | EntryKind::OtherTool
        | EntryKind::Notice(
            NoticeKind::Shell | NoticeKind::Message | NoticeKind::Peer | NoticeKind::Attachment,
        ) => Tier::Tool,
        EntryKind::Reasoning
        | EntryKind::Notice(
            NoticeKind::Handoff
            | NoticeKind::Interrupted
            | NoticeKind::RateLimited
            | NoticeKind::Error
            | NoticeKind::Info,
        ) => Tier::Never,
    }
}

/// One allowance for each entry, such that their text takes at most `room`. A text like `pointer` takes
/// the place of a result that is left out.
pub(super) fn allot(entries: &[Entry], room: usize, pointer: &str) -> Vec<Allowance> {
    let mut allotment = Allotment::new(entries, room, pointer);
    allotment.clip(&[Tier::Tool], CLIP_FLOOR);

    let recent = allotment.start_of_recent();
    for range in [0..recent, recent..entries.len()] {
        allotment.drop_results(range.clone());
        allotment.drop_events(Tier::Tool, range.clone());
        allotment.add_summary();
        allotment.drop_events(Tier::Reply, range);
    }
    allotment.drop_events(Tier::Summary, 0..entries.len());
    allotment.clip(&[Tier::Prompt, Tier::Reply], CLIP_FLOOR);
    allotment.drop_events(Tier::Prompt, 0..entries.len());
    allotment.clip(&[Tier::Prompt, Tier::Reply], LAST_RESORT_FLOOR);
    allotment.allowances
}

/// Of at most `limit` bytes of it.
fn text_cost(entry: &Entry, limit: usize) -> usize {
    let bytes = limit.min(entry.size as usize);
    entry.density.cost(bytes).max(bytes * MIN_BYTE_COST)
}

fn result_cost(entry: &Entry, limit: usize) -> usize {
    let bytes = limit.min(entry.result_size as usize);
    entry.result_density.cost(bytes).max(bytes * MIN_BYTE_COST)
}

struct Allotment<'a> {
    entries: &'a [Entry],
    allowances: Vec<Allowance>,
    /// The events that are never dropped.
    anchors: [Option<usize>; 5],
    room: usize,
    /// The cost of the pointer that replaces a result.
    pointer: usize,
    cost: usize,
    items: usize,
}

impl<'a> Allotment<'a> {
    fn new(entries: &'a [Entry], room: usize, pointer: &str) -> Self {
        let first = |wanted| entries.iter().position(|entry| tier(entry) == wanted);
        let last = |wanted| entries.iter().rposition(|entry| tier(entry) == wanted);
        let first_reply = first(Tier::Reply).unwrap_or(entries.len());
        let is_typed = |entry: &Entry| entry.detail == EntryKind::Prompt;
        let nothing = Allowance { keep: false, text: 0, result: None, images: false };
        let mut allotment = Self {
            entries,
            allowances: vec![nothing; entries.len()],
            anchors: [
                first(Tier::Prompt),
                entries.iter().position(is_typed),
                entries.iter().rposition(is_typed),
                last(Tier::Prompt),
                last(Tier::Reply),
            ],
            room,
            pointer: tokens::cost(pointer),
            cost: 0,
            items: 0,
        };
        let outermost = [first(Tier::Always), last(Tier::Always)];
        let mut images_left = images::MAX_COUNT;
        for (index, entry) in entries.iter().enumerate().rev() {
            // A summary only repeats the turns before it, as long as those are carried.
            let is_redundant = entry.detail == EntryKind::Compaction && index > first_reply;
            let keep = match tier(entry) {
                Tier::Never => false,
                Tier::Always => outermost.contains(&Some(index)),
                _ => !is_redundant,
            };
            let text = match tier(entry) {
                Tier::Tool => MAX_ARGUMENTS,
                Tier::Always => MAX_TRUST_NOTICE,
                // Text that cannot fit even alone must not push everything else out first.
                _ if text_cost(entry, usize::MAX) > room => {
                    (room / 2 / text_cost(entry, 1)).clamp(LAST_RESORT_FLOOR, MAX_TEXT)
                }
                _ => MAX_TEXT,
            };
            let images = keep && entry.images as usize <= images_left;
            images_left -= if images { entry.images as usize } else { 0 };
            allotment.set(index, Allowance { keep, text, result: Some(MAX_TEXT), images });
        }
        allotment
    }

    /// The cost and the API items that an event takes under `allowance`.
    fn measure(&self, entry: &Entry, allowance: Allowance) -> (usize, usize) {
        if !allowance.keep {
            return (0, 0);
        }
        let images = entry.images as usize * if allowance.images { IMAGE_COST } else { MESSAGE_COST };
        let text = text_cost(entry, allowance.text) + images;
        let result = allowance.result.map_or(self.pointer, |limit| result_cost(entry, limit));
        match entry.detail {
            EntryKind::FileChange { steps, .. } => {
                (CALL_COST * steps as usize + text + result, 2 * steps as usize)
            }
            EntryKind::Shell { .. } | EntryKind::Plan | EntryKind::OtherTool => {
                (CALL_COST + text + result, 2)
            }
            EntryKind::Notice(_) | EntryKind::Compaction => (MESSAGE_COST + FRAME_COST + text, 1),
            EntryKind::Prompt | EntryKind::Reply | EntryKind::Reasoning => (MESSAGE_COST + text, 1),
        }
    }

    fn set(&mut self, index: usize, allowance: Allowance) {
        let (old_cost, old_items) = self.measure(&self.entries[index], self.allowances[index]);
        let (cost, items) = self.measure(&self.entries[index], allowance);
        self.cost = self.cost - old_cost + cost;
        self.items = self.items - old_items + items;
        self.allowances[index] = allowance;
    }

    fn fits(&self) -> bool {
        self.cost <= self.room && self.items <= MAX_ITEMS
    }

    /// Applies to `tiers` the highest limit that fits, or else `floor`.
    fn clip(&mut self, tiers: &[Tier], floor: usize) {
        if self.cost <= self.room {
            return;
        }
        let limited = |allowance: Allowance, limit: usize| Allowance {
            text: allowance.text.min(limit),
            result: allowance.result.map(|old| old.min(limit)),
            ..allowance
        };
        let is_long = |entry: &Entry| entry.size.max(entry.result_size) as usize > floor;
        let long: Vec<usize> = (0..self.entries.len())
            .filter(|&index| tiers.contains(&tier(&self.entries[index])) && is_long(&self.entries[index]))
            .collect();
        let cost_at = |limit: usize| -> usize {
            let each =
                |&index: &usize| self.measure(&self.entries[index], limited(self.allowances[index], limit)).0;
            long.iter().map(each).sum()
        };
        let available = self.room.saturating_sub(self.cost - cost_at(MAX_TEXT));
        let (mut low, mut high) = (floor, MAX_TEXT);
        while low < high {
            let middle = (low + high).div_ceil(2);
            if cost_at(middle) <= available { low = middle } else { high = middle - 1 }
        }
        for index in long {
            self.set(index, limited(self.allowances[index], low));
        }
    }

    /// The newest events that fill a quarter of the room count as recent.
    fn start_of_recent(&self) -> usize {
        let mut cost = 0;
        let is_too_old = |index: &usize| {
            cost += self.measure(&self.entries[*index], self.allowances[*index]).0;
            cost > self.room / 4
        };
        (0..self.entries.len()).rev().find(is_too_old).map_or(0, |index| index + 1)
    }

    /// Gives up results, and the images of any event.
    fn drop_results(&mut self, range: Range<usize>) {
        for index in range {
            if self.cost <= self.room {
                return;
            }
            let old = self.allowances[index];
            let result = old.result.filter(|_| result_cost(&self.entries[index], usize::MAX) <= self.pointer);
            self.set(index, Allowance { result, images: false, ..old });
        }
    }

    fn drop_events(&mut self, of: Tier, range: Range<usize>) {
        for index in range {
            if self.fits() {
                return;
            }
            if tier(&self.entries[index]) == of && !self.anchors.contains(&Some(index)) {
                self.set(index, Allowance { keep: false, ..self.allowances[index] });
            }
        }
    }

    /// Brings in the latest readable summary, if replies are about to go.
    fn add_summary(&mut self) {
        let latest = self.entries.iter().rposition(|entry| tier(entry) == Tier::Summary);
        if let Some(index) = latest.filter(|_| !self.fits()) {
            let text = (self.room / 5 / text_cost(&self.entries[index], 1).max(1)).max(LAST_RESORT_FLOOR);
            self.set(index, Allowance { keep: true, text, result: None, images: false });
        }
    }
}
