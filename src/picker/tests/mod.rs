mod screens;
mod state;

use std::path::Path;
use std::sync::Arc;

use baton_agents::Source;
use baton_app::sessions::{NativeSession, RowGroup, TaskRow, TaskRows};
use baton_history::{Field, Match, Snippet};
use baton_session::Session;
use jiff::{SignedDuration, Timestamp};
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::message::{Effect, Message, Search};
use super::state::State;

const NOW: &str = "2026-03-05T12:00:00Z";

fn row(agent: &str, id: &str, hours: i64, project: &str, title: &str) -> TaskRow {
    let session = Session {
        id: id.into(),
        agent: agent.into(),
        cwd: Some(format!("/home/ada/{project}")),
        title: Some(title.into()),
        updated_at: Some(NOW.parse::<Timestamp>().unwrap() - SignedDuration::from_hours(hours)),
        branch: Some("main".into()),
        ..Session::default()
    };
    // Neither the state nor the drawing reads it.
    let source = Source::from_file(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/agents/src/claude/sample.jsonl"),
    )
    .unwrap();
    let group = if project == "kiln" { RowGroup::Here } else { RowGroup::Elsewhere };
    TaskRow::new(NativeSession::new(source).unwrap(), session, group)
}

fn found(field: Field, text: &str, word: &str) -> Match {
    let highlights = text.match_indices(word).map(|(at, _)| at..at + word.len()).collect();
    Match { position: 7, field, snippet: Snippet { text: text.into(), highlights }, off_branch: false }
}

fn answer(rows: impl IntoIterator<Item = TaskRow>) -> TaskRows {
    let rows: Vec<_> = rows.into_iter().map(Arc::new).collect();
    TaskRows { hits: rows.len(), rows, ..TaskRows::default() }
}

fn listed(rows: impl IntoIterator<Item = TaskRow>) -> State {
    let mut state = State::default();
    state.update(Message::Listed(answer(rows)));
    state
}

fn press(state: &mut State, key: impl Into<KeyEvent>) -> Vec<Effect> {
    state.update(Message::Terminal(Event::Key(key.into())))
}

fn control(c: char) -> KeyEvent {
    KeyEvent::new(KeyCode::Char(c), KeyModifiers::CONTROL)
}

/// The last search among `effects`.
fn asked(effects: Vec<Effect>) -> Option<Search> {
    effects
        .into_iter()
        .rev()
        .find_map(|effect| if let Effect::Search(search) = effect { Some(search) } else { None })
}

/// Returns the serial of the search for all of it.
fn type_in(state: &mut State, text: &str) -> u64 {
    asked(text.chars().flat_map(|c| press(state, KeyCode::Char(c))).collect()).unwrap().serial
}
