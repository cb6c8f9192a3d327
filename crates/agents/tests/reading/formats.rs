//! What the other agents' layouts read as.

use std::fs;

use baton_agents::{Agent, Source};
use baton_state::Env;
use baton_testkit::{CLAUDE, CLAUDE_FILE, OPENCODE_DB};
use serde_json::json;

use crate::{Home, events, events_of};

#[test]
fn claude_gives_the_live_branch() {
    let home = Home::new();
    let source = home.source(CLAUDE);
    assert_eq!(
        events(&source),
        [
            "prompt: The kiln overshoots by 40 degrees. Fix the ramp. [image]",
            "reasoning: Check the gain.",
            "shell pytest -q -> Failed 1: 1 failed",
            "read /work/kiln/ramp.py -> Ok: GAIN = 9",
            "reply: The gain is too high.",
            "prompt: Lower it, then dump the firing log.",
            "edit /work/kiln/ramp.py -> Ok: Updated",
            "shell cat firing.log -> Ok: cone 1\ncone 2\ncone 3",
            "prompt: Use Celsius.",
            "compaction: The gain was lowered.",
            "(info) /compact",
            "subagent Audit units -> Ok: None found.",
            "(message) From glaze: The sensor moved.",
            "reply: It is all Celsius now.",
            "(rate_limited) You've hit your limit",
        ]
    );
    let transcript = source.open().unwrap();
    assert_eq!(transcript.summary.session.title.as_deref(), Some("Tame the ramp"));
    assert_eq!(transcript.summary.subagents, ["a77c0de"]);
    assert_eq!(transcript.outline.files_changed(None), ["/work/kiln/ramp.py"]);
}

#[test]
fn a_subagents_task_is_not_a_prompt() {
    let home = Home::new();
    let source = home.source("a77c0de");
    assert_eq!(events(&source), ["(task) Find Fahrenheit.", "reply: None found."]);
    let summary = source.read_summary().unwrap();
    assert_eq!((summary.session.parent.as_deref(), summary.is_resumable), (Some(CLAUDE), false));
}

#[test]
fn old_claude_has_inline_subagents_and_misplaced_shell_commands() {
    let home = Home::new();
    let source = home.source("01d0");
    assert_eq!(
        events(&source),
        [
            "prompt: Ask a helper about glazes.",
            "subagent Glazes -> Ok: Celadon.",
            "reply: Celadon it is.",
            "(shell) $ ls",
            "(shell) glaze.md",
        ]
    );
    let summary = source.read_summary().unwrap();
    assert_eq!(summary.session.title, None);
    assert_eq!(
        events(&source.embedded(&summary.subagents[0]).unwrap()),
        ["(task) List glazes.", "reply: Celadon."]
    );
}

#[test]
fn metadata_alone_is_not_a_session() {
    assert!(!Home::new().source("e3b0").read_summary().unwrap().has_conversation);
}

