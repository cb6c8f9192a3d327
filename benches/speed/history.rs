//! Generates sessions of Claude Code, Codex and OpenCode, with forks and subagents. Most of their bytes are tool
//! output, which all three agents store twice.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::Result;
use crate::opencode::Database;
use crate::words::Words;

const PROJECTS: usize = 40;
const DAYS: usize = 180;
/// Sessions are of each kind in turn.
const KINDS: [Kind; 10] = [
    Kind::Claude,
    Kind::Codex,
    Kind::Claude,
    Kind::Codex,
    Kind::ClaudeSubagent,
    Kind::OpenCode,
    Kind::Claude,
    Kind::ClaudeFork,
    Kind::Codex,
    Kind::CodexFork,
];
/// What is planted, and what is searched for. `#` becomes the session's number.
const PLANTS: [(&str, &str); 6] = [
    ("why is planted#x late", "planted#x"),
    ("see sum_planted#x_rows", "planted#x_rows"),
    ("see sumPlanted#xRows", "planted#x"),
    ("open lib/planted#x/mod.rs", "planted#x/mod.rs"),
    ("为什么潮汐表总是晚一个小时", "潮汐"),
    ("it says: the test planted#x is (not) fine", "\"the test planted#x is (not)\""),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Claude,
    /// Of the session two before it.
    ClaudeSubagent,
    /// A fork is of the session just before it. Claude Code repeats that one's records, and Codex refers to them.
    ClaudeFork,
    Codex,
    CodexFork,
    OpenCode,
}

pub struct Planted {
    pub query: String,
    pub session: String,
}

/// About `bytes` in `sessions` of very different sizes. Returns how many bytes it wrote too.
pub fn generate(home: &Path, sessions: usize, bytes: usize) -> Result<(Vec<Planted>, usize)> {
    let (mut words, database) = (Words::new(1), Database::create(home)?);
    let shares: Vec<usize> = (0..sessions).map(|_| words.size(1_000)).collect();
    let total: usize = shares.iter().sum();
    let (mut planted, mut written, mut previous) = (Vec::new(), 0, None::<Log>);
    for ((number, share), kind) in shares.into_iter().enumerate().zip(KINDS.into_iter().cycle()) {
        let mut log = Log::create(home, &database, kind, number, number * DAYS / sessions)?;
        log.start(previous.as_ref())?;
        let plant = PLANTS
            .get(number)
            .map(|pair| <[_; 2]>::from(*pair).map(|text| text.replace('#', &number.to_string())));
        let [text, query] = plant.unwrap_or_default();
        log.fill(&mut words, bytes * share / total, &text)?;
        planted.extend((!query.is_empty()).then(|| Planted { query, session: log.id.clone() }));
        written += log.bytes;
        previous = Some(log);
    }
    database.commit()?;
    Ok((planted, written))
}

pub fn one_of_each(home: &Path, bytes: usize) -> Result<Vec<(&'static str, PathBuf)>> {
    let (mut words, database) = (Words::new(2), Database::create(home)?);
    let session = |(number, (agent, kind))| {
        let mut log = Log::create(home, &database, kind, number, 0)?;
        log.start(None)?;
        log.fill(&mut words, bytes, "")?;
        Ok((agent, log.path))
    };
    let paths = [("Claude Code", Kind::Claude), ("Codex", Kind::Codex)]
        .into_iter()
        .enumerate()
        .map(session)
        .collect();
    database.commit()?;
    paths
}

struct Log<'a> {
    id: String,
    /// That of the parent, for a subagent.
    session_id: String,
    kind: Kind,
    path: PathBuf,
    /// `None` for OpenCode.
    file: Option<BufWriter<File>>,
    database: &'a Database,
    cwd: String,
    time: Timestamp,
    records: usize,
    bytes: usize,
}

