//! How keys change the state.

use baton_agents::Agent;
use baton_session::text::printable;
use ratatui::crossterm::event::Event;
use tui_input::InputRequest;

use super::{Mode, State};
use crate::picker::keys::Key;
use crate::picker::message::{Choice, Effect, Reading};
use crate::picker::reader::Reader;

/// More than this is a file that was pasted by mistake.
const PASTED_CHARS: usize = 1_000;

impl State {
    pub(super) fn on_event(&mut self, event: Event) {
        match event {
            Event::Key(event) => {
                if let Some(key) =
                    Key::of(event, !self.input.value().is_empty() && !matches!(self.mode, Mode::Reading(_)))
                {
                    self.on_key(key);
                }
            }
            Event::Paste(text) if matches!(self.mode, Mode::Browsing) => {
                let text = printable(&text);
                let on_one_line = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
                self.edit(on_one_line.take(PASTED_CHARS).map(InputRequest::InsertChar));
            }
            Event::Resize(columns, _) => {
                self.viewport.columns = columns.into();
                self.read();
            }
            _ => {}
        }
    }

    pub(super) fn on_key(&mut self, key: Key) {
        match (&self.mode, key) {
            (_, Key::Interrupt) | (Mode::Browsing, Key::Escape) => self.effects.push(Effect::Quit),
            (_, Key::Redraw) => self.effects.push(Effect::Redraw),
            (Mode::Browsing, _) => self.browse(key),
            (Mode::Help, _) | (_, Key::Escape) => self.mode = Mode::Browsing,
            (Mode::Reading(_), _) => self.in_reader(key),
            (Mode::Menu { selected, .. }, _) => self.in_menu(*selected, key),
            (Mode::Gone { instead, .. }, Key::Enter) => self.effects.push(Effect::Launch(instead.clone())),
            (Mode::Gone { .. } | Mode::Checking, _) => {}
        }
    }

    fn browse(&mut self, key: Key) {
        let is_early =
            self.is_stale() || (key == Key::Enter && self.rows.current().is_none() && self.will_improve());
        if !self.is_stale() {
            // The user can see the rows now, and has taken over.
            self.deferred.clear();
        }
        match key {
            // After a Tab, a digit is for the menu.
            Key::Edit(InputRequest::InsertChar('1'..='9')) if self.deferred.contains(&Key::Tab) => {
                self.deferred.push(key)
            }
            Key::Edit(request) => self.edit([request]),
            Key::Help => {
                self.deferred.clear();
                self.mode = Mode::Help;
            }
            _ if is_early => self.deferred.push(key),
            Key::Enter => self.choose(None),
            Key::Tab => self.open_menu(None),
            Key::Unfold => self.rows.toggle_task(),
            Key::Read if self.rows.current().is_some() => {
                self.mode = Mode::Reading(Reader::default());
                self.read();
            }
            Key::Move(step) => self.move_by(step),
            Key::Page(count) => self.move_by(pages(self.viewport.list_page, count)),
            Key::Scroll(step) => self.scroll(step),
            Key::ScrollPage(count) => self.scroll(pages(self.viewport.preview_page, count)),
            Key::Read | Key::Escape | Key::Interrupt | Key::Redraw => {}
        }
    }

    fn in_reader(&mut self, key: Key) {
        use InputRequest::InsertChar;
        let (Mode::Reading(reader), page) = (&mut self.mode, self.viewport.reader_page) else { return };
        match key {
            Key::Move(step) | Key::Scroll(step) => reader.scroll(step),
            Key::Page(count) | Key::ScrollPage(count) => reader.scroll(pages(page, count)),
            Key::Edit(InsertChar(' ')) => reader.scroll(pages(page, 1)),
            Key::Edit(InsertChar(c @ ('n' | 'N'))) => reader.go_to_match(c == 'n'),
            Key::Edit(InsertChar('t')) => {
                reader.is_full = !reader.is_full;
                self.read();
            }
            Key::Read | Key::Edit(InsertChar('q')) => self.mode = Mode::Browsing,
            Key::Enter => self.choose(None),
            Key::Tab => self.open_menu(None),
            _ => {}
        }
    }

    /// Asks for the lines of the session that is open for reading, if one is.
    fn read(&mut self) {
        let (Mode::Reading(reader), Some(row)) = (&self.mode, self.rows.current()) else { return };
        let relaxed = self.rows.answer.searched_for.as_ref().map(|relaxed| relaxed.query.as_str());
        self.readings += 1;
        self.effects.push(Effect::Read(Reading {
            serial: self.readings,
            row: row.clone(),
            text: relaxed.unwrap_or(self.input.value()).to_owned(),
            columns: self.viewport.columns,
            is_full: reader.is_full,
        }));
    }

    fn edit(&mut self, requests: impl IntoIterator<Item = InputRequest>) {
        let before = self.input.value().trim().to_owned();
        for request in requests {
            self.input.handle(request);
        }
        if self.input.value().trim() != before {
            self.on_query_changed();
        }
    }

    fn move_by(&mut self, step: isize) {
        self.rows.move_by(step);
        if self.rows.is_at_end() {
            self.ask_for_more();
        }
    }

    fn scroll(&mut self, step: isize) {
        self.viewport.preview_top = self.viewport.preview_top.saturating_add_signed(step);
    }

    /// It opens on the first other agent that is installed and has room, as far as there is one.
    pub(super) fn open_menu(&mut self, problem: Option<String>) {
        let Some(row) = self.rows.current() else { return };
        let drawbacks = |(_, agent): &(usize, Agent)| {
            (self.missing.contains(agent), self.limited.contains(agent), agent.name() == row.session.agent)
        };
        let selected = Agent::writable().enumerate().min_by_key(drawbacks).map_or(0, |(index, _)| index);
        self.mode = Mode::Menu { selected, problem };
    }

    fn in_menu(&mut self, selected: usize, key: Key) {
        let count = Agent::writable().count();
        let menu = |selected| Mode::Menu { selected, problem: None };
        match key {
            Key::Move(step) => self.mode = menu(selected.saturating_add_signed(step).min(count - 1)),
            Key::Tab => self.mode = menu((selected + 1) % count),
            Key::Enter => self.choose(Agent::writable().nth(selected)),
            Key::Edit(InputRequest::InsertChar(c)) => {
                let numbered = c
                    .to_digit(10)
                    .and_then(|number| Agent::writable().nth((number as usize).checked_sub(1)?));
                if let Some(agent) = numbered {
                    self.choose(Some(agent));
                }
            }
            _ => {}
        }
    }

    fn choose(&mut self, agent: Option<Agent>) {
        let Some(row) = self.rows.current() else { return };
        self.choices += 1;
        self.effects.push(Effect::Check(Choice { serial: self.choices, row: row.clone(), agent }));
        self.mode = Mode::Checking;
    }
}

fn pages(page: usize, count: isize) -> isize {
    page.max(1).cast_signed() * count
}
