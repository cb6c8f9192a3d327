//! The files that follow from a manifest and a timeline.

mod markdown;
mod payload;

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use baton_bundle::Sha256Writer;
use baton_bundle::handoff_json::{Needs, Observer};
use baton_os::FileError;
use baton_session::text::{one_line, printable};
use baton_session::{Brief, CheckStatus};

use super::contract::Parts;
use super::entry::StoreEntry;
use super::kept_turn::KeptTurn;
use super::replay::Replay;
use super::turn::Class;
use super::{BRIEF, PAYLOAD, SUMMARY, TIMELINE, TOOLS};

const STATE_CHARS: usize = 1_200;
const MAX_LOOPS: usize = 20;
const LINE_CHARS: usize = 300;
const LOOP_WORDS: [&str; 5] = ["next step", "todo", "blocked", "open loop", "remaining work"];
const NOTICE_WORDS: [&str; 6] = ["approval", "policy changed", "system", "notice", "context low", "<"];
/// A log's turn that is shorter is a greeting, and not its objective.
const REQUEST_CHARS: usize = 20;

/// It is given the manifest's hash.
type Render = fn(&EntryView<'_>, &str, &mut dyn Write) -> io::Result<()>;

pub(super) const FILES: [(&str, Render); 5] = [
    (TIMELINE, payload::timeline),
    (TOOLS, markdown::tools),
    (SUMMARY, payload::summary),
    (PAYLOAD, payload::full),
    (BRIEF, |view, hash, out| out.write_all(markdown::brief(view, hash).as_bytes())),
];

/// Where a store entry stands.
pub(crate) struct EntryView<'a> {
    entry: &'a StoreEntry,
    pub objective: String,
    state: String,
    /// The last turns, as rows of the brief's table.
    rows: Vec<String>,
    open_loops: Vec<String>,
    brief: Brief,
    pub needs: Needs,
    max_tokens: usize,
}

impl<'a> EntryView<'a> {
    pub fn of(entry: &'a StoreEntry, max_tokens: usize) -> Result<Self, FileError> {
        let details = &entry.details;
        let mut observer = Observer::new(details.cwd.as_deref());
        let see = |position, event: &_| observer.see(position, event);
        let brief = Replay::of(&entry.turns).brief(details, Replay::event, see)?;

        let live = || entry.turns.iter().filter(|turn| !turn.rewound);
        let texts = |class: Class| live().filter(move |turn| turn.class == class).map(KeptTurn::text);
        let typed =
            brief.objective.as_deref().filter(|text| details.agent.is_some() && !text.trim().is_empty());
        let objective = (details.objective.as_deref().or(typed).map(|text| Ok(text.to_owned())))
            .or_else(|| texts(Class::User).find(|text| text.as_deref().map_or(true, is_request)))
            .or_else(|| texts(Class::User).chain(texts(Class::Agent)).next());
        let state = texts(Class::Agent).next_back().or_else(|| texts(Class::User).next_back());
        Ok(Self {
            entry,
            objective: objective.transpose()?.unwrap_or_default(),
            state: tail(&state.transpose()?.unwrap_or_default(), STATE_CHARS).to_owned(),
            rows: markdown::rows(&entry.turns)?,
            open_loops: open_loops(&brief, live())?,
            needs: observer.needs(details.agent.as_deref()),
            brief,
            max_tokens,
        })
    }

    /// Of each file with an empty manifest hash, since that hash is to cover these.
    pub fn hashes(&self) -> io::Result<BTreeMap<String, String>> {
        let hash = |(name, render): (&str, Render)| {
            if name == BRIEF {
                return Ok((name.to_owned(), Parts::of(&markdown::brief(self, ""), false).rendered_hash()));
            }
            let mut hasher = BufWriter::new(Sha256Writer::default());
            render(self, "", &mut hasher)?;
            Ok((name.to_owned(), hasher.into_inner().map_err(|error| error.into_error())?.finish()))
        };
        FILES.into_iter().map(hash).collect()
    }

    fn tool_turns(&self) -> impl Iterator<Item = &KeptTurn> {
        self.entry.turns.iter().filter(|turn| turn.class == Class::Tool)
    }
}

/// A log does not say which of its user's turns were typed.
fn is_request(text: &str) -> bool {
    let opening = one_line(text, REQUEST_CHARS * 2).to_lowercase();
    let bare = opening.strip_prefix("the ").unwrap_or(&opening);
    opening.chars().count() >= REQUEST_CHARS && !NOTICE_WORDS.iter().any(|word| bare.starts_with(word))
}

/// The agent's own plan, then lines that speak of work to do. A file that an agent read is not its word.
fn open_loops<'a>(
    brief: &Brief,
    turns: impl Iterator<Item = &'a KeptTurn>,
) -> Result<Vec<String>, FileError> {
    let is_open = |line: &&str| {
        let line = line.to_lowercase();
        LOOP_WORDS.iter().any(|word| line.contains(word))
    };
    let add = |loops: &mut Vec<String>, line: &str| {
        let line = head(printable(line).trim(), LINE_CHARS).replace('\n', " ");
        if loops.len() < MAX_LOOPS && !loops.contains(&line) {
            loops.push(line);
        }
    };
    let mut loops = Vec::new();
    brief.open_items.iter().for_each(|item| add(&mut loops, &item.text));
    for turn in turns.filter(|turn| !turn.is_call && turn.class != Class::Other) {
        if loops.len() == MAX_LOOPS {
            break;
        }
        turn.text()?.lines().filter(is_open).for_each(|line| add(&mut loops, line));
    }
    Ok(loops)
}

fn head(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(at, _)| &text[..at])
}

fn tail(text: &str, chars: usize) -> &str {
    text.char_indices().nth_back(chars - 1).map_or(text, |(at, _)| &text[at..])
}

/// Any text as part of one line.
pub(crate) fn inline(text: &str, chars: usize) -> String {
    one_line(&printable(head(text, chars.saturating_mul(8))), chars)
}

/// How a test or build ended, as the end of a sentence about it.
pub(crate) fn in_words(status: CheckStatus) -> &'static str {
    match status {
        CheckStatus::Passed => "passed",
        CheckStatus::Failed => "failed",
        CheckStatus::Interrupted => "was interrupted",
        CheckStatus::Unknown => "had no clear result",
    }
}
