//! Writes a session of Claude Code, a record at a time.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

pub struct ClaudeLog {
    pub path: PathBuf,
    pub cwd: PathBuf,
    id: String,
    /// Each record comes a second after the last.
    time: Timestamp,
    records: usize,
    file: fs::File,
}

impl ClaudeLog {
    /// It works in `home`, and starts at this hour of 1 March 2026.
    pub fn new(home: &Path, id: &str, hour: i64) -> Self {
        let path = home.join(format!(".claude/projects/-kiln/{id}.jsonl"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let file = fs::File::create(&path).unwrap();
        Self { path, cwd: home.to_owned(), id: id.to_owned(), time: Self::hour(hour), records: 0, file }
    }

    pub fn hour(hour: i64) -> Timestamp {
        "2026-03-01T00:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hour)
    }

    pub fn in_directory(self, cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), ..self }
    }

    pub fn record(&mut self, role: &str, content: Value) -> &mut Self {
        let uuid = |number: usize| format!("{}-{number}", self.id);
        let record = json!({
            "type": role, "uuid": uuid(self.records + 1), "parentUuid": (self.records > 0).then(|| uuid(self.records)),
            "sessionId": self.id, "cwd": self.cwd, "timestamp": self.time, "message": { "role": role, "content": content },
        });
        self.file.write_all(format!("{record}\n").as_bytes()).unwrap();
        (self.records, self.time) = (self.records + 1, self.time + SignedDuration::from_secs(1));
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.record("user", json!(text))
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.record("assistant", json!([{ "type": "text", "text": text }]))
    }

    /// `Err` is the output of a call that failed.
    pub fn call(&mut self, name: &str, input: Value, output: Result<&str, &str>) -> &mut Self {
        let id = format!("call-{}-{}", self.id, self.records);
        self.record("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]));
        let (Ok(text) | Err(text)) = output;
        self.record("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": output.is_err() }]))
    }

    pub fn shell(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("Bash", json!({ "command": command }), Ok(output))
    }

    pub fn write(&mut self, file: &str, content: &str) -> &mut Self {
        self.call("Write", json!({ "file_path": self.cwd.join(file), "content": content }), Ok("Written."))
    }

    pub fn edit(&mut self, file: &str, old: &str, new: &str) -> &mut Self {
        self.call(
            "Edit",
            json!({ "file_path": self.cwd.join(file), "old_string": old, "new_string": new }),
            Ok("Edited."),
        )
    }
}
