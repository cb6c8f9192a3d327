//! Fetching the session behind a link.

use super::*;

const DATA: &str = "/api/share/a/data";

fn with_a_link() -> Team {
    let team = Team::new();
    team.checkout("alice").write(LINK_FILE, team.share("a") + "\n").push();
    team
}

fn redirect(to: &str) -> Response {
    Response::new(302, "").with(&format!("Location: {to}"))
}

#[test]
fn a_failed_fetch_keeps_the_message_and_says_why() {
    let team @ Team { hub, bob, .. } = &with_a_link();
    let elsewhere = Hub::start();
    for (answer, reason) in [
        (Response::new(410, "<html>"), "410 Gone, as OpenCode's has since share links were shut down"),
        (Response::new(500, ""), "HTTP 500"),
        (Response::new(200, "<html>"), "no conversation"),
        (Response::new(200, json!([{ "type": "session", "data": { "id": "ses_a" } }])), "no conversation"),
        (Response::new(200, " ".repeat((64 << 20) + 1)), "larger than 64 MiB"),
        (redirect(DATA), "it redirects too often"),
        (redirect(&format!("http://{}{DATA}", elsewhere.address)), "which is not allowed"),
    ] {
        hub.can(DATA, answer);
        let run = bob.run("inbox");
        assert!(run.code == Some(0) && run.stderr.contains(reason), "{reason}: {run}");
        assert_eq!(team.messages(), [LINK_FILE]);
    }
    assert_eq!(elsewhere.requests(""), 0);

    team.share("moved");
    hub.can(DATA, redirect("/api/share/moved/data"));
    assert_eq!(column(&bob.json("inbox")["received"], "title"), ["Shared moved"]);
    assert!(team.messages().is_empty());
}

#[test]
fn a_dead_link_can_be_given_up() {
    let team @ Team { hub, bob, .. } = &with_a_link();
    hub.can(DATA, Response::new(410, ""));
    let id = bob.json("inbox")["waiting"][0]["id"].take();
    assert!(failure(bob, &format!("resume inbox:{id}"), 1).contains("ask the sender for the session itself"));
    failure(bob, &format!("inbox drop {id} ffffffff"), 4);
    assert_eq!(outcomes(&bob.json("inbox")), ["gone"]);
    bob.json(&format!("inbox drop {id}"));
    assert_eq!((bob.run("inbox").to_string(), team.messages()), (String::new(), vec![]));
}

#[test]
fn no_other_origin_is_fetched() {
    let (team, elsewhere) = (Team::new(), Hub::start());
    team.checkout("alice").write(LINK_FILE, format!("http://{}/share/a\n", elsewhere.address)).push();
    assert_eq!((outcomes(&team.bob.json("inbox")), elsewhere.requests("")), (vec!["bad_content".into()], 0));
}
