//! Everything that the picker knows, and how answers from the background change it.

mod input;

use std::collections::HashMap;

use baton_agents::Agent;
use baton_app::resume::{ChoiceCheck, ResumeChoice};
use baton_app::sessions::{RowGroup, TaskRows};
use baton_history::Query;
use tui_input::Input;

use super::keys::Key;
use super::message::{Effect, Indexing, Message, Search, Sections};
use super::reader::Reader;
use super::rows::Rows;

/// How many hits are asked for at first. Reaching the last one asks for more.
const HITS: usize = 40;

#[derive(Debug, Default)]
pub struct State {
    pub input: Input,
    pub rows: Rows,
    /// `None` until some sessions have been listed.
    pub listing: Option<TaskRows>,
    /// `None` while the query is blank.
    search: Option<Asked>,
    serial: u64,
    /// Why the query cannot be answered.
    pub invalid: Option<String>,
    pub indexing: Indexing,
    /// By `AGENT:ID`.
    pub briefs: HashMap<String, Sections>,
    /// The session that the preview was last about.
    previewed: Option<String>,
    pub missing: Vec<Agent>,
    pub limited: Vec<Agent>,
    pub mode: Mode,
    /// The serial of the latest choice. The user has taken the earlier ones back.
    choices: u64,
    /// The same for readings.
    readings: u64,
    /// Keys that act on rows which have not arrived yet.
    deferred: Vec<Key>,
    pub warnings: Vec<String>,
    pub viewport: Viewport,
    effects: Vec<Effect>,
}

#[derive(Debug)]
struct Asked {
    limit: usize,
    /// The serial of the first search for this text. Earlier answers are to other texts.
    since: u64,
    /// The serial of the answer on screen.
    answered: Option<u64>,
}

#[derive(Debug, Default)]
pub enum Mode {
    #[default]
    Browsing,
    Help,
    Reading(Reader),
    /// `selected` indexes [`Agent::writable`].
    Menu {
        selected: usize,
        problem: Option<String>,
    },
    /// Whether the choice can be carried out is being found out.
    Checking,
    /// The session's directory is gone; `instead` continues in the current one.
    Gone {
        directory: String,
        instead: Box<ResumeChoice>,
    },
}

/// Scroll positions and sizes, which drawing keeps in step with the terminal.
#[derive(Debug, Default)]
pub struct Viewport {
    pub list_top: usize,
    pub list_page: usize,
    pub preview_top: usize,
    pub preview_page: usize,
    pub reader_page: usize,
    pub columns: usize,
}

