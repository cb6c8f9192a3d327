//! `BATON_LOG` explains what a command does, and holds no session's text.

use baton_testkit::CLAUDE;

use crate::support::{TestEnv, texts};

#[test]
fn the_log_is_off_by_default_and_holds_no_text_of_a_session_or_a_query() {
    let mut env = TestEnv::with_sessions();
    let shown = env.json(&format!("show {CLAUDE}"));
    let private = [texts(&shown, "prompt"), texts(&shown, "reply"), vec!["zanzibar".to_owned()]].concat();
    assert!(private.len() > 2);
    assert!(!env.run("index").stderr.contains("DEBUG"));

    env.vars.insert("BATON_LOG", "trace".into());
    let commands = [
        "index --rebuild".to_owned(),
        "search zanzibar".to_owned(),
        format!("resume {CLAUDE} --in pi --cwd . --no-launch"),
        format!("pack {CLAUDE} --no-code -o out.baton --note zanzibar"),
    ];
    let log: String = commands.iter().map(|command| env.run(command).stderr).collect();
    let lines: Vec<&str> = log.lines().filter(|line| line.contains(" baton_")).collect();
    for part in ["baton_history", "baton_handoff", "baton_bundle"] {
        assert!(lines.iter().any(|line| line.contains("DEBUG") && line.contains(part)), "{part}: {log}");
    }
    for text in private {
        assert!(lines.iter().all(|line| !line.contains(&text)), "{text}: {log}");
    }
}
