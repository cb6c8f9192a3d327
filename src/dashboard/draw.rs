//! Draws the dashboard.

use baton_app::hosts::LinkedHost;
use baton_app::setup::ServiceStatus;
use baton_live::protocol::{Activity, LiveSession, Message, MessageKind, short_host};
use baton_session::id;
use baton_session::text::count;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, HighlightSpacing, Paragraph, Row, Table, TableState, Wrap};
use tui_input::Input;

use super::state::{Panel, Question, State};
use crate::tui::look::{BOLD, DIM, Look, PLAIN, SELECTED, span};
use crate::ui::{hosts, live, wrap};

const MAX_CONFLICTS: usize = 3;
const MAX_HOST_ROWS: usize = 6;
/// Of a column that is not the last.
const MAX_COLUMNS: usize = 32;
/// A window with fewer columns or rows than these shows only what matters most.
const NARROW: u16 = 76;
const LOW: u16 = 12;

pub fn draw(frame: &mut Frame<'_>, state: &State, look: &Look<'_>, now: Timestamp) {
    let mut conflicts = live::conflicts(state.sessions.as_deref().unwrap_or_default());
    conflicts.truncate(MAX_CONFLICTS);
    let (has_feed, is_low) = (!state.followed.is_empty(), frame.area().height < LOW);
    let session_rows = (state.rows().len().max(1) as u16 + 1).min(frame.area().height / 3);
    let [warnings, sessions, feed, hosts, service, footer] = Layout::vertical([
        Length(conflicts.len() as u16),
        if has_feed { Length(session_rows) } else { Fill(1) },
        if has_feed { Fill(1) } else { Length(0) },
        Length(if is_low && state.panel != Panel::Hosts {
            0
        } else {
            state.peers().len().clamp(1, MAX_HOST_ROWS) as u16 + 1
        }),
        Length(if is_low { 0 } else { 2 }),
        Length(2),
    ])
    .areas(frame.area());
    let conflicts = conflicts.iter().map(|line| Line::from(span(&format!("! {line}"), look.warning())));
    frame.render_widget(Paragraph::new(Vec::from_iter(conflicts)), warnings);
    draw_sessions(frame, sessions, state, look, now);
    draw_feed(frame, feed, state, look);
    draw_hosts(frame, hosts, state, look);
    let status = state.service.as_ref().map(service_line).unwrap_or_default();
    frame.render_widget(Paragraph::new(span(&status, PLAIN)).block(section("Service", "", look)), service);
    draw_footer(frame, footer, state, look);
}

