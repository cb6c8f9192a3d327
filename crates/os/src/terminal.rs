//! The terminal on standard input, which a child may leave in any state.

use std::io::{self, IsTerminal, Write};

use crate::system::terminal::Settings;
pub use crate::system::terminal::enable_escape_codes;

/// Turns off what a full-screen program turns on.
const RESET: &str = concat!(
    "\x1b[?2026l",                                    // synchronised output
    "\x1b[<u\x1b[?1047l\x1b[<u\x1b[>4;0m",            // the other screen, and each screen's key reports
    "\x1b[?1000;1002;1003;1004;1006;1007;2004;2031l", // reports of the mouse, focus, pasting and the theme
    "\x1b[r\x1b[0m\x1b[0 q\x1b[?7;25h",               // margins, colours, wrapping and the cursor
    "\x1b[999;1H\r\n",                                // a free line below whatever is on the screen
);

/// With the settings that it had when this was made.
pub struct Terminal(Settings);

impl Terminal {
    /// `None` unless both standard input and standard error are a terminal.
    pub fn remember() -> Option<Self> {
        Settings::current().ok().filter(|_| io::stderr().is_terminal()).map(Self)
    }

    /// Also discards what was typed for the child, and the terminal's answers to it.
    pub fn restore(&self) -> io::Result<()> {
        enable_escape_codes();
        io::stderr().write_all(RESET.as_bytes())?;
        self.0.restore()
    }

    /// Makes the program that has the terminal draw its screen again.
    pub fn ask_for_redraw(&self) -> io::Result<()> {
        crate::system::terminal::ask_for_redraw()
    }
}