impl State {
    pub fn update(&mut self, message: Message) -> Vec<Effect> {
        match message {
            Message::Terminal(event) => self.on_event(event),
            Message::TerminalFailed(reason) => self.effects.push(Effect::Fail(reason)),
            Message::Listed(listing) => self.on_listed(listing),
            Message::Found { serial, answer } => self.on_found(serial, answer),
            Message::Invalid { serial, reason } => {
                if serial == self.serial && self.is_searching() {
                    self.deferred.clear();
                    self.on_found(serial, TaskRows::default());
                    self.invalid = Some(reason);
                }
            }
            Message::Lines { serial, lines } => match &mut self.mode {
                Mode::Reading(reader) if serial == self.readings => reader.show(lines),
                _ => {}
            },
            Message::Indexing(indexing) => {
                self.indexing = indexing;
                if indexing == Indexing::Ended {
                    self.ask();
                }
            }
            Message::Stored => self.ask(),
            Message::Brief { reference, sections } => drop(self.briefs.insert(reference, sections)),
            Message::Missing(agents) => self.missing = agents,
            Message::Limited(agents) => self.limited = agents,
            Message::Checked { serial, check } => self.on_checked(serial, *check),
            Message::Warnings(warnings) => {
                for warning in warnings {
                    if !self.warnings.contains(&warning) {
                        self.warnings.push(warning);
                    }
                }
            }
        }
        self.follow_selection();
        std::mem::take(&mut self.effects)
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Whether the rows are not yet those of what was typed.
    pub fn is_stale(&self) -> bool {
        self.search.as_ref().map_or(self.listing.is_none(), |search| search.answered.is_none())
    }

    /// Whether an Enter is waiting for its rows.
    pub fn is_waiting(&self) -> bool {
        self.deferred.contains(&Key::Enter)
    }

    /// Whether a better answer to the same question is on its way.
    fn will_improve(&self) -> bool {
        let Some(search) = &self.search else { return self.rows.answer.has_more };
        let is_last = self.indexing == Indexing::Ended && search.answered == Some(self.serial);
        self.rows.answer.unindexed > 0 && !is_last
    }

    fn on_query_changed(&mut self) {
        self.deferred.clear();
        self.invalid = None;
        self.effects.push(Effect::CancelSearch);
        if Query::words(self.input.value()).is_some() {
            self.search = Some(Asked { limit: HITS, since: self.serial + 1, answered: None });
            self.ask();
        } else {
            self.search = None;
            self.show(self.listing.clone().unwrap_or_default());
        }
    }

    /// Runs the current search, if there is one.
    fn ask(&mut self) {
        let Some(Asked { limit, .. }) = self.search else { return };
        self.serial += 1;
        let text = self.input.value().to_owned();
        self.effects.push(Effect::Search(Search { serial: self.serial, text, limit }));
    }

    fn ask_for_more(&mut self) {
        let TaskRows { hits, has_more, .. } = self.rows.answer;
        if let Some(search) = self.search.as_mut().filter(|search| has_more && search.limit <= hits) {
            search.limit *= 3;
            self.ask();
        }
    }

    fn show(&mut self, answer: TaskRows) {
        self.rows = Rows::new(answer);
        (self.viewport.list_top, self.viewport.preview_top) = (0, 0);
    }

    fn on_listed(&mut self, listing: TaskRows) {
        self.listing = Some(listing.clone());
        if self.is_searching() {
            return;
        }
        // The newest few may have had none of this project's, which is where the selection starts.
        let is_here = self.rows.current().is_some_and(|row| row.group == RowGroup::Here);
        if is_here || self.rows.is_moved || !matches!(self.mode, Mode::Browsing) {
            self.rows.refresh(listing);
        } else {
            self.show(listing);
        }
        self.replay();
    }

    fn on_found(&mut self, serial: u64, answer: TaskRows) {
        let is_news = |search: &&mut Asked| serial >= search.since && Some(serial) >= search.answered;
        let Some(search) = self.search.as_mut().filter(is_news) else { return };
        let is_first = search.answered.replace(serial).is_none();
        if is_first || self.is_waiting() {
            self.show(answer);
        } else {
            self.rows.refresh(answer);
        }
        self.replay();
    }

    /// An Enter that was pressed blind must not start an agent on the strength of a partial answer.
    /// Nor must it on a guess at what was meant.
    fn replay(&mut self) {
        if self.rows.answer.searched_for.is_some() {
            self.deferred.clear();
        }
        if !(self.is_waiting() && self.will_improve()) {
            std::mem::take(&mut self.deferred).into_iter().for_each(|key| self.on_key(key));
        }
    }

    fn on_checked(&mut self, serial: u64, check: ChoiceCheck) {
        if !matches!(self.mode, Mode::Checking) || serial != self.choices {
            return;
        }
        match check {
            ChoiceCheck::Ready(choice) => self.effects.push(Effect::Launch(Box::new(choice))),
            ChoiceCheck::NoAgent(problem) => self.open_menu(Some(problem)),
            ChoiceCheck::NoDirectory { directory, instead } => {
                self.mode = Mode::Gone { directory, instead: Box::new(instead) }
            }
        }
    }

    fn follow_selection(&mut self) {
        let Some(row) = self.rows.current() else { return };
        let reference = row.session.reference();
        if self.previewed.as_ref() != Some(&reference) {
            if !self.briefs.contains_key(&reference) {
                self.effects.push(Effect::Brief(row.clone()));
            }
            self.previewed = Some(reference);
            self.viewport.preview_top = 0;
        }
    }
}
