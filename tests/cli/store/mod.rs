//! `baton store`.

mod automatic;
mod building;
mod capabilities;
mod crashes;
pub mod dispatch;
mod format;
mod gate;
mod integrity;
mod jobs;
mod limits;
mod merging;
mod naming;
mod old_tool;
mod policy;
mod rewrites;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Run, TestEnv, column};

/// From the home.
pub const STORE: &str = ".local/share/baton/store";
/// The session that [`Script`] writes.
pub const ID: &str = "fire-0001";
pub const CONTRACT: &str = "RESULT: DONE\nWHAT_CHANGED: the gain is 4\nVALIDATION: `pytest`\n\
                            EVIDENCE: 3 passed\nBLOCKERS: none\nRISKS: none\nFOLLOW_UP: glaze\n";

/// A home with a shell's usual programs, and with room for stand-ins.
fn home() -> TestEnv {
    let mut env = TestEnv::empty();
    env.add_to_path("bin");
    if cfg!(unix) {
        env.vars.get_mut("PATH").unwrap().push_str(":/usr/bin:/bin");
    }
    env
}

#[cfg(unix)]
fn program(env: &TestEnv, name: &str, script: &str) {
    env.write_program(&format!("bin/{name}"), script);
}

/// A Claude Code session in the project, which is on disk after each step.
pub struct Script<'a> {
    env: &'a TestEnv,
    records: Vec<Value>,
}

impl<'a> Script<'a> {
    const FILE: &'static str = ".claude/projects/-kiln/fire-0001.jsonl";

    pub fn new(env: &'a TestEnv) -> Self {
        Self { env, records: Vec::new() }.prompt("Lower the gain of the ramp.")
    }

    /// One that changed a file, and then passed its tests.
    pub fn finished(env: &'a TestEnv) -> Self {
        Self::new(env).edit("ramp.py").shell("pytest", "3 passed", false).reply("The gain is 4.")
    }

    fn record(mut self, role: &str, content: Value) -> Self {
        let n = self.records.len();
        self.records.push(json!({
            "type": role, "uuid": format!("r{n}"), "parentUuid": n.checked_sub(1).map(|n| format!("r{n}")),
            "sessionId": ID, "cwd": self.env.project, "timestamp": format!("2026-03-05T10:{n:02}:00.000Z"),
            "message": { "role": role, "id": format!("m{n}"), "content": content },
        }));
        self.env.write(Self::FILE, lines(&self.records));
        self
    }

    fn prompt(self, text: &str) -> Self {
        self.record("user", text.into())
    }

    fn reply(self, text: &str) -> Self {
        self.record("assistant", json!([{ "type": "text", "text": text }]))
    }

    fn call(self, name: &str, input: Value) -> Self {
        let id = format!("t{}", self.records.len());
        self.record("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]))
    }

    fn result(self, output: &str, is_error: bool) -> Self {
        let id = format!("t{}", self.records.len() - 1);
        let result =
            json!({ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error });
        self.record("user", json!([result]))
    }

    fn shell(self, command: &str, output: &str, is_error: bool) -> Self {
        self.call("Bash", json!({ "command": command })).result(output, is_error)
    }

    fn edit(self, path: &str) -> Self {
        let input = json!({ "file_path": self.env.project.join(path), "old_string": "9", "new_string": "4" });
        self.call("Edit", input).result("Updated.", false)
    }

    /// Returns the handoff's folder.
    pub fn build(&self) -> PathBuf {
        build(self.env, ID)
    }
}

/// Returns the handoff's folder.
fn build(env: &TestEnv, arguments: &str) -> PathBuf {
    env.json(&format!("store build --source {arguments}"))["dir"].as_str().unwrap().into()
}

/// Writes a text log into the project, and builds it.
fn build_log(env: &TestEnv, name: &str, log: &str) -> PathBuf {
    env.write(&format!("kiln/{name}.txt"), log);
    build(env, &format!("{name}.txt"))
}

/// What it printed as JSON, having exited with `code`.
#[track_caller]
fn exits(env: &TestEnv, code: i32, arguments: &str) -> Value {
    serde_json::from_str(&fails(env, code, &format!("{arguments} --json")).stdout).unwrap()
}

#[track_caller]
fn fails(env: &TestEnv, code: i32, arguments: &str) -> Run {
    let run = env.run(&format!("store {arguments}"));
    assert_eq!(run.code, Some(code), "{arguments}: {run}");
    run
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

pub fn document(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

pub fn timeline(dir: &Path) -> Value {
    read(dir.join("timeline.jsonl"))
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .collect()
}

fn said(dir: &Path) -> Vec<String> {
    column(&timeline(dir), "text").iter().map(|text| text.trim().to_owned()).collect()
}

pub fn append(path: impl AsRef<Path>, text: &str) {
    fs::File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

#[track_caller]
fn replace(path: impl AsRef<Path>, old: &str, new: &str) {
    let text = read(&path);
    assert!(text.contains(old), "{text}");
    fs::write(path, text.replace(old, new)).unwrap();
}

fn files_in(env: &TestEnv, dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    env.files().into_iter().filter(|(path, _)| path.starts_with(dir)).collect()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match to.join(entry.file_name()) {
            to if entry.path().is_dir() => copy(&entry.path(), &to),
            to => fs::write(to, fs::read(entry.path()).unwrap()).unwrap(),
        }
    }
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The hash of a document without `key`, as agents-handoff takes it.
fn self_hash(document: &Value, key: &str) -> String {
    let mut rest = document.clone();
    rest.as_object_mut().unwrap().shift_remove(key);
    sha256(rest.to_string())
}

/// Edits a document and works its hash out again, as anyone can.
fn reseal(path: impl AsRef<Path>, key: &str, edit: impl FnOnce(&mut Value)) {
    let mut document = document(&path);
    edit(&mut document);
    document[key] = self_hash(&document, key).into();
    fs::write(path, format!("{document:#}")).unwrap();
}

/// The rules of agents-handoff's `verify`, and what its schema asks of the payload.
#[track_caller]
fn assert_old_tool_accepts(dir: &Path) {
    let (manifest, payload) = (document(dir.join("manifest.json")), document(dir.join("HANDOFF.llm.json")));
    let turns = timeline(dir).as_array().unwrap().len();
    assert_eq!(manifest["manifest_sha256"], self_hash(&manifest, "manifest_sha256"));
    assert!(turns > 0 && manifest["turn_count"] == turns && payload["provenance"]["total_turns"] == turns);
    for text in
        ["/schema_version", "/session/id", "/session/harness", "/generated_at", "/provenance/raw_sha256"]
    {
        assert!(payload.pointer(text).is_some_and(Value::is_string), "{text}");
    }
    assert!(payload["counts"]["TOOL"].is_u64() && payload["provenance"]["sources"][0].is_string());
    let is_turn = |turn: &&Value| {
        let has_class = ["USER", "AGENT", "THOUGHT", "TOOL", "OTHER"].iter().any(|it| turn["class"] == *it);
        has_class && turn["seq"].is_u64() && turn["ts"].is_string() && turn["text"].is_string()
    };
    assert_eq!(payload["timeline"].as_array().unwrap().iter().filter(is_turn).count(), turns);
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let limit = Instant::now() + Duration::from_secs(120);
    while !has_happened() {
        assert!(Instant::now() < limit, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
