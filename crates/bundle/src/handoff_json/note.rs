//! The sender's additions as lines of the note, which is what the receiver and their model read.

use super::schema::{NextAction, blocker_in_words};
use super::{Additions, line, quote};

impl Additions {
    /// `note`, and then a line for each addition. `None` if there is neither.
    pub(crate) fn after_note(&self, note: Option<&str>) -> Option<String> {
        let labelled = |label: &str, text: &str| format!("{label}: {}", line(text));
        let mut lines = Vec::new();
        lines.extend(self.blockers.iter().map(|fields| labelled("Blocker", &blocker_in_words(fields))));
        if let Some(NextAction { objective, reason, preconditions, verification, .. }) = &self.next_action {
            lines.push(labelled("Next", objective));
            lines.extend(reason.iter().map(|text| labelled("Why", text)));
            lines.extend(preconditions.iter().map(|text| labelled("Needs first", text)));
            lines.extend(verification.iter().map(|text| labelled("Check with", text)));
        }
        lines.extend(self.decisions.iter().map(|decision| labelled("Decision", &decision.in_words())));
        let added = (!lines.is_empty()).then(|| quote(&lines.join("\n")));
        match (note, added) {
            (Some(note), Some(added)) => Some(format!("{}\n{added}", note.trim_end())),
            (note, added) => added.or(note.map(str::to_owned)),
        }
    }
}
