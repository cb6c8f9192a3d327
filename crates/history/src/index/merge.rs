//! Keeps the segments few, and free of what is gone.
//!
//! Each update adds a segment, so small ones of about one size are merged. Large ones never are: a
//! search pays only some microseconds for each, and no update then has a long merge to do.

use super::db::{IndexDb, IndexFault, Table};
use super::manifest::Manifest;
use super::segment::{self, Encoded, Run, Segment, Writer};
use crate::search::words::Term;

/// So many segments of one tier are merged.
const FAN_IN: usize = 8;
/// The upper bounds of the tiers, in bytes.
const TIERS: [usize; 3] = [32 << 10, 256 << 10, 2 << 20];

pub(super) fn tidy(db: &IndexDb, manifest: &mut Manifest) -> Result<(), IndexFault> {
    while let Some(chosen) = choose(&manifest.segments) {
        let old: Vec<Segment> =
            manifest.segments.extract_if(.., |each| chosen.contains(&each.first_part)).collect();
        db.write(|| {
            let merged = merge(db, &old)?;
            old.iter().try_for_each(|segment| db.delete_range(Table::Parts, segment.parts()))?;
            manifest.add(db, merged)?;
            manifest.save(db)
        })?;
    }
    Ok(())
}

/// The first parts of the segments to merge next.
fn choose(segments: &[Segment]) -> Option<Vec<i64>> {
    // The words of a session that the user deleted must not stay on the disk.
    let has_deleted = |segment: &&Segment| segment.runs.iter().any(|run| run.source.is_none());
    let full_tier = |tier: usize| {
        let members =
            segments.iter().filter(|segment| TIERS.partition_point(|bound| *bound <= segment.bytes) == tier);
        let chosen: Vec<i64> = members.map(|segment| segment.first_part).take(FAN_IN).collect();
        (chosen.len() == FAN_IN).then_some(chosen)
    };
    let outdated = segments.iter().find(has_deleted).map(|segment| vec![segment.first_part]);
    outdated.or_else(|| (0..TIERS.len()).find_map(full_tier))
}

fn merge(db: &IndexDb, segments: &[Segment]) -> Result<Encoded, IndexFault> {
    let (mut runs, mut stats, mut locations) = (Vec::<Run>::new(), Vec::new(), Vec::new());
    // For each segment that keeps anything: its blocks, and the new number of each document.
    let mut inputs = Vec::new();
    for segment in segments.iter().filter(|segment| segment.runs.iter().any(|run| run.source.is_some())) {
        let (old_stats, old_locations) = (segment.stats(db)?, segment.all_locations(db)?);
        let mut renumbered = vec![None; old_stats.len()];
        for (run, placed) in segment.placed_runs().filter(|(run, _)| run.source.is_some()) {
            for document in placed.map(|document| document as usize) {
                renumbered[document] = Some(stats.len() as u32);
                stats.push(old_stats[document]);
                locations.push(old_locations[document]);
            }
            match runs.last_mut() {
                Some(last) if last.source == run.source && last.documents.end == run.documents.start => {
                    last.documents.end = run.documents.end;
                }
                _ => runs.push(run.clone()),
            }
        }
        let blocks: Result<Vec<_>, _> =
            segment.blocks(db, &segment.first_terms(db)?, &(0..=Term::MAX)).collect();
        inputs.push((blocks?, renumbered));
    }

    let mut streams: Vec<_> = inputs
        .iter()
        .map(|(blocks, renumbered)| {
            (blocks.iter().flat_map(|block| segment::terms(block)).peekable(), renumbered)
        })
        .collect();
    let (mut writer, mut documents, mut last) = (Writer::default(), Vec::new(), 0);
    while let Some(term) = streams.iter_mut().filter_map(|(terms, _)| Some(terms.peek()?.0)).min() {
        if term <= std::mem::replace(&mut last, term) {
            return Err(segment::unsound());
        }
        documents.clear();
        for (terms, renumbered) in &mut streams {
            if let Some((_, postings)) = terms.next_if(|(next, _)| *next == term) {
                postings.each(renumbered.len(), |document| documents.extend(renumbered[document]))?;
            }
        }
        if !documents.is_empty() {
            writer.push(term, &documents);
        }
    }
    writer.finish(runs, stats, &locations)
}
