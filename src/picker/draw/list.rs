//! The sessions, under a heading for each group.

use std::sync::Arc;

use baton_app::sessions::{RowGroup, TaskRow};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use crate::picker::state::State;
use crate::tui::look::{DIM, Look, PLAIN, SELECTED, span};
use crate::ui::sessions::{self, fit};

/// With so many lines, a hit has its best match under it.
const ROOM_FOR_SNIPPETS: usize = 16;
/// With fewer, only sessions are shown.
const ROOM_FOR_HEADINGS: usize = 4;
/// Other columns give way until the title has so many.
const TITLE_COLUMNS: usize = 18;

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Heading(RowGroup),
    Session(usize),
    Snippet(usize),
}

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &mut State, look: &Look<'_>) {
    let (height, width) = (usize::from(area.height), usize::from(area.width));
    let (rows, selected) = (&state.rows.answer.rows, state.rows.selected);
    let items = items(rows, height);
    let at = items.iter().position(|item| *item == Item::Session(selected)).unwrap_or(0);
    // A line on each side stays in view: the heading, the snippet, or the next session.
    let margin = usize::from(height >= 3);
    let top =
        state.viewport.list_top.min(at.saturating_sub(margin)).max((at + margin + 1).saturating_sub(height));
    let top = top.min(items.len().saturating_sub(height));
    state.viewport.list_top = top;
    state.viewport.list_page = (height * rows.len() / items.len().max(1)).saturating_sub(1);

    let columns = Columns::of(rows, look, width);
    for (item, area) in items.iter().skip(top).zip(area.rows()) {
        let line = match *item {
            Item::Heading(group) => heading(group, look, width),
            Item::Session(index) => columns.line(&rows[index], index == selected, look),
            Item::Snippet(index) => {
                let snippet = look.snippet(&rows[index].matches[0].snippet, width.saturating_sub(5), DIM);
                [span("    ", PLAIN)].into_iter().chain(snippet).collect()
            }
        };
        frame.render_widget(line, area);
    }
}

fn items(rows: &[Arc<TaskRow>], height: usize) -> Vec<Item> {
    let (mut items, mut group) = (Vec::new(), None);
    for (index, row) in rows.iter().enumerate() {
        if group.replace(row.group) != Some(row.group) && height >= ROOM_FOR_HEADINGS {
            items.push(Item::Heading(row.group));
        }
        items.push(Item::Session(index));
        if height >= ROOM_FOR_SNIPPETS && !row.matches.is_empty() && row.group != RowGroup::Repeat {
            items.push(Item::Snippet(index));
        }
    }
    items
}

fn heading(group: RowGroup, look: &Look<'_>, width: usize) -> Line<'static> {
    let (name, detail) = match group {
        RowGroup::Named => ("With this id", ""),
        RowGroup::Here => ("This project", look.project.as_str()),
        RowGroup::Elsewhere => ("Other projects", ""),
        RowGroup::Repeat => ("The same text is also in", ""),
    };
    let detail = fit(detail, width.saturating_sub(name.len() + 3));
    Line::from(vec![span(name, look.accent()), span(&format!("  {detail}"), DIM)])
}

/// Widths. A column that has no room is 0.
struct Columns {
    agent: usize,
    age: usize,
    project: usize,
    title: usize,
}

impl Columns {
    fn of(rows: &[Arc<TaskRow>], look: &Look<'_>, width: usize) -> Self {
        let agent = rows.iter().map(|row| row.session.agent.len()).max().unwrap_or(0);
        let oldest = rows.iter().filter_map(|row| row.session.updated_at).min();
        let age = look.ui.age(oldest).len().max("just now".len());
        let project = rows.iter().map(|row| sessions::project(&row.session).width()).max().unwrap_or(0);
        let mut title = width.saturating_sub(3);
        let [agent, age, project] = [agent, age, project.min(width / 5)].map(|wanted| {
            let has_room = title >= TITLE_COLUMNS + wanted + 2;
            title -= if has_room { wanted + 2 } else { 0 };
            if has_room { wanted } else { 0 }
        });
        Self { agent, age, project, title }
    }

    fn line(
        &self,
        TaskRow { session, is_under_task, .. }: &TaskRow,
        is_selected: bool,
        look: &Look<'_>,
    ) -> Line<'static> {
        let cell = |text: &str, columns: usize, style: Style| {
            let text = fit(text, columns);
            let padded = format!("{text}{}", " ".repeat((columns + 2).saturating_sub(text.width())));
            (columns > 0).then(|| span(&padded, if is_selected { PLAIN } else { style }))
        };
        let title =
            if *is_under_task { sessions::Row::UnderTask(session) } else { sessions::Row::Task(session) }
                .label();
        let cells = [
            Some(span(if is_selected { "> " } else { "  " }, PLAIN)),
            cell(&session.agent, self.agent, look.agent(&session.agent)),
            cell(&look.ui.age(session.updated_at), self.age, DIM),
            cell(&sessions::project(session), self.project, DIM),
            Some(span(&fit(&title, self.title), PLAIN)),
        ];
        Line::from_iter(cells.into_iter().flatten()).style(if is_selected { SELECTED } else { PLAIN })
    }
}