#[test]
fn external_output_is_followed_only_into_its_own_folder() {
    let home = Home::new();
    let spilled = home.path(&CLAUDE_FILE.replace(".jsonl", "/tool-results"));
    for private in [".claude/.credentials.json", ".claude/projects/-work-kiln/notes.txt", "diary.txt"] {
        fs::write(home.path(private), "private").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(home.path("diary.txt"), spilled.join("link.txt")).unwrap();
    let original = fs::read_to_string(home.path(CLAUDE_FILE)).unwrap();
    for name in ["link.txt", "../../notes.txt", "../../../../.credentials.json", "../../../../../diary.txt"] {
        fs::write(home.path(CLAUDE_FILE), original.replace("out.txt", name)).unwrap();
        let result = &events(&home.source(CLAUDE))[7];
        assert!(result.contains("<persisted-output>") && !result.contains("private"), "{name}: {result}");
    }
}

#[test]
fn gemini_output_that_only_quotes_a_notice_of_external_output_stays_as_it_is() {
    let home = Home::new();
    let (chat, spilled) = ("chats/session-2026-03-03T10-00-9e31aa07.jsonl", "tool-outputs/session-1/out.txt");
    let [chat, spilled] = [chat, spilled].map(|name| home.path(".gemini/tmp/kiln").join(name));
    fs::create_dir_all(spilled.parent().unwrap()).unwrap();
    fs::write(&spilled, "all of it").unwrap();
    let original = fs::read_to_string(&chat).unwrap();
    let see = format!("For full output see: {}", spilled.display()).replace('\\', r"\\");
    for (output, is_followed) in [
        (format!("Output too large. Showing first 8 and last 32 characters. {see}\\nOutput: all"), true),
        (format!("<tool_output_masked>\\nOutput too large. {see}\\n</tool_output_masked>"), true),
        (format!("all\\n... [Tool output truncated to conserve memory. {see}]"), true),
        (format!("Output: old.log:\\nOutput too large. {see}"), false),
    ] {
        let recorded = r"Output: too hot\nExit Code: 3\nProcess Group PGID: 9";
        fs::write(&chat, original.replace(recorded, &output)).unwrap();
        let call = &events(&home.source("9e31aa07"))[3];
        assert_eq!(call.ends_with(": all of it"), is_followed, "{call}");
    }
}

#[test]
fn gemini_keeps_what_compression_and_failures_remove() {
    assert_eq!(
        events(&Home::new().source("9e31aa07")),
        [
            "prompt: Read @probe",
            "reasoning: Plan\nRun it.",
            "reply: Probing.",
            "shell ./probe -> Failed 3: too hot",
            "reply: It is too hot.",
            "prompt: Wait an hour.",
            "reply: Waiting.",
            "compaction: The kiln is hot.",
            "prompt: Wait an hour.",
            "(rate_limited) [API Error: daily quota exhausted]",
        ]
    );
}

#[test]
fn an_old_gemini_document_gets_its_directory_from_the_hash() {
    let home = Home::new();
    let source = home.source("77aa00bb");
    assert_eq!(
        events(&source),
        ["prompt: Note the speed.", "reply: Noted.", "write /work/wheel/doc/speed.md -> Ok: Written"]
    );
    assert_eq!(source.read_summary().unwrap().session.cwd.as_deref(), Some("/work/wheel"));
}

#[test]
fn a_first_prompt_that_is_rewritten_is_still_the_preview() {
    let prompt = |id: &str, text: &str| format!("{}\n", json!({ "id": id, "type": "user", "content": text }));
    let header = "{\"sessionId\":\"s\",\"projectHash\":\"h\"}\n";
    let log = [header, &prompt("1", "One"), &prompt("2", "Two"), &prompt("1", "One!")].concat();
    let home = Home::new();
    assert_eq!(
        home.file("log", log).unwrap().read_summary().unwrap().session.preview.as_deref(),
        Some("One!")
    );
}

#[test]
fn a_command_that_the_user_ran_in_pi_has_its_exit_code() {
    let ran = json!({ "role": "bashExecution", "command": "make", "output": "No rule", "exitCode": 2 });
    let entry = json!({ "type": "message", "parentId": null, "message": ran });
    assert_eq!(events_of(&[entry]), ["(shell) $ make\nExit code: 2\nNo rule"]);
}

#[test]
fn pi_follows_a_return_to_an_earlier_branch() {
    let home = Home::new();
    let source = home.source("00f1");
    assert_eq!(
        events(&source),
        [
            "prompt: 把温度写进日志",
            "edit log.py -> Ok: Replaced",
            "prompt: Every second.",
            "reply: Each second, then.",
            "compaction: Logging each second.",
        ]
    );
    assert_eq!(source.open().unwrap().outline.files_changed(Some("/work/kiln")), ["/work/kiln/log.py"]);
}

#[test]
fn opencode_reads_all_three_stores_and_leaves_its_folder_alone() {
    let home = Home::new();
    let listing = || fs::read_dir(home.path(OPENCODE_DB).parent().unwrap()).unwrap().count();
    let before = listing();
    assert_eq!(
        events(&home.source("ses_one")),
        [
            "prompt: Space the \"top\" shelf",
            "shell make test -> Failed 2: 2 failed",
            "reply: Two fail.",
            "compaction: Shelves were measured.",
        ]
    );
    assert_eq!(
        events(&home.source("ses_two")),
        [
            "prompt: Open the vent sooner.",
            "edit vent.py -> Failed: Not found",
            "(message) From ci: green",
            "reply: Trying again.",
            "(rate_limited) Out of credit",
        ]
    );
    assert_eq!(events(&home.source("ses_tree")), ["prompt: Centre the clay.", "reply: Centred."]);
    assert_eq!(home.source("ses_tree").read_summary().unwrap().session.title, None);
    assert_eq!(listing(), before);
}

#[test]
fn opencode_exports_of_both_generations_are_files_like_any_other() {
    let home = Home::new();
    let one = r#"{"info":{"id":"ses_a"},"messages":[{"info":{"role":"user"},"parts":[{"type":"text","text":"Hi"}]}]}"#;
    let two =
        "{\n \"info\": {\"id\": \"ses_a\"},\n \"messages\": [{\"type\": \"user\", \"text\": \"Hi\"}]\n}\n";
    for export in [one, two] {
        let source = home.file("export.json", export).unwrap();
        assert_eq!(
            (source.read_summary().unwrap().session.reference(), events(&source)),
            ("opencode:ses_a".into(), vec!["prompt: Hi".into()])
        );
    }
}

#[test]
fn a_copied_transcript_is_recognised_by_its_content() {
    let home = Home::new();
    for stored in home.sources().iter().filter(|source| source.format_name() != "opencode") {
        let copy = home.file("copy.txt", fs::read(stored.path()).unwrap()).unwrap();
        assert_eq!(
            copy.read_summary().unwrap().session.reference().replace("copy", &stored.key),
            stored.read_summary().unwrap().session.reference()
        );
    }
}

#[test]
fn the_agents_own_variables_move_their_folders() {
    let home = Home::new();
    let env = Env::isolated(&home.path("empty"))
        .with_var("CLAUDE_CONFIG_DIR", home.path(".claude"))
        .with_var("CODEX_HOME", home.path(".codex"))
        .with_var("GEMINI_CLI_HOME", home.path(""))
        .with_var("PI_CODING_AGENT_DIR", home.path(".pi/agent"))
        .with_var("XDG_DATA_HOME", home.path(".local/share"));
    let keys = |sources: Vec<Source>| sources.into_iter().map(|source| source.key).collect::<Vec<_>>();
    assert_eq!(
        keys(Agent::ALL.iter().flat_map(|agent| agent.discover(&env).sources).collect()),
        keys(home.sources())
    );
}

#[test]
fn the_summary_of_a_long_file_has_what_reading_it_does() {
    let home = Home::new();
    let text = fs::read_to_string(home.path(CLAUDE_FILE)).unwrap();
    let (start, end) = text.split_at(text.find(r#"{"type":"user","uuid":"u3""#).unwrap());
    let filler = format!("{{\"type\":\"api-request\",\"blob\":\"{}\"}}\n", "x".repeat(1_000)).repeat(1_000);
    fs::write(home.path(CLAUDE_FILE), [start, &filler, end].concat()).unwrap();
    let source = home.source(CLAUDE);
    assert_eq!(source.read_summary().unwrap(), source.open().unwrap().summary);
}
