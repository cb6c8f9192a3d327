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
    mark_private(&home.0, &id(1));
    let fork = fs::read_to_string(transcript(&home.0, &id(1))).unwrap().replace(&id(1), &id(2));
    fs::write(transcript(&home.0, &id(2)), fork).unwrap();

    let found = Client::pi(&home.0, "me").call("search_sessions", json!({ "query": "draft" }));
    assert_eq!(column(&found["sessions"], "session_id"), [id(3)]);
    assert_eq!(column(&home.0.json("list")["sessions"], "id").len(), 3);
    home.0.vars.insert("QWEN_CODE", "1".into());
    assert_eq!(column(&home.0.json("list")["sessions"], "id"), [id(3)]);
}

fn mark_private(env: &TestEnv, id: &str) {
    show_in_claude(env, id);
    Client::start(env, "claude").call("set_session_visibility", json!({ "visibility": "private" }));
}

#[test]
fn an_agent_neither_sees_nor_forgets_the_archived_copy_of_a_hidden_session() {
    let mut home = Home(with_two_projects());
    write_session(&home.0, &id(3), 10, &["Plan the layoffs", "A draft"]);
    mark_private(&home.0, &id(3));
    let env = &mut home.0;
    env.json("archive");
    // A session that has lost text is named in a warning.
    write_session(env, &id(3), 10, &["Plan the layoffs"]);
    env.vars.insert("CODEX_THREAD_ID", "1".into());
    assert!(!succeeds(env.run("archive")).to_string().contains(&id(3)));
    for hidden in [id(2), id(3)] {
        assert_eq!(env.run(&format!("archive forget {hidden} --yes")).code, Some(4));
    }
    // All three ids end like this, and the agent knows of only one.
    succeeds(env.run("archive forget 000000000000"));
    env.vars.remove("CODEX_THREAD_ID");
    assert_eq!(column(&env.json("archive list")["sessions"], "id"), [id(3), id(2)]);
}

#[test]
fn an_agent_cannot_read_the_users_own_bundle_of_a_private_session() {
    let mut home = Home(TestEnv::empty());
    write_session(&home.0, &id(1), 9, &["Plan the layoffs", "A draft"]);
    write_session(&home.0, &id(2), 10, &["Plan the party", "A draft"]);
    home.0.json(&format!("pack {} --no-code -o private.baton", id(1)));
    home.0.json(&format!("pack {} --no-code -o public.baton", id(2)));
    mark_private(&home.0, &id(1));
    assert!(succeeds(home.0.run("show private.baton")).stdout.contains("layoffs"));
    home.0.vars.insert("CODEX_THREAD_ID", "1".into());
    for command in ["show", "brief", "resume --in pi --no-launch"] {
        let run = home.0.run(&format!("{command} private.baton"));
        assert!(run.code == Some(4) && !run.to_string().contains("layoffs"), "{command}: {run}");
        succeeds(home.0.run(&format!("{command} public.baton")));
    }
}

#[test]
fn indexing_names_no_session_to_an_agent() {
    let mut env = with_two_projects();
    let damaged = fs::read_to_string(transcript(&env, &id(1))).unwrap() + "{broken\n{broken\n";
    fs::write(transcript(&env, &id(1)), damaged).unwrap();
    assert!(succeeds(env.run("index")).to_string().contains(&id(1)));
    env.vars.insert("CODEX_THREAD_ID", "1".into());
    assert!(!succeeds(env.run("index --rebuild --json")).to_string().contains(&id(1)));
}
