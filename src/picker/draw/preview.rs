//! The selected session: what it is, why it matched, and where it stands.

use baton_app::sessions::TaskRow;
use baton_history::Match;
use baton_session::text::{count, printable};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Padding, Paragraph, Wrap};

use super::cells;
use crate::picker::message::Sections;
use crate::picker::state::State;
use crate::tui::look::{BOLD, DIM, Look, PLAIN, span};
use crate::ui::sessions::{self, fit};

/// With fewer lines, none is spent on a gap.
const ROOM_FOR_GAPS: u16 = 16;

pub fn draw(frame: &mut Frame<'_>, area: Rect, border: Borders, state: &mut State, look: &Look<'_>) {
    let Some(row) = state.rows.current() else { return };
    let block = Block::new().borders(border).border_style(DIM).padding(Padding::new(2, 1, 0, 0));
    let inner = block.inner(area);
    if inner.is_empty() {
        return;
    }
    let brief = state.briefs.get(&row.session.reference());
    let mut lines = lines(row, brief, look, inner.width.into());
    lines.retain(|line| inner.height >= ROOM_FOR_GAPS || line.width() > 0);
    let text = Paragraph::new(lines).wrap(Wrap { trim: false });
    let (length, mut height) = (text.line_count(inner.width), usize::from(inner.height));
    // Where there is no rule to write on, the note that there is more takes a line.
    let has_rule = border == Borders::TOP;
    height = height.saturating_sub(usize::from(length > height && !has_rule));
    let top = state.viewport.preview_top.min(length.saturating_sub(height));
    (state.viewport.preview_top, state.viewport.preview_page) = (top, height.saturating_sub(1));

    frame.render_widget(block, area);
    frame.render_widget(text.scroll((cells(top), 0)), Rect { height: cells(height), ..inner });
    if length > height {
        let note = span(&format!(" {}-{} of {length} · ^F ^B scroll ", top + 1, top + height), DIM);
        let y = if has_rule { area.y } else { area.bottom() - 1 };
        frame.render_widget(Line::from(note).right_aligned(), Rect { y, height: 1, ..inner });
    }
}

fn lines(row: &TaskRow, brief: Option<&Sections>, look: &Look<'_>, width: usize) -> Vec<Line<'static>> {
    let session = &row.session;
    let facts = [
        Some(session.short_id().to_owned()),
        session.cwd.as_deref().map(|cwd| look.ui.tilde(cwd)),
        session.branch.clone(),
    ];
    let facts: String = facts.iter().flatten().map(|fact| format!(" · {fact}")).collect();
    let mut lines = vec![
        span(&fit(&sessions::label(session), width), BOLD).into(),
        Line::from(vec![span(&session.agent, look.agent(&session.agent)), span(&facts, DIM)]),
    ];
    if session.is_subagent {
        lines.push(span("A subagent: Enter resumes the session that started it.", DIM).into());
    }
    if !row.others.is_empty() {
        lines.push(
            span(&format!("^O shows or hides the task's {}.", count(row.others.len(), "other session")), DIM)
                .into(),
        );
    }
    let heading = |text: &str| [Line::default(), span(text, look.accent()).into()];
    if !row.matches.is_empty() {
        lines.extend(heading("Matches"));
    }
    for Match { position, field, snippet, .. } in &row.matches {
        let label = span(&format!("{} {position}: ", field.name()), DIM);
        let snippet = look.snippet(snippet, (2 * width).saturating_sub(label.width() + width / 4), PLAIN);
        lines.push([label].into_iter().chain(snippet).collect());
    }
    match brief {
        None => lines.extend([Line::default(), span("Reading…", DIM).into()]),
        Some(Err(reason)) => lines.extend([Line::default(), span(reason, look.warning()).into()]),
        Some(Ok(sections)) => {
            for (name, text) in sections {
                lines.extend(heading(name));
                lines.extend(printable(text).trim().lines().map(|line| span(line.trim_end(), PLAIN).into()));
            }
        }
    }
    lines
}
