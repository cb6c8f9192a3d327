//! `blame`, with real git.

use std::fs;

use baton_testkit::ClaudeLog;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{TestEnv, column};

const BASE: &str = "def ramp(rate):\n    target = load_target()\n    return target\n";
const CAPPED: &str =
    "def ramp(rate):\n    target = load_target()\n    rate = min(rate, MAX_SAFE_RATE)\n    return target\n";
const OLD: &str = "    return target\n";
const NEW: &str = "    rate = min(rate, MAX_SAFE_RATE)\n    return target\n";

/// A repository in which a person has committed `BASE` as `ramp.py`, at hour 0.
fn kiln() -> TestEnv {
    let mut env = TestEnv::empty();
    env.add_system_programs();
    git(&env, 0, "init -q -b main");
    commit(&env, 0, "ramp.py", BASE);
    env
}

fn git(env: &TestEnv, hour: i64, arguments: &str) -> String {
    let (mut git, time) = (env.command("git"), ClaudeLog::hour(hour).to_string());
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.org"]).args(arguments.split(' '));
    let output = git.env("GIT_AUTHOR_DATE", &time).env("GIT_COMMITTER_DATE", &time).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Returns what git printed.
fn commit(env: &TestEnv, hour: i64, file: &str, content: &str) -> String {
    env.write(&format!("kiln/{file}"), content);
    git(env, hour, "add -A");
    git(env, hour, "commit -m Change")
}

/// Each match, as `ID EVIDENCE POSITION`.
fn blame(env: &TestEnv, target: &str) -> Vec<String> {
    let describe = |it: &Value| {
        format!("{} {} {}", it["session"]["id"], it["evidence"], it["position"]).replace('"', "")
    };
    env.json(&format!("blame {target}"))["matches"].as_array().unwrap().iter().map(describe).collect()
}

fn cap_the_rate(env: &TestEnv, id: &str, hour: i64) -> ClaudeLog {
    let mut log = env.claude_log(id, hour);
    log.prompt("Cap the rate").reply("Shall I?").prompt("Yes, go ahead.").edit("ramp.py", OLD, NEW);
    log
}

#[test]
fn a_line_a_file_and_a_commit_lead_to_the_session_and_its_prompt() {
    let env = kiln();
    let mut log = cap_the_rate(&env, "writer", 1);
    env.write("kiln/ramp.py", CAPPED);
    assert_eq!(blame(&env, "ramp.py:3"), ["writer wrote 4"]);
    let printed = commit(&env, 2, "ramp.py", CAPPED);
    log.prompt("Commit it").shell("./ship", &printed);
    env.claude_log("reader", 3).prompt("What happened?").shell("cat ship.log", &printed);

    let before =
        env.files().into_iter().filter(|(path, _)| path.starts_with(&env.project)).collect::<Vec<_>>();
    let runs = ["blame ramp.py:3", "blame ramp.py:2", "blame ramp.py", "blame HEAD", "brief writer"];
    assert_snapshot!(runs.map(|arguments| format!("$ {arguments}\n{}", env.run(arguments))).join("\n"));
    let found = env.json("blame ramp.py:3")["matches"][0].take();
    assert_eq!((&found["prompt"], &found["prompt_position"]), (&json!("Cap the rate"), &json!(1)));
    assert_eq!(found["lines"], json!([{ "path": "ramp.py", "first": 3, "last": 3, "position": 4 }]));
    assert_eq!(blame(&env, git(&env, 2, "rev-parse HEAD").trim()), ["writer committed 6"]);
    assert!(before.iter().all(|(path, bytes)| fs::read(path).unwrap() == *bytes));
}

#[test]
fn it_survives_a_squash_a_rebase_a_rename_and_a_new_indent() {
    let mut env = kiln();
    git(&env, 0, "switch -c cap");
    let printed = commit(&env, 2, "ramp.py", CAPPED);
    cap_the_rate(&env, "writer", 1).shell("git commit -am Change", &printed);
    let old_hash = git(&env, 2, "rev-parse HEAD");
    git(&env, 3, "switch main");
    commit(&env, 3, "notes.txt", "Cone 6\n");
    git(&env, 4, "rebase main cap");
    assert_eq!(blame(&env, "ramp.py:3"), ["writer wrote 4"]);
    git(&env, 5, "switch main");
    git(&env, 5, "merge --squash cap");
    git(&env, 5, "commit -m Squashed");
    assert_eq!(blame(&env, "HEAD"), ["writer wrote 4"]);
    fs::create_dir(env.project.join("src")).unwrap();
    git(&env, 6, "mv ramp.py src/heat.py");
    assert_eq!(blame(&env, "src/heat.py:3"), ["writer wrote 4"]);
    git(&env, 6, "commit -m Moved");
    commit(&env, 7, "src/heat.py", &CAPPED.replace("    ", "\t").replace('\n', "\r\n"));
    env.project.push("src");
    assert_eq!(blame(&env, "heat.py:3:5"), ["writer wrote 4"]);
    assert_eq!(blame(&env, old_hash.trim()), ["writer committed 5"]);
}

#[test]
fn a_name_that_git_never_saw_and_a_script_are_found_by_their_text() {
    let env = kiln();
    let (glaze, cones) = ("def glaze(pot):\n    return dip(pot, CELADON)\n", "CONES = {6: 1222, 10: 1285}\n");
    env.claude_log("drafter", 1).prompt("Glaze it").write("draft.py", glaze);
    let script = format!("cat > cones.py <<'EOF'\n{cones}EOF\npytest");
    env.claude_log("scripter", 1).prompt("List the cones").shell(&script, "1 passed");
    env.write("kiln/cones.py", cones);
    commit(&env, 2, "glaze.py", glaze);
    assert_eq!(blame(&env, "glaze.py:2"), ["drafter wrote 2"]);
    assert_eq!(blame(&env, "cones.py:1"), ["scripter wrote 2"]);
    assert_eq!(blame(&env, "HEAD"), ["drafter wrote 2", "scripter wrote 2"]);
}

#[test]
fn a_copy_and_a_fork_are_never_credited_over_their_original() {
    let env = kiln();
    let original = cap_the_rate(&env, "original", 1);
    commit(&env, 2, "ramp.py", CAPPED);
    let forked = fs::read_to_string(&original.path)
        .unwrap()
        .replace(r#""sessionId":"original""#, r#""sessionId":"fork""#);
    env.write(".claude/projects/-kiln/fork.jsonl", forked);
    baton_os::fs::set_modified(&original.path, ClaudeLog::hour(2).try_into().unwrap()).unwrap();
    for agent in ["codex", "pi"] {
        env.json(&format!("resume original --in {agent} --no-launch"));
    }
    assert_eq!(blame(&env, "ramp.py:3"), ["original wrote 4"]);
    // With the original gone, one copy stands for it.
    drop(original);
    fs::remove_dir_all(env.home.join(".claude")).unwrap();
    fs::remove_dir_all(env.home.join(".local/share/baton/archive")).unwrap_or_default();
    assert_eq!(column(&env.json("blame ramp.py:3")["matches"], "evidence"), ["wrote"]);
}

#[test]
fn no_line_is_claimed_without_evidence() {
    let env = kiln();
    let file = json!({ "file_path": env.project.join("ramp.py") });
    let failed = json!({ "file_path": env.project.join("ramp.py"), "old_string": OLD, "new_string": NEW });
    env.claude_log("failed", 1).prompt("Cap it").call("Edit", failed, Err("No such text."));
    let other = env.home.join("other");
    env.write("other/ramp.py", CAPPED);
    env.claude_log("other-project", 1).in_directory(&other).prompt("Cap it").write("ramp.py", CAPPED);
    env.claude_log("gone-project", 1)
        .in_directory(&env.home.join("gone"))
        .prompt("Cap it")
        .write("ramp.py", CAPPED);
    env.claude_log("changed-since", 1).prompt("Cap it").edit(
        "ramp.py",
        OLD,
        &NEW.replace("_RATE)", "_RATE) * 2"),
    );
    let numbered: String =
        (1..).zip(CAPPED.lines()).map(|(number, line)| format!("{number:6}\t{line}\n")).collect();
    let mut rewriter = env.claude_log("rewriter", 2);
    rewriter
        .prompt("Add a note")
        .call("Read", file, Ok(&numbered))
        .write("ramp.py", &format!("{CAPPED}# Tuned\n"));
    commit(&env, 3, "ramp.py", &format!("{CAPPED}# Tuned\n"));
    env.claude_log("too-late", 4).prompt("Write it again").write("ramp.py", CAPPED);
    assert_eq!(blame(&env, "ramp.py:3"), ["rewriter touched 3", "changed-since touched 2"]);
    assert_eq!(blame(&env, "ramp.py:5")[0], "rewriter wrote 3");
    assert_eq!(blame(&env, "ramp.py:1"), [""; 0]);
}

#[test]
fn a_line_that_the_file_has_twice_is_told_by_its_neighbours() {
    let env = kiln();
    let part = |name: &str| format!("fn {name}() {{\n    check();\n}}\n");
    env.claude_log("first", 1).prompt("Heat").write("a.rs", &part("heat"));
    env.claude_log("second", 2).prompt("Cool").edit("a.rs", "}\n", &format!("}}\n{}", part("cool")));
    commit(&env, 3, "a.rs", &(part("heat") + &part("cool") + &part("by_a_person")));
    let writers =
        |line: usize| blame(&env, &format!("a.rs:{line}")).into_iter().filter(|it| it.contains("wrote"));
    let writers = [2, 3, 5, 6, 8, 9].map(|line| writers(line).collect::<String>());
    assert_eq!(writers, ["first wrote 2", "first wrote 2", "second wrote 2", "second wrote 2", "", ""]);
}

#[test]
fn an_edit_of_a_part_of_a_line_counts_for_the_line() {
    let env = kiln();
    env.claude_log("tuner", 1).prompt("Use the cache").edit("ramp.py", "load_", "cached_");
    commit(&env, 2, "ramp.py", &BASE.replace("load_", "cached_"));
    assert_eq!(blame(&env, "ramp.py:2"), ["tuner wrote 2"]);
}

#[test]
fn work_in_a_worktree_counts_after_the_worktree_is_removed() {
    let env = kiln();
    for (id, folder) in [("inside", "kiln/.claude/worktrees/a"), ("beside", "kiln-cap")] {
        let line = format!("the_work_of_the_session_{id} = True\n");
        env.claude_log(id, 1)
            .in_directory(&env.home.join(folder))
            .prompt("Do it")
            .write(&format!("{id}.py"), &line);
        commit(&env, 2, &format!("{id}.py"), &line);
        assert_eq!(blame(&env, &format!("{id}.py:1")), [format!("{id} wrote 2")]);
    }
}

#[test]
fn a_session_that_made_the_commit_may_have_worked_in_any_folder_that_is_gone() {
    let env = kiln();
    let printed = commit(&env, 2, "ramp.py", CAPPED);
    let mut log = env.claude_log("writer", 1).in_directory(&env.home.join("wt"));
    log.prompt("Cap it").edit("ramp.py", OLD, NEW).shell("git commit -am Change", &printed);
    assert_eq!(env.json("blame ramp.py:3")["lines_credited"], 1);
}

#[test]
fn a_replacement_everywhere_counts_for_every_line() {
    let env = kiln();
    let input = json!({
        "file_path": env.project.join("ramp.py"), "old_string": "target", "new_string": "goal", "replace_all": true,
    });
    env.claude_log("renamer", 1).prompt("Rename it").call("Edit", input, Ok("Done."));
    commit(&env, 2, "ramp.py", &BASE.replace("target", "goal"));
    let lines = env.json("blame ramp.py")["matches"][0]["lines"].take();
    assert_eq!(lines, json!([{ "path": "ramp.py", "first": 2, "last": 3, "position": 2 }]));
}

#[test]
fn an_edit_just_after_the_commit_did_not_write_its_line() {
    let env = kiln();
    commit(&env, 1, "ramp.py", CAPPED);
    env.claude_log("later", 1).prompt("Try it without").edit("ramp.py", NEW, OLD).edit("ramp.py", OLD, NEW);
    assert!(!blame(&env, "ramp.py:3").contains(&"later wrote 3".to_owned()));
}

#[test]
fn a_brief_lists_an_amended_commit_once() {
    let env = kiln();
    let mut log = cap_the_rate(&env, "writer", 1);
    log.shell("git commit -am Cap", "[main aaaaaa1] Cap").shell("git commit --amend", "[main bbbbbb2] Cap");
    assert_eq!(column(&env.json("brief writer")["commits"], "hash"), ["bbbbbb2"]);
}

#[test]
fn it_needs_no_repository() {
    let env = TestEnv::empty();
    cap_the_rate(&env, "writer", 1);
    env.write("kiln/ramp.py", format!("\u{feff}{CAPPED}"));
    assert_eq!(blame(&env, "ramp.py:3"), ["writer wrote 4"]);
}

#[test]
fn an_agent_gets_the_prompt_without_its_secrets() {
    let mut env = kiln();
    let token = format!("ghp_{}", "Zx81Qm".repeat(6));
    env.claude_log("writer", 1).prompt(&format!("Cap the rate, with {token}")).edit("ramp.py", OLD, NEW);
    commit(&env, 2, "ramp.py", CAPPED);
    assert!(env.run("blame ramp.py:3").stdout.contains(&token));
    let answer = crate::mcp::Client::pi(&env, "asker").call("blame", json!({ "target": "ramp.py:3" }));
    let found = &answer["matches"][0];
    assert_eq!(
        (&found["session_id"], &found["evidence"], &found["position"]),
        (&json!("writer"), &json!("wrote"), &json!(2))
    );
    env.vars.insert("CLAUDECODE", "1".to_owned());
    for told in [answer.to_string(), env.json("blame ramp.py:3").to_string()] {
        assert!(told.contains("Cap the rate, with [REDACTED") && !told.contains(&token), "{told}");
    }
    env.write("other/ramp.py", CAPPED);
    assert!(env.run("blame ../other/ramp.py").stderr.contains("belongs to another project"));
}

#[test]
fn a_wrong_target_gets_its_reason() {
    let env = kiln();
    env.write("kiln/logo.bin", b"a\0b");
    let runs = ["logo.bin", "ramp.py:9", "ramp.py:0", "missing.py:3", ".", "-- --all", "0123abc"];
    assert_snapshot!(
        runs.map(|target| format!("$ {target}\n{}", env.run(&format!("blame {target}")))).join("\n")
    );
}
