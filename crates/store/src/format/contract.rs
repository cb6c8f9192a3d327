//! The seven lines of the evidence contract, which an author adds to `HANDOFF.md`.

use super::turn::Turn;
use crate::agents_handoff::hashing::sha256;

pub(crate) const FIELDS: [&str; 7] =
    ["RESULT", "WHAT_CHANGED", "VALIDATION", "EVIDENCE", "BLOCKERS", "RISKS", "FOLLOW_UP"];
pub(super) const HEADING: &str = "## Evidence contract";
pub(super) const PLACEHOLDER: &str = "(none yet)";
/// The start and the end of lines that agents-handoff writes under the heading. It ends the file without
/// a newline, so an appended contract starts on the same line.
const BOILERPLATE: [(&str, &str); 2] = [("`agents-handoff.mjs", "section."), (CARRIED, "section)")];
const CARRIED: &str = "- contract sha256:";

/// All that its author wrote. It may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contract(pub String);

/// `HANDOFF.md`, in the part that is rendered and the part that is the author's.
pub(super) struct Parts<'a> {
    rendered: Vec<&'a str>,
    authored: Vec<&'a str>,
}

impl<'a> Parts<'a> {
    /// baton indents a quoted line that looks like the heading or a field. agents-handoff does not, but
    /// its heading follows all that it quotes.
    pub fn of(markdown: &'a str, is_from_old_tool: bool) -> Self {
        let mut rendered: Vec<&str> = markdown.lines().map(str::trim_end).collect();
        let mut headings = (0..rendered.len()).filter(|at| rendered[*at].starts_with(HEADING));
        let heading = if is_from_old_tool { headings.next_back() } else { headings.next() };
        let authored = rendered.split_off(heading.unwrap_or(rendered.len()));
        Self { rendered, authored }
    }

    /// Line endings, blank lines and lines of the contract make no difference to it.
    pub fn rendered_hash(&self) -> String {
        let lines = self.rendered.iter().copied().filter(|line| !line.is_empty() && field_of(line).is_none());
        sha256(lines.collect::<Vec<_>>().join("\n"))
    }

    /// `quoted` has the turns whose text may stand unmarked in the file.
    pub fn contract(&self, quoted: &[Turn]) -> Contract {
        // What agents-handoff carried over in a rebuild ends with its line about the hash.
        let end = self.authored.iter().rposition(|line| line.starts_with(CARRIED)).unwrap_or(0);
        let [carried, added] = [&self.authored[..end], &self.authored[end..]]
            .map(|lines| lines.iter().filter_map(|line| authors_part(line)).collect::<Vec<_>>());
        let is_quoted = |line: &str| quoted.iter().any(|turn| turn.text.contains(line));
        let astray =
            self.rendered.iter().copied().filter(|line| field_of(line).is_some() && !is_quoted(line));
        let lines = astray.chain(without_quotations(&carried, quoted).iter().copied()).chain(added);
        Contract(lines.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned())
    }
}

/// A rebuild by agents-handoff takes a contract that it finds in a quoted turn for the author's.
///
/// So leading runs of fields are dropped while one turn holds them all. A run ends where a field comes
/// again, or where a field that no such turn holds follows a fence.
fn without_quotations<'a, 'b>(mut lines: &'b [&'a str], quoted: &[Turn]) -> &'b [&'a str] {
    loop {
        let (mut holders, mut seen): (Vec<&Turn>, Vec<&str>) = (quoted.iter().collect(), Vec::new());
        let (mut end, mut has_fence) = (lines.len(), false);
        for (at, line) in lines.iter().enumerate() {
            has_fence |= !seen.is_empty() && line.starts_with("```");
            let Some((field, _)) = field_of(line) else { continue };
            holders.retain(|turn| turn.text.contains(line));
            if seen.contains(&field) || (holders.is_empty() && has_fence) {
                end = at;
                break;
            } else if holders.is_empty() {
                return lines;
            }
            seen.push(field);
        }
        if seen.is_empty() {
            return lines;
        }
        lines = &lines[end..];
    }
}

