mod common;

use baton_session::{
    Action, Body, Brief, Check, CheckStatus, Ending, FailedCommand, NoticeKind, PlanChange, PlanItem,
    PlanStatus, SubagentChange,
};
use common::{call, session, shell};

fn brief(bodies: impl IntoIterator<Item = Body>) -> Brief {
    let mut session = session(bodies);
    let Ok(brief) = Brief::of(&session.outline(), Some("/w"), &[], &mut session);
    brief
}

#[test]
fn it_says_where_the_work_stands() {
    let write =
        |path: &str, code| call(Action::Write { path: path.into(), content: String::new() }, "", code);
    let plan = |change, output| call(Action::Plan { change }, output, 0);
    let update =
        |id: &str, status| plan(PlanChange::Update { id: id.into(), text: None, status: Some(status) }, "");
    let actual = brief([
        Body::prompt("Fix  it.\n"),
        plan(PlanChange::Add { text: "Find it".into() }, "Task #7 created"),
        plan(PlanChange::Add { text: "Mend it".into() }, "Task #8 created"),
        shell("cargo test", "", 101),
        shell("rg absent", "", 1),
        shell("./deploy", "", 2),
        write("a.rs", 0),
        shell("cargo test 2>&1 | tail", "3 passed; 0 failed", 0),
        update("7", PlanStatus::Completed),
        update("8", PlanStatus::InProgress),
        Body::reply("Nearly."),
        Body::prompt("Go on."),
        write("./b.rs", 0),
        write("denied.rs", 1),
        Body::notice(NoticeKind::RateLimited, "429"),
        Body::notice(NoticeKind::Info, "/exit"),
    ]);
    let command = "cargo test 2>&1 | tail".into();
    assert_eq!(
        actual,
        Brief {
            objective: Some("Fix  it.\n".into()),
            summary: None,
            latest_request: Some("Go on.".into()),
            last_reply: Some("Nearly.".into()),
            open_items: vec![PlanItem { text: "Mend it".into(), status: PlanStatus::InProgress }],
            more_open_items: 0,
            more_files_changed: 0,
            commits: Vec::new(),
            files_changed: vec!["/w/a.rs".into(), "/w/b.rs".into()],
            failing_commands: vec![FailedCommand {
                command: "./deploy".into(),
                exit_code: Some(2),
                event: 6
            }],
            earlier_failing_commands: 0,
            last_check: Some(Check {
                command,
                status: CheckStatus::Passed,
                event: 8,
                files_changed_after: vec!["/w/b.rs".into()],
                more_files_changed_after: 0,
                changed_at: [("/w/b.rs".into(), 13)].into(),
            }),
            ended: Ending::RateLimited,
            error: Some("429".into()),
        }
    );
}

#[test]
fn a_pipe_does_not_make_a_failing_check_pass() {
    let piped = |output| brief([shell("pytest", "", 1), shell("pytest | tail", output, 0)]);
    let status = |output| piped(output).last_check.map(|check| check.status);
    assert_eq!(status("2 failed, 9 passed"), Some(CheckStatus::Failed));
    assert_eq!(status("collected 11 items"), Some(CheckStatus::Unknown));
    assert_eq!(piped("2 failed, 9 passed").failing_commands.len(), 1);
}

#[test]
fn the_last_turn_decides_the_ending() {
    let ended =
        |last: Body| brief([Body::prompt("Go."), Body::notice(NoticeKind::RateLimited, "429"), last]).ended;
    assert_eq!(ended(Body::reply("Done.")), Ending::Finished);
    assert_eq!(ended(Body::prompt("Again.")), Ending::Interrupted);
    assert_eq!(ended(shell("ls", "", 0)), Ending::Interrupted);
    assert_eq!(ended(Body::notice(NoticeKind::Error, "500")), Ending::Failed);
}

fn failing(bodies: impl IntoIterator<Item = Body>) -> Vec<String> {
    brief(bodies).failing_commands.into_iter().map(|failure| failure.command).collect()
}

fn status(bodies: impl IntoIterator<Item = Body>) -> Option<CheckStatus> {
    brief(bodies).last_check.map(|check| check.status)
}

#[test]
fn a_piped_check_fails_by_its_output_alone() {
    for output in ["FAILED test_a.py::test_b", "\x1b[31m2 failed\x1b[0m", "make: *** [all] Error 2"] {
        assert_eq!(failing([shell("make | tail", output, 0)]), ["make | tail"]);
    }
    assert_eq!(failing([shell("pytest | tail", "3 passed, 0 failed, 1 xfailed", 0)]), [""; 0]);
}

