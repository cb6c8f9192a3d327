//! A dispatch to each real agent, and the build that its end starts.

use std::path::Path;

use serde_json::{Value, json};

use super::install;
use super::mock::{MockModel, REPLY, Step, is_turn};
use crate::store::{CONTRACT, Script, append, document, timeline, wait_until};
use crate::support::api_rules::History;
use crate::support::{TestEnv, column};

const TASK: &str = "Now glaze the pots.";

fn ready(program: &'static str) -> (TestEnv, MockModel, &'static str) {
    let (mut env, model) = (TestEnv::empty(), MockModel::start());
    let agent = install::agent(&mut env, &model, program);
    // Codex runs headless only in a repository, and baton does not turn that check off.
    assert!(env.command("git").args(["init", "--quiet"]).status().unwrap().success());
    append(Script::finished(&env).build().join("HANDOFF.md"), CONTRACT);
    (env, model, agent)
}

/// Returns the checkpoint's turns.
fn dispatch(env: &TestEnv, model: &MockModel, agent: &str) -> Value {
    let dispatched = env.json(&format!("store dispatch fire --task '{TASK}' --live --in {agent}"));
    assert_eq!(model.refusals(), [""; 0]);
    let request = model.requests().into_iter().rfind(is_turn).unwrap();
    assert!(History::of_request(&request).call_names().len() >= 2);
    for said in ["Lower the gain of the ramp.", "3 passed", "WHAT_CHANGED: the gain is 4", TASK] {
        assert!(request.to_string().contains(said), "the model never got {said:?}");
    }

    let dir = Path::new(dispatched["checkpoint"]["dir"].as_str().unwrap());
    assert_eq!(document(dir.join("manifest.json"))["dispatched_from"], "kiln/fire-0001");
    env.json(&format!("store verify {}", dispatched["resumed"]["id"].as_str().unwrap()));
    let turns = timeline(dir);
    let last = |class: &str| {
        let turn = turns.as_array().unwrap().iter().rfind(|turn| turn["class"] == class).unwrap();
        turn["text"].as_str().unwrap().trim()
    };
    assert_eq!([last("USER"), last("AGENT")], [TASK, REPLY]);
    turns
}

fn check(program: &'static str) {
    let (env, model, agent) = ready(program);
    dispatch(&env, &model, agent);
}

#[test]
#[ignore = "needs the real agents"]
fn claude_works_with_its_own_permissions() {
    for is_allowed in [false, true] {
        let (env, model, agent) = ready("claude");
        let allowed: &[&str] = if is_allowed { &["Bash"] } else { &[] };
        let permissions = json!({ "defaultMode": "default", "allow": allowed });
        env.write(".claude/settings.json", json!({ "permissions": permissions }).to_string());
        model.on(TASK, Step::Call("Bash", json!({ "command": "touch glazed" })));
        let turns = dispatch(&env, &model, agent);
        assert!(column(&turns, "text").iter().any(|text| text.contains("touch glazed")));
        assert_eq!(env.project.join("glazed").exists(), is_allowed);
    }
}

#[test]
#[ignore = "needs the real agents"]
fn codex() {
    check("codex");
}

#[test]
#[ignore = "needs the real agents"]
fn gemini() {
    let (mut env, model, agent) = ready("gemini");
    env.vars.insert("GEMINI_MODEL", "gemini-2.5-pro".to_owned());
    dispatch(&env, &model, agent);
}

#[test]
#[ignore = "needs the real agents"]
fn pi() {
    check("pi");
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_1() {
    check("opencode1");
}

#[test]
#[ignore = "needs the real agents"]
fn opencode_2() {
    check("opencode2");
}

/// Stops the daemon that the hooks started.
struct SetUp(TestEnv);

impl Drop for SetUp {
    fn drop(&mut self) {
        self.0.run("service stop");
    }
}

#[test]
#[ignore = "needs the real agents"]
fn the_end_of_a_session_starts_a_build() {
    let headless: [(&str, &[&str]); 4] = [
        ("claude", &["-p"]),
        ("pi", &["-p"]),
        ("gemini", &["--model", "gemini-2.5-pro", "-p"]),
        ("opencode1", &["run"]),
    ];
    for (program, arguments) in headless {
        let (mut home, model) = (SetUp(TestEnv::empty()), MockModel::start());
        let agent = install::agent(&mut home.0, &model, program);
        home.0.json(&format!("setup --agents {agent} --store --yes"));
        let output = home.0.command(agent).args(arguments).arg(TASK).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        wait_until(|| {
            let listed = &home.0.json("store list")["handoffs"][0];
            listed["harness"] == agent && listed["turns"].as_u64() >= Some(2)
        });
    }
}
