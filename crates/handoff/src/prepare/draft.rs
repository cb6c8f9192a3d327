//! The parts of a copy that baton adds around the session's events: its title, and its notes.

use baton_session::text::{clip_middle, fingerprint};
use baton_session::tokens::TOKEN;
use baton_session::{
    Brief, CarriedState, Conversation, Entry, EventLoader, Kind, Lineage, NoticeKind, Omitted, Outline,
    Provenance, Redactor, Session, Turn, frame, task_tag,
};

use super::assemble::{Assembly, Editor};
use super::budget::Allowance;
use super::carry::Carry;
use super::closing_note::ClosingNote;
use super::origin::{self, Agents};
use super::relocate::Relocation;
use super::{Carried, CopyOptions, PreparedCopy, cost};

/// What stays the same from one attempt at fitting the budget to the next.
pub(super) struct Draft<'a> {
    pub editor: Editor<'a>,
    session: &'a Session,
    entries: &'a [Entry],
    options: &'a CopyOptions<'a>,
    moved_to: Option<&'a str>,
    agents: Agents<'a>,
    brief: Brief,
    title: String,
    senders_note: Option<String>,
    /// From the handoff that made the session.
    earlier: CarriedState,
}

/// All the turns of a copy, which may still be over its budget.
pub(super) struct Attempt {
    pub cost: usize,
    turns: Vec<Turn>,
    carried: Carried,
    omitted: Omitted,
    digest: String,
}

impl<'a> Draft<'a> {
    pub fn new<B: EventLoader>(
        session: &'a Session,
        outline: &'a Outline,
        bodies: &mut B,
        options: &'a CopyOptions<'a>,
    ) -> Result<Self, B::Error> {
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
        let mut senders_note = options.note.map(str::to_owned);
        senders_note.iter_mut().for_each(|text| editor.edit(None, text));

        let entries = &outline.entries;
        let earlier = earlier_state(entries, bodies, options)?;
        let turns = (0..entries.len()).filter(|index| is_turn(&entries[*index]));
        let agents = Agents::of(turns.map(|index| options.author(session, index)), &session.agent, options);
        Ok(Self { editor, session, entries, options, moved_to, agents, brief, title, senders_note, earlier })
    }

    /// The least that baton's own turns cost.
    pub fn fixed_cost(&self) -> usize {
        let turns = [
            self.trust_notice(Provenance::opening),
            self.senders_turn(&mut Omitted::default()),
            self.trust_notice(Provenance::closing),
        ];
        let state = CarriedState { lineage: Some(self.options.lineage.clone()), ..CarriedState::default() };
        let note = self.closing_note(&Omitted::default(), state);
        turns.iter().flatten().map(cost::of_turn).sum::<usize>() + cost::of_note(&note)
    }

    /// Puts baton's own turns around the assembled events. Only now are all the secrets known, so none of
    /// baton's text has been shortened before this.
    pub fn complete(&mut self, mut assembly: Assembly<'_>, allowances: &[Allowance]) -> Attempt {
        let options = self.options;
        self.brief.edit_text(&mut |text| self.editor.remove_repeats(text));
        self.senders_note.iter_mut().for_each(|text| self.editor.remove_repeats(text));
        let senders_turn = self.senders_turn(&mut assembly.omitted);
        let state = self.carried_state(allowances);
        assembly.open(self.trust_notice(Provenance::opening));
        let Assembly { mut turns, spoken, carried, omitted, .. } = assembly;
        turns.extend(senders_turn);

        // The copy's number is left out, since it differs for two handoffs that are otherwise the same.
        let digest =
            fingerprint(&(&turns, self.closing_note(&omitted, state.clone()), &self.title, options.cwd));
        let digest = format!("{:08x}", digest as u32);
        let mut lineage = Lineage { digest: digest.clone(), ..options.lineage.clone() };
        let authors: Vec<_> = spoken.into_iter().map(|index| options.author(self.session, index)).collect();
        lineage.set_authors(&authors);

        let mut note = self.closing_note(&omitted, CarriedState { lineage: Some(lineage), ..state });
        self.editor.remove_repeats(&mut note);
        turns.push(Turn::Note(NoticeKind::Handoff, note.into()));
        turns.extend(self.trust_notice(Provenance::closing));
        Attempt { cost: turns.iter().map(cost::of_turn).sum(), turns, carried, omitted, digest }
    }

    pub fn finish(mut self, Attempt { cost, turns, carried, omitted, digest }: Attempt) -> PreparedCopy {
        let (options, tokens) = (self.options, cost.div_ceil(TOKEN));
        self.editor.remove_repeats(&mut self.title);
        let conversation = Conversation {
            title: origin::title(&self.title, options.sender().unwrap_or(self.agents.last), options),
            cwd: options.cwd.to_owned(),
            turns,
            tokens,
            tag: task_tag(&options.lineage.task),
        };
        PreparedCopy {
            conversation,
            brief: self.brief,
            carried: Carried { tokens, ..carried },
            omitted,
            digest,
        }
    }

    fn carried_state(&mut self, allowances: &[Allowance]) -> CarriedState {
        let carry = Carry {
            entries: self.entries,
            brief: &self.brief,
            earlier: &self.earlier,
            old_cwd: self.session.cwd.as_deref(),
            cwd: self.options.cwd,
            limit: self.options.brief_limit(),
        };
        carry.state(allowances, &mut |path| self.editor.edit(None, path))
    }

    fn closing_note(&self, omitted: &Omitted, mut state: CarriedState) -> String {
        state.omitted = state.omitted.plus(omitted);
        state.add_record(frame::record_in(self.options.show_command).unwrap_or_default());
        let note = ClosingNote {
            options: self.options,
            origin: &self.agents.all,
            moved_to: self.moved_to,
            brief: &self.brief,
            omitted,
            earlier: &self.earlier,
            state: &state,
        };
        note.render()
    }

    fn trust_notice(&self, text: fn(&Provenance) -> String) -> Option<Turn> {
        Some(Turn::Note(NoticeKind::Trust, text(self.options.provenance?).into()))
    }

    fn senders_turn(&self, omitted: &mut Omitted) -> Option<Turn> {
        let mut note = self.senders_note.clone()?;
        omitted.clipped += usize::from(clip_middle(&mut note, self.options.brief_limit()));
        let sender = self.options.sender().unwrap_or("the user");
        let text = format!("The note that {sender} sent with the session:\n{note}");
        Some(Turn::Note(NoticeKind::Message, frame::wrap(NoticeKind::Message, &text).into()))
    }
}

fn earlier_state<B: EventLoader>(
    entries: &[Entry],
    bodies: &mut B,
    options: &CopyOptions<'_>,
) -> Result<CarriedState, B::Error> {
    let mut earlier = CarriedState::find(entries, bodies)?.map(|(_, state)| state).unwrap_or_default();
    if options.redactor.is_some() {
        // The editor would also move them, and the sessions are still where they were.
        earlier.records.iter_mut().for_each(|record| Redactor::default().text(record));
    }
    if options.sender().is_some() {
        // They would become commands in baton's own note.
        earlier.records.clear();
    }
    Ok(earlier)
}

fn is_turn(entry: &Entry) -> bool {
    entry.is_request() || !matches!(entry.kind(), Kind::Notice | Kind::Compaction)
}
