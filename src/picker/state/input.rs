//! How keys change the state.

use baton_agents::Agent;
use baton_session::text::printable;
use ratatui::crossterm::event::Event;
use tui_input::InputRequest;

use super::{Mode, State};
use crate::picker::keys::Key;
use crate::picker::message::{Choice, Effect};

/// More than this is a file that was pasted by mistake.
const PASTED_CHARS: usize = 1_000;

impl State {
    pub(super) fn on_event(&mut self, event: Event) {
        match event {
            Event::Key(event) => {
                if let Some(key) = Key::of(event, !self.input.value().is_empty()) {
                    self.on_key(key);
                }
            }
            Event::Paste(text) if matches!(self.mode, Mode::Browsing) => {
                let text = printable(&text);
                let on_one_line = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
                self.edit(on_one_line.take(PASTED_CHARS).map(InputRequest::InsertChar));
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
        let pages = |page: usize, count: isize| page.max(1).cast_signed() * count;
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
            Key::Move(step) => self.move_by(step),
            Key::Page(count) => self.move_by(pages(self.viewport.list_page, count)),
            Key::Scroll(step) => self.scroll(step),
            Key::ScrollPage(count) => self.scroll(pages(self.viewport.preview_page, count)),
            Key::Escape | Key::Interrupt | Key::Redraw => {}
        }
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
