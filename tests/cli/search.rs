//! `search` and `index`.

use std::process::Stdio;

use baton_testkit::CLAUDE_FILE;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{TestEnv, column};

/// Sessions that are large enough to take several transactions, each with a word of its own.
fn with_many_sessions() -> TestEnv {
    let env = TestEnv::empty();
    for session in 0..24 {
        let filler: String = (0..9_000).map(|word| format!("w{session}x{word} ")).collect();
        let record =
            json!({ "type": "user", "uuid": "a", "message": { "content": format!("kiln {filler}") } });
        env.write(&format!(".claude/projects/-w/s{session:02}.jsonl"), format!("{record}\n"));
    }
    env
}

#[test]
fn hits_are_grouped_by_session() {
    let env = TestEnv::with_sessions();
    assert_snapshot!(env.run("search --limit 4 kiln"));
    assert_snapshot!(env.run("--color always search --limit 1 glaze"));
    assert_snapshot!(env.run("search --file ramp.py"));
}

#[test]
fn a_hit_names_the_event_that_show_prints() {
    let env = TestEnv::with_sessions();
    let found = env.json("search --kind prompt,reply the");
    assert!(found["hits"].as_array().unwrap().len() > 5);
    for hit in found["hits"].as_array().unwrap() {
        let shown = env.json(&format!("show {} --events {}", hit["session"]["id"], hit["position"]));
        let snippet: Vec<char> = hit["snippet"].as_str().unwrap().chars().collect();
        let [start, end] = [0, 1].map(|edge| hit["highlights"][0][edge].as_u64().unwrap() as usize);
        assert_eq!(String::from_iter(&snippet[start..end]).to_lowercase(), "the");
        assert_eq!(shown["events"][0]["kind"], hit["kind"]);
        assert!(shown["events"][0]["text"].as_str().unwrap().to_lowercase().contains("the"));
    }
}

#[test]
fn a_hand_off_is_named_after_its_original_and_not_shown_again() {
    let env = TestEnv::with_sessions();
    let before = env.json("search glaze")["hits"].as_array().unwrap().len();
    env.json("resume claude:3f2a --in pi --cwd . --no-launch");
    let repeats = column(&env.json("search glaze")["hits"], "repeats");
    assert_eq!(repeats.iter().filter(|original| original.is_empty()).count(), before);
    assert_eq!(repeats.len(), before + 1);
}

#[test]
fn no_hit_is_no_failure_and_a_bad_query_is_explained() {
    let env = TestEnv::with_sessions();
    let runs =
        ["search zanzibar", "search ' '", "search --regex 'a('", "search --no-update kiln --since never"];
    assert_snapshot!(runs.map(|arguments| format!("$ baton {arguments}\n{}", env.run(arguments))).join("\n"));
}

#[test]
fn a_partial_answer_says_so() {
    let env = TestEnv::with_sessions();
    let partial = env.json("search --no-update the");
    assert_eq!((&partial["hits"], &partial["partial"]), (&json!([]), &json!(true)));
    assert!(env.run("search --no-update the").stderr.contains("this answer is partial"));
    assert_eq!(env.json("search the")["partial"], false);
}

#[test]
fn index_says_what_it_skipped_and_why() {
    let env = TestEnv::with_sessions();
    env.write(".claude/projects/-w/other.jsonl", "{\"some\":\"thing\"}\n");
    env.write(CLAUDE_FILE, env.read(CLAUDE_FILE) + "{torn\n");
    let without_sizes = |arguments| env.run(arguments).to_string().replace(char::is_control, "\n");
    let sizes = regex::Regex::new(r"[\d.]+ kB").unwrap();
    assert_snapshot!(sizes.replace_all(&without_sizes("index"), "N kB"));
    assert_eq!(env.json("index")["read"], 0);
    let rebuilt = env.json("index --rebuild");
    assert_eq!(rebuilt["read"], rebuilt["seen"]);
}

