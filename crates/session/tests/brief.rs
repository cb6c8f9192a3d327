mod common;

use baton_session::{
    Action, Body, Brief, Check, CheckStatus, Ending, FailedCommand, NoticeKind, PlanChange, PlanItem,
    PlanStatus,
};
use common::{call, session, shell};

fn brief(bodies: impl IntoIterator<Item = Body>) -> Brief {
    let mut session = session(bodies);
    let Ok(brief) = Brief::of(&session.outline(), Some("/w"), &mut session);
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
            latest_request: Some("Go on.".into()),
            last_reply: Some("Nearly.".into()),
            open_items: vec![PlanItem { text: "Mend it".into(), status: PlanStatus::InProgress }],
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
                files_changed_after: vec!["/w/b.rs".into()]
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
