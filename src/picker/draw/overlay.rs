//! The boxes that open over the list: help, the agents, and a question.

use baton_agents::Agent;
use ratatui::Frame;
use ratatui::layout::Constraint::Length;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph, Wrap};

use super::cells;
use crate::picker::keys::HELP;
use crate::picker::state::{Mode, State};
use crate::tui::look::{BOLD, DIM, Look, PLAIN, SELECTED, span};

/// The columns inside a box, if the terminal has them.
const COLUMNS: u16 = 48;

pub fn draw(frame: &mut Frame<'_>, state: &State, look: &Look<'_>) {
    match &state.mode {
        Mode::Browsing | Mode::Checking | Mode::Reading(_) => {}
        Mode::Help => {
            let line = |(key, does)| Line::from(vec![span(&format!("{key:11}"), BOLD), span(does, PLAIN)]);
            boxed(frame, "Keys", HELP.map(line).into(), 0, look);
        }
        Mode::Menu { selected, problem } => {
            let problem = problem.iter().flat_map(|problem| problem.lines().chain([""]));
            let mut lines: Vec<Line<'_>> = problem.map(|line| span(line, look.warning()).into()).collect();
            let focus = lines.len() + selected;
            lines.extend(agents(state, *selected, look));
            boxed(frame, "Continue in", lines, focus, look);
        }
        Mode::Gone { directory, .. } => {
            let lines = [
                span("The session was started in", PLAIN),
                span(&look.ui.tilde(directory), look.warning()),
                span("", PLAIN),
                span("Continue a copy of it here instead?", PLAIN),
                span(&look.cwd, BOLD),
            ];
            boxed(frame, "That directory is gone", lines.map(Line::from).into(), 0, look);
        }
    }
}

fn agents(state: &State, selected: usize, look: &Look<'_>) -> Vec<Line<'static>> {
    let own = state.rows.current().and_then(|row| Agent::named(&row.session.agent));
    let line = |(index, agent): (usize, Agent)| {
        let (style, note) = match (state.missing.contains(&agent), own == Some(agent)) {
            (true, _) => (DIM, "not installed"),
            _ if state.limited.contains(&agent) => (DIM, "at its limit"),
            (false, true) => (look.agent(agent.name()), "resume"),
            (false, false) => (look.agent(agent.name()), "hand over"),
        };
        let (sign, style, note_style) =
            if index == selected { ('>', SELECTED, SELECTED) } else { (' ', style, DIM) };
        let name = format!("{sign} {} {:13}", index + 1, agent.label());
        Line::from(vec![span(&name, style), span(&format!("{note:13}"), note_style)])
    };
    Agent::writable().enumerate().map(line).collect()
}

/// Line `focus` stays in view in a terminal that is too short for all.
fn boxed(frame: &mut Frame<'_>, title: &str, lines: Vec<Line<'_>>, focus: usize, look: &Look<'_>) {
    let screen = frame.area();
    let title = span(&format!(" {title} "), look.accent());
    let block =
        Block::bordered().border_type(BorderType::Rounded).padding(Padding::horizontal(1)).title(title);
    let columns = COLUMNS.min(block.inner(screen).width);
    let wrapped =
        |lines: &[Line<'_>]| Paragraph::new(lines.to_vec()).wrap(Wrap { trim: false }).line_count(columns);
    let area = screen.centered(Length(columns + 4), Length(cells(wrapped(&lines) + 2)));
    let top = cells(wrapped(&lines[..=focus])).saturating_sub(block.inner(area).height);
    // A wide character that starts just left of the box would cover its edge.
    let cleared = Rect { x: area.x.saturating_sub(1), width: area.width + 2, ..area };
    frame.render_widget(Clear, cleared.intersection(screen));
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }).scroll((top, 0)).block(block), area);
}