#[test]
fn a_failure_is_cleared_by_the_same_check_however_it_is_set_up() {
    for (failed, passed, is_cleared) in [
        ("cd /x && pytest", "pytest", true),
        ("pytest", "(cd /x && pytest)", true),
        ("cd /x/web && npm test", "cd web; npm test", true),
        ("cd web 2>/dev/null; npm test", "cd web && npm test", true),
        ("cd /x && ./deploy", "./deploy", true),
        ("cat > f <<EOF\nx\nEOF\npytest", "source .venv/bin/activate && pytest", true),
        ("bash -lc 'cargo test'", "cargo build && cargo test", true),
        ("cd web && npm test", "cd api && npm test", false),
        ("cargo clippy && cargo test", "cargo test", false),
        ("pytest", "pytest test_a.py", false),
    ] {
        let left = failing([shell(failed, "", 1), shell(passed, "", 0)]);
        assert_eq!(left, Vec::from_iter((!is_cleared).then_some(failed)), "{failed}");
    }
}

#[test]
fn a_search_that_finds_nothing_is_not_a_failure() {
    for (command, output, code, is_failure) in [
        ("cargo build | grep error", "", 1, false),
        ("cargo build | grep -c error", "Finished\n0", 1, false),
        ("./serve; rg panic log", "", 1, false),
        ("cargo build | grep warning", "error[E0308]", 1, true),
        ("cargo build | grep '('", "", 2, true),
        ("cargo build && grep x log", "", 1, true),
        ("set -o pipefail; cargo build | tail", "", 1, true),
    ] {
        assert_eq!(failing([shell(command, output, code)]).len(), usize::from(is_failure), "{command}");
    }
    assert_eq!(status([shell("cargo build | grep error", "", 1)]), Some(CheckStatus::Unknown));
}

#[test]
fn the_users_own_checks_count() {
    let typed = |text: &str| Body::notice(NoticeKind::Shell, text);
    assert_eq!(failing([typed("$ pytest"), typed("1 failed")]), ["pytest"]);
    assert_eq!(failing([typed("$ make\nExit code: 2\nOutput:")]), ["make"]);
    assert_eq!(failing([shell("pytest", "", 1), typed("$ pytest\n4 passed")]), [""; 0]);
    assert_eq!(failing([shell("pytest", "", 1), typed("$ pytest")]), ["pytest"]);
    assert_eq!(status([typed("$ pytest"), typed("$ cat log\n1 failed")]), Some(CheckStatus::Unknown));
    assert_eq!(status([typed("$ ls"), typed("pytest")]), None);
}

#[test]
fn a_subagents_change_is_after_the_check_only_if_the_times_say_so() {
    let at = |second| jiff::Timestamp::from_second(second).ok();
    let changes = [("before", at(1)), ("after", at(3)), ("untimed", None)].map(|(path, at)| SubagentChange {
        path: format!("/w/{path}"),
        at,
        by_command: false,
    });
    for (time, expected) in [(at(2), vec!["/w/after"]), (None, vec![])] {
        let mut session = session([shell("pytest", "", 0)]);
        session.0[0].at = time;
        let Ok(brief) = Brief::of(&session.outline(), Some("/w"), &changes, &mut session);
        assert_eq!(brief.files_changed, ["/w/before", "/w/after", "/w/untimed"]);
        assert_eq!(brief.last_check.unwrap().files_changed_after, expected);
    }
}

#[test]
fn a_change_by_a_command_outdates_the_last_check() {
    let after =
        |later: Body| brief([shell("pytest", "3 passed", 0), later]).last_check.unwrap().files_changed_after;
    assert_eq!(after(shell("cd src && sed -i s/a/b/ tides.py", "", 0)), ["/w/src/tides.py"]);
    assert_eq!(after(Body::notice(NoticeKind::Shell, "$ rm tides.py\n")), ["/w/tides.py"]);
    assert_eq!(after(shell("sed -i s/a/b/ tides.py && pytest", "3 passed", 0)), [""; 0]);
    assert_eq!(after(shell("rm -r __pycache__; cat tides.py > /tmp/x", "", 0)), [""; 0]);

    let script = "mkdir -p b && apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.py\n*** End Patch\nEOF\npytest";
    let patched = brief([shell(script, "Success. Updated the following files:\nM a.py\n1 failed", 1)]);
    assert_eq!(patched.files_changed, ["/w/a.py"]);
}

#[test]
fn one_file_has_one_spelling_on_windows() {
    let write = |path: &str| call(Action::Write { path: path.into(), content: String::new() }, "", 0);
    let mut session = session([r"C:\w\src\a.py", r"src\a.py", "c:/W/src/a.py", "/c/w/src/a.py"].map(write));
    let Ok(brief) = Brief::of(&session.outline(), Some(r"C:\w"), &[], &mut session);
    assert_eq!(brief.files_changed, [r"C:\w\src\a.py"]);
}
