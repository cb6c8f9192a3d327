use std::io;
use std::time::Duration;

use rustix::termios::{self, OptionalActions, QueueSelector, Termios, Winsize};

/// Long enough for a program to notice a change of size.
const RESIZE_PAUSE: Duration = Duration::from_millis(150);

pub struct Settings(Termios);

impl Settings {
    pub fn current() -> io::Result<Self> {
        Ok(Self(termios::tcgetattr(io::stdin())?))
    }

    pub fn restore(&self) -> io::Result<()> {
        termios::tcsetattr(io::stdin(), OptionalActions::Drain, &self.0)?;
        Ok(termios::tcflush(io::stdin(), QueueSelector::IFlush)?)
    }
}

/// Makes the terminal obey colours and other escape codes, as this one always does.
pub fn enable_escape_codes() {}

/// Changes the width, and changes it back.
pub fn ask_for_redraw() -> io::Result<()> {
    let size = termios::tcgetwinsize(io::stdin())?;
    termios::tcsetwinsize(io::stdin(), Winsize { ws_col: size.ws_col.saturating_sub(1), ..size })?;
    std::thread::sleep(RESIZE_PAUSE);
    Ok(termios::tcsetwinsize(io::stdin(), size)?)
}