#[test]
fn eight_processes_at_once_all_answer_in_full() {
    let env = with_many_sessions();
    let start = |arguments| env.baton(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let searches: Vec<_> = (0..7).map(|_| start("search --json -n 99 kiln")).collect();
    assert!(start("index --rebuild").wait_with_output().unwrap().status.success());
    for search in searches {
        let found: Value = serde_json::from_slice(&search.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!((found["hits"].as_array().unwrap().len(), &found["partial"]), (24, &json!(false)));
    }
}

#[test]
fn a_killed_indexer_loses_nothing() {
    let env = with_many_sessions();
    let index_bytes = || -> u64 {
        let files = std::fs::read_dir(env.home.join(".cache/baton/index")).into_iter().flatten().flatten();
        files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    };
    let mut interrupted = 0;
    for growth in [0, 32 << 10, 128 << 10, 512 << 10] {
        let kill_at = index_bytes() + growth;
        let mut indexer = env.baton("index").stdout(Stdio::null()).spawn().unwrap();
        while index_bytes() <= kill_at && indexer.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        indexer.kill().unwrap();
        let was_killed = !indexer.wait().unwrap().success();
        interrupted += usize::from(was_killed && env.json("search --no-update kiln")["partial"] == true);
    }
    assert!(interrupted > 0, "no indexer was killed between its first write and its last");
    assert_eq!(env.json("search -n 99 kiln")["hits"].as_array().unwrap().len(), 24);
    for session in 0..24 {
        let found = env.json(&format!("search w{session}x8999"));
        assert_eq!(column(&found["hits"], "session/id"), [format!("s{session:02}")]);
    }
}

#[test]
fn a_looser_query_is_named_and_can_be_turned_off() {
    let mut env = TestEnv::with_sessions();
    let (exact, relaxed) = (env.json("search kiln"), env.json("search kilm"));
    assert_eq!((&exact["relaxed"], &relaxed["relaxed"]), (&json!(false), &json!(true)));
    assert_eq!(relaxed["hits"], exact["hits"]);
    assert!(env.run("search kilm").stderr.contains("words starting with: kiln"));
    assert_eq!(env.json("search --exact kilm")["hits"], json!([]));
    env.vars.insert("CLAUDECODE", "1".into());
    assert_eq!(env.json("search kilm")["hits"], json!([]));
}

#[test]
fn a_slip_in_a_part_of_a_long_name_is_forgiven() {
    let env = TestEnv::empty();
    let text = "See AbstractSingletonProxyFactoryBeanConfigurationManager.";
    let record = json!({ "type": "user", "uuid": "a", "message": { "content": text } });
    env.write(".claude/projects/-w/s.jsonl", format!("{record}\n"));
    for (typed, searched) in [
        ("configuraton", "configuration"),
        ("Singelton", "singleton"),
        ("SingeltonProxy", "singletonproxy"),
        ("AbstractSingletonProxyFactryBeanConfigurationManager", "abstractsingleto"),
    ] {
        let found = env.json(&format!("search {typed}"));
        assert_eq!(column(&found["hits"], "session/id"), ["s"], "{typed}");
        assert_eq!(found["searched_for"]["query"], searched);
    }
    assert_eq!(env.json("search simgletrack")["hits"], json!([]));
}

#[test]
fn show_picks_events_by_kind_and_by_words() {
    let env = TestEnv::empty();
    let say = |(number, text): (usize, &str)| {
        let role = ["user", "assistant"][number % 2];
        let (uuid, parent) = (number.to_string(), number.checked_sub(1).map(|it| it.to_string()));
        format!(
            "{}\n",
            json!({ "type": role, "uuid": uuid, "parentUuid": parent, "message": { "content": text } })
        )
    };
    let texts = ["fire the kiln", "The kiln is hot.", "glaze it", "Glazed.", "thanks", "Bye."];
    env.write(".claude/projects/-w/s.jsonl", String::from_iter(texts.into_iter().enumerate().map(say)));
    let positions = |flags: &str| {
        let shown = env.json(&format!("show claude:s {flags}"));
        Vec::from_iter(shown["events"].as_array().unwrap().iter().map(|it| it["position"].as_u64().unwrap()))
    };
    assert_eq!((positions("--prompts"), positions("--prompts --last 2")), (vec![1, 3, 5], vec![3, 5]));
    assert_eq!(positions("--find 'kiln OR glaze not:hot'"), [1, 3, 4]);

    let env = TestEnv::with_sessions();
    let kinds =
        |flags: &str| column(&env.json(&format!("show ~/{CLAUDE_FILE} {flags}"))["events"], "kind").join(" ");
    assert!(kinds("").contains("tool") && !kinds("--no-tools").contains("tool"));
}

#[test]
fn a_query_in_another_syntax_gets_a_hint() {
    let env = TestEnv::with_sessions();
    for (arguments, hint) in [
        ("search ramp agent:zzz", "--agent zzz"),
        ("search not:ramp", "add a word"),
        ("search zzqx NOT ramp", "not:WORD"),
        ("search kiln NOT ramp", "not:WORD"),
        ("search claude:3f2a9c", "`baton show claude:3f2a9c1e` prints it"),
        ("search zzqx or ramp", "OR in capitals"),
        ("search ramp -glaze", "not:WORD"),
        ("--json search ramp -glaze", "not:WORD"),
        ("search ramp -pytz", "limited by --project ytz"),
        ("search ramp -fast --kind call", "limited by --kind call and --file ast"),
        ("search kiln NOT:ramp", "not:WORD"),
        ("search (kiln OR glaze) ramp", "leave out the parentheses"),
        ("search ramp --since 2026-03-06 --until 2026-03-02", "means 2026-03-06 00:00"),
        ("show c1a0 --prompts -e 2", "No event there"),
        ("show c1a0 --find zzqx", "No event has"),
    ] {
        let run = env.run(arguments);
        assert!(run.stderr.contains(hint), "{run}");
    }
}