fn section(name: &str, detail: &str, look: &Look<'_>) -> Block<'static> {
    let detail = if detail.is_empty() { " ".to_owned() } else { format!("  {detail} ") };
    Block::new()
        .borders(Borders::TOP)
        .border_style(DIM)
        .title(vec![span(name, look.accent().not_dim()), span(&detail, DIM)])
}

/// The last column takes the room that the others leave.
fn draw_table<const N: usize>(
    frame: &mut Frame<'_>,
    area: Rect,
    rows: Vec<[Span<'_>; N]>,
    selected: Option<usize>,
) {
    let width =
        |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(MAX_COLUMNS);
    let widths: Vec<_> = (0..N - 1).map(|column| Length(width(column) as u16)).chain([Fill(1)]).collect();
    let table =
        Table::new(rows.into_iter().map(Row::new), widths).column_spacing(2).row_highlight_style(SELECTED);
    let table = table.highlight_symbol("> ").highlight_spacing(HighlightSpacing::Always);
    frame.render_stateful_widget(table, area, &mut TableState::new().with_selected(selected));
}

fn draw_sessions(frame: &mut Frame<'_>, area: Rect, state: &State, look: &Look<'_>, now: Timestamp) {
    let rows = state.rows();
    let waiting = rows.iter().filter(|each| each.state == Activity::Waiting).count();
    let block = section(
        "Sessions",
        &if waiting > 0 { format!("{waiting} waiting for you") } else { String::new() },
        look,
    );
    let inside = block.inner(area);
    frame.render_widget(block, area);
    if rows.is_empty() {
        let note = if state.sessions.is_some() { "  No session is running." } else { "  Looking…" };
        return frame.render_widget(span(note, DIM), inside);
    }
    let cells = |each: &&LiveSession| {
        let style = match each.state {
            Activity::Waiting | Activity::Limited => look.warning(),
            Activity::Working => look.accent(),
            Activity::Idle => PLAIN,
            Activity::Unknown => DIM,
        };
        let followed = if state.followed.contains(&each.address()) { "[followed] " } else { "" };
        [
            span(&live::state(each, now), style),
            span(&each.key.agent, look.agent(&each.key.agent)),
            span(id::short(&each.key.id), DIM),
            span(live::project(each), DIM),
            span(&format!("{followed}{}", live::label(each)), PLAIN),
        ]
    };
    let selected = (state.panel == Panel::Sessions).then(|| state.selected_session());
    if inside.width >= NARROW {
        return draw_table(frame, inside, rows.iter().map(cells).collect(), selected);
    }
    let few = |each: &&LiveSession| {
        let [doing, agent, ..] = cells(each);
        let signs =
            [(state.followed.contains(&each.address()), "[followed] "), (each.is_private, "[private] ")];
        let signs: String = signs.iter().filter(|(is_so, _)| *is_so).map(|(_, sign)| *sign).collect();
        let word = doing.content.split(' ').next().unwrap_or_default();
        [span(word, doing.style), agent, span(&format!("{signs}{}", each.name), PLAIN)]
    };
    draw_table(frame, inside, rows.iter().map(few).collect(), selected);
}

fn draw_feed(frame: &mut Frame<'_>, area: Rect, state: &State, look: &Look<'_>) {
    let block = section("Following", &count(state.followed.len(), "session"), look);
    let inside = block.inner(area);
    frame.render_widget(block, area);
    let lines_of = |Message { at, from, kind, text, subject, .. }: &Message| {
        let time = at.to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S");
        let lead = match from {
            Some(from) if inside.width < NARROW => format!("{}  ", from.agent),
            from => format!("{time}  {}  ", from.as_ref().map(live::short_reference).unwrap_or_default()),
        };
        let text = subject.as_ref().map_or_else(|| text.clone(), |subject| format!("{text}  {subject}"));
        let (style, indent) = (if *kind == MessageKind::Tool { DIM } else { PLAIN }, " ".repeat(lead.len()));
        let columns = usize::from(inside.width).saturating_sub(lead.len()).max(20);
        let lines = text.lines().flat_map(|line| wrap::rows(line, Some(columns))).enumerate();
        let line = |(index, line): (usize, &str)| {
            Line::from(vec![span(if index == 0 { &lead } else { &indent }, DIM), span(line, style)])
        };
        Vec::from_iter(lines.map(line)).into_iter().rev()
    };
    let mut lines: Vec<Line<'_>> = state.feed.iter().flat_map(lines_of).take(inside.height.into()).collect();
    lines.reverse();
    lines.extend(state.feed.is_empty().then(|| Line::from(span("  Replies and tools will show here.", DIM))));
    frame.render_widget(Paragraph::new(lines), inside);
}

fn draw_hosts(frame: &mut Frame<'_>, area: Rect, state: &State, look: &Look<'_>) {
    let own = state.hosts.as_ref().map(|hosts| &hosts.host).map(|own| match &own.problem {
        Some(problem) => format!("this is {}: {problem}", own.name),
        None => format!("this is {}, in {} mode", own.name, own.mode.name()),
    });
    let block = section("Hosts", &own.unwrap_or_default(), look);
    let inside = block.inner(area);
    frame.render_widget(block, area);
    if state.hosts.is_some() && state.peers().is_empty() {
        return frame.render_widget(span("  No host is linked. `baton invite` links one.", DIM), inside);
    }
    let cells = |host: &LinkedHost| {
        let status = &host.status;
        let facts = [
            Some(hosts::link_state(status)),
            hosts::outbox(host),
            status.problem.clone().filter(|_| status.connected),
        ];
        let style = if status.connected && status.problem.is_none() { PLAIN } else { look.warning() };
        let facts = Vec::from_iter(facts.into_iter().flatten()).join("; ");
        [span(&status.name, BOLD), span(short_host(&status.host_id), DIM), span(&facts, style)]
    };
    let selected = (state.panel == Panel::Hosts).then(|| state.selected_host());
    draw_table(frame, inside, state.peers().iter().map(cells).collect(), selected);
}

fn service_line(ServiceStatus { daemon, service, .. }: &ServiceStatus) -> String {
    let start = if service.installed { "starts at login" } else { "starts on demand" };
    let Some(daemon) = daemon else { return format!("  not running; {start}") };
    let (since, waiting) = (hosts::local_time(daemon.started_at), count(daemon.waiting, "message"));
    format!("  process {}, since {since}; {start}; {waiting} waiting", daemon.pid)
}

fn draw_footer(frame: &mut Frame<'_>, area: Rect, state: &State, look: &Look<'_>) {
    let [upper, lower] = Layout::vertical([Length(1); 2]).areas(area);
    let keys = match (&state.question, state.panel) {
        (Some(Question::Message(to, input)), _) => {
            draw_input(frame, upper, &format!("Message for {}: ", live::short_reference(&to.key)), input);
            "Enter send  Esc cancel"
        }
        (Some(Question::Name(key, input)), _) => {
            draw_input(frame, upper, &format!("Name for {}: ", live::short_reference(key)), input);
            "Enter name it (no name brings its own back)  Esc cancel"
        }
        (Some(Question::Revoke { name, .. }), _) => {
            frame.render_widget(
                span(&format!("Revoke {name}? It needs a new invitation to link again."), look.warning()),
                upper,
            );
            "y revoke  any other key cancel"
        }
        (None, Panel::Sessions) if area.width < NARROW => {
            "q quit  f follow  m message  n name  p private  Tab hosts"
        }
        (None, Panel::Sessions) => "f follow  m message  n name  p private  a closed ones  Tab hosts  q quit",
        (None, Panel::Hosts) => "r revoke  Tab sessions  q quit",
    };
    match state.outcome.as_ref().filter(|_| state.question.is_none()) {
        Some(Err(problem)) => {
            frame.render_widget(Paragraph::new(span(problem, look.warning())).wrap(Wrap { trim: true }), area)
        }
        Some(Ok(done)) => {
            frame.render_widget(Paragraph::new(vec![span(done, BOLD).into(), span(keys, DIM).into()]), area)
        }
        None => frame.render_widget(span(keys, DIM), lower),
    }
}

fn draw_input(frame: &mut Frame<'_>, area: Rect, prompt: &str, input: &Input) {
    let [lead, field] = Layout::horizontal([Length(prompt.len() as u16), Fill(1)]).areas(area);
    let scroll = input.visual_scroll(usize::from(field.width.saturating_sub(1)));
    frame.render_widget(span(prompt, BOLD), lead);
    frame.render_widget(Paragraph::new(span(input.value(), PLAIN)).scroll((0, scroll as u16)), field);
    frame.set_cursor_position((field.x + input.visual_cursor().saturating_sub(scroll) as u16, field.y));
}
