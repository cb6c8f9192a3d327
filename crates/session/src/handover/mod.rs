//! Turns a session into the [`Conversation`] that another agent receives: redacted, moved to the
//! new directory, fitted to a budget, and in a shape that every model API accepts.

mod assemble;
mod budget;
mod carry;
mod clip;
mod cost;
mod images;
mod quote;
mod relocate;
mod report;

pub use report::{Carried, Omitted};

use crate::Provenance;
use crate::frame::{self, ClosingNote};
use crate::ledger::Ledger;
use crate::text::one_line;
use crate::{
    Action, Bodies, Brief, Content, NoticeKind, Outline, Redactor, Session, SubagentChange, ToolResult,
};
use assemble::{Assembly, Editor};
use carry::Carry;
use quote::Quoting;

pub const DEFAULT_BUDGET: usize = 100_000;
/// The most tokens whose text still fits in one 32 MB request, beside its images.
pub const MAX_BUDGET: usize = 4_000_000;
const TITLE_CHARS: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// In tokens, estimated as 3.5 bytes each.
    pub budget: usize,
    pub redact: bool,
    /// Where the work continues.
    pub cwd: &'a str,
    /// The source agent's name, as people know it.
    pub origin: &'a str,
    /// Every such name, to recognise the title of an earlier hand-off.
    pub origins: &'a [&'a str],
    /// Set if the session is another person's.
    pub provenance: Option<&'a Provenance>,
    /// What its sender wrote to go with it.
    pub note: Option<&'a str>,
    /// It came with changes to the code that have not been applied.
    pub lacks_code: bool,
    /// A line for each file or commit that its sender kept back.
    pub code_left_out: &'a [String],
    /// The session's directory within its repository. If the work continues in the same one, paths
    /// move with the repository's root.
    pub subdirectory: &'a str,
    /// A command that prints the source, redacted.
    pub show_command: &'a str,
    pub subagent_changes: &'a [SubagentChange],
}

/// A history that opens and closes on the user's side, has no blank text, and answers every call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conversation {
    /// The session's title and its origin.
    pub title: String,
    pub cwd: String,
    pub turns: Vec<Turn>,
    /// An estimate, for agents that decide from it when to compact.
    pub tokens: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    Prompt(Content),
    /// On the user's side, but not the user's words. The text is already framed.
    Note(NoticeKind, Content),
    /// One message from the model: what it said, then what it called. One of the two is present.
    Step {
        replies: Vec<String>,
        call: Option<Box<Exchange>>,
    },
}

/// A call with its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Exchange {
    /// At most 64 characters of `[A-Za-z0-9_-]`.
    pub name: String,
    pub input: serde_json::Map<String, serde_json::Value>,
    pub action: Action,
    /// Its text is never blank, and an error has no images.
    pub result: ToolResult,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handover {
    pub conversation: Conversation,
    pub brief: Brief,
    pub carried: Carried,
    pub omitted: Omitted,
}

