//! Records of a kind that their reader does not know, which are the first sign of a change of format.

use std::collections::BTreeSet;

use baton_session::Span;

use super::json::Json;
use super::{Source, Visitor};
use crate::Error;

const MAX_KINDS: usize = 20;
const MAX_CHARS: usize = 60;

/// Those of `kinds` that are not among the `known`, which have spaces between them.
pub(crate) fn unknown<'a>(kinds: impl IntoIterator<Item = &'a str>, known: &str) -> Vec<String> {
    let is_unknown = |kind: &&str| !kind.is_empty() && known.split_whitespace().all(|known| known != *kind);
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "$._-/".contains(*c);
    let name = |kind: &str| kind.chars().filter(is_plain).take(MAX_CHARS).collect();
    kinds.into_iter().filter(is_unknown).map(name).collect()
}

impl Source {
    /// The first kinds of record in it that baton does not understand.
    pub fn unknown_records(&self) -> Result<BTreeSet<String>, Error> {
        let mut collector = UnknownKinds { source: self, kinds: BTreeSet::new() };
        self.records()?.scan(&mut Vec::new(), &mut collector)?;
        Ok(collector.kinds)
    }
}

pub(super) struct UnknownKinds<'a> {
    source: &'a Source,
    kinds: BTreeSet<String>,
}

impl<'a> UnknownKinds<'a> {
    /// For an agent that baton only reads. Its format was never checked against its program, so an unknown
    /// record may well be conversation. The other agents add harmless ones in most releases.
    pub fn worth_a_warning(source: &'a Source) -> Option<Self> {
        source.agent().filter(|agent| !agent.is_writable()).map(|_| Self { source, kinds: BTreeSet::new() })
    }

    pub fn warning(self) -> Option<String> {
        let kinds = Some(Vec::from_iter(self.kinds)).filter(|kinds| !kinds.is_empty())?;
        Some(format!("records that baton does not understand were skipped: {}", kinds.join(", ")))
    }
}

impl Visitor for UnknownKinds<'_> {
    fn record(&mut self, _span: Span, record: Json<'_>) {
        for kind in self.source.format.unknown_kinds(record) {
            if self.kinds.len() < MAX_KINDS {
                self.kinds.insert(kind);
            }
        }
    }
}
