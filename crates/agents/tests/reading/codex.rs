//! What Codex's layouts read as.

use std::fs;

use serde_json::json;

use crate::{Home, events, events_of};

const COOLING: [&str; 4] = [
    "prompt: Add a cooling phase.",
    "edit /work/kiln/cool.py -> Ok: A cool.py",
    "shell pytest -q -> Ok 0: 3 passed",
    "reply: Cooling is in.",
];

#[test]
fn codex_code_mode_reads_as_the_calls_inside_each_script() {
    let home = Home::new();
    let source = home.source("91bb3f2a");
    let rest = [
        "prompt: Now make it instant.",
        "reply: That would crack the pots.",
        "(rate_limited) Come back later.",
    ];
    assert_eq!(events(&source), [&COOLING[..], &rest].concat());
    assert_eq!(source.read_summary().unwrap().session.title.as_deref(), Some("Cooling phase"));
}

#[test]
fn a_codex_fork_inherits_a_prefix_even_of_a_compressed_file() {
    let home = Home::new();
    let expected = [&COOLING[..], &["prompt: Log the rate instead.", "reply: Logged."]].concat();
    assert_eq!(events(&home.source("f04c")), expected);

    let base = home.source("91bb3f2a").path().to_owned();
    let compressed = base.with_extension("jsonl.zst");
    fs::write(&compressed, zstd::encode_all(&fs::read(&base).unwrap()[..], 0).unwrap()).unwrap();
    fs::remove_file(base).unwrap();
    assert_eq!(events(&home.source("f04c")), expected);

    fs::remove_file(compressed).unwrap();
    assert_eq!(events(&home.source("f04c")), expected[4..]);
    assert!(home.source("f04c").read_summary().unwrap().warnings[0].contains("which is missing"));
}

#[test]
fn a_backtracked_codex_thread_is_its_newest_file() {
    let home = Home::new();
    let (fork, base) = (home.source("f04c"), home.source("91bb3f2a"));
    fs::rename(fork.path(), base.path().to_str().unwrap().replace(".jsonl", &format!("_{}.jsonl", fork.key)))
        .unwrap();
    assert_eq!(events(&home.source("91bb3f2a")).last().unwrap(), "reply: Logged.");
}

#[test]
fn legacy_codex_drops_rolled_back_turns_and_repeats_nothing() {
    let home = Home::new();
    let source = home.source("1e6a");
    assert_eq!(
        events(&source),
        [
            "prompt: Start the fan.",
            "(attachment) # Context from my IDE setup:\n\n## Open tabs:\n- fan.py",
            "shell make fan -> Failed 2: no such target",
            "edit Makefile -> Ok 0: M Makefile",
            "compaction: The target was added.",
            "prompt: Run it.",
            "other {not json -> none",
            "(interrupted) Turn aborted: interrupted",
        ]
    );
    assert_eq!(source.read_summary().unwrap().session.cwd.as_deref(), Some("/work/kiln"));
}

#[test]
fn the_oldest_codex_layout_reads_but_cannot_be_resumed_in_place() {
    let home = Home::new();
    let source = home.source("0025");
    assert_eq!(events(&source), ["prompt: Is it cold yet?", "reply: Not yet."]);
    let summary = source.read_summary().unwrap();
    assert_eq!((summary.session.cwd.as_deref(), summary.is_resumable), (Some("/work/old"), false));
}

#[test]
fn a_patch_in_the_shell_changes_files_where_the_shell_is() {
    let patch = "*** Begin Patch\n*** Delete File: a.py\n*** End Patch";
    let script = |start: &str| format!("{start} <<'EOF'\n{patch}\nEOF");
    let saved = script("cat > apply_patch.txt");
    let (followed, preceded) = (script("apply_patch") + "\nnpm test", script("rm -r build && apply_patch"));
    for (command, expected) in [
        (json!(followed), format!("shell {followed}")),
        (json!(preceded), format!("shell {preceded}")),
        (json!(script("apply_patch") + "\n"), "edit /w/web/a.py".to_owned()),
        (json!(["apply_patch", patch]), "edit /w/web/a.py".to_owned()),
        (json!(["bash", "-lc", script("cd src && apply_patch")]), "edit /w/web/src/a.py".to_owned()),
        (json!(saved), format!("shell {saved}")),
    ] {
        let arguments = json!({ "command": command, "workdir": "/w/web" }).to_string();
        let call = json!({ "type": "function_call", "name": "shell", "arguments": arguments });
        let record = json!({ "type": "response_item", "payload": call });
        assert_eq!(events_of(&[record]), [format!("{expected} -> none")]);
    }
}
