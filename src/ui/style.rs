//! Only the 16 named colours, so that the user's theme decides how they look.

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const ID: Style = AnsiColor::Yellow.on_default();
pub const USER: Style = AnsiColor::Green.on_default().bold();
pub const AGENT: Style = AnsiColor::Magenta.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const FAILURE: Style = AnsiColor::Red.on_default().bold();
pub const MATCH: Style = AnsiColor::Red.on_default().bold();
