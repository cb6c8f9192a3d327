use baton_bundle::handoff_json::Needs;
use baton_session::{Action, Body, NoticeKind};
use baton_state::Env;
use serde_json::json;

use crate::{Pack, call, shell};

#[test]
fn programs_are_those_that_were_found_outside_the_project() {
    let file = Pack::new().json(vec![
        shell("cd web && ./setup.sh && npm test | tail", "", 0),
        shell("python x.py", "bash: python: command not found", 127),
    ]);
    assert_eq!(Needs::of(&file).programs, ["npm", "tail"]);
}

#[test]
fn servers_are_told_by_each_agents_naming() {
    let tool = |name| call(name, Action::Other, "", 0);
    let mut script = tool("execute");
    if let Body::Tool(call) = &mut script {
        call.input = json!({ "code": "itertools.a.b(); tools.search('x'); await tools.relay.inbox({})" });
    }
    let bodies = vec![
        tool("mcp__issue_db__get"),
        tool("write_stdin"),
        Body::notice(NoticeKind::Handoff, ""),
        tool("mcp_docs_look_up"),
        tool("sentry_list_events"),
        tool("plan_exit"),
        script,
    ];
    let servers = |agent| Needs::of(&Pack { agent, ..Pack::new() }.json(bodies.clone())).mcp_servers;
    assert_eq!(servers("gemini"), ["docs", "issue_db"]);
    assert_eq!(servers("opencode"), ["docs", "issue_db", "relay", "sentry"]);
}

#[test]
fn other_tools_files_give_only_plain_names() {
    let cli = |name: &str| json!({ "type": "CLI", "name": name });
    let required = [
        cli("git"),
        cli("git"),
        cli("../x"),
        cli("rm -r"),
        cli("\x1b[2J"),
        json!(7),
        json!({ "type": "mcp", "id": "db" }),
    ];
    let file = json!({ "capabilities": { "required": required }, "next_action": { "required_capabilities": ["program:jq", "network"] } });
    assert_eq!(
        Needs::of(&file),
        Needs { programs: vec!["git".into(), "jq".into()], mcp_servers: vec!["db".into()] }
    );
    assert_eq!(Needs::of(&json!({ "capabilities": [1] })), Needs::default());
    let many: Vec<_> = (0..1_000).map(|n| cli(&format!("p{n}"))).collect();
    assert_eq!(Needs::of(&json!({ "capabilities": { "required": many } })).programs.len(), 200);
}

#[test]
fn a_program_is_missing_unless_it_is_executable_on_the_path() {
    let home = tempfile::tempdir().unwrap();
    let here = home.path().join("here").with_extension(std::env::consts::EXE_EXTENSION);
    std::fs::copy(std::env::current_exe().unwrap(), here).unwrap();
    std::fs::write(home.path().join("data"), "").unwrap();
    let needs = Needs { programs: ["here", "data", "gone"].map(String::from).into(), ..Needs::default() };
    let env = Env::isolated(home.path());
    assert_eq!(needs.missing_programs(&env), needs.programs);
    assert_eq!(needs.missing_programs(&env.with_var("PATH", home.path())), ["data", "gone"]);
}
