//! Turns a session into the [`Conversation`] that another agent receives: redacted, moved to the
//! new directory, fitted to a budget, and in a shape that every model API accepts.

mod assemble;
mod budget;
mod carried;
mod carry;
mod clip;
mod closing_note;
mod cost;
mod images;
mod origin;
mod quote;
mod relocate;

use baton_session::text::{clip_middle, fingerprint};
use baton_session::tokens::TOKEN;
use baton_session::{
    Brief, CarriedState, Conversation, Entry, EventLoader, Kind, Lineage, NoticeKind, Omitted, Outline,
    Provenance, Redactor, Session, SubagentChange, Turn, frame, task_tag,
};

use assemble::{Assembly, Editor};

pub use carried::Carried;
use carry::Carry;
use closing_note::ClosingNote;
use origin::Agents;
use quote::Quoting;
use relocate::Relocation;

#[derive(Clone, Debug, Default)]
pub struct CopyOptions<'a> {
    /// In tokens.
    pub budget: usize,
    /// It should know the secrets of the whole session. With none, nothing is redacted.
    pub redactor: Option<Redactor>,
    /// Where the work continues.
    pub cwd: &'a str,
    /// Each agent's name on the command line, with the name that people know it by.
    pub labels: &'a [(&'a str, &'a str)],
    /// The agent that made each event. Empty if the session's own made them all.
    pub authors: &'a [&'a str],
    /// The copy's place in its task. Its authors and digest are filled in here.
    pub lineage: Lineage,
    /// The project's instructions that the session followed, and that the target will not be given.
    pub instruction_files: &'a [String],
    /// Media types that the target's model does not take.
    pub refused_images: &'a [&'a str],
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PreparedCopy {
    pub conversation: Conversation,
    pub brief: Brief,
    pub carried: Carried,
    pub omitted: Omitted,
    /// As in the copy's [`Lineage`].
    pub digest: String,
}

/// Builds the conversation. It stays within the budget unless that is too small even for the
/// closing note and a few words of the latest exchange.
pub fn prepare<B: EventLoader>(
    session: &Session,
    outline: &Outline,
    bodies: &mut B,
    options: &CopyOptions<'_>,
) -> Result<PreparedCopy, B::Error> {
    let limit = options.budget.saturating_mul(TOKEN);
    let old_cwd = session.cwd.as_deref().filter(|from| *from != options.cwd);
    let moved = old_cwd.map(|from| Relocation::new(from, options.cwd, options.subdirectory));
    let moved_to = moved.as_ref().map(|moved| moved.to);
    let mut brief = Brief::of(outline, session.cwd.as_deref(), options.subagent_changes, bodies)?;
    if let Some(moved) = &moved {
        let after_check = brief.last_check.iter_mut().flat_map(|check| &mut check.files_changed_after);
        brief.files_changed.iter_mut().chain(after_check).for_each(|path| moved.path(path));
    }
    let mut editor = Editor::new(options.redactor.clone(), moved);
    brief.edit_text(&mut |text| editor.edit(None, text));
    let mut title = session.title.clone().or_else(|| brief.objective.clone()).unwrap_or_default();
    editor.edit(None, &mut title);

    let mut earlier =
        CarriedState::find(&outline.entries, bodies)?.map(|(_, state)| state).unwrap_or_default();
    if options.redactor.is_some() {
        // The editor would also move them, and the sessions are still where they were.
        earlier.records.iter_mut().for_each(|record| Redactor::default().text(record));
    }
    let sender = options.provenance.map(Provenance::sender);
    if sender.is_some() {
        // They would become commands in baton's own note.
        earlier.records.clear();
    }
    // In bytes, and about a tenth of the budget.
    let brief_limit = (options.budget / 3).clamp(300, 6_000);
    let author = |index: usize| options.authors.get(index).copied().unwrap_or(&session.agent);
    let turns = (0..outline.entries.len()).filter(|at| is_turn(&outline.entries[*at]));
    let agents = Agents::of(turns.map(author), &session.agent, options);

    let note = |brief: &Brief, omitted: &Omitted, mut state: CarriedState| {
        let (origin, show_command) = (&*agents.all, options.show_command);
        state.omitted = state.omitted.plus(omitted);
        state.add_record(frame::record_in(show_command).unwrap_or_default());
        let (earlier, state) = (&earlier, &state);
        ClosingNote {
            origin,
            sender,
            lacks_code: options.lacks_code,
            code_left_out: options.code_left_out,
            moved_to,
            instruction_files: options.instruction_files,
            brief,
            brief_limit,
            omitted,
            show_command,
            earlier,
            state,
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
    let least = CarriedState { lineage: Some(options.lineage.clone()), ..CarriedState::default() };
    let mut room = limit.saturating_sub(fixed + cost::of_note(&note(&brief, &Omitted::default(), least)));
    let pointer = frame::result_left_out(options.show_command, outline.entries.len());
    let bodies = &mut Quoting { bodies, sender };
    let (entries, outline) = (&outline.entries, &*bodies.outline(outline));
    loop {
        let allowances = budget::allot(&outline.entries, room, &pointer);
        let known = editor.known_secrets();
        let mut assembly = Assembly::build(outline, &allowances, bodies, &mut editor, options)?;
        if editor.known_secrets() > known {
            // A secret that was found only now may stand bare in an earlier event.
            continue;
        }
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
        let state = carry.state(&allowances, &mut |path| editor.edit(None, path));
        assembly.open(opening.clone());
        let Assembly { mut turns, spoken, mut carried, omitted, .. } = assembly;
        turns.extend(cover);
        // The copy's number is left out, since it differs for two handoffs that are otherwise the same.
        let digest = fingerprint(&(&turns, note(&brief, &omitted, state.clone()), &title, options.cwd));
        let mut lineage = Lineage { digest: format!("{:08x}", digest as u32), ..options.lineage.clone() };
        lineage.set_authors(&spoken.into_iter().map(author).collect::<Vec<_>>());
        let digest = lineage.digest.clone();
        let mut note = note(&brief, &omitted, CarriedState { lineage: Some(lineage), ..state });
        editor.remove_repeats(&mut note);
        turns.push(Turn::Note(NoticeKind::Handoff, note.into()));
        turns.extend(closing.clone());
        let cost: usize = turns.iter().map(cost::of_turn).sum();
        if cost <= limit || room == 0 {
            carried.tokens = cost.div_ceil(TOKEN);
            editor.remove_repeats(&mut title);
            let conversation = Conversation {
                title: origin::title(&title, sender.unwrap_or(agents.last), options),
                cwd: options.cwd.to_owned(),
                turns,
                tokens: carried.tokens,
                tag: task_tag(&options.lineage.task),
            };
            return Ok(PreparedCopy { conversation, brief, carried, omitted, digest });
        }
        // Redaction, longer paths and the account of omissions add tokens that the outline cannot know.
        room = (room * limit / cost).saturating_sub(limit / 200 + 1);
    }
}

fn cover_note(mut note: String, sender: Option<&str>, limit: usize, omitted: &mut Omitted) -> Turn {
    omitted.clipped += usize::from(clip_middle(&mut note, limit));
    let text = format!("The note that {} sent with the session:\n{note}", sender.unwrap_or("the user"));
    Turn::Note(NoticeKind::Message, frame::wrap(NoticeKind::Message, &text).into())
}

fn is_turn(entry: &Entry) -> bool {
    entry.is_request() || !matches!(entry.kind(), Kind::Notice | Kind::Compaction)
}
