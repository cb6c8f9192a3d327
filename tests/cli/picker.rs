//! The picker in a pseudo-terminal.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use baton_testkit::{CLAUDE, CLAUDE_FILE};
use pty_process::Size;
use pty_process::blocking::Command;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::mcp::interruption::{assert_the_import_left_nothing, interrupt_the_import};
use crate::support::TestEnv;
use crate::support::terminal::Terminal;

/// The Claude Code fixture, as if it had been started in the test's project.
fn started_here() -> TestEnv {
    let env = TestEnv::with_sessions();
    env.write(CLAUDE_FILE, env.read(CLAUDE_FILE).replace("/work/kiln", env.project.to_str().unwrap()));
    env
}

fn write_session(env: &TestEnv, file: &str, cwd: &str, day: u8, prompt: &str) {
    let record = json!({
        "type": "user", "uuid": "u1", "sessionId": file.split('/').next(), "cwd": env.home.join(cwd),
        "isSidechain": file.contains('/'), "timestamp": format!("2026-03-{day:02}T10:00:00Z"),
        "message": { "role": "user", "content": prompt },
    });
    env.write(&format!(".claude/projects/p/{file}.jsonl"), format!("{record}\n"));
}

#[test]
fn enter_resumes_this_projects_newest_session_on_a_restored_terminal() {
    let env = started_here();
    let mut terminal = Terminal::picker(&env);
    terminal.wait_for("Objective");
    terminal.send("\r");
    let screen = terminal.wait_for(&format!("argument: {CLAUDE}"));
    assert!(screen.contains(&format!("claude started in {}", env.project.display())), "{screen}");
    assert_eq!(terminal.finish().code(), Some(7));
}

#[test]
fn a_query_typed_ahead_of_the_first_index_finds_a_subagent_and_resumes_its_parent() {
    let env = started_here();
    write_session(&env, "parent", "kiln", 1, "Look around.");
    write_session(&env, "parent/subagents/agent-a1", "kiln", 1, "Count the zebras.");
    let mut terminal = Terminal::run(&env, |command| command);
    terminal.send("zebra\r");
    terminal.wait_for("argument: parent");
    assert_eq!(terminal.finish().code(), Some(7));
}

#[test]
fn better_hits_elsewhere_do_not_hide_one_in_this_repository() {
    let mut env = TestEnv::empty();
    for number in 0..60 {
        write_session(&env, &format!("other{number}"), "wheel", 4, &format!("zebra {number}"));
    }
    write_session(&env, "mine", "kiln", 1, "An old remark on zebrawood.");
    env.write("kiln/.git/HEAD", "");
    env.write("kiln/src/main.rs", "");
    env.project.push("src");
    let mut terminal = Terminal::picker(&env);
    terminal.send("zebra\r");
    terminal.wait_for("argument: mine");
    assert_eq!(terminal.finish().code(), Some(7));
}

#[test]
fn filters_an_id_and_a_typo_each_find_their_session() {
    let env = started_here();
    write_session(&env, "old", "wheel", 1, "An old zebra.");
    write_session(&env, "77aa01", "wheel", 4, "A young zebra.");
    let mut terminal = Terminal::picker(&env);
    let mut shows = |query: &str, wanted: &str, unwanted: &str| {
        terminal.send(&format!("\x15{query}"));
        terminal.wait_until(|screen| {
            let screen = screen.contents();
            screen.contains(query) && screen.contains(wanted) && !screen.contains(unwanted)
        })
    };
    shows("zebra until:2026-03-02", "An old zebra", "young");
    shows("project:wheel since:2026-03-03", "A young zebra", "An old");
    shows("agent:codex zebra", "No matches", "young");
    shows("until:2020-01-01", "No session passes these filters", "young");
    shows("since:1m", "1m is 1 minute", "young");
    shows("since:never", "\"never\" is not a time", "young");
    shows("77aa", "With this id", "An old");
    shows("yuong", "words starting with: young", "An old");
    terminal.send("\x03");
    assert!(terminal.finish().success());
}

#[test]
fn an_agent_filter_picks_that_agents_session_of_a_task() {
    let env = started_here();
    env.json("resume c1a0 --in codex --no-launch");
    let mut terminal = Terminal::picker(&env);
    for agent in ["claude", "codex"] {
        terminal.send(&format!("\x15agent:{agent} project:."));
        terminal.wait_until(|screen| {
            let screen = screen.contents();
            screen.contains(&format!("> {agent} ")) && screen.contains("the task's 1 other session")
        });
    }
    terminal.send("\x03");
    assert!(terminal.finish().success());
}

