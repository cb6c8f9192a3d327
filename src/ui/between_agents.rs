//! What `baton run` shows while no agent has the terminal. It all goes to stderr, since stdout is the agents'.

use std::io;
use std::time::{Duration, Instant};

use baton_app::AppError;
use baton_app::resume::Resumed;
use baton_app::run::RunScreen;
use jiff::Timestamp;
use ratatui::crossterm::cursor::{MoveTo, MoveToColumn, RestorePosition, SavePosition};
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind};
use ratatui::crossterm::style::{Attribute, Print, SetAttribute};
use ratatui::crossterm::terminal::{self, Clear, ClearType};
use ratatui::crossterm::{Command, execute};

use super::sessions::fit;
use super::{ask, resume, style};
use crate::Context;

const TICK: Duration = Duration::from_millis(250);
const ERASE_LINE: Clear = Clear(ClearType::CurrentLine);

impl RunScreen for Context {
    fn say(&self, news: &str) {
        let mut out = self.ui.stderr();
        drop(out.hanging(&[(style::ACCENT, "baton: ")], style::HEADING, news).and_then(|()| out.finish()));
    }

    fn resumed(&self, resumed: &Resumed) -> Result<(), AppError> {
        self.ui.warn(&resumed.warnings);
        let mut out = self.ui.stderr();
        resume::outcome(&self.ui, &mut out, resumed)?;
        Ok(out.finish()?)
    }

    fn wait(&self, action: &str, end: Timestamp, takes_keys: bool) -> Result<bool, AppError> {
        // The clock is read again and again, because a sleep does not count the time that the machine sleeps.
        let left = || Duration::try_from(end.duration_since(Timestamp::now())).ok();
        if !takes_keys || !ask::is_possible() {
            while let Some(left) = left() {
                std::thread::sleep(left.min(Duration::from_secs(1)));
            }
            return Ok(true);
        }
        let (_raw, mut key) = (RawMode::enter()?, None);
        while let Some(left) = left().filter(|_| key.is_none()) {
            draw(MoveToColumn(0), &format!("{action} in {}. Press any key to stop.", clock(left)))?;
            key = next_key(left.min(TICK))?;
        }
        draw(MoveToColumn(0), "")?;
        Ok(key.is_none())
    }

    fn show_over_agent(&self, news: &str) {
        let show = || {
            let last_row = MoveTo(0, terminal::size()?.1.saturating_sub(1));
            let (plain, reverse) = (SetAttribute(Attribute::Reset), SetAttribute(Attribute::Reverse));
            execute!(io::stderr(), SavePosition, plain, reverse)?;
            draw(last_row, &format!(" baton: {news} "))?;
            execute!(io::stderr(), plain, RestorePosition)
        };
        drop(show());
    }
}

/// For a signal that ends baton during a countdown.
pub fn leave_raw_mode() {
    drop(terminal::disable_raw_mode());
}

struct RawMode;

impl RawMode {
    /// Keys that were pressed earlier were not meant for baton.
    fn enter() -> io::Result<Self> {
        let entered = terminal::enable_raw_mode().map(|()| Self)?;
        while event::poll(Duration::ZERO)? {
            event::read()?;
        }
        Ok(entered)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        leave_raw_mode();
    }
}

fn draw(place: impl Command, line: &str) -> io::Result<()> {
    let columns =
        terminal::size().ok().filter(|(columns, _)| *columns > 1).map_or(80, |size| usize::from(size.0));
    execute!(io::stderr(), place, ERASE_LINE, Print(fit(line, columns - 1)))
}

/// The terminal's own reports, such as those of focus and the mouse, are not keys.
fn next_key(limit: Duration) -> io::Result<Option<KeyCode>> {
    let began = Instant::now();
    while event::poll(limit.saturating_sub(began.elapsed()))? {
        match event::read()? {
            Event::Key(key) if key.kind == KeyEventKind::Press => return Ok(Some(key.code)),
            _ => {}
        }
    }
    Ok(None)
}

/// `5 s`, or `1:59:03`.
fn clock(left: Duration) -> String {
    match left.as_secs() + 1 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds => format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
    }
}
