//! A signal that comes while a hand-off has the whole session in a temporary folder.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use super::{hello, id, write_session};
use crate::support::TestEnv;

/// Puts an OpenCode on the path whose import sends SIGTERM to baton, and lingers.
pub fn interrupt_the_import(env: &mut TestEnv) {
    let interrupting = "#!/bin/sh\n[ $1 = --version ] && echo 1.0.0 && exit\n\
                        [ $1 = import ] && echo importing >~/log && kill -TERM $PPID && /bin/sleep 0.3\n";
    env.write("bin/opencode", interrupting);
    std::fs::set_permissions(env.home.join("bin/opencode"), PermissionsExt::from_mode(0o700)).unwrap();
    env.vars.insert("PATH", env.home.join("bin").to_str().unwrap().to_owned());
}

pub fn assert_the_import_left_nothing(env: &TestEnv) {
    assert_eq!(env.read("log"), "importing\n");
    assert_eq!(env.files().keys().find(|path| path.to_string_lossy().contains("baton-import-")), None);
}

#[test]
fn a_server_that_its_agent_ends_leaves_no_temporary_copy_behind() {
    let mut env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["hello"]);
    interrupt_the_import(&mut env);
    let mut server =
        env.baton("mcp --agent gemini").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let call = json!({ "name": "hand_off", "arguments": { "agent": "opencode", "session_id": id(1) } });
    let mut input = server.stdin.take().unwrap();
    for (method, params) in [("initialize", hello()), ("tools/call", call)] {
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }))
            .unwrap();
    }
    // If the call is answered, no signal came, and the server would wait for more.
    BufReader::new(server.stdout.take().unwrap()).lines().take(2).for_each(drop);
    drop(input);
    assert!(!server.wait().unwrap().success());
    assert_the_import_left_nothing(&env);
}
