//! From the state to a frame: the layout, and the lines above and below the list.

mod list;
mod overlay;
mod preview;
mod reading;

use baton_agents::Agent;
use baton_history::{MAX_WORDS, Query};
use baton_session::text::count;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Borders, Paragraph, Wrap};

use crate::args::FilterArgs;
use crate::tui::look::{BOLD, DIM, Look, PLAIN, span};

use super::message::Indexing;
use super::state::{Mode, State};

/// With so many columns the preview is beside the list; else with so many lines, below it.
const WIDE: u16 = 110;
const TALL: u16 = 14;
const BAR_COLUMNS: usize = 16;

pub fn draw(frame: &mut Frame<'_>, state: &mut State, look: &Look<'_>) {
    let area = frame.area();
    let from = |height: u16| Length(u16::from(area.height >= height));
    let [top, status, body, bottom] = Layout::vertical([from(1), from(3), Fill(1), from(6)]).areas(area);
    state.viewport.columns = area.width.into();
    frame.render_widget(hints(state, look, bottom.width.into()), bottom);
    if let (Mode::Reading(reader), Some(row)) = (&mut state.mode, state.rows.current()) {
        return reading::draw(frame, top.union(body), &row.session, reader, &mut state.viewport, look);
    }
    prompt(frame, top, state, look);
    frame.render_widget(status_line(state, look, status.width.into()), status);
    if state.rows.current().is_none() {
        let text = Paragraph::new(nothing(state, look)).wrap(Wrap { trim: false });
        frame.render_widget(text, body.inner(Margin::new(2, u16::from(body.height > 8))));
    } else if body.width >= WIDE {
        let [left, right] = Layout::horizontal([Fill(1), Percentage(45)]).areas(body);
        list::draw(frame, left, state, look);
        preview::draw(frame, right, Borders::LEFT, state, look);
    } else if body.height >= TALL {
        let [upper, lower] = Layout::vertical([Fill(1), Percentage(50)]).areas(body);
        list::draw(frame, upper, state, look);
        preview::draw(frame, lower, Borders::TOP, state, look);
    } else {
        list::draw(frame, body, state, look);
    }
    overlay::draw(frame, state, look);
}

fn prompt(frame: &mut Frame<'_>, area: Rect, state: &State, look: &Look<'_>) {
    let [sign, field] = Layout::horizontal([Length(2), Fill(1)]).areas(area);
    frame.render_widget(span(">", look.accent()), sign);
    let input = &state.input;
    let scroll = input.visual_scroll(usize::from(field.width.saturating_sub(1)));
    let text = match input.value() {
        "" => span("Type to search every agent's sessions", DIM),
        typed => span(typed, BOLD),
    };
    frame.render_widget(Paragraph::new(text).scroll((0, cells(scroll))), field);
    if matches!(state.mode, Mode::Browsing | Mode::Checking) && !field.is_empty() {
        let column = cells(input.visual_cursor().saturating_sub(scroll)).min(field.width - 1);
        frame.set_cursor_position((field.x + column, field.y));
    }
}

