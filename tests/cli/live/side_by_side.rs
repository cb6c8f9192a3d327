//! What each session is doing, and what two of them are told of each other's edits.

use super::*;
use crate::hooks::hook;
use crate::link::fails;
use crate::support::column;

#[test]
fn each_open_session_has_a_state_and_a_closed_one_is_printed_only_on_request() {
    let world = World::new("");
    let [working, idle, closed] = world.open();
    idle.reply("Done");
    world.client.leave(&closed.key).unwrap();
    let now = std::time::UNIX_EPOCH + Duration::from_secs(world.env.now().as_second().cast_unsigned());
    baton_os::fs::set_modified(&closed.path, now).unwrap();
    hook(&world.test, "codex", &json!({ "hook_event_name": "SessionStart", "session_id": "fresh" }));
    let sessions = world.test.json("live")["sessions"].take();
    assert_eq!(column(&sessions, "state"), ["idle", "idle", "working", "unknown"]);
    assert_eq!(sessions[2]["id"], working.key.id);
    let rows = |command| world.test.run(command).stdout.lines().count();
    assert_eq!((rows("live"), rows("live --all")), (3, 4));
}

#[test]
fn two_sessions_that_edit_one_file_are_each_told_once() {
    let world = World::new("");
    let [a, b, elsewhere] = world.open();
    let edit = |session: &Session, folder: &str, file: &str| {
        let input = json!({
            "hook_event_name": "PostToolUse", "session_id": session.key.id, "cwd": world.test.home.join(folder),
            "tool_name": "Write", "tool_input": { "file_path": file, "content": "" },
        });
        hook(&world.test, "claude", &input).to_string()
    };
    assert_eq!(
        [edit(&a, "kiln", "ramp.py"), edit(&b, "kiln", "hold.py"), edit(&elsewhere, "glaze", "ramp.py")],
        ["null"; 3]
    );
    let warning = |other: &Session| {
        format!("{} is open in this checkout and has just edited ramp.py too", other.key.reference())
    };
    assert!(edit(&b, "kiln", "ramp.py").contains(&warning(&a)));
    assert!(edit(&a, "kiln", "ramp.py").contains(&warning(&b)));
    assert_eq!([edit(&b, "kiln", "ramp.py"), edit(&a, "kiln", "ramp.py")], ["null"; 2]);
    assert!(
        world
            .test
            .run("live")
            .stderr
            .contains("claude:00000001 and claude:00000002 have both just edited ramp.py")
    );
}

#[test]
fn an_agents_name_means_its_one_open_session_and_a_queued_message_can_be_withdrawn() {
    let world = World::new("");
    fails(world.test.run("tell claude hello"), 4, "Claude Code");
    let [a] = world.open();
    let [first, second] =
        ["first", "second"].map(|text| world.test.json(&format!("tell claude {text}"))["id"].take());
    world.test.json(&format!("tell --withdraw {first}"));
    assert_eq!(world.texts(&a, Scope::Unseen), ["second"]);
    fails(world.test.run(&format!("tell --withdraw {second}")), 1, "no longer queued");
    let [_, _] = world.open();
    fails(world.test.run("tell claude hello"), 3, "00000002");
}
