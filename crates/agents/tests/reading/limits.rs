//! What happens at the limits of reading. The large files are sparse.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use baton_agents::{Agent, Source};
use baton_state::Env;
use baton_testkit::{CLAUDE, CLAUDE_FILE};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Home, events};

const MIB: u64 = 1 << 20;

/// Pads the file with NUL to `len` bytes, then appends `end`.
fn grow(path: &Path, len: u64, end: &str) {
    let mut file = File::options().create(true).append(true).open(path).unwrap();
    file.set_len(len).unwrap();
    file.write_all(end.as_bytes()).unwrap();
}

#[test]
fn a_line_that_is_too_long_costs_only_itself() {
    let home = Home::new();
    let source = home.file("log", "{\"role\":\"user\",\"text\":\"One\"}\n").unwrap();
    grow(source.path(), 257 * MIB, "\n{\"role\":\"user\",\"text\":\"Two\"}\n");
    let read = source.open().unwrap();
    assert_eq!(read.outline.entries.len(), 2);
    assert_eq!(read.summary.warnings, ["log: line 2 is over 256 MiB and was skipped"]);
}

#[test]
fn a_record_that_nests_too_deep_is_damaged() {
    let record = |levels: usize| {
        format!(
            "{{\"role\":\"user\",\"text\":\"{levels}\",\"x\":{}{}}}\n",
            "[".repeat(levels - 1),
            "]".repeat(levels - 1)
        )
    };
    let home = Home::new();
    let source = home.file("log", [127, 128, 100_000].map(record).concat()).unwrap();
    assert_eq!(events(&source), ["prompt: 127"]);
    assert_eq!(
        source.read_summary().unwrap().warnings,
        [2, 3].map(|n| format!("log: line {n} is damaged and was skipped"))
    );
}

#[test]
fn a_file_that_is_held_whole_is_refused_by_its_limit() {
    let home = Home::new();
    for (start, len, reason) in [
        (&b"user: hello\n"[..], 256 * MIB, "a text log can have at most 256 MiB"),
        (b"\xff\xfe{\0", 256 * MIB, "it is over 256 MiB"),
        (b"{\n\"messages\": [", 256 * MIB, "a line or a JSON document can have at most 256 MiB"),
        (br#"{"schema_version":"1.0","handoff_id":"h"}"#, 16 * MIB, "a handoff.json can have at most 16 MiB"),
    ] {
        fs::write(home.path("file"), start).unwrap();
        grow(&home.path("file"), len + 1, "");
        let error =
            Source::from_file(&home.path("file")).and_then(|source| source.read_summary()).unwrap_err();
        assert!(error.describe().ends_with(reason), "{}", error.describe());
    }
}

#[test]
fn external_output_that_is_too_large_stays_a_preview() {
    let home = Home::new();
    let is_preview = |len| {
        grow(&home.path(&CLAUDE_FILE.replace(".jsonl", "/tool-results/out.txt")), len, "");
        events(&home.source(CLAUDE))[7].contains("<persisted-output>")
    };
    assert_eq!([16 * MIB, 16 * MIB + 1].map(is_preview), [false, true]);
}

#[test]
#[cfg(unix)]
fn settings_that_are_huge_endless_or_too_deep_are_ignored() {
    let home = Home::new();
    let env = Env::isolated(&home.path(""));
    let retention = || Agent::ALL.iter().map(|agent| agent.retention(&env)).collect::<Vec<_>>();
    let expected = (home.sources().len(), retention());
    let kinds: [fn(&Path); 3] = [
        |path| grow(path, 1 << 40, ""),
        |path| std::os::unix::fs::symlink("/dev/zero", path).unwrap(),
        |path| fs::write(path, "[".repeat(100_000)).unwrap(),
    ];
    fs::remove_file(home.path(".codex/session_index.jsonl")).unwrap();
    let paths = [
        ".claude/settings.json",
        ".codex/session_index.jsonl",
        ".gemini/settings.json",
        ".gemini/projects.json",
        ".pi/agent/settings.json",
    ]
    .map(|path| home.path(path));
    for make in kinds {
        paths.iter().for_each(|path| make(path));
        assert_eq!((home.sources().len(), retention()), expected);
        paths.iter().for_each(|path| fs::remove_file(path).unwrap());
    }
}

#[test]
fn a_path_that_no_system_allows_is_not_searched_for_geminis_directory() {
    let home = Home::new();
    let directory = |names: usize| {
        let call =
            json!({ "name": "read_file", "args": { "file_path": format!("/w{}", "/a".repeat(names)) } });
        let message = json!({ "id": "1", "type": "gemini", "toolCalls": [call] });
        let hash = hex::encode(Sha256::digest("/w"));
        let file = json!({ "sessionId": "s", "projectHash": hash, "messages": [message] });
        home.file("log", file.to_string()).unwrap().read_summary().unwrap().session.cwd
    };
    assert_eq!([2_047, 2_048].map(directory), [Some("/w".to_owned()), None]);
}
