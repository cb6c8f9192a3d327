//! `HANDOFF.md` and `TOOLS.md`. No text from a session starts a line as a part of the contract would.

use std::io::{self, Write};

use baton_os::FileError;
use baton_session::text::{clip_middle, printable};

use super::{EntryView, LINE_CHARS, in_words, inline, tail};
use crate::format::contract::{FIELDS, HEADING, PLACEHOLDER, field_of};
use crate::format::kept_turn::KeptTurn;
use crate::format::{PAYLOAD, SUMMARY, TIMELINE, TOOLS};

const MAX_ROWS: usize = 40;
const ROW_CHARS: usize = 120;
const MAX_FILES: usize = 20;
const MIN_STATE_CHARS: usize = 200;
const HASH_CHARS: usize = 64;

/// How much of each part there is room for.
#[derive(Clone, Copy)]
struct Room {
    rows: usize,
    provenance: bool,
    list_items: usize,
    state_chars: usize,
    objective_bytes: usize,
}

/// Within `max_brief_tokens`, unless the title and the contract alone are more.
pub(crate) fn brief(view: &EntryView<'_>, hash: &str) -> String {
    // A token is 3.5 bytes, as in a handoff.
    let limit = view.max_tokens.saturating_mul(7) / 2;
    let mut room = Room {
        rows: view.rows.len(),
        provenance: true,
        list_items: MAX_FILES,
        state_chars: view.state.chars().count(),
        // One very long request must not push out everything else.
        objective_bytes: view.objective.len().min(limit / 4 * 3),
    };
    loop {
        // The same room, whether or not the hash is known yet.
        let excess = render(view, &"0".repeat(HASH_CHARS), room).len().saturating_sub(limit);
        match room {
            _ if excess == 0 => break,
            Room { rows: 1.., .. } => room.rows -= 1,
            Room { provenance: true, .. } => room.provenance = false,
            Room { list_items: 1.., .. } => room.list_items -= 1,
            Room { state_chars, .. } if state_chars > MIN_STATE_CHARS => {
                room.state_chars = state_chars.saturating_sub(excess).max(MIN_STATE_CHARS);
            }
            Room { state_chars: 1.., .. } => room.state_chars = 0,
            Room { objective_bytes: 1.., .. } => {
                room.objective_bytes = room.objective_bytes.saturating_sub(excess)
            }
            _ => break,
        }
    }
    render(view, hash, room)
}

fn render(view: &EntryView<'_>, hash: &str, room: Room) -> String {
    let (entry, manifest) = (view.entry, &view.entry.manifest);
    let field = |key| inline(manifest.text(key), LINE_CHARS);
    let (folder, turns) = (inline(&entry.place.folder, LINE_CHARS), entry.turns.len());
    let mut parts = vec![format!("# Handoff: {folder}")];
    if room.provenance {
        parts.extend((field("session") != folder).then(|| format!("*session-id: {}*", field("session"))));
        let model = Some(field("model")).filter(|model| !model.is_empty());
        parts.push(format!(
            "**Project:** {}  |  **Harness:** {}{}\n**Updated:** {}  |  **Turns:** {turns}  |  **Revision:** {}  |  **Watermark:** seq <= {}",
            field("project"),
            field("harness"),
            model.map(|model| format!("  |  **Model:** {model}")).unwrap_or_default(),
            field("updated_at"),
            manifest.number("revisions"),
            manifest.number("watermark"),
        ));
    }
    let mut objective = view.objective.clone();
    let is_cut = clip_middle(&mut objective, room.objective_bytes);
    let extent = if is_cut { format!("cut; all of it is in {SUMMARY}") } else { "verbatim".to_owned() };
    parts.push(format!("## Objective ({extent})\n\n{}", fenced(&objective)));
    if room.state_chars > 0 {
        parts.push(format!(
            "## State right now (verbatim tail)\n\n{}",
            fenced(tail(&view.state, room.state_chars))
        ));
    }
    parts.extend(list("Open loops / next steps", &view.open_loops, room.list_items));
    parts.extend(list("Checks", &checks(view), room.list_items));
    let files: Vec<String> = view.brief.files_changed.iter().map(|path| inline(path, LINE_CHARS)).collect();
    parts.extend(list("Files changed", &files, room.list_items));
    if room.rows > 0 {
        parts.push(format!(
            "## Recent timeline (last {} of {turns} turns)\n\n| seq | class | text |\n|---:|---|---|{}",
            room.rows,
            view.rows[view.rows.len() - room.rows..].concat()
        ));
    }
    if room.provenance {
        parts.push(format!(
            "## Provenance\n- every turn: {TIMELINE} and {PAYLOAD}; tool calls: {TOOLS}\n- sources: {}\n- raw sha256: {}\n- manifest sha256: {hash}",
            inline(&manifest.list("source_paths").join(", "), LINE_CHARS),
            field("raw_sha256"),
        ));
    }
    let contract = match entry.contract.0.as_str() {
        "" => format!("{PLACEHOLDER} Add a `NAME: text` line below for each of {}.", FIELDS.join(", ")),
        text => text.to_owned(),
    };
    parts.push(format!("{HEADING}\n\n{contract}\n"));
    parts.join("\n\n")
}

pub(super) fn rows(turns: &[KeptTurn]) -> Result<Vec<String>, FileError> {
    let row = |turn: &KeptTurn| {
        let rewound = if turn.rewound { "(rewound) " } else { "" };
        let text = inline(&turn.text()?, ROW_CHARS).replace('|', "\\|");
        Ok(format!("\n| {} | {} | {rewound}{text} |", turn.seq, turn.class.name()))
    };
    turns[turns.len().saturating_sub(MAX_ROWS)..].iter().map(row).collect()
}

fn checks(view: &EntryView<'_>) -> Vec<String> {
    let last = view.brief.last_check.iter().map(|check| {
        format!("The last test or build {}: {}", in_words(check.status), inline(&check.command, LINE_CHARS))
    });
    let failing = view.brief.failing_commands.iter();
    last.chain(failing.map(|failure| format!("Still failing: {}", inline(&failure.command, LINE_CHARS))))
        .collect()
}

fn list(heading: &str, items: &[String], most: usize) -> Option<String> {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    let lines =
        items.iter().take(most).chain(&more).map(|item| format!("\n- {}", item.replace(SEPARATORS, " ")));
    (most > 0 && !items.is_empty()).then(|| format!("## {heading}{}", lines.collect::<String>()))
}

/// JavaScript starts a line after these too.
const SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

/// In a fence that it cannot close.
fn fenced(text: &str) -> String {
    let text = printable(text).replace(SEPARATORS, "\n");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let guarded = |line: &str| {
        let indent = if field_of(line).is_some() || line.starts_with(HEADING) { " " } else { "" };
        format!("{indent}{line}\n")
    };
    format!("{fence}\n{}{fence}", text.lines().map(guarded).collect::<String>())
}

pub(super) fn tools(view: &EntryView<'_>, _hash: &str, out: &mut dyn Write) -> io::Result<()> {
    let session = inline(view.entry.manifest.text("session"), LINE_CHARS);
    writeln!(out, "# Tool calls: {session}\n\nTotal: {}", view.tool_turns().count())?;
    view.tool_turns().try_for_each(|turn| {
        let text = turn.text().map_err(io::Error::other)?;
        writeln!(out, "\n## [{}] {}\n{}", turn.seq, inline(&turn.ts, LINE_CHARS), printable(&text))
    })
}
