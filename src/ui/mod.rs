//! Everything that reaches the terminal goes through here, and loses its control sequences on the way.

pub mod ask;
pub mod between_agents;
pub mod bundles;
pub mod errors;
pub mod events;
pub mod hosts;
mod json;
pub mod live;
pub mod markdown;
mod output;
pub mod pager;
pub mod preview;
pub mod progress;
pub mod resume;
pub mod sessions;
pub mod stdin;
pub mod style;
pub mod usage;
pub mod wrap;

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anstyle::Style;
use baton_os::shell::Shell;
use baton_session::text::printable;
use baton_state::{Color, Env, Settings};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use terminal_size::{Height, Width, terminal_size_of};
use unicode_width::UnicodeWidthStr;

pub use json::{to_indented_json, to_json};
pub use output::{Output, inline};

use crate::language::translated;
use output::Screen;

#[derive(Debug)]
pub struct Ui {
    stdout: Screen,
    stderr: Screen,
    /// Columns, if the output is a terminal.
    width: Option<usize>,
    pager: Vec<String>,
    home: String,
    now: Timestamp,
    /// Otherwise a closed pipe ends the command, which counts as success.
    pub outlasts_reader: bool,
}

impl Ui {
    pub fn new(env: &Env, settings: &Settings) -> Self {
        let has_color = |is_terminal: bool| match settings.color() {
            Color::Auto => is_terminal && env.var("NO_COLOR").is_none() && env.var("TERM") != Some("dumb"),
            Color::Always => true,
            Color::Never => false,
        };
        let is_terminal = io::stdout().is_terminal();
        let pager = match settings.pager() {
            _ if !is_terminal => "",
            "never" => "",
            "auto" => env.var("PAGER").unwrap_or("less"),
            command => command,
        };
        let columns = |size: Option<(Width, Height)>| size.map(|(width, _)| usize::from(width.0));
        let stdout =
            Screen { has_color: has_color(is_terminal), columns: columns(terminal_size_of(io::stdout())) };
        let stderr = Screen {
            has_color: has_color(io::stderr().is_terminal()),
            columns: columns(terminal_size_of(io::stderr())),
        };
        Self {
            stdout,
            stderr,
            width: is_terminal.then(|| stdout.columns.unwrap_or(80)),
            pager: Shell::USERS.split(pager).unwrap_or_default(),
            home: env.home().to_string_lossy().into_owned(),
            now: env.now(),
            outlasts_reader: false,
        }
    }

    /// For errors that come before the settings are known.
    pub fn plain() -> Self {
        let (pager, home, now) = (Vec::new(), String::new(), Timestamp::now());
        Self {
            stdout: Screen::default(),
            stderr: Screen::default(),
            width: None,
            pager,
            home,
            now,
            outlasts_reader: false,
        }
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    /// Columns, if stderr is a terminal.
    pub fn stderr_width(&self) -> Option<usize> {
        self.stderr.columns
    }

    pub fn has_color(&self) -> bool {
        self.stdout.has_color
    }

    pub fn stdout(&self) -> Output {
        self.output(io::stdout(), self.stdout)
    }

    /// For what goes with a question, when the result is JSON.
    pub fn stderr(&self) -> Output {
        self.output(io::stderr(), self.stderr)
    }

    fn output(&self, sink: impl Write + 'static, screen: Screen) -> Output {
        Output::to(
            if self.outlasts_reader { Box::new(output::IgnoreBrokenPipe(sink)) } else { Box::new(sink) },
            screen,
        )
    }

    /// Through the pager, if the output is a terminal.
    pub fn paged(&self, env: &Env) -> Output {
        Output::paged(env, &self.pager, self.stdout).unwrap_or_else(|| self.stdout())
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> io::Result<()> {
        let mut out = self.stdout();
        out.json(&to_json(value)?)?;
        out.line("")?;
        out.finish()
    }

    pub fn error(&self, message: &str) {
        self.diagnostic(style::FAILURE, translated!("label-error").as_deref().unwrap_or("error: "), message);
    }

    pub fn warn(&self, messages: &[String]) {
        for message in messages {
            self.diagnostic(
                style::WARNING,
                translated!("label-warning").as_deref().unwrap_or("warning: "),
                message,
            );
        }
    }

    pub fn hint(&self, message: &str) {
        self.diagnostic(style::ACCENT, translated!("label-hint").as_deref().unwrap_or("hint: "), message);
    }

    pub fn note(&self, message: &str) {
        self.diagnostic(Style::new(), "", message);
    }

    /// A note that is not wrapped.
    pub fn verbatim(&self, line: &str) {
        drop(writeln!(io::stderr(), "{}", printable(line)));
    }

    fn diagnostic(&self, style: Style, label: &str, message: &str) {
        let style = if self.stderr.has_color { style } else { Style::new() };
        let (message, indent) = (printable(message), label.width());
        let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
        let rows = wrap::rows(first, self.stderr.columns.map(|columns| columns.saturating_sub(indent)));
        let first = rows.join(&format!("\n{:indent$}", ""));
        // With stderr gone there is nowhere left to say so.
        drop(writeln!(io::stderr(), "{style}{label}{style:#}{first}{rest}"));
    }

    /// `2h ago`, or the date of anything older than a month.
    pub fn age(&self, time: Option<Timestamp>) -> String {
        let Some(time) = time else { return String::new() };
        let ago = |count: i64, unit: &str| {
            translated!("ago", count = count, unit = unit).unwrap_or_else(|| format!("{count}{unit} ago"))
        };
        match self.now.duration_since(time).as_mins() {
            -1..1 => translated!("just-now").unwrap_or_else(|| "just now".to_owned()),
            minutes @ 1..60 => ago(minutes, "m"),
            minutes @ 60..1_440 => ago(minutes / 60, "h"),
            minutes @ 1_440..44_640 => ago(minutes / 1_440, "d"),
            _ => time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d").to_string(),
        }
    }

    pub fn path(&self, path: &Path) -> String {
        self.tilde(&path.to_string_lossy())
    }

    /// `path` with `~` for the home.
    pub fn tilde(&self, path: &str) -> String {
        baton_session::path::with_tilde(path, &self.home)
    }
}