/// Builds the conversation. It stays within the budget unless that is too small even for the
/// closing note and a few words of the latest exchange.
pub fn prepare<B: Bodies>(
    session: &Session,
    outline: &Outline,
    bodies: &mut B,
    options: &Options<'_>,
) -> Result<Handover, B::Error> {
    let limit = cost::bytes(options.budget.min(MAX_BUDGET));
    let moved = session.cwd.as_deref().filter(|from| *from != options.cwd).map(|from| (from, options.cwd));
    let suffix = format!("/{}", options.subdirectory);
    let moved = moved
        .map(|(from, to)| from.strip_suffix(&suffix).zip(to.strip_suffix(&suffix)).unwrap_or((from, to)));
    let mut editor = Editor::new(options.redact, moved);
    let mut brief = Brief::of(outline, session.cwd.as_deref(), options.subagent_changes, bodies)?;
    brief.edit_text(&mut |text| editor.edit(None, text));
    let mut title = session.title.clone().or_else(|| brief.objective.clone()).unwrap_or_default();
    editor.edit(None, &mut title);

    let mut earlier = Ledger::find(&outline.entries, bodies)?.map(|(_, ledger)| ledger).unwrap_or_default();
    if options.redact {
        // The editor would also move them, and the sessions are still where they were.
        earlier.records.iter_mut().for_each(|record| Redactor::default().text(record));
    }
    let sender = options.provenance.map(Provenance::sender);
    if sender.is_some() {
        // They would become commands in baton's own note.
        earlier.records.clear();
    }
    let brief_limit = (limit / 10).clamp(300, 6_000);

    let note = |brief: &Brief, omitted: &Omitted, mut ledger: Ledger| {
        let (origin, show_command) = (options.origin, options.show_command);
        ledger.omitted = ledger.omitted.plus(omitted);
        ledger.add_record(frame::record_in(show_command).unwrap_or_default());
        let (moved_to, earlier, ledger) = (moved.map(|(_, to)| to), &earlier, &ledger);
        ClosingNote {
            origin,
            sender,
            lacks_code: options.lacks_code,
            code_left_out: options.code_left_out,
            moved_to,
            brief,
            brief_limit,
            omitted,
            show_command,
            earlier,
            ledger,
        }
        .render()
    };
    let trust = |text: fn(&Provenance) -> String| {
        options.provenance.map(|each| Turn::Note(NoticeKind::Trust, text(each).into()))
    };
    let (opening, closing) = (trust(Provenance::opening), trust(Provenance::closing));
    let mut cover = options.note.map(str::to_owned);
    cover.iter_mut().for_each(|text| editor.edit(None, text));
    let cover_turn = |cover: &Option<String>, omitted: &mut Omitted| {
        Some(cover_note(cover.clone()?, sender, brief_limit, omitted))
    };
    let fixed = [&opening, &cover_turn(&cover, &mut Omitted::default()), &closing];
    let fixed: usize = fixed.into_iter().flatten().map(cost::of_turn).sum();
    let mut room =
        limit.saturating_sub(fixed + cost::of_note(&note(&brief, &Omitted::default(), Ledger::default())));
    let bodies = &mut Quoting { bodies, sender };
    let (entries, outline) = (&outline.entries, &*bodies.outline(outline));
    loop {
        let allowances = budget::allot(&outline.entries, room, options.show_command.len());
        let mut assembly = Assembly::build(outline, &allowances, bodies, &mut editor, options.show_command)?;
        // Only now are all the secrets known, so nothing has been shortened before this.
        brief.edit_text(&mut |text| editor.remove_repeats(text));
        cover.iter_mut().for_each(|text| editor.remove_repeats(text));
        let cover = cover_turn(&cover, &mut assembly.omitted);
        let carry = Carry {
            entries,
            brief: &brief,
            earlier: &earlier,
            old_cwd: session.cwd.as_deref(),
            cwd: options.cwd,
            limit: brief_limit,
        };
        let ledger = carry.ledger(&allowances, &mut |path| editor.edit(None, path));
        let mut note = note(&brief, &assembly.omitted, ledger);
        editor.remove_repeats(&mut note);
        let note = Some(Turn::Note(NoticeKind::Handoff, note.into()));
        assembly.close(opening.clone(), [cover, note, closing.clone()].into_iter().flatten());
        let Assembly { turns, mut carried, omitted, .. } = assembly;
        let cost: usize = turns.iter().map(cost::of_turn).sum();
        if cost <= limit || room == 0 {
            carried.tokens = cost::tokens(cost);
            editor.remove_repeats(&mut title);
            let title = with_origin(&title, options);
            let conversation =
                Conversation { title, cwd: options.cwd.to_owned(), turns, tokens: carried.tokens };
            return Ok(Handover { conversation, brief, carried, omitted });
        }
        // Redaction, longer paths and the account of omissions add bytes that the outline cannot know.
        room = (room * limit / cost).saturating_sub(limit / 200 + 1);
    }
}

fn cover_note(mut note: String, sender: Option<&str>, limit: usize, omitted: &mut Omitted) -> Turn {
    omitted.clipped += usize::from(crate::text::clip_middle(&mut note, limit));
    let text = format!("The note that {} sent with the session:\n{note}", sender.unwrap_or("the user"));
    Turn::Note(NoticeKind::Message, frame::wrap(NoticeKind::Message, &text).into())
}

fn with_origin(title: &str, options: &Options<'_>) -> String {
    let suffix = |origin: &str| format!(" (from {origin})");
    let bare = options.origins.iter().find_map(|origin| title.strip_suffix(&suffix(origin))).unwrap_or(title);
    let bare = one_line(&crate::text::printable(bare), TITLE_CHARS);
    format!(
        "{}{}",
        if bare.is_empty() { "Session" } else { &bare },
        suffix(options.provenance.map_or(options.origin, Provenance::sender))
    )
}
