//! The list of segments, and whose documents each one holds.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::db::{IndexDb, IndexFault, Table};
use super::segment::{Encoded, Segment, unsound};

const ID: i64 = 0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub segments: Vec<Segment>,
    last_part: i64,
}

impl Manifest {
    pub fn load(db: &IndexDb) -> Result<Self, IndexFault> {
        Some(db.get(Table::Parts, ID)?).filter(Self::is_sound).ok_or_else(unsound)
    }

    /// Whether the segments' parts follow each other, with room for more.
    fn is_sound(&self) -> bool {
        let next_free = |free: i64, segment: &Segment| {
            let is_in_place = (free..=self.last_part).contains(&segment.first_part);
            (is_in_place && segment.is_sound()).then(|| segment.parts().end)
        };
        (ID..i64::MAX / 2).contains(&self.last_part)
            && self.segments.iter().try_fold(ID + 1, next_free).is_some_and(|free| free <= self.last_part + 1)
    }

    pub fn save(&self, db: &IndexDb) -> Result<(), IndexFault> {
        db.put(Table::Parts, ID, self)
    }

    pub fn add(&mut self, db: &IndexDb, Encoded { mut segment, parts }: Encoded) -> Result<(), IndexFault> {
        if !segment.runs.is_empty() {
            segment.first_part = self.last_part + 1;
            self.segments.push(segment);
            for part in parts {
                self.last_part += 1;
                db.put_bytes(Table::Parts, self.last_part, &part)?;
            }
        }
        Ok(())
    }

    /// Disowns the runs that are outside what their source's record counts. That includes those
    /// which a killed process wrote ahead of the record, whose numbers will be given out again.
    pub fn disown(&mut self, counted: impl Fn(i64) -> Option<Range<u32>>) {
        for run in self.segments.iter_mut().flat_map(|segment| &mut segment.runs) {
            let Range { start, end } = run.source.and_then(&counted).unwrap_or_default();
            run.source = run.source.filter(|_| start <= run.documents.start && run.documents.end <= end);
        }
    }
}
