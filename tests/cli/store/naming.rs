//! The root, and the names inside it.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use baton_os::fs::RealPath;

use super::*;

const LOG: &str = "user: Fire.\nai: Yes.\n";

#[test]
fn the_root_is_the_variable_the_config_a_folder_or_the_default() {
    let mut env = home();
    let found = |env: &TestEnv| {
        let config = exits(env, 0, "config");
        let root = Path::new(config["root"].as_str().unwrap()).strip_prefix(&env.home).unwrap();
        format!("{} {}", config["source"].as_str().unwrap(), root.display()).replace('\\', "/")
    };
    assert_eq!(found(&env), format!("default {STORE}"));
    fs::create_dir(env.home.join("handoffs")).unwrap();
    assert_eq!(found(&env), "discover handoffs");
    env.write("handoff.config.json", r#"{"handoff_dir":"a","version":1,"capture":{"x":1}}"#);
    assert_eq!(found(&env), "config a");
    let config = "\u{feff}{\r\n\"handoff_dir\":\"a\",\"storage\":{\"path\":\"b\"},\"project_name\":\"Pots\"}";
    env.write(
        "kiln/handoff.config.json",
        config.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    env.write("kiln/first.txt", LOG);
    assert!(fails(&env, 2, "build --source first.txt").stderr.contains("--project-store"));
    assert!(!env.project.join("b").exists());
    exits(&env, 0, "build --source first.txt --project-store");
    assert_eq!(build_log(&env, "log", LOG), env.project.join("b/projects/pots/log"));

    for bad in ["{", "[]", r#"{"handof_dir":"a"}"#, r#"{"max_brief_tokens":0}"#] {
        env.write("kiln/handoff.config.json", bad);
        assert!(fails(&env, 2, "list").stderr.contains("handoff.config.json"));
    }
    env.vars.insert("HANDOFFS_ROOT", env.home.join("c").display().to_string());
    assert_eq!(found(&env), "env c");
}

#[test]
#[cfg(unix)]
fn no_name_leads_out_of_the_root() {
    let env = home();
    build_log(&env, "log", LOG);
    let projects = env.home.join(STORE).join("projects");
    let outside =
        |env: &TestEnv| env.files().into_keys().filter(|it| !it.starts_with(&projects)).collect::<Vec<_>>();
    env.write("kiln/handoff.config.json", r#"{"linking":{"enabled":false}}"#);
    let before = outside(&env);
    for session in ["..", ".", "../../../x", "/tmp/x", "PROJECT.md", &"long".repeat(100)] {
        let dir = build(&env, &format!("log.txt --session '{session}' --project ../../up"));
        assert_eq!(dir.real_path().unwrap().parent(), Some(&*projects.join("up")));
        assert_eq!(exits(&env, 0, &format!("verify '{session}'"))["session"], session);
    }
    for verb in ["build --source log.txt --project ..", "rename log ..", "retitle log .."] {
        fails(&env, 2, verb);
    }
    assert_eq!(outside(&env), before);

    symlink(&env.project, projects.join("linked")).unwrap();
    fails(&env, 1, "build --source log.txt --project linked");
    fails(&env, 1, "rename log linked");
    assert_eq!(outside(&env), before);
}

#[test]
fn every_handoff_can_be_named() {
    let env = home();
    env.write("kiln/log.txt", LOG);
    for (project, id) in [
        ("a", "run"),
        ("a", "run-2"),
        ("a", "twin"),
        ("b", "twin"),
        ("a", "session-9"),
        ("a", "x y"),
        ("a", "x_y"),
    ] {
        build(&env, &format!("log.txt --project {project} --session '{id}'"));
    }
    let found = |name: &str| exits(&env, 0, &format!("verify '{name}'"));
    for (name, id) in [("run", "run"), ("run-", "run-2"), ("9", "session-9"), ("x y", "x y"), ("x_y_", "x_y")]
    {
        assert_eq!(found(name)["session"], id);
    }
    assert_eq!(found("b/twin")["project"], "b");
    assert!(fails(&env, 3, "show twin").stderr.contains("a/twin, b/twin"));
    assert_eq!(column(&exits(&env, 0, "list")["handoffs"], "id").len(), 7);
    fails(&env, 4, "show nothing");
    fails(&env, 3, "verify-gate nothing");
}

#[test]
fn a_moved_handoff_verifies_and_is_still_extended() {
    let env = home();
    let old = build_log(&env, "log", LOG);
    build_log(&env, "other", LOG);
    fails(&env, 4, "retitle log other");
    exits(&env, 0, "retitle log 'First Firing'");
    exits(&env, 0, "rename first pots");
    let dir = build_log(&env, "log", &format!("{LOG}user: More.\n"));
    assert!(dir.ends_with("pots/first-firing") && !old.exists());
    let manifest = document(dir.join("manifest.json"));
    assert_eq!(
        json!([
            manifest["titled_from"],
            manifest["prev_project"],
            manifest["revisions"],
            manifest["turn_count"]
        ]),
        json!([["log"], "unsorted", 4, 3])
    );
    assert_old_tool_accepts(&dir);
    assert!(fails(&env, 0, "show log").stdout.starts_with("# Handoff: first-firing\n"));
}

#[test]
fn a_project_cannot_have_transcripts_written_outside_it() {
    let env = home();
    crate::bundles::git(&env, "init -q");
    env.write("kiln/handoff.config.json", r#"{"storage":{"path":"~/public"}}"#);
    env.write("kiln/log.txt", LOG);
    for flags in ["", "--project-store"] {
        env.run(&format!("store build --source log.txt {flags}"));
        assert!(!env.home.join("public").exists(), "{flags}");
    }
    assert!(build(&env, "log.txt --own-store").starts_with(env.home.join(STORE)));
}