impl<'a> Log<'a> {
    fn create(home: &Path, database: &'a Database, kind: Kind, number: usize, day: usize) -> Result<Self> {
        let id_of = |number: usize| format!("{number:08x}-0000-4000-8000-{number:012x}");
        let (id, session_id) =
            (id_of(number), id_of(if kind == Kind::ClaudeSubagent { number - 2 } else { number }));
        let time = "2026-01-01T00:00:00Z"
            .parse::<Timestamp>()?
            .checked_add(SignedDuration::from_hours(24 * day as i64))?;
        let cwd = format!("/work/project{}", number / KINDS.len() % PROJECTS);
        let project = format!(".claude/projects/{}", cwd.replace('/', "-"));
        let path = home.join(match kind {
            Kind::Claude | Kind::ClaudeFork => format!("{project}/{id}.jsonl"),
            Kind::ClaudeSubagent => format!("{project}/{session_id}/subagents/agent-{id}.jsonl"),
            Kind::Codex | Kind::CodexFork => {
                format!(".codex/sessions/{}-{id}.jsonl", time.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S"))
            }
            Kind::OpenCode => crate::opencode::FILE.to_owned(),
        });
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        let file = (kind != Kind::OpenCode).then(|| File::create(&path)).transpose()?.map(BufWriter::new);
        Ok(Self { id, session_id, kind, path, file, database, cwd, time, records: 0, bytes: 0 })
    }

    /// Writes what comes before its own turns.
    fn start(&mut self, previous: Option<&Self>) -> Result<()> {
        let mut meta = json!({ "id": self.id, "cwd": self.cwd });
        match (self.kind, previous) {
            (Kind::ClaudeFork, Some(original)) => {
                self.records = original.records;
                return self.write_text(&fs::read_to_string(&original.path)?.replace(&original.id, &self.id));
            }
            (Kind::CodexFork, Some(original)) => {
                meta["forked_from_id"] = json!(original.id);
                meta["history_base"] = json!({ "thread_id": original.id, "end_byte_offset": original.bytes });
            }
            (Kind::Codex, _) => {}
            _ => return Ok(()),
        }
        self.codex("session_meta", meta)?;
        self.codex("turn_context", json!({ "cwd": self.cwd, "model": "gpt-5" }))
    }

    fn is_claude(&self) -> bool {
        matches!(self.kind, Kind::Claude | Kind::ClaudeSubagent | Kind::ClaudeFork)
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
        let Some(file) = &mut self.file else {
            return self.database.add_session(&self.id, &self.cwd, self.time);
        };
        file.flush()?;
        Ok(file.get_ref().set_modified(self.time.try_into()?)?)
    }

    fn say(&mut self, role: &str, text: &str) -> Result<()> {
        if self.kind == Kind::OpenCode {
            return self.opencode(role, &json!({ "type": "text", "text": text }));
        }
        if self.is_claude() {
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
        if self.kind == Kind::OpenCode {
            let state = json!({
                "status": "completed", "input": { "command": command }, "output": output, "metadata": { "output": output },
            });
            return self.opencode(
                "assistant",
                &json!({ "type": "tool", "tool": "bash", "callID": id, "state": state }),
            );
        }
        if self.is_claude() {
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
            "sessionId": self.session_id,
            "isSidechain": self.kind == Kind::ClaudeSubagent,
            "agentId": (self.kind == Kind::ClaudeSubagent).then_some(&self.id),
            "cwd": self.cwd,
            "timestamp": self.time,
            "message": message,
            "toolUseResult": details,
        }))
    }

    fn codex(&mut self, kind: &str, payload: Value) -> Result<()> {
        self.write(&json!({ "timestamp": self.time, "type": kind, "payload": payload }))
    }

    fn opencode(&mut self, role: &str, part: &Value) -> Result<()> {
        let id = format!("{}-{:08}", self.id, self.records);
        self.bytes += self.database.add_message(&self.id, &id, role, self.time, part)?;
        self.advance()
    }

    fn write(&mut self, record: &Value) -> Result<()> {
        self.write_text(&format!("{record}\n"))?;
        self.advance()
    }

    fn write_text(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len();
        Ok(self.file.as_mut().ok_or("it has no file")?.write_all(text.as_bytes())?)
    }

    fn advance(&mut self) -> Result<()> {
        self.records += 1;
        self.time = self.time.checked_add(SignedDuration::from_secs(1))?;
        Ok(())
    }
}
