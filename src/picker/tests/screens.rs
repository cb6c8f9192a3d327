use baton_agents::Agent;
use baton_app::resume::{ChoiceCheck, ResumeChoice};
use baton_state::{Env, Settings};
use insta::assert_snapshot;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

use super::*;
use crate::picker::draw::draw;
use crate::picker::message::Indexing;
use crate::tui::look::Look;
use crate::ui::Ui;

fn render(state: &mut State, width: u16, height: u16, has_color: bool) -> TestBackend {
    let empty = tempfile::tempdir().unwrap();
    let settings = Settings::resolve(&Env::isolated(empty.path()), &[]).unwrap();
    let ui = Ui::new(&Env::isolated(Path::new("/home/ada")).with_var("BATON_TEST_NOW", NOW), &settings);
    let project = Path::new("/home/ada/kiln");
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| draw(frame, state, &Look::new(&ui, has_color, project, project))).unwrap();
    terminal.backend().clone()
}

fn screen(state: &mut State, width: u16, height: u16) -> String {
    render(state, width, height, true).to_string()
}

fn with_brief(mut state: State, objective: &str) -> State {
    let sections = vec![
        ("Objective", objective.to_owned()),
        ("Files changed", "- /home/ada/kiln/ramp.py\n- /home/ada/kiln/fan.py".to_owned()),
        ("Ended", "rate-limited".to_owned()),
    ];
    let reference = state.rows.current().unwrap().session.reference();
    state.update(Message::Brief { reference, sections: Ok(sections) });
    state
}

fn browsing() -> State {
    let state = listed([
        row("claude", "3f2a9c1e", 2, "kiln", "Tame the ramp"),
        row(
            "codex",
            "91bb3f2a",
            70,
            "kiln",
            "Add a cooling phase, and hold it until the probe reads under 200",
        ),
        row("opencode", "ses_tree", 1, "wheel", "Centre the clay"),
        row("gemini", "77aa00bb", 300, "glaze-calculator-for-cone-six", "Note the speed"),
    ]);
    with_brief(state, "The kiln heats too fast above 600 degrees. Slow the ramp, and keep the tests green.")
}

fn searching(unindexed: usize) -> State {
    let mut state = browsing();
    let serial = type_in(&mut state, "ramp");
    let said = || found(Field::Prompt, "Slow the ramp, and keep the tests green.", "ramp");
    let printed = found(Field::Output, "FAILED test_ramp.py::test_limit", "ramp");
    let mut subagent = row("codex", "0000f04c", 5, "wheel", "Survey the motor code");
    subagent.session.is_subagent = true;
    let hits = answer([
        TaskRow { matches: vec![said(), printed], ..row("claude", "3f2a9c1e", 2, "kiln", "Tame the ramp") },
        TaskRow { matches: vec![found(Field::Reply, "The motor ramps up in 3 s.", "ramp")], ..subagent },
        TaskRow {
            matches: vec![said()],
            group: RowGroup::Repeat,
            ..row("pi", "000000f1", 1, "kiln", "Tame it (copy)")
        },
    ]);
    state.update(Message::Found { serial, answer: TaskRows { unindexed, ..hits } });
    state
}

fn wide() -> State {
    let state = listed([
        row("claude", "3f2a9c1e", 2, "kiln", "窑炉升温太快，请放慢六百度以上的升温速度并保持测试通过"),
        row("pi", "000000f1", 9, "陶芸のろくろ制御装置", "🔥 가마 온도 cafe\u{301}"),
    ]);
    with_brief(state, &"一二三四五六七八九十".repeat(4))
}

fn after(mut state: State, key: KeyCode) -> State {
    press(&mut state, key);
    state
}

fn refused(check: ChoiceCheck) -> State {
    let mut state = after(browsing(), KeyCode::Enter);
    state.update(Message::Missing(["claude", "gemini"].map(|name| Agent::named(name).unwrap()).into()));
    state.update(Message::Checked { serial: 1, check: Box::new(check) });
    state
}

fn gone() -> State {
    let instead = ResumeChoice { source: row("pi", "", 0, "", "").source, target: None, cwd: None };
    refused(ChoiceCheck::NoDirectory { directory: "/home/ada/old/kiln".into(), instead })
}

