//! The commits that a session made, from what git printed. The command says little, since it may be a script.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::printable;
use crate::{Body, Entry, EventLoader};

/// The fewest digits that git prints, and the most that a hash has.
const HASH_DIGITS: std::ops::RangeInclusive<usize> = 7..=64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CommitLink {
    /// As git printed it, which is usually its first seven digits.
    pub hash: String,
    pub subject: String,
    /// The position of the command that made it.
    pub event: usize,
    /// It took the place of the commit before it.
    #[serde(skip)]
    is_amendment: bool,
}

impl CommitLink {
    /// Oldest first, and each once.
    pub fn all<B: EventLoader>(entries: &[Entry], bodies: &mut B) -> Result<Vec<Self>, B::Error> {
        let (mut commits, mut hashes) = (Vec::new(), std::collections::HashSet::new());
        for (event, entry) in (1..).zip(entries).filter(|(_, entry)| entry.has_committed) {
            let Body::Tool(call) = bodies.load(entry)?.body else { continue };
            let is_amendment = call.subject().contains("--amend");
            let output = call.result.map(|result| result.content.text).unwrap_or_default();
            let new = printed(&output).filter(|(hash, _)| hashes.insert((*hash).to_owned()));
            commits.extend(new.map(|(hash, subject)| Self {
                hash: hash.to_owned(),
                subject: printable(subject).trim().to_owned(),
                event,
                is_amendment,
            }));
        }
        Ok(commits)
    }

    /// Without those that were amended afterwards.
    pub(super) fn standing(mut commits: Vec<Self>) -> Vec<Self> {
        commits.dedup_by(|later, earlier| {
            let replaces = later.is_amendment;
            if replaces {
                std::mem::swap(later, earlier);
            }
            replaces
        });
        commits
    }
}

/// The hash and subject of each line like `[main (root-commit) 1a2b3c4] Subject`.
pub(crate) fn printed(output: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = memchr::memmem::find_iter(output.as_bytes(), b"\n[").map(|at| at + 1);
    let lines = std::iter::once(0).chain(starts).filter_map(|start| output[start..].lines().next());
    lines.filter_map(|line| {
        let (heading, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (place, hash) = heading.rsplit_once(' ')?;
        let is_hash = HASH_DIGITS.contains(&hash.len())
            && hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        // Git translates the words in brackets, and those around HEAD.
        let branch = place.split_once(" (").map_or(place, |(branch, _)| branch);
        let is_place = branch.contains("HEAD") || !(branch.is_empty() || branch.contains([' ', ':']));
        // A log's line may open with `[worker 1767225600]`, and git goes on to count the files.
        let is_sure = hash.contains(char::is_alphabetic) || output.contains(" changed, ");
        (is_hash && is_place && is_sure).then_some((hash, subject))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_is_known_by_the_line_that_git_prints() {
        for place in
            ["main", "fix/a-b (root-commit)", "detached HEAD", "HEAD losgelöst", "main (Root-Commit)"]
        {
            let output = format!("hook passed\n[{place} 1a2b3c4] Fix [it] now\r\n 1 file changed");
            assert_eq!(Vec::from_iter(printed(&output)), [("1a2b3c4", "Fix [it] now")], "{place}");
        }
        assert_eq!(printed("[main 1234567] Fix\n 1 file changed, 1 insertion(+)").count(), 1);
        for other in [
            "[worker 1767225600] up",
            " [main 1a2b3c4] x",
            "[1a2b3c4] x",
            "[at 10:00 1a2b3c4] x",
            "[a abc] x",
        ] {
            assert_eq!(printed(other).count(), 0, "{other}");
        }
    }
}
