//! The `*** Begin Patch` format, which Codex and OpenCode use for edits.

use baton_session::{Action, FileChange, FileEdit, Replacement};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const ADD: &str = "*** Add File: ";
const UPDATE: &str = "*** Update File: ";
const DELETE: &str = "*** Delete File: ";
const MOVE: &str = "*** Move to: ";

/// Reads the patch in `text`, which may be a shell command around one.
pub(crate) fn parse(text: &str) -> Option<Action> {
    let mut files: Vec<FileEdit> = Vec::new();
    for line in text.split_once(BEGIN)?.1.lines().take_while(|line| !line.starts_with(END)) {
        let start = |path: &str, change| FileEdit { path: path.trim().to_owned(), change };
        if let Some(path) = line.strip_prefix(ADD) {
            files.push(start(path, FileChange::Create { content: String::new() }));
        } else if let Some(path) = line.strip_prefix(UPDATE) {
            files.push(start(path, FileChange::Update { replacements: Vec::new(), moved_to: None }));
        } else if let Some(path) = line.strip_prefix(DELETE) {
            files.push(start(path, FileChange::Delete));
        } else if let Some(file) = files.last_mut() {
            match &mut file.change {
                FileChange::Create { content } => {
                    content.extend(line.strip_prefix('+').into_iter().flat_map(|line| [line, "\n"]))
                }
                FileChange::Update { replacements, moved_to } => match line.strip_prefix(MOVE) {
                    Some(path) => *moved_to = Some(path.trim().to_owned()),
                    None => add_hunk_line(replacements, line),
                },
                FileChange::Delete => {}
            }
        }
    }
    for file in &mut files {
        if let FileChange::Update { replacements, .. } = &mut file.change {
            replacements.retain(|hunk| hunk.old != hunk.new);
        }
    }
    (!files.is_empty()).then_some(Action::Edit { files })
}

/// The hunks of a unified diff of one file.
pub(crate) fn hunks(diff: &str) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    diff.lines()
        .skip_while(|line| !line.starts_with("@@"))
        .for_each(|line| add_hunk_line(&mut replacements, line));
    replacements
}

fn add_hunk_line(hunks: &mut Vec<Replacement>, line: &str) {
    if line.starts_with("@@") || hunks.is_empty() {
        hunks.push(Replacement::default());
    }
    let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
    let Some(hunk) = hunks.last_mut() else { return };
    if matches!(sign, " " | "-") {
        hunk.old.extend([text, "\n"]);
    }
    if matches!(sign, " " | "+") {
        hunk.new.extend([text, "\n"]);
    }
}

pub(crate) fn render(files: &[FileEdit]) -> String {
    let mut patch = format!("{BEGIN}\n");

    for FileEdit { path, change } in files {
        match change {
            FileChange::Create { content } => {
                patch += &format!("{ADD}{path}\n");
                patch.extend(content.lines().flat_map(|line| ["+", line, "\n"]));
            }
            FileChange::Delete => patch += &format!("{DELETE}{path}\n"),
            FileChange::Update { replacements, moved_to } => {
                patch += &format!("{UPDATE}{path}\n");
                patch.extend(moved_to.iter().map(|to| format!("{MOVE}{to}\n")));
                for replacement in replacements {
                    patch += &format!("@@\n{}", diff_lines(replacement));
                }
            }
        }
    }
    patch + END
}

/// A replacement as the body of a hunk. Lines that both sides start or end with are context.
pub(crate) fn diff_lines(replacement: &Replacement) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (replacement.old.lines().collect(), replacement.new.lines().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let parts =
        [(" ", &old[..head]), ("-", &old[head..old_end]), ("+", &new[head..new_end]), (" ", &old[old_end..])];
    parts.iter().flat_map(|(sign, lines)| lines.iter().flat_map(move |line| [sign, line, "\n"])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "*** Begin Patch\n*** Add File: a.txt\n+one\n+\n*** Update File: b.txt\n*** Move to: c.txt\n\
                         @@\n keep\n-old\n+new\n end\n@@\n-gone\n*** Delete File: d.txt\n*** End Patch";

    #[test]
    fn a_patch_survives_the_neutral_form() {
        let action = parse(&format!("apply_patch <<'EOF'\n{PATCH}\nEOF")).unwrap();
        assert_eq!(action.changed_paths(), ["a.txt", "b.txt", "c.txt", "d.txt"]);
        let Action::Edit { files } = action else { panic!("not an edit") };
        assert_eq!(render(&files), PATCH);
    }
}
