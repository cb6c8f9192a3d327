//! What a copy's own events cannot say: where it came from, what was lost on the way, and the parts
//! of the brief whose events did not travel.
//!
//! It is the last line of the closing note, so it goes wherever the copy does. Like the rest of a
//! transcript it may be forged, so it is read back as bounded, typed data.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::{CheckStatus, Ending, Entry, EntryKind, EventLoader, Lineage, NoticeKind, Omitted, PlanItem};

/// Opens the last line of every closing note.
pub const CARRIED_STATE_LABEL: &str = "For baton's next hand-off: ";
/// Well over the longest that baton writes.
const MAX_NOTE: usize = 64_000;
const MAX_RECORDS: usize = 3;
const MAX_RECORD_LEN: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CarriedState {
    /// The original and the latest sessions since, each as an argument of `baton show`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<String>,
    /// By all handoffs together.
    #[serde(serialize_with = "without_zeros", skip_serializing_if = "is_default")]
    pub omitted: Omitted,
    /// Paths may be relative to the copy's directory.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub more_files: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<CarriedFailure>,
    /// Set if some are named neither here nor in the brief.
    #[serde(skip_serializing_if = "is_default")]
    pub failing_in_all: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<CarriedCheck>,
    /// All that were open, if the copy's calls do not add up to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Vec<PlanItem>>,
    #[serde(skip_serializing_if = "is_default")]
    pub more_plan: usize,
    pub ended: Option<Ending>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lineage: Option<Lineage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CarriedFailure {
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CarriedCheck {
    pub command: String,
    pub status: CheckStatus,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files_after: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_files_after: usize,
}

impl CarriedState {
    /// That of a copy, with the index of its note. baton writes one note, so any later one is not its own.
    pub fn find<B: EventLoader>(
        entries: &[Entry],
        bodies: &mut B,
    ) -> Result<Option<(usize, Self)>, B::Error> {
        let index = entries.iter().position(|entry| entry.detail == EntryKind::Notice(NoticeKind::Handoff));
        let Some(index) = index.filter(|index| entries[*index].size as usize <= MAX_NOTE) else {
            return Ok(None);
        };
        Ok(Self::parse(bodies.load(&entries[index])?.body.text()).map(|state| (index, state)))
    }

    pub fn parse(note: &str) -> Option<Self> {
        let note = Some(note).filter(|note| note.len() <= MAX_NOTE)?;
        let mut state: Self =
            serde_json::from_str(note.lines().next_back()?.strip_prefix(CARRIED_STATE_LABEL)?).ok()?;
        std::mem::take(&mut state.records).iter().for_each(|record| state.add_record(record));
        Some(state)
    }

    pub fn line(&self) -> String {
        format!("{CARRIED_STATE_LABEL}{}", serde_json::to_string(self).unwrap_or_default())
    }

    /// Each session's note names those before it, so the ones in the middle can be forgotten.
    pub fn add_record(&mut self, record: &str) {
        if is_one_argument(record) {
            self.records.push(record.to_owned());
        }
        if self.records.len() > MAX_RECORDS {
            self.records.remove(1);
        }
    }
}

impl Lineage {
    /// The lineage in a closing note.
    pub fn in_note(note: &str) -> Option<Self> {
        let CarriedState { lineage, records, .. } = CarriedState::parse(note)?;
        // A note without one still names the sessions that it came from.
        let named = |record: Option<&String>| record.cloned().unwrap_or_default();
        let from_records = || Self {
            task: named(records.first()),
            from: named(records.last()),
            number: 1,
            ..Self::default()
        };
        Some(lineage.unwrap_or_else(from_records).checked())
    }
}

/// Whether a shell takes this as one path or id and nothing more. A model is told to run it.
fn is_one_argument(word: &str) -> bool {
    let quoted = |quote: char, special: &[char]| {
        word.strip_prefix(quote)?
            .strip_suffix(quote)
            .filter(|inner| !inner.contains(quote) && !inner.contains(special))
    };
    let is_plain = |text: &str| {
        text.starts_with(|c: char| c == '/' || c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "/:._+@,-".contains(c))
    };
    let is_path = |text: &str| {
        // PowerShell takes a curly quote for a straight one.
        let is_special = |c: char| c == '`' || c.is_control() || ('\u{2018}'..='\u{201e}').contains(&c);
        (text.starts_with('/') || crate::path::is_windows(text)) && !text.contains(is_special)
    };
    let inner = quoted('\'', &[]).or_else(|| quoted('"', &['$', '\\', '!']));
    word.len() <= MAX_RECORD_LEN && inner.map_or(is_plain(word), |inner| is_plain(inner) || is_path(inner))
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn without_zeros<S: Serializer>(omitted: &Omitted, serializer: S) -> Result<S::Ok, S::Error> {
    let mut counts = serde_json::to_value(omitted).map_err(serde::ser::Error::custom)?;
    if let Value::Object(counts) = &mut counts {
        counts.retain(|_, count| *count != 0);
    }
    counts.serialize(serializer)
}
