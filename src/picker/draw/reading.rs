//! A session that is open for reading.

use baton_session::Session;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use crate::picker::reader::Reader;
use crate::picker::state::Viewport;
use crate::tui::look::{BOLD, DIM, Look, PLAIN, span};
use crate::ui::sessions::{self, fit};

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    session: &Session,
    reader: &mut Reader,
    viewport: &mut Viewport,
    look: &Look<'_>,
) {
    let [title, body] = Layout::vertical([Length(1), Fill(1)]).areas(area);
    let (height, width) = (usize::from(body.height), usize::from(body.width));
    viewport.reader_page = height.saturating_sub(1);
    reader.top = reader.top.min(reader.lines().len().saturating_sub(height));
    let (lines, top) = (reader.lines(), reader.top);
    let place = match (lines.get(top), lines.last()) {
        (Some(first), Some(last)) => format!(" · event {} of {}", first.position, last.position),
        _ => String::new(),
    };
    let facts = format!(" · {}{place}", session.short_reference());
    let label = fit(&sessions::label(session), width.saturating_sub(facts.chars().count()));
    frame.render_widget(Line::from(vec![span(&label, look.accent()), span(&facts, DIM)]), title);
    match &reader.lines {
        None => frame.render_widget(span("Reading…", DIM), body),
        Some(Err(reason)) => frame.render_widget(span(reason, look.warning()), body),
        Some(Ok(_)) => {}
    }
    for (line, area) in lines.iter().skip(top).zip(body.rows()) {
        let style = if line.is_heading { BOLD } else { PLAIN };
        frame.render_widget(Line::from(look.snippet(&line.text, usize::MAX, style)), area);
    }
}
