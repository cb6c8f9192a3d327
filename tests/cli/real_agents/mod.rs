//! Hands a session to each real agent, resumes it there, and reads what the model was sent.
//!
//! These need the agents, so they are ignored by default. `scripts/real-agents` installs them and runs this.

mod desk;
mod hosts;
mod install;
mod messages;
mod mock;
mod picture;
mod run;
mod side_by_side;
mod store;
mod tasks;
mod window;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use baton_testkit::{CLAUDE, CLAUDE_FILE};
use serde_json::{Value, json};

use crate::bundles::{PASSWORD, send, sender_for};
use crate::support::api_rules::{Block, History};
use crate::support::{TestEnv, texts};
use mock::{MockModel, REPLY};

const PROMPT: &str = "Carry on from there.";
const TIME_LIMIT: Duration = Duration::from_secs(180);

struct Trial {
    env: TestEnv,
    model: MockModel,
    agent: &'static str,
}

impl Trial {
    /// `program` is the agent's name in the folder that the script installs into.
    fn new(program: &'static str) -> Self {
        let (mut env, model) = (TestEnv::empty(), MockModel::start());
        let fixture = Path::new(baton_testkit::FIXTURES).join(&CLAUDE_FILE[1..]);
        env.write(
            CLAUDE_FILE,
            fs::read_to_string(fixture)
                .unwrap()
                .replace("Use Celsius.", "/units Celsius, KILN_PASSWORD=swordfish"),
        );
        let agent = install::agent(&mut env, &model, program);
        Self { env, model, agent }
    }

    fn run_agent(&self, arguments: &[&str]) -> String {
        let log = fs::File::create(self.env.home.join("agent.log")).unwrap();
        let mut command = self.env.command(self.env.home.join("bin").join(self.agent));
        let mut child = command.args(arguments).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let started = Instant::now();
        while child.try_wait().unwrap().is_none() {
            if started.elapsed() > TIME_LIMIT {
                child.kill().unwrap();
            }
            thread::sleep(Duration::from_millis(50));
        }
        let output = self.env.read("agent.log");
        assert!(child.wait().unwrap().success(), "{output}\nrefused: {:?}", self.model.refusals());
        output
    }

    /// `headless` resumes the session `ID` with one prompt. Returns the id.
    fn check(&self, headless: &[&str], tools: [&str; 5]) -> String {
        let hand_off = || self.env.json(&format!("resume {CLAUDE} --in {} --cwd . --no-launch", self.agent));
        let resumed = hand_off();
        assert_eq!(resumed["warnings"], json!([]));
        assert_eq!(hand_off()["how"], "reused");
        let id = resumed["id"].as_str().unwrap();
        let request = self.continue_in_agent(headless, id);
        let (history, heard) = (History::of_request(&request), request.to_string());
        assert_eq!(history.call_names(), tools);
        assert!(history.0.contains(&(true, Block::Image)));
        for said in [
            "Fix the ramp.",
            "/units Celsius",
            "1 failed",
            "The sensor moved.",
            "It is all Celsius now.",
            "Ended: rate-limited",
            PROMPT,
        ] {
            assert!(heard.contains(said), "the model never got {said:?}");
        }
        for unsaid in ["Fortran", "Check the gain.", "swordfish", "/work/kiln"] {
            assert!(!heard.contains(unsaid), "the model got {unsaid:?}");
        }

        // What the agent wrote reads as the same conversation with one more turn.
        let continued = self.env.json(&format!("show {id}"));
        assert_eq!(texts(&continued, "prompt")[3..], [PROMPT]);
        assert_eq!(texts(&continued, "reply"), ["The gain is too high.", "It is all Celsius now.", REPLY]);
        assert_eq!(texts(&continued, "tool").len(), tools.len());
        assert_eq!(hand_off()["how"], "copied");
        self.check_bundle(headless);
        id.to_owned()
    }

    /// Another person's session and uncommitted work arrive in this home, and the agent goes on.
    fn check_bundle(&self, headless: &[&str]) {
        send(&sender_for(&self.env), &self.env, "--for bob");
        let resumed =
            self.env.json(&format!("resume ../fix.baton --in {} --apply --yes --no-launch", self.agent));
        assert_eq!(self.env.read("kiln/ramp.py"), "gain = 4\n");
        let heard = self.continue_in_agent(headless, resumed["id"].as_str().unwrap()).to_string();
        let said = [
            "up to the next trust notice, came from alice",
            "From alice:",
            "kilnctl fire",
            "and this one came from alice",
            PROMPT,
        ];
        let places =
            said.map(|text| heard.find(text).unwrap_or_else(|| panic!("the model never got {text:?}")));
        assert!(places.is_sorted() && !heard.contains(PASSWORD), "{heard}");
    }

    /// Returns the request in which the model got the history.
    fn continue_in_agent(&self, headless: &[&str], id: &str) -> Value {
        let arguments = headless.iter().map(|word| if *word == "ID" { id } else { word });
        self.run_agent(&arguments.chain([PROMPT]).collect::<Vec<_>>());
        assert_eq!(self.model.refusals(), [""; 0]);
        self.model
            .requests()
            .into_iter()
            .rfind(|body| !History::of_request(body).call_names().is_empty())
            .unwrap()
    }
}

#[test]
#[ignore = "needs the real agents"]
fn claude() {
    let trial = Trial::new("claude");
    trial.check(&["--resume", "ID", "-p"], ["Bash", "Read", "Edit", "Bash", "Agent"]);
}

#[test]
#[ignore = "needs the real agents"]
fn codex() {
    let trial = Trial::new("codex");
    let tools = ["exec_command", "exec_command", "apply_patch", "exec_command", "spawn_agent"];
    let id = trial.check(&["exec", "--skip-git-repo-check", "resume", "ID"], tools);

    let picker = rusqlite::Connection::open(trial.env.home.join(".codex/state_5.sqlite")).unwrap();
    let name: String =
        picker.query_row("SELECT name FROM threads WHERE id = ?", [id], |row| row.get(0)).unwrap();
    assert_eq!(name, "Tame the ramp (from Claude Code)");
}

#[test]
#[ignore = "needs the real agents"]
fn gemini() {
    let trial = Trial::new("gemini");
    let tools = ["run_shell_command", "read_file", "replace", "run_shell_command", "invoke_agent"];
    trial.check(&["--model", "gemini-2.5-pro", "--resume", "ID", "-p"], tools);
    assert!(trial.run_agent(&["--list-sessions"]).contains("Tame the ramp (from Claude Code)"));
}

#[test]
#[ignore = "needs the real agents"]
fn pi() {
    let trial = Trial::new("pi");
    trial.check(&["--session", "ID", "-p"], ["bash", "read", "edit", "bash", "Agent"]);
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_1() {
    Trial::new("opencode1")
        .check(&["run", "--pure", "--session", "ID"], ["bash", "read", "edit", "bash", "task"]);
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_2() {
    Trial::new("opencode2")
        .check(&["run", "--standalone", "--session", "ID"], ["shell", "read", "edit", "shell", "subagent"]);
}

#[test]
#[ignore = "needs the real agents"]
fn copilot() {
    Trial::new("copilot").check(&["--resume", "ID", "-p"], ["bash", "view", "edit", "bash", "task"]);
}

#[test]
#[ignore = "needs the real agents"]
fn qwen() {
    let trial = Trial::new("qwen");
    trial.check(
        &["--resume", "ID", "-p"],
        ["run_shell_command", "read_file", "edit", "run_shell_command", "agent"],
    );
    assert!(trial.run_agent(&["sessions", "list"]).contains("Tame the ramp"));
}
