//! What a build makes of a source.

use baton_testkit::CLAUDE;

use super::*;
use crate::support::texts;

#[test]
fn every_agents_turns_are_classed_as_its_reader_shows_them() {
    let env = TestEnv::with_sessions();
    let mut agents = BTreeMap::<String, usize>::new();
    for session in env.json("list")["sessions"].as_array().unwrap() {
        let (agent, id) = (session["agent"].as_str().unwrap(), session["id"].as_str().unwrap());
        let (shown, dir) = (env.json(&format!("show {agent}:{id}")), build(&env, &format!("{agent}:{id}")));
        let class = |kind: &String| match kind.as_str() {
            "prompt" => "USER",
            "reply" => "AGENT",
            "reasoning" => "THOUGHT",
            "tool" => "TOOL",
            _ => "OTHER",
        };
        let expected: Vec<_> = column(&shown["events"], "kind").iter().map(class).collect();
        assert_eq!(column(&timeline(&dir), "class"), expected, "{agent}:{id}");
        let (payload, calls) = (document(dir.join("HANDOFF.llm.json")), texts(&shown, "tool").len());
        assert_eq!(payload["session"], json!({ "id": id, "harness": agent, "model": "" }));
        assert_eq!(payload["objective"], env.json(&format!("brief {agent}:{id}"))["objective"]);
        assert_eq!(read(dir.join("TOOLS.md")).matches("\n## [").count(), calls);
        assert_old_tool_accepts(&dir);
        assert_eq!(env.json(&format!("store --handoff --source {agent}:{id}"))["built"], false);
        exits(&env, 0, &format!("verify {id}"));
        *agents.entry(agent.to_owned()).or_default() += calls;
    }
    assert!(agents.len() == 5 && agents.values().all(|calls| *calls > 0), "{agents:?}");
    let claude = document(build(&env, CLAUDE).join("HANDOFF.summary.json"));
    assert_eq!((&claude["counts"]["USER"], &claude["counts"]["TOOL"]), (&json!(3), &json!(5)));
}

#[test]
fn the_objective_is_the_typed_prompt_whole() {
    let env = TestEnv::with_sessions();
    let objective = |dir: PathBuf| document(dir.join("HANDOFF.summary.json"))["objective"].clone();
    // Its first record on the user's side is the agent's own caveat.
    assert_eq!(objective(build(&env, "5b7d0e44")), "Ask a helper about glazes.");
    let long = format!("Fire  it\n\n  | slowly `now` {}end", "窑 ".repeat(400));
    assert_eq!(objective(build_log(&env, "long", &format!("user: hi\nuser: {long}\nai: Yes."))), long);
    assert_eq!(objective(build(&env, "long.txt --objective 'Cool it.'")), "Cool it.");
}

#[test]
fn a_log_keeps_its_own_numbers_times_and_words() {
    let env = home();
    let records = [
        json!({ "seq": 10, "ts": "noon", "session": "bisque", "role": "system", "text": "Be careful." }),
        json!({ "seq": 11, "role": "user", "text": "Why did the bisque firing stall?" }),
        json!({ "seq": 12, "role": "assistant", "kind": "reasoning", "text": "A relay?" }),
        json!({ "seq": 13, "kind": "usage", "tokens": 7 }),
        json!({ "seq": 14, "role": "assistant", "kind": "tool_use", "text": "kilnctl relays" }),
        json!({ "seq": 15, "role": "tool", "text": "2: open" }),
        json!({ "seq": 16, "role": "assistant", "text": "Relay 2.\nNext step: replace it." }),
    ];
    env.write("kiln/log.jsonl", lines(&records));
    let dir = build(&env, "log.jsonl --project 'Glaze & Fire' --harness bot --model m1");
    assert_eq!(dir, env.home.join(STORE).join("projects/glaze-fire/bisque"));
    let turn = |it: &Value| format!("{} {} {} {}", it["seq"], it["ts"], it["class"], it["text"]);
    assert_eq!(
        timeline(&dir).as_array().unwrap().iter().map(turn).collect::<Vec<_>>(),
        [
            r#"10 "noon" "OTHER" "Be careful.""#,
            r#"11 "" "USER" "Why did the bisque firing stall?""#,
            r#"12 "" "THOUGHT" "A relay?""#,
            r#"14 "" "TOOL" "kilnctl relays""#,
            r#"15 "" "TOOL" "2: open""#,
            r#"16 "" "AGENT" "Relay 2.\nNext step: replace it.""#,
        ]
    );
    assert_eq!(document(dir.join("HANDOFF.llm.json"))["open_loops"], json!(["Next step: replace it."]));
    assert_eq!(document(dir.join("manifest.json"))["raw_sha256"], sha256(lines(&records)));
    insta::assert_snapshot!(fails(&env, 0, "build --handoff log.jsonl"), @"store entry: up-to-date (bisque, watermark 16, rev 1)");

    let model =
        |flags| document(build(&env, &format!("log.jsonl {flags}")).join("manifest.json"))["model"].clone();
    assert_eq!([model("--model m2"), model("--model m2 --force-model")], ["m1", "m2"]);
}

#[test]
fn secrets_reach_no_file_of_the_store() {
    let (env, secret) = (home(), "Zq8vK2mWx7Lp4Rt9");
    let script = Script::new(&env).reply(&format!("I see {secret}."));
    script.build();
    let dir =
        script.shell(&format!("KILN_TOKEN={secret} kilnctl"), &format!("using {secret}"), false).build();
    append(dir.join("HANDOFF.md"), &format!("RISKS: KILN_PASSWORD={secret}\n"));
    build(&env, &format!("{ID} --objective 'Use KILN_PASSWORD={secret}'"));
    for (path, bytes) in files_in(&env, &env.home.join(STORE)) {
        assert!(!String::from_utf8_lossy(&bytes).contains(secret), "{}", path.display());
    }
    assert_eq!(said(&dir).len(), 3);
    assert!(said(&dir)[1].starts_with("I see [REDACTED:"));
    exits(&env, 0, "verify fire");
}

