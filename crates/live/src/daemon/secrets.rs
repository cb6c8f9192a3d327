//! The secrets that a transcript has shown. A reply may repeat one bare, where nothing gives it away.

use std::collections::VecDeque;

use baton_session::Redactor;

/// So much of what came before a feed began is searched. All of it would take too long.
const HISTORY_BYTES: usize = 1 << 20;
/// What a text costs beside its bytes.
const TEXT_BYTES: usize = 64;

#[derive(Default)]
pub(super) struct Secrets {
    redactor: Redactor,
    /// The latest texts of the history, each with the name of its field. They are not yet searched.
    history: VecDeque<(Option<String>, String)>,
    bytes: usize,
}

impl Secrets {
    pub fn learn(&mut self, field: Option<&str>, mut text: String, is_history: bool) {
        if !is_history {
            return self.redactor().field(field, &mut text);
        }
        self.bytes += TEXT_BYTES + text.len();
        self.history.push_back((field.map(str::to_owned), text));
        while self.bytes > HISTORY_BYTES
            && let Some((_, oldest)) = self.history.pop_front()
        {
            self.bytes -= TEXT_BYTES + oldest.len();
        }
    }

    /// It knows all that has been learnt, and the history is let go of.
    pub fn redactor(&mut self) -> &mut Redactor {
        self.bytes = 0;
        for (field, mut text) in std::mem::take(&mut self.history) {
            self.redactor.field(field.as_deref(), &mut text);
        }
        &mut self.redactor
    }
}
