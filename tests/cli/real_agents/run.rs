//! `baton run` moves a task between the real agents at real 429s, in a home where baton has not been set up.

use baton_session::CARRY_ON;
use serde_json::{Value, json};

use super::install;
use super::mock::{MockModel, REPLY, Step, is_turn};
use super::window::Window;
use crate::support::{TestEnv, column};

const TASK: &str = "Fix the kiln.";
const LONG: u64 = 7_200;

/// Claude Code has a subscription here, since only a plan can be spent.
fn with_agents<const N: usize>(programs: [&'static str; N]) -> (TestEnv, [MockModel; N]) {
    let (mut env, models) = (TestEnv::empty(), programs.map(|_| MockModel::start()));
    for (program, model) in programs.into_iter().zip(&models) {
        install::agent(&mut env, model, program);
    }
    if programs.contains(&"claude") {
        env.vars.remove("ANTHROPIC_API_KEY");
        env.vars.insert("CLAUDE_CODE_OAUTH_TOKEN", "dummy".into());
    }
    env.vars.insert("BATON_ARGS_GEMINI", "--model gemini-2.5-pro".into());
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_baton"), env.home.join("bin/baton")).unwrap();
    assert!(env.command("git").args(["init", "--quiet"]).status().unwrap().success());
    (env, models)
}

/// The first turn's request that holds `text`.
fn hears(window: &Window<'_>, model: &MockModel, text: &str) -> String {
    let heard = || {
        model.requests().iter().filter(|it| is_turn(it)).map(Value::to_string).find(|it| it.contains(text))
    };
    window.until(&format!("the model to get {text:?}"), heard)
}

fn head_has(env: &TestEnv, window: &Window<'_>, agents: &[&str]) -> Value {
    window.until("the turn to end", || {
        let brief = serde_json::from_str::<Value>(&env.run("brief --json").stdout).ok();
        brief.filter(|it| it["ended"] == "finished" && it["session"]["agents"] == json!(agents))
    })
}

#[test]
#[ignore = "needs the real agents"]
fn a_task_goes_from_claude_to_codex_and_back_with_no_key_pressed() {
    let (env, [claude, codex]) = with_agents(["claude", "codex"]);
    claude.on(TASK, Step::Call("Bash", json!({ "command": "touch begun" })));
    claude.on(TASK, Step::Spent(12));
    codex.on(CARRY_ON, Step::Spent(LONG));
    let run = ["baton", "run", "claude", "--then", "codex", "--prompt", TASK, "--"];
    let window =
        Window::open(&env, &[&run[..], &["--permission-mode", "manual", "--allowedTools", "Bash"]].concat());

    let heard = hears(&window, &claude, CARRY_ON);
    assert!(heard.contains("touch begun") && env.project.join("begun").exists(), "{heard}");
    let brief = head_has(&env, &window, &["claude", "codex", "claude"]);
    assert_eq!(brief["objective"], TASK);
    window.shows("manual mode on");
    let limits = env.json("usage")["limits"].take();
    assert_eq!((&limits[0]["agent"], &limits[0]["limited"]), (&json!("codex"), &json!(true)));
    assert_eq!(limits[0]["windows"][0]["used_percent"], 100);
}

#[test]
#[ignore = "needs the real agents"]
fn the_window_is_followed_through_clear_and_offered_the_way_back() {
    let (env, [claude, codex]) = with_agents(["claude", "codex"]);
    let window =
        Window::open(&env, &["baton", "run", "claude", "--then", "codex", "--prompt", "Good morning."]);
    window.shows(REPLY);
    let first = head_has(&env, &window, &["claude"])["session"]["id"].take();
    let is_cleared = || env.json("live")["sessions"].as_array().unwrap().iter().any(|it| it["id"] != first);
    window.submit("/clear", is_cleared);
    claude.on(TASK, Step::Spent(6));
    window.submit(TASK, || claude.steps_left() == 0);

    let heard = hears(&window, &codex, CARRY_ON);
    assert!(heard.contains(TASK) && !heard.contains("Good morning."), "{heard}");
    window.shows("To go back to it, quit Codex.");
    window.press("y");
    window.submit("our keys stay yours", || {
        codex.requests().iter().any(|it| it.to_string().contains("your keys stay yours"))
    });
    head_has(&env, &window, &["claude", "codex"]);
    window.until("Codex to quit", || {
        let is_asked = window.screen().contains("Go back to it? [Y/n]");
        is_asked.then_some(()).or_else(|| {
            window.press("C-c");
            std::thread::sleep(std::time::Duration::from_secs(3));
            None
        })
    });
    window.press("Enter");
    window.shows("Claude Code v");
    window.shows(REPLY);
    window
        .submit("And the glaze.", || claude.requests().iter().any(|it| it.to_string().contains("the glaze")));
    head_has(&env, &window, &["claude", "codex", "claude"]);
    env.json("service stop");
}

/// In a terminal, and then with none.
fn moves_on(programs: [&'static str; 2], limit: fn() -> Step) {
    let [from, to] = programs.map(|program| program.trim_end_matches(['1', '2']));
    // An agent that tries again after two seconds must meet the same limit.
    let spend = |model: &MockModel| (0..20).for_each(|_| model.on(TASK, limit()));
    let (env, [first, second]) = with_agents(programs);
    spend(&first);
    let window = Window::open(&env, &["baton", "run", from, "--then", to, "--prompt", TASK]);
    assert!(hears(&window, &second, CARRY_ON).contains(TASK));
    head_has(&env, &window, &[from, to]);
    drop(window);

    let (env, [first, second]) = with_agents(programs);
    spend(&first);
    let legs = env.json(&format!("run {from} --then {to} --headless --prompt '{TASK}'"))["legs"].take();
    assert_eq!([column(&legs, "agent"), column(&legs, "ended")], [[from, to], ["rate_limited", "finished"]]);
    assert_eq!(env.json("brief")["session"]["id"], legs[1]["id"]);
    assert_eq!(second.refusals(), [""; 0]);
}

#[test]
#[ignore = "needs the real agents"]
fn from_codex_to_opencode_1() {
    moves_on(["codex", "opencode1"], || Step::Spent(LONG));
}

#[test]
#[ignore = "needs the real agents"]
fn from_opencode_1_to_gemini() {
    moves_on(["opencode1", "gemini"], || Step::RateLimit(Some(LONG)));
}

#[test]
#[ignore = "needs the real agents"]
fn from_gemini_to_pi() {
    moves_on(["gemini", "pi"], || Step::RateLimit(None));
}

#[test]
#[ignore = "needs the real agents"]
fn from_pi_to_opencode_2() {
    moves_on(["pi", "opencode2"], || Step::RateLimit(Some(LONG)));
}

#[test]
#[ignore = "needs the real agents"]
fn from_opencode_2_to_claude() {
    moves_on(["opencode2", "claude"], || Step::RateLimit(Some(LONG)));
}

#[test]
#[ignore = "needs the real agents"]
fn from_copilot_to_qwen() {
    moves_on(["copilot", "qwen"], || Step::RateLimit(Some(LONG)));
}

#[test]
#[ignore = "needs the real agents"]
fn from_qwen_to_copilot() {
    moves_on(["qwen", "copilot"], || Step::OutOfQuota);
}
