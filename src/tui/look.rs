//! Styles, and the words for places. Only the 16 named colours; nothing depends on colour alone.

use std::path::Path;

use baton_agents::Agent;
use baton_history::Snippet;
use baton_session::text::printable;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use crate::ui::{Ui, sessions};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();
pub const SELECTED: Style = Style::new().reversed().bold();

const AGENT_COLORS: [Color; 5] = [Color::Yellow, Color::Green, Color::Magenta, Color::Blue, Color::Cyan];

pub struct Look<'a> {
    pub ui: &'a Ui,
    has_color: bool,
    /// The root of this project.
    pub project: String,
    pub cwd: String,
}

impl<'a> Look<'a> {
    pub fn new(ui: &'a Ui, has_color: bool, project: &Path, cwd: &Path) -> Self {
        let name = |path: &Path| ui.tilde(&path.to_string_lossy());
        Self { ui, has_color, project: name(project), cwd: name(cwd) }
    }

    fn color(&self, color: Color) -> Style {
        if self.has_color { PLAIN.fg(color) } else { PLAIN }
    }

    pub fn accent(&self) -> Style {
        self.color(Color::Cyan).bold()
    }

    pub fn warning(&self) -> Style {
        self.color(Color::Yellow).bold()
    }

    pub fn agent(&self, name: &str) -> Style {
        let mut colors = Agent::ALL.iter().zip(AGENT_COLORS.into_iter().cycle());
        colors.find(|(agent, _)| agent.name() == name).map_or(PLAIN, |(_, color)| self.color(color))
    }

    /// At most `columns` of it, with the matches marked and the rest in `style`.
    pub fn snippet(&self, snippet: &Snippet, columns: usize, style: Style) -> Vec<Span<'static>> {
        let marked = if self.has_color { self.color(Color::Red).bold() } else { BOLD.underlined() };
        let pieces = sessions::fit_snippet(snippet, columns);
        pieces.iter().map(|(text, is_match)| span(text, if *is_match { marked } else { style })).collect()
    }
}

/// All text reaches the screen through this, and loses its control sequences on the way.
pub fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(printable(text).replace('\t', "    ").replace('\n', " "), style)
}