#[test]
fn lists() {
    assert_snapshot!("list", screen(&mut browsing(), 120, 20));
    assert_snapshot!("list_80_by_24", screen(&mut browsing(), 80, 24));
    assert_snapshot!("narrow", screen(&mut browsing(), 36, 10));
    assert_snapshot!("wide_characters", screen(&mut wide(), 60, 18));
    assert_snapshot!("empty", screen(&mut listed([]), 80, 12));
}

#[test]
fn searches() {
    assert_snapshot!("search", screen(&mut searching(0), 120, 22));
    let mut partial = searching(312);
    partial.update(Message::Indexing(Indexing::Percent(42)));
    assert_snapshot!("partial_index", screen(&mut partial, 80, 10));
    assert!(screen(&mut partial, 12, 3).contains("partial"));
}

#[test]
fn boxes() {
    assert_snapshot!("help", screen(&mut after(browsing(), KeyCode::Char('?')), 80, 18));
    assert_snapshot!("agent_menu", screen(&mut after(browsing(), KeyCode::Tab), 80, 12));
    let mut missing = refused(ChoiceCheck::NoAgent("Claude Code is not installed.".into()));
    assert_snapshot!("agent_missing", screen(&mut missing, 80, 14));
    assert_snapshot!("directory_gone", screen(&mut gone(), 80, 12));
}

#[test]
fn without_colour_the_selection_and_the_matches_still_show() {
    let backend = render(&mut searching(0), 120, 22, false);
    let cells = &backend.buffer().content;
    let with = |modifier| -> String {
        cells.iter().filter(|cell| cell.modifier.contains(modifier)).map(Cell::symbol).collect()
    };
    assert!(cells.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    assert_eq!(with(Modifier::REVERSED).trim(), "> claude  2h ago    kiln   Tame the ramp");
    assert_eq!(with(Modifier::UNDERLINED), "ramp".repeat(4));
}

#[test]
fn control_sequences_do_not_reach_the_screen() {
    let hostile = "a\x1b]52;c;aGk=\x07\x1b[2J\u{9b}\u{202e}b";
    let mut row = row("claude", "\x1b[2Jid", 1, hostile, hostile);
    row.session.branch = Some(hostile.into());
    let backend = render(&mut with_brief(listed([row]), hostile), 160, 20, true);
    let text: String = backend.buffer().content.iter().map(Cell::symbol).collect();
    assert!(!text.contains(baton_session::text::is_unprintable) && !text.contains("2J"), "{text}");
    assert!(text.contains("id · ~/ab · ab"), "{text}");
}

#[test]
fn wrapping_loses_no_wide_character() {
    for width in 30..36 {
        let text = screen(&mut wide(), width, 40);
        assert_eq!(
            text.matches(['一', '二', '三', '四', '五', '七', '八', '九', '十']).count(),
            36,
            "{text}"
        );
    }
}

#[test]
fn the_preview_scrolls_to_its_end_and_no_further() {
    let mut state = with_brief(browsing(), &"A line.\n".repeat(30));
    assert!(!screen(&mut state, 80, 24).contains("rate-limited"));
    (0..20).for_each(|_| drop(press(&mut state, control('f'))));
    assert!(screen(&mut state, 80, 24).contains("rate-limited"));
    press(&mut state, control('b'));
    assert!(!screen(&mut state, 80, 24).contains("rate-limited"));
}

#[test]
fn every_screen_fits_every_size_and_keeps_the_selection_in_view() {
    let boxes = [after(wide(), KeyCode::F(1)), after(wide(), KeyCode::Tab), gone(), listed([])];
    let lists = [after(searching(3), KeyCode::Down), after(browsing(), KeyCode::End), wide()];
    for (number, mut state) in lists.into_iter().chain(boxes).enumerate() {
        state.update(Message::Indexing(Indexing::Percent(100)));
        for width in [0, 1, 2, 3, 5, 9, 24, 53, 110] {
            for height in [0, 1, 2, 3, 4, 7, 17, 40] {
                let backend = render(&mut state, width, height, true);
                if number < 3 && width >= 2 && height >= 2 {
                    assert_eq!(backend.to_string().matches("\">").count(), 2, "{backend}");
                }
            }
        }
    }
}