/// What matters most is on the left, where a narrow terminal does not cut it off.
fn status_line(state: &State, look: &Look<'_>, columns: usize) -> Line<'static> {
    let answer = &state.rows.answer;
    let found = count(answer.rows.len(), "session");
    let summary = match (state.is_searching(), state.is_stale(), answer.has_more) {
        (true, true, _) => "searching…".to_owned(),
        (true, false, true) => format!("best {found}"),
        (false, true, _) => "listing…".to_owned(),
        (false, false, true) => format!("newest {found}, listing…"),
        (_, false, false) => found,
    };
    let is_cut = Query::words(state.input.value()).is_some_and(|query| query.is_cut());
    let warn = |is_so: bool, text: String| is_so.then(|| span(&text, look.warning()));
    let minutes =
        FilterArgs::take_from(state.input.value()).ok().and_then(|(args, _)| args.bare_minutes().next());
    let parts = [
        minutes.map(|(_, n)| {
            span(
                &format!("{n}m is {}, and {n}mo is {}", count(n, "minute"), count(n, "month")),
                look.warning(),
            )
        }),
        warn(answer.unindexed > 0, format!("partial: {} not indexed", answer.unindexed)),
        answer
            .searched_for
            .as_ref()
            .map(|relaxed| span(&format!("no exact matches; {relaxed}"), look.warning())),
        Some(span(&summary, DIM)),
        warn(is_cut, format!("first {MAX_WORDS} words only")),
        warn(!state.warnings.is_empty(), format!("{} on exit", count(state.warnings.len(), "warning"))),
    ];
    let separated = parts.into_iter().flatten().flat_map(|part| [span(" · ", DIM), part]).skip(1);
    let mut line: Line<'_> = [span("  ", PLAIN)].into_iter().chain(separated).collect();
    line.push_span(" ");
    let room = columns.saturating_sub(line.width());
    let progress = progress(state.indexing, look, room);
    line.push_span(span(&"─".repeat(room.saturating_sub(progress.iter().map(Span::width).sum())), DIM));
    line.extend(progress);
    line
}

fn progress(indexing: Indexing, look: &Look<'_>, room: usize) -> Vec<Span<'static>> {
    match indexing {
        Indexing::Starting | Indexing::Ended => Vec::new(),
        Indexing::Waiting => vec![span(" another baton is indexing ", DIM)],
        Indexing::Percent(percent) => {
            let (label, figure) = (" indexing ", format!("{percent:>3}% "));
            let columns = room.saturating_sub(label.len() + figure.len()).min(BAR_COLUMNS);
            let done = columns * usize::from(percent) / 100;
            let (full, empty) = ("█".repeat(done), "░".repeat(columns - done));
            vec![span(label, DIM), span(&full, look.accent()), span(&empty, DIM), span(&figure, DIM)]
        }
    }
}

fn hints(state: &State, look: &Look<'_>, columns: usize) -> Line<'static> {
    if state.is_waiting() && !state.is_stale() {
        return span("  Resuming the best one once all are known. An arrow key cancels.", look.warning())
            .into();
    }
    let help = (if state.input.value().is_empty() { "?" } else { "F1" }, "help");
    let mut keys = match state.mode {
        Mode::Browsing | Mode::Checking if state.rows.current().is_none() => vec![help, ("Esc", "quit")],
        Mode::Browsing | Mode::Checking => {
            vec![
                ("Enter", "resume"),
                ("Tab", "continue in another agent"),
                ("^R", "read"),
                help,
                ("Esc", "quit"),
            ]
        }
        Mode::Reading(ref reader) => {
            let output = ("t", if reader.is_full { "shorten output" } else { "all output" });
            let matches = state.is_searching().then_some(("n N", "matches"));
            [("Esc", "back"), output].into_iter().chain(matches).chain([("Enter", "resume")]).collect()
        }
        Mode::Help => vec![("Any key", "back")],
        Mode::Menu { .. } => vec![("Enter", "continue"), ("Esc", "back")],
        Mode::Gone { .. } => vec![("Enter", "continue here"), ("Esc", "back")],
    };
    let line = |keys: &[(&str, &str)]| -> Line<'static> {
        let hint = |(key, does): &(&str, &str)| [span(&format!("  {key} "), look.accent()), span(does, DIM)];
        keys.iter().flat_map(hint).collect()
    };
    if line(&keys).width() > columns {
        keys.iter_mut().filter(|(key, _)| *key == "Tab").for_each(|(_, does)| *does = "agent");
    }
    while line(&keys).width() > columns {
        // Help names every other key, so it goes after those that follow Tab.
        let last_other = keys.iter().rposition(|key| *key != help).filter(|index| *index > 1);
        keys.remove(last_other.unwrap_or(keys.len() - 1));
    }
    line(&keys)
}

/// What stands in place of an empty list.
fn nothing(state: &State, look: &Look<'_>) -> Vec<Line<'static>> {
    let text = |heading: &str, lines: &[&str]| {
        let lines = lines.iter().map(|line| span(line, PLAIN));
        [span(heading, look.accent()), span("", PLAIN)].into_iter().chain(lines).map(Line::from).collect()
    };
    if state.listing.as_ref().is_some_and(|listing| listing.rows.is_empty()) {
        let agents: Vec<&str> = Agent::ALL.iter().map(|agent| agent.label()).collect();
        let found = format!("baton found none from {}.", agents.join(", "));
        let lines = [
            found.as_str(),
            "Work in one of them, and its sessions appear here with no set-up.",
            "",
            "To see a handoff now, with no agent installed, run `baton demo`.",
        ];
        text("No sessions yet", &lines)
    } else if let Some(reason) = &state.invalid {
        text(
            "That filter cannot be used",
            &[reason, "", "Examples: agent:codex project:shop since:monday until:2w"],
        )
    } else if state.is_stale() {
        Vec::new()
    } else if state.rows.answer.unindexed > 0 {
        text("No matches so far", &["Not every session is indexed yet."])
    } else if FilterArgs::take_from(state.input.value()).is_ok_and(|(_, words)| words.is_empty()) {
        text("No matches", &["No session passes these filters."])
    } else {
        text("No matches", &["A session must hold every word. Try fewer, or only the start of one."])
    }
}

fn cells(number: usize) -> u16 {
    u16::try_from(number).unwrap_or(u16::MAX)
}
