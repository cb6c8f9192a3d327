//! `HANDOFF.md`: one screen for the person who opens a bundle.

use baton_agents::Agent;
use baton_session::text::{one_line, printable};

use super::schema::{Claim, Decision, Status, Work, blocker_in_words};
use super::{HandoffJson, UNKNOWN};

const TEXT_CHARS: usize = 300;
const ITEM_CHARS: usize = 160;
const ITEMS: usize = 4;

/// What the bundle knows and the `handoff.json` does not. All of it is already redacted.
#[derive(Clone, Copy, Debug)]
pub struct MarkdownHeader<'a> {
    pub title: &'a str,
    pub sender: &'a str,
    pub note: Option<&'a str>,
    /// Lines that describe the code state. With none, the bundle has no code.
    pub code: &'a [String],
    pub file_name: &'a str,
}

impl HandoffJson {
    pub fn markdown(&self, header: &MarkdownHeader<'_>) -> String {
        let Work { input_contract, state, execution, evidence, decisions, next_action, .. } = &self.work;
        let agent = Agent::named(&self.source.agent)
            .map(|agent| format!(" in {}", agent.label()))
            .unwrap_or_default();
        let to = self
            .target
            .iter()
            .map(|to| format!(" to {}", text(&to.recipient, ITEM_CHARS)))
            .collect::<String>();
        let mut page = format!(
            "# Hand-off: {}\n\nA coding session{agent}, handed over by {}{to} on {}.\n",
            text(header.title, ITEM_CHARS),
            text(header.sender, ITEM_CHARS),
            self.created_at.strftime("%Y-%m-%d at %H:%M UTC"),
        );
        if let Some(note) = header.note.map(printable).filter(|note| !note.trim().is_empty()) {
            page.push('\n');
            page.extend(note.trim().lines().map(|line| format!("> {}\n", text(line, usize::MAX))));
        }

        let status = match state.status {
            Status::Blocked => "blocked",
            Status::InProgress => "in progress",
            Status::Completed => "completed, with a passing check",
            Status::Active => "nothing is open, but no check shows that the work is done",
        };
        let claims = |claims: &[Claim]| -> Vec<String> {
            let cited = |claim: &Claim| {
                format!("{} (event {})", one_line(&claim.claim, ITEM_CHARS - 20), claim.event)
            };
            claims.iter().rev().map(cited).collect()
        };
        let stale: Vec<Claim> =
            evidence.observed.iter().filter(|claim| claim.status.is_some()).cloned().collect();
        page += "\n## Where it stands\n\n";
        page += &item("Objective", input_contract.objective.as_slice());
        page += &format!("- **Status:** {status}. Last turn: {}.\n", state.ended.describe());
        page += &item("Last reply", state.last_reply.as_slice());
        page += &item("Done", &state.completed_work);
        page += &item("Files changed", &execution.changed_files);
        page += &item("Verified", &claims(&evidence.verified));
        page += &item("Not verified", &claims(&stale));
        page += &item("Unresolved", &claims(&evidence.unresolved));
        page += &item("Decisions", &decisions.iter().map(Decision::in_words).collect::<Vec<_>>());

        page += "\n## What is next\n\n";
        page += &match next_action.objective.as_str() {
            UNKNOWN => "- The session names no next step.\n".to_owned(),
            _ => item("Next", std::slice::from_ref(&next_action.objective)),
        };
        page += &item("Pending", &state.pending_work);
        page += &item("Blockers", &state.blockers.iter().map(blocker_in_words).collect::<Vec<_>>());

        page += "\n## How to continue\n\n";
        page.extend(header.code.iter().map(|line| format!("- {}\n", text(line, TEXT_CHARS))));
        let (lead, apply) = match header.code {
            [] => ("No code is included. In your checkout, run:", ""),
            _ => ("\nIn your checkout, this brings in the code and opens the session:", " --apply"),
        };
        page + &format!(
            "{lead}\n\n    baton resume {}{apply}\n\nAdd `--in AGENT` to choose the agent. `handoff.json` has the details.\n",
            argument(header.file_name)
        )
    }
}

/// A labelled line with the first few of `values`, or nothing if there are none.
fn item(label: &str, values: &[String]) -> String {
    let chars = if values.len() == 1 { TEXT_CHARS } else { ITEM_CHARS };
    let more = (values.len() > ITEMS).then(|| format!("and {} more", values.len() - ITEMS));
    let shown: Vec<String> = values.iter().take(ITEMS).map(|value| text(value, chars)).chain(more).collect();
    if shown.is_empty() { String::new() } else { format!("- **{label}:** {}\n", shown.join("; ")) }
}

/// One line that Markdown shows as it was written.
fn text(raw: &str, max_chars: usize) -> String {
    let chars: Vec<char> = one_line(&printable(raw), max_chars).chars().collect();
    // Only here can punctuation start a heading, list, quote or rule.
    let block_marker = chars.iter().position(|c| !c.is_ascii_digit());
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let is_in_word =
            at > 0 && [at - 1, at + 1].iter().all(|at| chars.get(*at).is_some_and(|c| c.is_alphanumeric()));
        match c {
            '<' => escaped += "&lt;",
            '&' if chars.get(at + 1).is_some_and(|next| next.is_alphabetic() || *next == '#') => {
                escaped += "&amp;"
            }
            '_' if is_in_word => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', c]),
            '#' | '>' | '-' | '+' | '=' | '.' | ')' | '|' | ':' if block_marker == Some(at) => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The name as one word of a shell command, on one line.
fn argument(file_name: &str) -> String {
    let name = printable(file_name).replace(['\n', '\t'], " ");
    let name = if name.starts_with('-') { format!("./{name}") } else { name };
    shlex::try_quote(&name).unwrap_or_default().into_owned()
}
