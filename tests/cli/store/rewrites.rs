//! Sources that grow, are cut, or are written again.

use super::*;

fn numbered(texts: &[&str]) -> String {
    let record = |(seq, text): (usize, &&str)| json!({ "seq": seq, "role": if text.ends_with('?') { "user" } else { "assistant" }, "text": text });
    lines(&texts.iter().enumerate().map(record).collect::<Vec<_>>())
}

#[test]
fn a_rewritten_log_loses_and_repeats_nothing() {
    let env = home();
    let all = ["Is it hot?", "Not yet.", "And now?", "Nearly.", "How hot?", "900 C.", "Done?"];
    let mut watermark = -1;
    // It grows, loses its start and is renumbered, is cut short, and comes back whole.
    for (source, stored) in [(0..2, 2), (0..4, 4), (2..6, 6), (0..1, 6), (0..7, 7)] {
        env.write("kiln/log.jsonl", numbered(&all[source.clone()]));
        let dir = build(&env, "log.jsonl");
        assert_eq!(said(&dir), all[..stored], "{source:?}");
        let now = document(dir.join("manifest.json"))["watermark"].as_i64().unwrap();
        assert!(now >= std::mem::replace(&mut watermark, now));
        exits(&env, 0, "verify log");
    }
}

#[test]
fn words_that_are_really_said_again_are_kept() {
    let env = home();
    let all = ["Again?", "Yes.", "Again?", "Yes.", "Again?"];
    for end in [2, 4, 5] {
        env.write("kiln/log.jsonl", numbered(&all[..end]));
        assert_eq!(said(&build(&env, "log.jsonl")), all[..end]);
    }
}

#[test]
fn building_at_any_byte_of_a_growing_log_ends_as_one_build_does() {
    let env = home();
    let json = numbered(&["Is it hot?", "Not yet, 窑.", "And now?", "Nearly."]);
    let text = "user: Is it hot?\nassistant: Not yet, 窑.\nIt warms.\nuser: And now?\nassistant: Nearly.\n";
    for (extension, log, start, step) in [("jsonl", json.as_str(), 50, 13), ("txt", text, 8, 3)] {
        for end in (start..log.len()).step_by(step).chain([log.len()]) {
            env.write(&format!("kiln/log.{extension}"), &log.as_bytes()[..end]);
            build(&env, &format!("log.{extension} --session grown-{extension}"));
        }
        let [grown, whole] = ["grown", "whole"]
            .map(|name| said(&build(&env, &format!("log.{extension} --session {name}-{extension}"))));
        assert_eq!((grown.len(), &grown), (4, &whole));
    }
}

#[test]
fn building_at_any_byte_of_a_log_that_is_being_written_again_adds_nothing() {
    let env = home();
    let log = "user: Hot?\nai: No, 窑.\nSoon.\nuser: Hot?\nai: Yes.\n";
    let all = said(&build_log(&env, "log", log));
    for end in 7..log.len() {
        env.write("kiln/log.txt", &log.as_bytes()[..end]);
        assert_eq!(said(&build(&env, "log.txt")), all, "{end}");
    }
    // It loses its start while its last turn goes on.
    let dir = build_log(&env, "log", log);
    build_log(&env, "log", "ai: No, 窑.\nSoon.\nuser: Hot?\nai: Yes.\nVery.\nuser: Hot?\n");
    assert_eq!(said(&dir)[2..], ["Hot?", "Yes.\nVery.", "Hot?"]);
}

#[test]
fn a_call_gets_its_result_later_and_a_half_written_line_waits() {
    let env = home();
    let script = Script::new(&env).call("Bash", json!({ "command": "pytest" }));
    append(env.home.join(Script::FILE), r#"{"type":"user","message":{"con"#);
    let dir = script.build();
    script.result("3 passed", false).reply("Good.");
    let built = env.json(&format!("store build --source {ID}"));
    assert_eq!([&built["new"], &built["updated"], &built["revision"]], [1, 1, 2]);
    assert_eq!(said(&dir)[1..], ["Bash {\"command\":\"pytest\"}\n3 passed", "Good."]);
}

#[test]
fn a_rewound_turn_stays_and_is_marked() {
    let env = home();
    let mut script = Script::new(&env).reply("Lowered.").prompt("Use Fortran.").reply("If you say so.");
    let dir = script.build();
    script = script.prompt("Use Rust.");
    script.records[4]["parentUuid"] = "r1".into();
    script.reply("Gladly.").build();
    let turns = timeline(&dir);
    let marks: Vec<bool> = turns.as_array().unwrap().iter().map(|turn| turn["rewound"] == true).collect();
    assert_eq!(marks, [false, false, true, true, false, false]);
    assert_eq!(said(&dir)[4..], ["Use Rust.", "Gladly."]);
}