#[test]
fn a_session_opens_for_reading_at_its_match() {
    let env = TestEnv::empty();
    let steps: String = (1..200).map(|step| format!("Step {step}.\n")).collect();
    write_session(&env, "long", "kiln", 1, &format!("{steps}A zebra.\n{steps}Another zebra."));
    let mut terminal = Terminal::picker(&env);
    terminal.send("zebra");
    terminal.wait_for("Matches");
    terminal.send("\x12");
    let screen =
        terminal.wait_until(|it| it.contents().contains("Step 9.") && it.contents().contains("event 1 of 1"));
    assert_eq!(screen.lines().nth(4).map(str::trim), Some("A zebra."), "{screen}");
    terminal.send("n");
    terminal.wait_for("Another zebra.");
    terminal.send("\r");
    terminal.wait_for("argument: long");
    assert_eq!(terminal.finish().code(), Some(7));
}

#[test]
fn a_missing_agent_and_a_missing_directory_are_settled_in_the_picker() {
    let mut env = TestEnv::with_sessions();
    env.write("bin/.keep", "");
    let claude = format!("{}/claude", env.vars["PATH"]);
    std::os::unix::fs::symlink(claude, env.home.join("bin/claude")).unwrap();
    env.vars.insert("PATH", env.home.join("bin").to_str().unwrap().to_owned());
    let mut terminal = Terminal::picker(&env);
    terminal.send("\r");
    terminal.wait_for("OpenCode is not installed");
    terminal.send("1");
    terminal.wait_for("That directory is gone");
    terminal.send("\r");
    let screen = terminal.wait_for(&format!("claude started in {}", env.project.display()));
    assert!(screen.contains("Handed over to Claude Code: Vent timing"), "{screen}");
    assert_eq!(terminal.finish().code(), Some(7));
}

#[test]
fn quitting_and_signals_restore_the_terminal() {
    let env = started_here();
    for keys in ["\x1b", "\x03", "\x1a\x03"] {
        let mut terminal = Terminal::picker(&env);
        terminal.send(keys);
        assert_eq!(terminal.finish().code(), Some(0));
    }
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let terminal = Terminal::picker(&env);
        kill_process(Pid::from_child(&terminal.child), signal).unwrap();
        assert_eq!(terminal.finish().signal(), Some(signal.as_raw()));
    }
}

#[test]
fn a_signal_during_the_hand_off_leaves_no_temporary_copy_behind() {
    let mut env = started_here();
    interrupt_the_import(&mut env);
    let mut terminal = Terminal::picker(&env);
    terminal.wait_for("Objective");
    terminal.send("\t3");
    assert!(!terminal.finish().success());
    assert_the_import_left_nothing(&env);
}

#[test]
fn it_follows_the_size_of_the_terminal_and_ends_with_it() {
    let env = started_here();
    let mut terminal = Terminal::picker(&env);
    terminal.pty.resize(Size::new(10, 40)).unwrap();
    terminal.wait_for("Tab agent");
    let Terminal { pty, mut child, .. } = terminal;
    drop(pty);
    assert!(!child.wait().unwrap().success());
}

#[test]
fn where_nobody_can_pick_it_is_the_list() {
    let env = started_here();
    let cases: [fn(Command) -> Command; 3] =
        [|baton| baton.env("TERM", "dumb"), |baton| baton.stdin(Stdio::null()), |baton| baton.arg("--json")];
    for configure in cases {
        let mut terminal = Terminal::run(&env, |baton| configure(baton.arg("--no-pager")));
        terminal.wait_for("Is it cold yet?");
        assert_eq!(terminal.finish().code(), Some(0));
    }
}

#[test]
fn another_hosts_task_is_found_and_resumed() {
    let (desk, laptop) = crate::link::pair("--mine");
    crate::support::write_session(&desk.test, "The kiln overshoots");
    write_session(&laptop.test, "own", "kiln", 1, "Mix the glaze");
    let mut terminal = Terminal::run(&laptop.test, |command| command.args(["--host", "all"]));
    assert!(terminal.wait_for("[on desk] The kiln overshoots").contains("Mix the glaze"));
    terminal.send("overshoots");
    terminal.wait_until(|screen| {
        ["Objective", "[on desk]"].iter().all(|it| screen.contents().contains(it))
            && !screen.contents().contains("glaze")
    });
    terminal.send("\r");
    terminal.wait_for("claude started in");
    assert_eq!(laptop.test.json("list")["sessions"][0]["task"], "claude:s1");
}
