//! What each key means.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Enter,
    Tab,
    Escape,
    Interrupt,
    Help,
    Redraw,
    Unfold,
    Read,
    /// In rows; the extremes are the first and the last.
    Move(isize),
    Page(isize),
    Scroll(isize),
    ScrollPage(isize),
    Edit(InputRequest),
}

/// The keys, as the help shows them.
pub const HELP: [(&str, &str); 15] = [
    ("type", "search: words, a \"phrase\", or an id"),
    ("agent:pi", "filter; also project: since: until:"),
    ("Enter", "resume in the session's own agent"),
    ("Tab", "continue in another agent"),
    ("^R", "read the session"),
    ("^O", "show or hide a task's other sessions"),
    ("↑ ↓ ^P ^N", "move"),
    ("PgUp PgDn", "move by a page"),
    ("Home End", "ends of the query, or else the list"),
    ("Shift-↑ ↓", "scroll the preview"),
    ("^B ^F", "scroll the preview by a page"),
    ("← → ^A ^E", "move in the query"),
    ("^W ^U ^K", "delete a word, to start, to end"),
    ("? F1", "this help; only F1 in a query"),
    ("Esc ^C", "quit"),
];

impl Key {
    /// Without a query, the keys that would edit one are free for other things.
    pub fn of(event: KeyEvent, has_query: bool) -> Option<Self> {
        use InputRequest::{DeleteFromStart, DeleteNextChar, DeleteNextWord, GoToNextWord, GoToPrevWord};
        use KeyCode::{
            BackTab, Char, Down, End, Enter, Esc, F, Home, Left, PageDown, PageUp, Right, Tab, Up,
        };
        const CONTROL: KeyModifiers = KeyModifiers::CONTROL;
        const ALT: KeyModifiers = KeyModifiers::ALT;
        Some(match (event.code, event.modifiers) {
            _ if event.kind == KeyEventKind::Release => return None,
            // An Enter that was typed before the picker had the terminal arrives as Ctrl-J.
            (Enter, _) | (Char('j'), CONTROL) => Self::Enter,
            (Tab | BackTab, _) => Self::Tab,
            (Esc, _) | (Char('g'), CONTROL) => Self::Escape,
            (Char('c'), CONTROL) => Self::Interrupt,
            (Char('l'), CONTROL) => Self::Redraw,
            (Char('o'), CONTROL) => Self::Unfold,
            (Char('r'), CONTROL) => Self::Read,
            (F(1), _) => Self::Help,
            (Char('?'), _) if !has_query => Self::Help,
            (Char('d'), CONTROL) if !has_query => Self::Escape,
            (Home, _) if !has_query => Self::Move(isize::MIN),
            (End, _) if !has_query => Self::Move(isize::MAX),
            (Up, KeyModifiers::SHIFT) => Self::Scroll(-1),
            (Down, KeyModifiers::SHIFT) => Self::Scroll(1),
            (Char('b'), CONTROL) => Self::ScrollPage(-1),
            (Char('f'), CONTROL) => Self::ScrollPage(1),
            (Up, _) | (Char('p'), CONTROL) => Self::Move(-1),
            (Down, _) | (Char('n'), CONTROL) => Self::Move(1),
            (PageUp, _) => Self::Page(-1),
            (PageDown, _) => Self::Page(1),
            (Char('d'), CONTROL) => Self::Edit(DeleteNextChar),
            (Char('u'), CONTROL) => Self::Edit(DeleteFromStart),
            (Char('d'), ALT) => Self::Edit(DeleteNextWord),
            (Char('b') | Left, ALT) => Self::Edit(GoToPrevWord),
            (Char('f') | Right, ALT) => Self::Edit(GoToNextWord),
            _ => Self::Edit(to_input_request(&Event::Key(event))?),
        })
    }
}
