//! What an agent can see, through MCP and from its shell.

use super::*;

const SHELLS: [&str; 4] = ["CLAUDECODE", "CODEX_THREAD_ID", "COPILOT_CLI", "QWEN_CODE"];

fn with_two_projects() -> TestEnv {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["Deploy the kiln", &format!("Set DB_PASSWORD={PASSWORD}")]);
    write_elsewhere(&env, &id(2), &["Deploy the payroll", "Done"]);
    env
}

#[test]
fn mcp_reads_another_project_only_once_the_user_has_allowed_it() {
    let env = with_two_projects();
    let found = |env: &TestEnv| {
        let sessions = Client::pi(env, "me").call("search_sessions", json!({ "query": "deploy" }));
        column(&sessions["sessions"], "session_id").len()
    };
    assert_eq!(found(&env), 1);
    for tool in ["read_session_history", "get_brief"] {
        let (text, is_error) = Client::pi(&env, "me").text(tool, json!({ "session_id": id(2) }));
        assert!(is_error && text.contains("security.agent_history") && !text.contains("payroll"), "{text}");
    }
    assert_eq!(found(&env.with_all_history()), 2);
}

#[test]
fn neither_a_variable_nor_an_agent_widens_that() {
    let mut env = with_two_projects();
    env.vars.extend([("BATON_SECURITY_AGENT_HISTORY", "all".into()), ("CLAUDECODE", "1".into())]);
    assert!(!env.run("search deploy").to_string().contains("payroll"));
    env.vars.remove("BATON_SECURITY_AGENT_HISTORY");
    assert!(env.run("setup --agents pi --all-history --yes").stderr.contains("does not run inside"));
}

#[test]
fn an_agents_shell_sees_what_mcp_does() {
    for shell in SHELLS {
        let mut env = with_two_projects();
        assert!(env.run(&format!("show {}", id(1))).stdout.contains(PASSWORD));
        env.vars.insert(shell, "1".into());
        let (own, other) = (id(1), id(2));
        for command in
            ["list", "search deploy", "search DB_PASSWORD", &format!("show {own}"), &format!("brief {own}")]
        {
            let shown = succeeds(env.run(command)).to_string();
            assert!(
                shown.contains("kiln") && !shown.contains(PASSWORD) && !shown.contains("payroll"),
                "{shown}"
            );
        }
        for command in ["show", "brief", "resume --in pi --no-launch", "pack --no-code --dry-run"] {
            let run = env.run(&format!("{command} {other}"));
            assert!(run.code != Some(0) && !run.to_string().contains("payroll"), "{shell} {command}: {run}");
        }
    }
}

#[test]
fn a_copy_reads_its_source_wherever_that_began() {
    let mut env = with_two_projects();
    let copy = env.json(&format!("resume {} --in codex --cwd . --no-launch", id(2)))["id"].take();
    env.vars.insert("CODEX_THREAD_ID", copy.as_str().unwrap().into());
    assert!(succeeds(env.run(&format!("show claude:{}", id(2)))).stdout.contains("payroll"));
}

#[test]
fn a_fork_of_a_private_session_is_private() {
    let mut home = Home(TestEnv::empty());
    write_session(&home.0, &id(1), 9, &["Plan the layoffs", "A draft"]);
    write_session(&home.0, &id(3), 10, &["Plan the party", "A draft"]);
    show_in_claude(&home.0, &id(1));
    Client::start(&home.0, "claude").call("set_session_visibility", json!({ "visibility": "private" }));
    let fork = fs::read_to_string(transcript(&home.0, &id(1))).unwrap().replace(&id(1), &id(2));
    fs::write(transcript(&home.0, &id(2)), fork).unwrap();

    let found = Client::pi(&home.0, "me").call("search_sessions", json!({ "query": "draft" }));
    assert_eq!(column(&found["sessions"], "session_id"), [id(3)]);
    assert_eq!(column(&home.0.json("list")["sessions"], "id").len(), 3);
    home.0.vars.insert("QWEN_CODE", "1".into());
    assert_eq!(column(&home.0.json("list")["sessions"], "id"), [id(3)]);
}