#[test]
fn no_cut_splits_a_character() {
    let env = home();
    for (name, lead) in [("even", ""), ("odd", "x")] {
        let text = format!("{lead}{}{lead}", "🔥".repeat(1500));
        let dir = build_log(&env, name, &format!("user: {text}\nai: todo {text}"));
        assert_old_tool_accepts(&dir);
        assert_eq!(document(dir.join("HANDOFF.summary.json"))["state_now"], "🔥".repeat(600));
        assert!(!read(dir.join("HANDOFF.md")).contains('\u{fffd}'));
    }
}

#[test]
fn the_brief_keeps_to_max_brief_tokens_and_the_payload_keeps_all() {
    let (env, request) = (home(), "Fire the kiln slowly. ".repeat(100));
    let log =
        format!("user: {request}\n{}", "ai: Still warming, and all is well.\nuser: Go on.\n".repeat(30));
    for (tokens, is_whole) in [(150, false), (1_000, true)] {
        env.write("kiln/handoff.config.json", json!({ "max_brief_tokens": tokens }).to_string());
        let dir = build_log(&env, &format!("log{tokens}"), &log);
        let brief = read(dir.join("HANDOFF.md"));
        assert!(brief.len() <= tokens * 7 / 2, "{brief}");
        assert_eq!(brief.contains(request.trim()), is_whole, "{brief}");
        assert_eq!(document(dir.join("HANDOFF.llm.json"))["objective"], request);
    }
    assert_eq!(column(&exits(&env, 0, "self-improve")["candidates"], "id"), ["log150"]);
}

#[test]
fn a_bad_source_has_its_exit_code_and_stores_nothing() {
    let env = home();
    env.write("kiln/empty.jsonl", "");
    env.write("kiln/prose.txt", "Nobody speaks here.\n");
    env.write(
        "kiln/torn.jsonl",
        "{\"role\":\"user\",\"text\":\"Fire.\"}\n{oops\n{\"role\":\"ai\",\"text\":\"Yes.\"}\n",
    );
    for (source, code) in [("absent.jsonl", 2), ("empty.jsonl", 4), ("prose.txt", 4), ("torn.jsonl", 5)] {
        fails(&env, code, &format!("build --source {source}"));
    }
    assert_eq!(exits(&env, 0, "list")["handoffs"], json!([]));
    assert_eq!(said(&build(&env, "torn.jsonl --allow-bad-lines")), ["Fire.", "Yes."]);
}

#[test]
fn the_index_the_projects_and_their_links_follow_each_build() {
    let (env, log) = (home(), "user: Calibrate the thermocouple before firing.\n");
    let root = env.home.join(STORE);
    for name in ["one", "two"] {
        env.write(&format!("kiln/{name}.txt"), log);
        build(&env, &format!("{name}.txt --project {name}"));
    }
    assert!(read(root.join("links/one.md")).contains("related: projects/two/two"));
    append(root.join("projects/one/PROJECT.md"), "\nMy own notes.\n");
    let dir = build_log(&env, "one", &format!("{log}ai: Done.\n"));
    let project = read(root.join("projects/one/PROJECT.md"));
    assert!(project.contains("- session one (turns=2, rev=2)") && project.ends_with("My own notes.\n"));
    assert_eq!(project.matches("- session").count(), 1);

    let index = read(root.join("INDEX.json"));
    fs::remove_file(root.join("INDEX.json")).unwrap();
    fs::remove_file(dir.join("HANDOFF.md")).unwrap();
    assert_eq!(exits(&env, 0, "index"), json!({ "ok": true, "sessions": 2, "missing_brief": ["one/one"] }));
    assert_eq!(read(root.join("INDEX.json")), index);
    assert_eq!(column(&exits(&env, 0, "list two")["handoffs"], "id"), ["two"]);
}

#[test]
fn a_source_is_read_again_only_if_it_or_the_request_has_changed() {
    let env = home();
    // Reading it gives a warning.
    let dir = build_log(&env, "fire", "Notes\nuser: Fire at 900.\n");
    let outcome = |flags: &str| {
        let built = exits(&env, 0, &format!("build --source fire.txt {flags}"));
        (built["built"] == true, built["warnings"] != json!([]))
    };
    assert_eq!(outcome(""), (false, false));
    for flags in ["--model m", "--objective o", "--session other"] {
        assert_eq!(outcome(flags), (true, true), "{flags}");
    }
    fs::write(dir.join("TOOLS.md"), "").unwrap();
    assert_eq!([outcome(""), outcome("--model m")], [(true, true), (false, false)]);

    let path = env.project.join("fire.txt");
    let modified = path.metadata().unwrap().modified().unwrap();
    replace(&path, "900", "950");
    fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(outcome(""), (true, true));
    assert_eq!(outcome("--project elsewhere"), (true, true));
}

#[test]
fn bad_lines_need_their_flag_every_time_and_auto_has_it_too() {
    let env = home();
    env.write(
        "kiln/bad.jsonl",
        "{\"role\":\"user\",\"text\":\"a\"}\nxx\n{\"role\":\"user\",\"text\":\"b\"}\n",
    );
    assert_eq!(exits(&env, 0, "auto --source bad.jsonl --allow-bad-lines")["turns"], 2);
    fails(&env, 5, "build --source bad.jsonl");
}
