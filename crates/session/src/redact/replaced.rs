//! What takes a known secret's place is the new secret, although nothing around it says so.

use super::known::Known;
use crate::{Action, FileChange, Replacement};

pub(super) fn learn(known: &mut Known, action: &Action) {
    match action {
        Action::Edit { files } => {
            for file in files {
                let FileChange::Update { replacements, .. } = &file.change else { continue };
                replacements.iter().for_each(|each| learn_from_edit(known, each));
            }
        }
        Action::Shell { command, .. } => learn_from_substitution(known, command),
        _ => {}
    }
}

/// The new line has the same text before and after it as the old line had.
fn learn_from_edit(known: &mut Known, Replacement { old, new, .. }: &Replacement) {
    for (range, kind) in known.find(old) {
        let before = old[..range.start].rsplit('\n').next().unwrap_or_default();
        let after = old[range.end..].lines().next().unwrap_or_default();
        let values = new.lines().filter_map(|line| line.strip_prefix(before)?.strip_suffix(after));
        values.filter(|value| is_literal(value)).for_each(|value| known.learn(value, kind));
    }
}

/// As in `sed s/OLD/NEW/`.
fn learn_from_substitution(known: &mut Known, command: &str) {
    for (range, kind) in known.find(command) {
        let mut rest = command[range.end..].chars();
        let Some(mark) = rest.next().filter(|mark| "/|#,".contains(*mark)) else { continue };
        if command[..range.start].ends_with(&format!("s{mark}"))
            && let Some((value, _)) = rest.as_str().split_once(mark).filter(|(value, _)| is_literal(value))
        {
            known.learn(value, kind);
        }
    }
}

/// A secret is often replaced by the code or the variable that fetches it.
fn is_literal(value: &str) -> bool {
    !value.starts_with(['$', '%']) && !value.contains(|c: char| c.is_whitespace() || "()[]{}<>".contains(c))
}
