//! What each session is doing, and what two of them are told of each other's edits.

use super::*;
use crate::hooks::hook;
use crate::link::fails;
use crate::support::column;

#[test]
fn each_open_session_has_a_state_and_a_closed_one_is_printed_only_on_request() {
    let world = World::new("");
    let ([working, idle], closed) = (world.open(), world.unborn(3));
    idle.reply("Done");
    closed.prompt("Add a helper");
    let now = std::time::UNIX_EPOCH + Duration::from_secs(world.env.now().as_second().cast_unsigned());
    baton_os::fs::set_modified(&closed.path, now).unwrap();
    let sessions = world.test.json("live")["sessions"].take();
    assert_eq!(column(&sessions, "state"), ["idle", "working", "unknown"]);
    assert_eq!(sessions[1]["id"], working.key.id);
    let rows = |command| world.test.run(command).stdout.lines().count();
    assert_eq!((rows("live"), rows("live --all")), (2, 3));
}

#[test]
fn two_sessions_that_edit_one_file_are_each_told_once() {
    let world = World::new("");
    let [a, b, elsewhere] = ["a", "b", "c"].map(|id| SessionKey::new("codex", id));
    let edit = |session: &SessionKey, folder: &str, file: &str| {
        let input = json!({
            "hook_event_name": "PostToolUse", "session_id": session.id, "cwd": world.test.home.join(folder),
            "tool_name": "Bash", "tool_input": { "command": format!("echo 4 > {file}") },
        });
        hook(&world.test, "codex", &input).to_string()
    };
    assert_eq!(
        [edit(&a, "kiln", "ramp.py"), edit(&b, "kiln", "hold.py"), edit(&elsewhere, "glaze", "ramp.py")],
        ["null"; 3]
    );
    let warning = |other: &SessionKey| {
        format!("{} is open in this checkout and has just edited ramp.py too", other.reference())
    };
    assert!(edit(&b, "kiln", "ramp.py").contains(&warning(&a)));
    assert!(edit(&a, "kiln", "ramp.py").contains(&warning(&b)));
    assert_eq!([edit(&b, "kiln", "ramp.py"), edit(&a, "kiln", "ramp.py")], ["null"; 2]);
    assert!(world.test.run("live").stderr.contains("codex:a and codex:b have both just edited ramp.py"));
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
