pub mod api_rules;
pub mod programs;
#[cfg(target_os = "linux")]
pub mod terminal;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

use baton_os::fs::RealPath;
use baton_os::platform;
use baton_testkit::ClaudeLog;
use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use programs::{needed_by_stand_ins, path_of, stand_ins};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct TestEnv {
    _dir: TempDir,
    pub home: PathBuf,
    /// An empty project, and the directory that commands run in.
    pub project: PathBuf,
    /// The baton that is run.
    pub program: PathBuf,
    pub vars: BTreeMap<&'static str, String>,
}

impl TestEnv {
    pub fn empty() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().real_path().unwrap();
        let project = home.join("kiln");
        fs::create_dir(&project).unwrap();
        let path = |path: &Path| path.to_str().unwrap().to_owned();
        let vars = BTreeMap::from([
            (platform::HOME_VARIABLE, path(&home)),
            ("XDG_RUNTIME_DIR", path(&home)),
            (platform::TEMP_VARIABLE, path(&home)),
            ("PATH", path_of([stand_ins()].into_iter().chain(needed_by_stand_ins()))),
            ("TZ", "UTC".to_owned()),
            ("BATON_TEST_NOW", "2026-03-05T12:00:00Z".to_owned()),
        ]);
        Self {
            _dir: dir,
            home,
            project,
            program: std::path::absolute(env!("CARGO_BIN_EXE_baton")).unwrap(),
            vars,
        }
    }

    pub fn with_sessions() -> Self {
        let env = Self::empty();
        baton_testkit::install(&env.home);
        env
    }

    /// Lets agents read the history of every project.
    pub fn with_all_history(self) -> Self {
        self.write(".config/baton/config.toml", "security.agent_history = 'all'\n");
        self
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        let path = self.home.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// A new session of Claude Code in the project. See [`ClaudeLog::new`].
    pub fn claude_log(&self, id: &str, hour: i64) -> ClaudeLog {
        ClaudeLog::new(&self.home, id, hour).in_directory(&self.project)
    }

    /// The project's path, as it stands between the quotes of a JSON string.
    pub fn project_in_json(&self) -> String {
        json!(self.project).to_string().trim_matches('"').to_owned()
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.home.join(relative)).unwrap()
    }

    /// Every file in the home, with its bytes.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(path: PathBuf) -> Vec<(PathBuf, Vec<u8>)> {
            match fs::read_dir(&path) {
                Ok(entries) => entries.flat_map(|entry| walk(entry.unwrap().path())).collect(),
                Err(_) if !path.is_file() => Vec::new(),
                Err(_) => vec![(path.clone(), fs::read(path).unwrap())],
            }
        }
        walk(self.home.clone()).into_iter().collect()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command =
            baton_os::process::command(program.as_ref(), self.vars.get("PATH").map(AsRef::as_ref));
        command.envs(&self.vars).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// The arguments are split as the user's shell would split them.
    pub fn baton(&self, arguments: &str) -> Command {
        let mut command = self.command(&self.program);
        command.args(baton_os::shell::Shell::USERS.split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let output = self.baton(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            stdout: text(output.stdout),
            stderr: text(output.stderr),
            code: output.status.code(),
            home: self.home.clone(),
        }
    }

    /// As a person would run it. Only the errors go elsewhere than the terminal.
    #[cfg(unix)]
    pub fn run_in_terminal(&self, arguments: &str) -> Run {
        let (mut pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(24, 200)).unwrap();
        let command = pty_process::blocking::Command::new(env!("CARGO_BIN_EXE_baton"))
            .args(["--no-pager", "--color=never"])
            .args(shlex::split(arguments).unwrap());
        let command = command.env_clear().envs(&self.vars).current_dir(&self.project).stderr(Stdio::piped());
        let (child, mut stdout) = (command.spawn(pts).unwrap(), Vec::new());
        // Linux reports the end of a terminal as an error.
        drop(std::io::Read::read_to_end(&mut pty, &mut stdout));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().replace("\r\n", "\n");
        Run {
            stdout: text(stdout),
            stderr: text(output.stderr),
            code: output.status.code(),
            home: self.home.clone(),
        }
    }

    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("--json {arguments}"));
        assert_eq!(run.code, Some(0), "{run}");
        serde_json::from_str(&run.stdout).unwrap()
    }
}

/// It displays with the home, new ids and sizes that depend on either replaced.
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub code: Option<i32>,
    home: PathBuf,
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.stdout.clone();
        if !self.stderr.is_empty() {
            text += &format!("[stderr]\n{}", self.stderr);
        }
        if self.code != Some(0) {
            text += &format!("[exit {}]\n", self.code.unwrap_or(-1));
        }
        let replace = |text: &str, pattern: &str, with: &str| {
            Regex::new(pattern).unwrap().replace_all(text, with).into_owned()
        };
        let mut text = text.replace(self.home.to_str().unwrap(), "$HOME");
        if cfg!(windows) {
            // The snapshots hold what Linux and macOS print.
            let home = self.home.to_str().unwrap();
            text =
                text.replace(&home.replace('\\', r"\\"), "$HOME").replace(&home.replace('\\', "/"), "$HOME");
            let paths = Regex::new(r"(\$HOME|~)(\\+[\w.$-]+)+").unwrap();
            text = paths
                .replace_all(&text, |path: &regex::Captures<'_>| replace(&path[0], r"\\+", "/"))
                .into_owned();
            text = replace(&text, r"\bcd '(\$HOME[\w/.-]*)'; ", "cd $1 && ");
        }
        // The fixtures' ids all have `-8000-0000` where a new one has random bits.
        let uuid = Regex::new(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap();
        let text = uuid.replace_all(&text, |id: &regex::Captures<'_>| {
            if id[0].contains("-8000-0000") { id[0].to_owned() } else { "$ID".to_owned() }
        });
        f.write_str(&replace(
            &replace(&text, r"about \d+ tokens", "about N tokens"),
            r"baton-demo-\w+\.tmp",
            "demo",
        ))
    }
}

/// The `field` of each element of an array.
pub fn column(array: &Value, field: &str) -> Vec<String> {
    let cell =
        |row: &Value| row.pointer(&format!("/{field}")).unwrap().as_str().unwrap_or_default().to_owned();
    array.as_array().unwrap().iter().map(cell).collect()
}

/// The text of each event of one kind in the output of `show`.
pub fn texts(shown: &Value, kind: &str) -> Vec<String> {
    let events = shown["events"].as_array().unwrap().iter().filter(|event| event["kind"] == kind);
    events.map(|event| event["text"].as_str().unwrap().to_owned()).collect()
}

/// A Claude Code session in the project, of one prompt and one reply.
pub fn write_session(env: &TestEnv, prompt: &str) {
    let line = |(number, (role, text))| {
        let record = json!({
            "type": role, "uuid": format!("r{number}"), "cwd": env.project, "timestamp": "2026-03-05T10:00:00Z",
            "message": { "content": [{ "type": "text", "text": text }] },
        });
        format!("{record}\n")
    };
    let turns = [("user", prompt), ("assistant", "The gain is lower now.")];
    env.write(".claude/projects/-kiln/s1.jsonl", turns.into_iter().enumerate().map(line).collect::<String>());
}
