//! The mistakes that new users make. Each gets the hint that fits it, and does no harm.

use serde_json::json;

use crate::bundles::Pair;
use crate::link::{Machine, fails};
use crate::support::{TestEnv, column, texts};

fn run(env: &TestEnv, commands: &[&str]) -> String {
    commands.iter().map(|command| format!("$ baton {command}\n{}", env.run(command))).collect()
}

#[test]
fn finding_no_session() {
    let mut env = TestEnv::empty();
    let mut story = run(&env, &["list", "search kiln", "resume --in codex", "resume codex"]);
    crate::support::write_session(&env, "The kiln overshoots.");
    story += &run(&env, &["list --agent pi"]);
    env.project.pop();
    story += &run(&env, &["resume --in codex"]);
    insta::assert_snapshot!(story);
}

#[test]
fn a_value_or_a_file_in_the_wrong_place() {
    let env = TestEnv::with_sessions();
    let tell = "tell 3f2a9c1e --wait 10 hello";
    let allow = "peers allow desk --history claude,pi";
    let mut story =
        run(&env, &[tell, allow, "resume inbox", "resume fix.baton", "verify fix.baton", "pack -o -"]);
    env.write(".config/baton/config.toml", "[network]\nmode = 'local'\nidentity.name = 'ada'\n");
    story += &run(&env, &["list"]);
    insta::assert_snapshot!(story);
}

#[test]
fn any_start_of_the_id_that_a_list_shows_is_taken() {
    let env = TestEnv::with_sessions();
    let id = column(&env.json("list --agent codex")["sessions"], "id").remove(0);
    let shown = &id[id.len() - 8..][..7];
    assert!(env.run("list --agent codex").stdout.contains(shown) && !id.ends_with(shown));
    assert_eq!(env.json(&format!("show codex:{shown}"))["session"]["id"], id);
    env.json(&format!("store build --source codex:{shown}"));
    assert_eq!(env.json(&format!("store show {shown}"))["handoff"]["uuid"], id);
}

#[test]
fn cards_and_bundles() {
    let Pair { alice, bob } = &Pair::new();
    let card = |env: &TestEnv| env.json("id")["card"].as_str().unwrap().to_owned();
    fails(alice.run(&format!("trust add {}", card(bob))), 2, "takes a NAME");
    assert!(alice.run(&format!("trust add carol {}", card(alice))).stderr.contains("your own card"));
    assert_eq!(column(&alice.json("trust")["contacts"], "name"), ["bob", "carol"]);

    assert!(!alice.run("pack -o ../fix.baton --to bob").stderr.contains("inside the repository"));
    fails(alice.run("verify ../fix.baton"), 6, "you packed it for bob");
    assert!(alice.run("pack -o fix.baton").stderr.contains("inside the repository"));
    fails(alice.run("send ramp.py --to bob"), 1, "baton files send");
}

#[test]
fn choosing_a_network_edits_no_agents_files() {
    let env = TestEnv::with_sessions();
    let changed =
        |flags: &str| column(&env.json(&format!("setup --dry-run {flags}"))["changes"], "path").len();
    assert_eq!((changed("--network lan"), changed("--network lan --agents pi")), (1, 3));
}

#[test]
fn an_accepted_file_is_deleted_only_with_consent() {
    let (desk, laptop) = (Machine::new("desk"), Machine::new("laptop"));
    desk.pair(&laptop, "", "");
    desk.test.write("kiln/plan.txt", "hold at 900");
    desk.test.json("files send plan.txt --to laptop");
    let path = laptop.test.json("files accept plan.txt")["path"].take();
    let exists = || std::path::Path::new(path.as_str().unwrap()).exists();
    fails(laptop.test.run("files cancel plan.txt"), 2, "--yes");
    assert!(exists());
    assert_eq!(laptop.test.json("files cancel plan.txt --yes")["state"], json!("cancelled"));
    assert!(!exists());
}

#[test]
fn a_file_that_is_not_utf8_is_never_misread_in_silence() {
    let env = TestEnv::empty();
    env.write("kiln/log.txt", b"User: caf\xe9\nAI: Yes.\n\xef\xbb\xbfUser: More.\n");
    let shown = env.json("show log.txt");
    assert_eq!(texts(&shown, "prompt"), ["caf\u{fffd}", "More."]);
    assert!(shown["warnings"][0].as_str().unwrap().ends_with("lost 1 character; save the log as UTF-8"));
    env.write(".config/baton/config.toml", b"[identity]\nname = 'Jos\xe9'\n");
    fails(env.run("config"), 1, "line 2 is not UTF-8");
}

#[test]
fn a_session_does_not_match_what_baton_told_it_of_another() {
    let env = TestEnv::empty();
    let call = |id: &str, name: &str, output: &str| {
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
        [("assistant", json!({ "type": "tool_use", "id": id, "name": name, "input": {} })), ("user", result)]
    };
    let opening = [("user", json!({ "type": "text", "text": "Look around." }))];
    let calls =
        [call("a", "mcp__baton__list_sessions", "cobalt"), call("b", "mcp__baton__read_messages", "umber")];
    let record = |(index, (role, part)): (usize, &(&str, serde_json::Value))| {
        let (uuid, parent) = (format!("u{index}"), index.checked_sub(1).map(|it| format!("u{it}")));
        let message = json!({ "id": uuid, "role": role, "content": [part] });
        format!(
            "{}\n",
            json!({ "type": role, "uuid": uuid, "parentUuid": parent, "sessionId": "s1", "message": message })
        )
    };
    let records = opening.iter().chain(calls.iter().flatten()).enumerate().map(record);
    env.write(".claude/projects/-kiln/s1.jsonl", records.collect::<String>());
    let hits = |query| env.json(&format!("search {query}"))["hits"].as_array().unwrap().len();
    assert_eq!(["cobalt", "-e cobalt", "umber"].map(hits), [0, 0, 1]);
}

#[test]
fn a_dry_run_names_the_worktree_that_it_would_continue_in() {
    let pair = Pair::new();
    pair.send("");
    let cwd = |flag| pair.bob.json(&format!("resume ../fix.baton --in pi --worktree {flag}"))["cwd"].take();
    assert_eq!(cwd("--dry-run"), cwd("--yes --no-launch"));
}
