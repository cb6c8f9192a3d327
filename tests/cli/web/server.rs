//! What the server answers, and to whom.

use super::{Server, write_hostile_session, write_long_session};
use crate::support::TestEnv;

#[test]
fn nothing_is_served_without_the_token_or_to_another_site() {
    let env = TestEnv::with_sessions();
    let server = Server::start(&env);
    let Server { host, root, .. } = &server;
    let wrong = format!("/{}/", "0".repeat(32));
    let paths = ["/", "/usage", "/assets/site.css", "//", &wrong, &root[..20], &format!("/?token={root}")];
    let refused = paths.map(|path| format!("GET {path} HTTP/1.1\r\nHost: {host}")).into_iter().chain([
        format!("GET {root} HTTP/1.0"),
        format!("GET {root} HTTP/1.1\r\nHost: rebound.example:80"),
        format!("GET {root} HTTP/1.1\r\nHost: {host}.rebound.example"),
        format!("GET {root} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://127.0.0.1:9"),
        format!("GET {root} HTTP/1.1\r\nHost: {host}\r\nOrigin: null"),
    ]);
    for request in refused {
        let (status, _, body) = server.send(&request);
        assert!(status == 403 && !body.contains("kiln") && !body.contains(root), "{request}: {status}");
    }
    assert_eq!(server.send(&format!("POST {root} HTTP/1.1\r\nHost: {host}")).0, 405);
    // A forwarded port has another number.
    let (status, headers, body) =
        server.send(&format!("GET {root} HTTP/1.1\r\nHost: localhost:8\r\nOrigin: http://localhost:8"));
    assert!(status == 200 && body.contains("kiln"));
    for header in ["default-src 'none'", "frame-ancestors 'none'", "no-store", "no-referrer", "nosniff"] {
        assert!(headers.contains(header), "{headers}");
    }
    assert!(!headers.contains("unsafe") && !headers.contains("cookie"), "{headers}");
    assert_ne!(Server::start(&env).root, *root);
}

#[test]
fn every_session_opens_and_only_the_index_is_written() {
    let env = TestEnv::with_sessions();
    baton_testkit::homes().iter().for_each(|agent| baton_testkit::install_home(agent, &env.home));
    let sessions = env.json("list --subagents -n 1000")["sessions"].take();
    let outside_cache = || {
        let is_kept = |path: &std::path::Path| {
            !path.starts_with(env.home.join(".cache")) && !path.to_string_lossy().contains(".db-")
        };
        Vec::from_iter(env.files().into_iter().filter(|(path, _)| is_kept(path)))
    };
    let (before, server) = (outside_cache(), Server::start(&env));
    for session in sessions.as_array().unwrap() {
        let address = format!("session/{}/{}", session["agent"], session["id"]).replace('"', "");
        let (status, _, body) = server.get(&address);
        assert!(status == 200 && body.contains(r#"id="e1""#), "{address}: {body}");
    }
    assert_eq!([server.get("usage").0, server.get("?q=kiln").0], [200; 2]);
    drop(server);
    assert!(before == outside_cache());
}

#[test]
fn an_address_names_only_sessions_and_safe_images() {
    let env = TestEnv::empty();
    write_hostile_session(&env);
    env.write("kiln/file.jsonl", env.read(".claude/projects/-kiln/hostile.jsonl"));
    let server = Server::start(&env);
    assert!(server.get("session/claude/hostile/image/1/0").1.contains("content-type: image/png"));
    let huge = u64::MAX;
    for path in [
        "claude/file.jsonl",
        "claude/..%2F-kiln%2Fhostile",
        "nobody/hostile",
        "claude/hostile/image/1/1",
        "claude/hostile/image/1/2",
        "claude/hostile/event/0",
        &format!("claude/hostile/event/{huge}"),
    ] {
        assert_eq!(server.get(&format!("session/{path}")).0, 404, "{path}");
    }
    for path in [
        format!("session/claude/hostile?at={huge}"),
        format!("session/claude/hostile/events/{huge}"),
        format!("?limit={huge}&days={huge}&q=%22%00"),
        "usage?days=32767".to_owned(),
    ] {
        assert_eq!(server.get(&path).0, 200, "{path}");
    }
}

#[test]
fn a_page_is_no_larger_for_a_long_session_or_a_long_line() {
    let env = TestEnv::empty();
    write_long_session(&env, 5_000).shell("cat big", &"x".repeat(3 << 20));
    let server = Server::start(&env);
    for (at, text) in [(1, "Request number1<"), (2_501, "Request number2501<"), (5_001, "Show all of it")] {
        let body = server.get(&format!("session/claude/long?at={at}")).2;
        assert!(body.contains(text) && body.len() < 40_000, "{at}: {} bytes", body.len());
    }
    assert!(server.get("session/claude/long/event/5001").2.contains(&"x".repeat(3 << 20)));
}

#[test]
fn it_does_not_start_from_an_agents_shell_or_on_a_port_that_is_taken() {
    let mut env = TestEnv::empty();
    let server = Server::start(&env);
    let taken = env.run(&format!("web --no-open --port {}", server.host.split_once(':').unwrap().1));
    assert!(taken.code == Some(1) && taken.stderr.contains("leave out --port"), "{taken}");
    env.vars.insert("CLAUDECODE", "1".to_owned());
    let run = env.run("web --no-open");
    assert!(run.code == Some(1) && run.stdout.is_empty() && run.stderr.contains("agent's shell"), "{run}");
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn the_browser_is_not_given_the_token_as_an_argument() {
    let mut env = TestEnv::with_sessions();
    env.vars.insert("BROWSER", r#"/bin/sh -c 'echo "$0" > ../opened'"#.to_owned());
    let server = Server::with(&env, baton_testkit::CLAUDE);
    let opened = || std::fs::read_to_string(env.home.join("opened")).ok().filter(|text| text.ends_with('\n'));
    let file = super::chromium::eventually("the browser starts", opened);
    assert!(server.url.ends_with(baton_testkit::CLAUDE) && !file.contains(server.root.trim_matches('/')));
    assert!(std::fs::read_to_string(file.trim()).unwrap().contains(&server.url));
    server.get("");
    assert!(!std::path::Path::new(file.trim()).exists());
}
