use baton_live::protocol::LiveSession;
use ratatui::crossterm::event::{Event, KeyCode};
use serde_json::json;

use super::state::{Action, Message, State};

fn session(id: &str, activity: &str) -> LiveSession {
    let fields = json!({
        "agent": "pi", "id": id, "name": id, "name_source": "explicit", "presence": "live", "state": activity,
        "can_wake": true, "is_private": false, "waiting": 0,
    });
    serde_json::from_value(fields).unwrap()
}

fn press(state: &mut State, keys: &str) -> Option<Action> {
    let code = |key| if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
    keys.chars().map(|key| state.update(Message::Terminal(Event::Key(code(key).into())))).last().flatten()
}

#[test]
fn the_selection_and_a_question_stay_with_their_session_when_the_rows_move() {
    let (mut state, a, b) = (State::default(), session("a", "idle"), session("b", "working"));
    state.update(Message::Sessions(vec![a.clone(), b.clone()]));
    assert_eq!(press(&mut state, "jmquit"), None);
    state.update(Message::Sessions(vec![session("b", "waiting"), a.clone()]));
    assert_eq!(press(&mut state, "\n"), Some(Action::Tell(b.address(), "quit".to_owned())));
    assert_eq!(press(&mut state, "p"), Some(Action::SetPrivate(b.key.clone(), true)));
    assert_eq!(press(&mut state, "jf"), Some(Action::Follow(a.address())));
    assert_eq!(press(&mut state, "f"), Some(Action::Unfollow(a.address())));
    assert_eq!(press(&mut state, "m \n"), None);
}
