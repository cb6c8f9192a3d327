use baton_agents::Agent;
use baton_app::resume::{ChoiceCheck, ResumeChoice};
use ratatui::crossterm::event::KeyCode::{Char, Down, End, Enter, Esc, F, Home, Left, Tab, Up};

use super::*;
use crate::picker::message::Indexing;
use crate::picker::state::Mode;

/// A session for each letter. Capitals are in this project.
fn rows(ids: &str) -> Vec<TaskRow> {
    let row =
        |id: char| row("claude", &id.to_string(), 1, if id.is_uppercase() { "kiln" } else { "wheel" }, "");
    ids.chars().map(row).collect()
}

fn reply(state: &mut State, serial: u64, ids: &str, unindexed: usize) -> Vec<Effect> {
    state.update(Message::Found { serial, answer: TaskRows { unindexed, ..answer(rows(ids)) } })
}

/// The ids, with the selected one in brackets.
fn shown(state: &State) -> String {
    let id = |(index, row): (usize, &Arc<TaskRow>)| {
        if index == state.rows.selected { format!("[{}]", row.session.id) } else { row.session.id.clone() }
    };
    state.rows.answer.rows.iter().enumerate().map(id).collect()
}

fn chosen(effects: Vec<Effect>) -> Option<String> {
    effects.into_iter().find_map(|effect| match effect {
        Effect::Check(choice) => {
            Some(format!("{} in {}", choice.row.session.id, choice.agent.map_or("own", Agent::name)))
        }
        _ => None,
    })
}

#[test]
fn keys_typed_ahead_act_on_the_results_of_what_was_typed() {
    for (keys, expected) in [
        (vec![Enter], "x in own"),
        (vec![Down, Enter], "y in own"),
        (vec![Tab, Enter], "x in codex"),
        (vec![Tab, Char('5')], "x in pi"),
    ] {
        let mut state = listed(rows("ABc"));
        let serial = type_in(&mut state, "fan");
        assert_eq!(chosen(keys.into_iter().flat_map(|key| press(&mut state, key)).collect()), None);
        assert_eq!(chosen(reply(&mut state, serial - 1, "s", 0)), None);
        assert_eq!(shown(&state), "[A]Bc");
        assert_eq!(chosen(reply(&mut state, serial, "xy", 0)).unwrap(), expected);
    }
}

#[test]
fn a_blind_enter_waits_for_the_index_and_a_second_does_not() {
    let waiting = || {
        let mut state = listed(rows("A"));
        let serial = type_in(&mut state, "fan");
        press(&mut state, Enter);
        assert_eq!(chosen(reply(&mut state, serial, "y", 9)), None);
        state
    };
    assert_eq!(chosen(press(&mut waiting(), Enter)).unwrap(), "y in own");
    // The index may stay behind, if another process that holds it is stuck.
    for unindexed in [0, 3] {
        let mut state = waiting();
        let serial = asked(state.update(Message::Indexing(Indexing::Ended))).unwrap().serial;
        assert_eq!(chosen(reply(&mut state, serial, "xy", unindexed)).unwrap(), "x in own");
    }
    for key in [Up, Char('s')] {
        let mut state = waiting();
        press(&mut state, key);
        let serial = asked(state.update(Message::Stored)).unwrap().serial;
        assert_eq!(chosen(reply(&mut state, serial, "xy", 0)), None);
    }
}

#[test]
fn a_repeated_search_keeps_the_selected_session() {
    let mut state = listed(rows("A"));
    let first = type_in(&mut state, "fan");
    reply(&mut state, first, "ABc", 9);
    press(&mut state, Down);
    let [second, third] = [(); 2].map(|()| asked(state.update(Message::Stored)).unwrap().serial);
    reply(&mut state, third, "XABc", 5);
    reply(&mut state, second, "AB", 7);
    assert_eq!(shown(&state), "XA[B]c");
    let fourth = asked(state.update(Message::Stored)).unwrap().serial;
    reply(&mut state, fourth, "XYz", 0);
    assert_eq!(shown(&state), "XY[B]z");
}

#[test]
fn the_full_list_starts_on_this_project_unless_the_user_has_moved() {
    for (keys, expected, choice) in
        [(vec![], "[A]bc", None), (vec![Down], "Ab[c]", None), (vec![Enter], "[A]bc", Some("A in own"))]
    {
        let mut state = State::default();
        keys.into_iter().for_each(|key| drop(press(&mut state, key)));
        state.update(Message::Listed(TaskRows { has_more: true, ..answer(rows("bc")) }));
        assert_eq!(chosen(state.update(Message::Listed(answer(rows("Abc"))))).as_deref(), choice);
        assert_eq!(shown(&state), expected);
    }
}

