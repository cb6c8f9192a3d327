//! Generates Claude Code and Codex sessions. Most of their bytes are tool output, which both agents
//! store twice.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::Result;
use crate::words::Words;

const PROJECTS: usize = 40;
const DAYS: usize = 180;
/// What is planted, and what is searched for. `#` becomes the session's number.
const PLANTS: [(&str, &str); 6] = [
    ("why is planted#x late", "planted#x"),
    ("see sum_planted#x_rows", "planted#x_rows"),
    ("see sumPlanted#xRows", "planted#x"),
    ("open lib/planted#x/mod.rs", "planted#x/mod.rs"),
    ("为什么潮汐表总是晚一个小时", "潮汐"),
    ("it says: the test planted#x is (not) fine", "\"the test planted#x is (not)\""),
];

pub struct Planted {
    pub query: String,
    pub session: String,
}

/// About `bytes` in `sessions` files of very different sizes.
pub fn generate(home: &Path, sessions: usize, bytes: usize) -> Result<Vec<Planted>> {
    let mut words = Words::new(1);
    let shares: Vec<usize> = (0..sessions).map(|_| words.size(1_000)).collect();
    let total: usize = shares.iter().sum();
    let mut planted = Vec::new();
    for (number, share) in shares.into_iter().enumerate() {
        let mut log = Log::create(home, number, number * DAYS / sessions)?;
        let plant = PLANTS
            .get(number)
            .map(|pair| <[_; 2]>::from(*pair).map(|text| text.replace('#', &number.to_string())));
        let [text, query] = plant.unwrap_or_default();
        log.fill(&mut words, bytes * share / total, &text)?;
        planted.extend((!query.is_empty()).then_some(Planted { query, session: log.id }));
    }
    Ok(planted)
}

pub fn one_of_each(home: &Path, bytes: usize) -> Result<Vec<(&'static str, PathBuf)>> {
    let mut words = Words::new(2);
    let session = |(number, agent)| {
        let mut log = Log::create(home, number, 0)?;
        log.fill(&mut words, bytes, "")?;
        Ok((agent, log.path))
    };
    ["Claude Code", "Codex"].into_iter().enumerate().map(session).collect()
}

struct Log {
    id: String,
    path: PathBuf,
    is_claude: bool,
    cwd: String,
    time: Timestamp,
    file: BufWriter<File>,
    records: usize,
    bytes: usize,
}

impl Log {
    fn create(home: &Path, number: usize, day: usize) -> Result<Self> {
        let (id, is_claude) =
            (format!("{number:08x}-0000-4000-8000-{number:012x}"), number.is_multiple_of(2));
        let time = "2026-01-01T00:00:00Z"
            .parse::<Timestamp>()?
            .checked_add(SignedDuration::from_hours(24 * day as i64))?;
        let cwd = format!("/work/project{}", number / 2 % PROJECTS);
        let path = home.join(if is_claude {
            format!(".claude/projects/{}/{id}.jsonl", cwd.replace('/', "-"))
        } else {
            format!(".codex/sessions/{}-{id}.jsonl", time.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S"))
        });
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        let file = BufWriter::new(File::create(&path)?);
        let mut log = Self { id, path, is_claude, cwd, time, file, records: 0, bytes: 0 };
        if !is_claude {
            log.codex("session_meta", json!({ "id": log.id, "cwd": log.cwd }))?;
            log.codex("turn_context", json!({ "cwd": log.cwd, "model": "gpt-5" }))?;
        }
        Ok(log)
    }

    /// `plant` ends up in the middle of the last tool output.
    fn fill(&mut self, words: &mut Words, bytes: usize, plant: &str) -> Result<()> {
        while self.bytes < bytes {
            self.say("user", &words.prose(25))?;
            for _ in 0..words.rng.u8(1..10) {
                self.run(&format!("cat {}", words.path()), &words.output(2_500)?)?;
            }
            self.say("assistant", &words.prose(60))?;
        }
        self.run("make", &format!("{}{plant}\n{}", words.output(500)?, words.output(500)?))?;
        self.file.flush()?;
        Ok(self.file.get_ref().set_modified(self.time.try_into()?)?)
    }

    fn say(&mut self, role: &str, text: &str) -> Result<()> {
        if self.is_claude {
            return self.claude(role, json!([{ "type": "text", "text": text }]), Value::Null);
        }
        let (part, event) =
            if role == "user" { ("input_text", "user_message") } else { ("output_text", "agent_message") };
        self.codex(
            "response_item",
            json!({ "type": "message", "role": role, "content": [{ "type": part, "text": text }] }),
        )?;
        self.codex("event_msg", json!({ "type": event, "message": text }))
    }

    fn run(&mut self, command: &str, output: &str) -> Result<()> {
        let id = format!("call_{}", self.records);
        if self.is_claude {
            let call =
                json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }]);
            self.claude("assistant", call, Value::Null)?;
            let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
            return self.claude("user", result, json!({ "stdout": output }));
        }
        let arguments = json!({ "cmd": command }).to_string();
        self.codex(
            "response_item",
            json!({ "type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": id }),
        )?;
        self.codex(
            "event_msg",
            json!({ "type": "exec_command_end", "call_id": id, "aggregated_output": output, "exit_code": 0 }),
        )?;
        self.codex(
            "response_item",
            json!({ "type": "function_call_output", "call_id": id, "output": output }),
        )?;
        let usage = |tokens: usize| json!({ "input_tokens": tokens, "total_tokens": tokens });
        let info = json!({ "total_token_usage": usage(self.bytes), "last_token_usage": usage(output.len()) });
        self.codex("event_msg", json!({ "type": "token_count", "info": info }))
    }

    fn claude(&mut self, role: &str, content: Value, details: Value) -> Result<()> {
        let mut message = json!({ "role": role, "content": content });
        if role == "assistant" {
            message["id"] = json!(format!("msg_{}_{}", &self.id[..8], self.records));
            message["model"] = json!("claude-opus-4-7");
            message["usage"] = json!({ "input_tokens": self.bytes / 4, "output_tokens": 100 });
        }
        self.write(&json!({
            "type": role,
            "uuid": self.records.to_string(),
            "parentUuid": self.records.checked_sub(1).map(|parent| parent.to_string()),
            "sessionId": self.id,
            "cwd": self.cwd,
            "timestamp": self.time,
            "message": message,
            "toolUseResult": details,
        }))
    }

    fn codex(&mut self, kind: &str, payload: Value) -> Result<()> {
        self.write(&json!({ "timestamp": self.time, "type": kind, "payload": payload }))
    }

    fn write(&mut self, record: &Value) -> Result<()> {
        let line = format!("{record}\n");
        self.records += 1;
        self.bytes += line.len();
        self.time = self.time.checked_add(SignedDuration::from_secs(1))?;
        Ok(self.file.write_all(line.as_bytes())?)
    }
}
