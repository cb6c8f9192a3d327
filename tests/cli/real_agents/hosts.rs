//! Two real agents in two homes, whose daemons are in network namespaces of their own. An agent reaches only
//! its own daemon, through the socket in its home.

use serde_json::json;

use super::desk::{Desk, FROM_AN_AGENT, approve};
use super::mock::Step;
use crate::link::namespaces::lab::{Host, isolated};
use crate::link::until;

#[test]
#[ignore = "needs the real agents"]
fn claude_asks_codex_on_another_host_and_gets_an_answer() {
    isolated(|| {
        let mut desks = [Desk::with(&["claude"]), Desk::with(&["codex"])];
        desks[1].services.push(&["codex", "app-server", "daemon", "stop"]);
        let hosts = ["10.0.0.1/24", "10.0.0.2/24"].map(Host::new);
        let mut daemons = Vec::new();
        for (desk, host) in desks.iter().zip(&hosts) {
            desk.env.json("setup --yes --network lan");
            let words = host.wrapper();
            let mut daemon = desk.env.command(&words[0]);
            daemon.args(&words[1..]).args([env!("CARGO_BIN_EXE_baton"), "service", "run"]);
            daemons.push(daemon.spawn().unwrap());
            until("the daemon answers", || desk.env.json("service status")["running"] == true);
        }
        let invited = desks[0].env.json("invite --mine");
        let joined = desks[1].env.json(&format!("join --mine {}", invited["code"].as_str().unwrap()));
        assert!(joined["path"].as_str().unwrap().starts_with("10.0.0.1:"), "{joined}");

        let (claude, codex) = (desks[0].claude(), desks[1].codex(&["codex"]));
        let (question, answer) = ("Which gain is right?", "A gain of four.");
        let send = |tool, to: &str, text| Step::Call(tool, json!({ "session_id": to, "text": text }));
        claude.model.on("Ask Codex.", send("mcp__baton__send", &codex.id, question));
        codex.model.on(question, send("mcp__baton.send", &claude.id, answer));
        claude.prompt("Ask Codex.");
        approve(&codex);
        codex.gets(question, FROM_AN_AGENT);
        let host = &invited["host_id"].as_str().unwrap()[..12];
        let sender = format!("From claude session {} on another machine (host {host}", claude.id);
        assert!(codex.hears(question).contains(&sender));
        claude.gets(answer, FROM_AN_AGENT);
        assert!(
            claude.hears(answer).contains(&format!("From codex session {} on another machine", codex.id))
        );
        for mut daemon in daemons {
            daemon.kill().unwrap();
            daemon.wait().unwrap();
        }
    });
}
