//! `auto`, and the hooks that start it.

use std::process::Stdio;

use super::*;

#[test]
fn what_auto_skips_is_taken_later_though_the_source_rests() {
    let mut env = home();
    let mut auto = |log: &str, now: &str| {
        env.write("kiln/log.txt", log);
        let written: jiff::Timestamp = "2026-03-05T12:00:10Z".parse().unwrap();
        let written = std::time::UNIX_EPOCH + Duration::from_secs(written.as_second().cast_unsigned());
        baton_os::fs::set_modified(&env.project.join("log.txt"), written).unwrap();
        env.vars.insert("BATON_TEST_NOW", format!("2026-03-05T{now}Z"));
        let result = exits(&env, 0, "auto --source log.txt");
        format!("{} {}", result["action"].as_str().unwrap(), result["turns"])
    };
    assert_eq!(auto("user: One.\n", "12:00:00"), "captured 1");
    assert_eq!(auto("user: One.\nai: Two.\n", "12:00:30"), "skip-fresh 1");
    assert_eq!(auto("user: One.\nai: Two.\n", "12:01:00"), "captured 2");
    // The clock has gone back.
    assert_eq!(auto("user: One.\nai: Two.\nuser: Three.\n", "09:00:00"), "captured 3");
}

#[test]
fn setup_has_a_session_built_when_it_compacts_and_when_it_ends() {
    let env = home();
    let has_hooks = |flags: &str| {
        env.json(&format!("setup --agents claude --yes {flags}"));
        let hooks = &document(env.home.join(".claude/settings.json"))["hooks"];
        ["PreCompact", "SessionEnd"].map(|event| hooks[event].to_string().contains("hook --agent claude"))
    };
    assert_eq!([has_hooks(""), has_hooks("--store"), has_hooks("")], [[false, true], [true; 2], [true; 2]]);

    let mut script = Script::new(&env);
    for (event, turns) in [("PreCompact", 2), ("SessionEnd", 3)] {
        script = script.reply(event);
        let mut hook = env.baton("hook --agent claude").stdin(Stdio::piped()).spawn().unwrap();
        let call = json!({ "hook_event_name": event, "session_id": ID, "cwd": env.project });
        hook.stdin.take().unwrap().write_all(call.to_string().as_bytes()).unwrap();
        assert!(hook.wait().unwrap().success());
        wait_until(|| exits(&env, 0, "list")["handoffs"][0]["turns"] == turns);
    }
    assert_eq!(has_hooks("--no-store"), [false, true]);
    assert!(env.read(".config/baton/config.toml").contains("auto_build = false"));
}
