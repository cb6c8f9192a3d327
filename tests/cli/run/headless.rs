use baton_session::CARRY_ON;
use serde_json::Value;

use super::with_acts;
use crate::support::{TestEnv, column};

/// The exit code, each leg as `AGENT ENDED`, and stderr.
fn run(env: &TestEnv, arguments: &str) -> (i32, Vec<String>, String) {
    let run = env.run(&format!("run --json --headless --prompt=-fix {arguments}"));
    let legs = &serde_json::from_str::<Value>(&run.stdout).unwrap_or_else(|_| panic!("{run}"))["legs"];
    let legs = column(legs, "agent").into_iter().zip(column(legs, "ended"));
    (run.code.unwrap(), legs.map(|(agent, ended)| format!("{agent} {ended}")).collect(), run.stderr)
}

#[test]
fn the_task_waits_for_the_reset_and_counts_as_the_users_work() {
    let env = with_acts(&[r#"prompt "$(cat)"; limit 1; exit 1"#, r#"prompt "$(cat)"; reply; echo spoken"#]);
    let (code, legs, stderr) = run(&env, "claude -- --model opus --name first");
    assert_eq!((code, legs), (0, vec!["claude rate_limited".into(), "claude finished".into()]), "{stderr}");
    assert!(stderr.contains("spoken"), "{stderr}");
    let brief = env.json("brief");
    let id = brief["session"]["id"].as_str().unwrap();
    assert_eq!(env.read("starts").lines().nth(1).unwrap(), format!("--print --resume {id} --model opus"));
    assert_eq!(crate::support::texts(&env.json("show"), "prompt"), ["-fix", CARRY_ON]);
    assert_eq!(brief["latest_request"], "-fix");
    assert_eq!(env.json("list")["sessions"][0]["is_scripted"], false);
}

#[test]
fn the_next_agent_gets_its_own_arguments_and_its_failure_is_the_result() {
    let env = with_acts(&["prompt fix; limit 7200; exit 1"]);
    env.write(".config/baton/config.toml", "run.then = ['pi']\nargs.pi = ['--offline']\n");
    let (code, legs, stderr) = run(&env, "claude -- --dangerously-skip-permissions");
    assert_eq!((code, &legs[0][..], legs.len()), (1, "claude rate_limited", 2), "{stderr}");
    assert!(stderr.contains("argument: --offline") && !stderr.contains("dangerously"), "{stderr}");
    assert!(stderr.contains("Pi did not finish its turn"), "{stderr}");

    // Claude Code is now known to be spent, so it is not the default, and `resume` names a way on.
    assert_eq!(run(&env, "--then claude,pi").1, ["pi failed"]);
    assert!(env.run("resume").stderr.contains("`--in pi` goes on in Pi"));
}

#[test]
fn throttling_is_not_a_limit_and_no_agent_is_used_unasked() {
    let env = with_acts(&["prompt fix; throttle; exit 1", "prompt fix; limit 7200; exit 1"]);
    let (code, legs, _) = run(&env, "claude --then pi");
    assert_eq!((code, legs), (1, vec!["claude rate_limited".into()]));
    let (code, legs, stderr) = run(&env, "claude --max-wait 1h");
    assert_eq!((code, legs.len()), (1, 1));
    assert!(
        stderr.contains("later than --max-wait allows") && stderr.contains("nothing is lost"),
        "{stderr}"
    );
}

#[test]
fn a_reset_that_is_late_is_waited_for_with_longer_pauses() {
    let env = with_acts(&["prompt fix; limit 0; exit 1"; 9]);
    let (code, legs, stderr) = run(&env, "claude --max-wait 30s");
    assert_eq!((code, legs.len()), (1, 2), "{stderr}");
    assert!(stderr.contains("later than --max-wait allows"), "{stderr}");
}

#[test]
fn piped_input_is_part_of_the_prompt() {
    let env = with_acts(&[r#"cat >"$HOME/heard"; prompt fix; reply"#]);
    let with_input = |text: &str| {
        env.write("diff", text);
        let input = std::fs::File::open(env.home.join("diff")).unwrap();
        env.baton("run claude --headless --prompt review").stdin(input).output().unwrap().status.code()
    };
    assert_eq!((with_input("+ glaze\n"), env.read("heard")), (Some(0), "review\n\n+ glaze\n".to_owned()));
    assert_eq!((with_input(&"x".repeat(9 << 20)), env.read("starts").lines().count()), (Some(2), 1));
}

#[test]
fn a_task_that_met_a_limit_is_carried_on_in_the_agent_that_has_room() {
    let env = with_acts(&["prompt fix; limit 7200; exit 1"]);
    assert_eq!(run(&env, "claude --max-wait 1h").1, ["claude rate_limited"]);
    let resumed = env.run("run claude --resume --then pi --headless");
    assert!(resumed.stdout.contains("pi started"), "{resumed}");
    assert_eq!(env.read("starts").lines().count(), 1);
}

#[test]
fn mistakes_are_found_before_an_agent_starts() {
    let mut env = with_acts(&[]);
    let mistakes = [
        "run claude",
        "run claude --json",
        "run claude --headless",
        "run --headless --prompt fix",
        "run claude --headless --prompt ' '",
        "run claude --headless --prompt fix --then codex",
        "run claude --headless --prompt fix --resume",
        "run --headless --prompt fix --resume claude",
        "run claude --headless --prompt fix --max-wait soon",
        "run --headless --prompt fix -- --model opus",
    ];
    let mut said: String = mistakes.map(|line| format!("$ baton {line}\n{}", env.run(line))).concat();
    for (name, value) in [("BATON_RUN_THEN", "pi,cursor"), ("CLAUDECODE", "1")] {
        env.vars.insert(name, value.into());
        said += &format!("$ {name}={value}\n{}", env.run("run claude --headless --prompt fix"));
    }
    insta::assert_snapshot!(said);
    assert!(!env.home.join("starts").exists());
}