#[test]
fn reaching_the_last_hit_asks_for_more_once() {
    let mut state = listed(rows("A"));
    let Search { serial, limit, .. } = asked(press(&mut state, Char('f'))).unwrap();
    let hits = (0..limit).map(|id| row("pi", &id.to_string(), 1, "kiln", ""));
    state.update(Message::Found { serial, answer: TaskRows { has_more: true, ..answer(hits) } });
    let more: Vec<Search> = (0..limit + 5).filter_map(|_| asked(press(&mut state, Down))).collect();
    assert_eq!(more, [Search { serial: serial + 1, text: "f".into(), limit: 3 * limit }]);
}

#[test]
fn the_query_is_edited_as_in_a_shell_and_clearing_it_brings_the_list_back() {
    let mut state = listed(rows("ABc"));
    state.update(Message::Terminal(Event::Paste("灯塔\r\nfan\x1b[31m belt".into())));
    assert_eq!(state.input.value(), "灯塔 fan belt");
    assert_eq!(asked(press(&mut state, control('w'))).unwrap().text, "灯塔 fan ");
    assert_eq!(asked(press(&mut state, Left)), None);
    let serial = type_in(&mut state, "?");
    assert_eq!(state.input.value(), "灯塔 fan? ");
    press(&mut state, End);
    press(&mut state, control('u'));
    reply(&mut state, serial, "x", 0);
    press(&mut state, End);
    press(&mut state, control('p'));
    assert_eq!((state.input.value(), shown(&state).as_str()), ("", "A[B]c"));
    press(&mut state, Home);
    assert_eq!(shown(&state), "[A]Bc");
}

#[test]
fn escape_closes_a_box_and_then_quits_while_control_c_always_quits() {
    for key in [Char('?'), F(1), Tab, Enter] {
        let mut state = listed(rows("A"));
        press(&mut state, key);
        assert!(matches!(press(&mut state, control('c'))[..], [Effect::Quit]));
        assert!(press(&mut state, Esc).is_empty());
        assert!(matches!(press(&mut state, Esc)[..], [Effect::Quit]));
    }
}

#[test]
fn the_menu_opens_on_another_agent_that_is_installed() {
    let mut state = listed(rows("A"));
    state.update(Message::Missing(vec![Agent::named("codex").unwrap()]));
    press(&mut state, Tab);
    assert_eq!(chosen(press(&mut state, Enter)).unwrap(), "A in opencode");
}

#[test]
fn the_menu_does_not_open_on_an_agent_that_is_at_its_limit() {
    let mut state = listed(rows("A"));
    state.update(Message::Limited(["codex", "opencode"].map(|name| Agent::named(name).unwrap()).into()));
    press(&mut state, Tab);
    assert_eq!(chosen(press(&mut state, Enter)).unwrap(), "A in gemini");
}

#[test]
fn a_choice_that_was_taken_back_starts_nothing() {
    let mut state = listed(rows("AB"));
    press(&mut state, Enter);
    press(&mut state, Esc);
    let ready = |serial| {
        let launch = ResumeChoice { source: rows("A").remove(0).source, target: None, cwd: None };
        Message::Checked { serial, check: Box::new(ChoiceCheck::Ready(launch)) }
    };
    assert!(state.update(ready(1)).is_empty());
    assert!(matches!(state.mode, Mode::Browsing));

    press(&mut state, Down);
    assert_eq!(chosen(press(&mut state, Enter)).unwrap(), "B in own");
    assert!(state.update(ready(1)).is_empty());
    assert!(matches!(state.update(ready(2))[..], [Effect::Launch(_)]));
}

#[test]
fn a_brief_is_read_once() {
    let mut state = listed(rows("AB"));
    state.update(Message::Brief { reference: "claude:A".into(), sections: Ok(Vec::new()) });
    assert!(matches!(&press(&mut state, Down)[..], [Effect::Brief(row)] if row.session.id == "B"));
    assert!(press(&mut state, Up).is_empty());
}

#[test]
fn a_key_unfolds_a_task_and_folds_it_again() {
    let mut tasks = rows("AB");
    tasks[0].session.task = "pi:first".into();
    tasks[0].others =
        rows("CD").into_iter().map(|row| TaskRow { is_under_task: true, ..row }.into()).collect();
    let mut state = listed(tasks);
    let unfold = |state: &mut State| {
        state.update(Message::Terminal(Event::Key(KeyEvent::new(Char('o'), KeyModifiers::CONTROL))));
        state.rows.answer.rows.iter().map(|row| row.session.id.as_str()).collect::<String>()
    };
    assert_eq!(unfold(&mut state), "ACDB");
    press(&mut state, Down);
    assert_eq!(chosen(press(&mut state, Enter)).as_deref(), Some("C in own"));
    press(&mut state, Esc);
    assert_eq!((unfold(&mut state), state.rows.selected), ("AB".to_owned(), 0));
}