fn authors_part(line: &str) -> Option<&str> {
    if line.starts_with(HEADING) || line.starts_with(PLACEHOLDER) {
        return None;
    }
    match BOILERPLATE.iter().find(|(start, _)| line.starts_with(start)) {
        Some((_, end)) => line.split_once(end).map(|(_, rest)| rest).filter(|rest| !rest.is_empty()),
        None => Some(line),
    }
}

/// The field that a line starts, and the rest of it.
pub(super) fn field_of(line: &str) -> Option<(&'static str, &str)> {
    FIELDS.into_iter().find_map(|name| Some((name, line.strip_prefix(name)?.strip_prefix(':')?)))
}

impl Contract {
    pub fn hash(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| sha256(&self.0))
    }

    /// The last line of that name, with the indented, listed or fenced lines that go on from it.
    pub fn value(&self, name: &str) -> Option<String> {
        let (mut value, mut is_open, mut is_fenced) = (None::<String>, false, false);
        for line in self.0.lines() {
            if let Some((field, rest)) = field_of(line).filter(|_| !is_fenced || !is_open) {
                (is_open, is_fenced) = (field == name, false);
                value = if is_open { Some(rest.to_owned()) } else { value };
                continue;
            }
            let is_fence = line.trim_start().starts_with("```");
            is_open &= is_fence || is_fenced || line.starts_with([' ', '\t', '-', '*']);
            is_fenced ^= is_fence;
            if let Some(value) = value.as_mut().filter(|_| is_open && !is_fence) {
                value.extend(["\n", line]);
            }
        }
        value.map(|value| value.trim().to_owned())
    }

    pub fn missing(&self) -> Vec<&'static str> {
        FIELDS.into_iter().filter(|name| self.value(name).is_none()).collect()
    }

    pub fn claims_done(&self) -> bool {
        let result = self.value("RESULT").unwrap_or_default();
        result
            .split(|c: char| !c.is_alphabetic())
            .find(|word| !word.is_empty())
            .is_some_and(|word| word.eq_ignore_ascii_case("done"))
    }

    /// What `VALIDATION` has in backticks or, if it has none, each of its lines.
    pub fn commands(&self) -> Vec<String> {
        let value = self.value("VALIDATION").unwrap_or_default();
        let commands: Vec<&str> = if value.matches('`').count() >= 2 {
            value.split('`').skip(1).step_by(2).collect()
        } else {
            let bare = |line| {
                ["- ", "* ", "$ "]
                    .iter()
                    .fold(line, |line: &str, mark| line.trim_start().trim_start_matches(mark))
            };
            value.lines().map(bare).collect()
        };
        let is_command = |text: &&str| !["", "-", "none", "n/a"].contains(&text.to_lowercase().as_str());
        commands.into_iter().map(str::trim).filter(is_command).map(str::to_owned).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_goes_on_only_in_lines_that_are_marked_as_its_own() {
        let value = |text: &str| Contract(text.to_owned()).value("EVIDENCE");
        assert_eq!(value("EVIDENCE:\nBLOCKERS: none").as_deref(), Some(""));
        assert_eq!(value("EVIDENCE: \n\n- later\nprose").as_deref(), Some(""));
        assert_eq!(value("EVIDENCE:\n- 3 passed\nRISKS: none\n- other").as_deref(), Some("- 3 passed"));
        assert_eq!(value("EVIDENCE:\n```\n3 passed\n```\nRISKS:").as_deref(), Some("3 passed"));
        assert_eq!(value("EVIDENCE: old\nEVIDENCE: new").as_deref(), Some("new"));
        assert_eq!(value(" EVIDENCE: quoted"), None);
    }

    #[test]
    fn commands_are_those_in_backticks_or_else_the_lines() {
        let commands = |text: &str| Contract(format!("VALIDATION:{text}")).commands();
        assert_eq!(commands(" ran `make` and `make check`, twice"), ["make", "make check"]);
        assert_eq!(commands("\n- make\n  $ make check"), ["make", "make check"]);
        assert_eq!(commands("\n```sh\nmake -j2\n```"), ["make -j2"]);
        assert_eq!(commands(" None"), [""; 0]);
    }
}
