//! The terminal on standard input, which a child may leave in any state.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use rustix::termios::{self, OptionalActions, QueueSelector, Termios, Winsize};

/// Turns off what a full-screen program turns on.
const RESET: &str = concat!(
    "\x1b[?2026l",                                    // synchronised output
    "\x1b[<u\x1b[?1047l\x1b[<u\x1b[>4;0m",            // the other screen, and each screen's key reports
    "\x1b[?1000;1002;1003;1004;1006;1007;2004;2031l", // reports of the mouse, focus, pasting and the theme
    "\x1b[r\x1b[0m\x1b[0 q\x1b[?7;25h",               // margins, colours, wrapping and the cursor
    "\x1b[999;1H\r\n",                                // a free line below whatever is on the screen
);
/// Long enough for a program to notice a change of size.
const RESIZE_PAUSE: Duration = Duration::from_millis(150);

/// With the settings that it had when this was made.
pub struct Terminal(Termios);

impl Terminal {
    /// `None` unless both standard input and standard error are a terminal.
    pub fn remember() -> Option<Self> {
        termios::tcgetattr(io::stdin()).ok().filter(|_| io::stderr().is_terminal()).map(Self)
    }

    /// Also discards what was typed for the child, and the terminal's answers to it.
    pub fn restore(&self) -> io::Result<()> {
        io::stderr().write_all(RESET.as_bytes())?;
        termios::tcsetattr(io::stdin(), OptionalActions::Drain, &self.0)?;
        Ok(termios::tcflush(io::stdin(), QueueSelector::IFlush)?)
    }

    /// Makes the program that has the terminal draw its screen again, by changing the width and changing it back.
    pub fn ask_for_redraw(&self) -> io::Result<()> {
        let size = termios::tcgetwinsize(io::stdin())?;
        termios::tcsetwinsize(io::stdin(), Winsize { ws_col: size.ws_col.saturating_sub(1), ..size })?;
        std::thread::sleep(RESIZE_PAUSE);
        Ok(termios::tcsetwinsize(io::stdin(), size)?)
    }
}
