//! Share links in opencode-handoff's format: who sent one, and for whom.

use insta::assert_snapshot;

use super::hub::refusal;
use super::*;

#[test]
fn a_link_from_the_old_skill_becomes_a_session_behind_the_trust_notice() {
    let team @ Team { hub, bob, .. } = &Team::new();
    bob.json("trust remove alice");
    bob.write(&format!("{SKILL}/trust.json"), r#"{"trusted_senders": ["Alice"]}"#);
    let url = team.share("Ab1_-");
    team.checkout("alice").write(LINK_FILE, format!("{url}\r\n")).push();
    let checked = steady(bob, "inbox");
    let id = bob.json("inbox list")["items"][0]["id"].as_str().unwrap()[..8].to_owned();
    assert_snapshot!(checked + "\n" + &steady(bob, &format!("inbox show {id}")));
    assert_eq!((team.messages(), hub.requests("/commits/")), (vec![], 1));
    assert_eq!((hub.requests("/data as "), hub.requests("/data as bob")), (1, 0));

    // What was fetched stays, whatever becomes of the link.
    hub.uncan("/api/share/Ab1_-/data");
    failure(bob, &format!("resume {id} --in pi --no-launch"), 2);
    let copy = bob.json(&format!("resume {id} --in pi --yes --no-launch"))["id"].take();
    let events = bob.json(&format!("show {copy}"))["events"].take();
    assert_eq!(column(&events, "notice"), ["trust", "quoted", "handoff", "trust"]);
    for received in [url.clone(), url.replace("/share/", "/s/") + "/", format!("inbox:{id}")] {
        assert!(failure(bob, &format!("send {received} --to alice -y"), 1).contains("not yours to pass on"));
    }
}

#[test]
fn a_link_goes_in_the_old_format() {
    let team @ Team { alice, bob, .. } = &Team::new();
    alice.json("trust remove bob");
    let urls = ["https://opncd.ai/share/Ab12Cd34", "https://opencode.ai/s/other"];
    let preview = alice.run(&format!("send {} --to Bob --yes", urls[0])).stdout;
    assert!(preview.contains(urls[0]) && preview.contains("not encrypted"), "{preview}");
    alice.json(&format!("send {} --to gh:bob --yes", urls[1]));
    let names = ["2026-03-05T12-00-00Z--from-alice.txt", "2026-03-05T12-00-01Z--from-alice.txt"];
    assert_eq!(team.messages(), names);
    let checkout = team.checkout("bob");
    assert_eq!(fs::read_to_string(checkout.path(names[0])).unwrap(), format!("{}\n", urls[0]));
    assert_eq!(checkout.git("log -1 --format=%s"), "handoff: alice -> bob");
    let files = bob.json(&format!("inbox verify {} {INBOX}", checkout.path("").display()))["files"].take();
    assert_eq!(
        (column(&files, "action"), column(&files, "url")),
        (vec!["consume".into(); 2], urls.map(Into::into).into())
    );

    alice.write(".gitconfig", "");
    let unsigned = alice.json("send https://opncd.ai/s/third --to bob --yes");
    assert!(unsigned["warnings"][0].as_str().unwrap().contains("not set up to sign"));
}

#[test]
fn a_collaborator_cannot_pass_for_the_sender() {
    let team @ Team { hub, bob, .. } = &Team::new();
    let (mallory, as_alice) = (team.checkout("mallory"), "-c user.email=alice@example.com commit");
    let commits = [
        "commit -S".to_owned(),
        "commit -S --author='a <alice@example.com>'".to_owned(),
        "-c user.email=web-flow@example.com commit -S --author='a <alice@example.com>'".to_owned(),
        "-c user.email=alice@other.invalid commit".to_owned(),
        as_alice.to_owned(),
        format!("{as_alice} -S"),
    ];
    for (second, commit) in commits.iter().enumerate() {
        mallory
            .write(&LINK_FILE.replace("00Z", &format!("0{second}Z")), team.share("evil") + "\n")
            .push_with(commit);
    }
    assert_eq!(
        outcomes(&bob.json("inbox")),
        ["forged", "forged", "forged", "forged", "unsigned", "unsigned"]
    );
    assert_eq!((team.messages().len(), hub.requests("/api/share")), (6, 0));

    // What is kept costs no further request, and is not reported again.
    assert_eq!((bob.run("inbox").to_string(), hub.requests("/commits/")), (String::new(), 6));
}

#[test]
fn a_link_that_is_swapped_afterwards_is_rejected_and_the_original_arrives() {
    let team @ Team { hub, bob, .. } = &Team::new();
    team.checkout("alice").write(LINK_FILE, team.share("good") + "\n").push();
    team.checkout("mallory").write(LINK_FILE, team.share("evil") + "\n").push();
    let checked = bob.json("inbox");
    assert_eq!(outcomes(&checked), ["received", "forged"]);
    assert_eq!((&checked["received"][0]["title"], hub.requests("evil")), (&json!("Shared good"), 0));
}

#[test]
fn a_link_that_was_made_on_githubs_own_pages_passes() {
    let team @ Team { bob, .. } = &Team::new();
    let pages = Checkout::of(&team.hub, INBOX, "alice");
    let commit = "-c user.email=web-flow@example.com commit -Sweb-flow --author='a <alice@example.com>'";
    pages.write(LINK_FILE, team.share("web") + "\n").push_with(commit);
    assert_eq!(outcomes(&bob.json("inbox")), ["received"]);
}

#[test]
fn without_the_fifth_tier_the_notice_says_so() {
    let team @ Team { bob, .. } = &Team::new();
    team.checkout("alice").write(LINK_FILE, team.share("a") + "\n").push_with("commit");
    assert_eq!(outcomes(&bob.json("inbox")), ["unsigned"]);
    bob.write(&format!("{SKILL}/trust.json"), r#"{"require_signed_commits": false}"#);
    let shown = bob.json(&format!("inbox show {}", bob.json("inbox")["received"][0]["id"]));
    assert!(shown["notice"].as_str().unwrap().contains("No signature was checked"), "{shown}");
}

#[test]
fn a_link_that_a_merge_restores_is_not_accepted_again_on_any_machine() {
    let team @ Team { hub, bob, .. } = &Team::new();
    team.checkout("alice").write(LINK_FILE, team.share("once") + "\n").push();
    let mallory = team.checkout("mallory");
    let commit = mallory.git("rev-parse HEAD");
    assert_eq!(outcomes(&bob.json("inbox")), ["received"]);
    mallory.restore(&commit);
    assert_eq!(mallory.pull().git(&format!("log -1 --format=%H -- {LINK_FILE}")), commit);

    let laptop = person(hub, "bob");
    laptop.write(&format!("{SKILL}/trust.json"), r#"{"trusted_senders": ["alice"]}"#);
    assert_eq!(outcomes(&laptop.json("inbox")), ["restored"]);
    let checked = bob.json("inbox");
    assert_eq!((outcomes(&checked), &checked["repeated"]), (vec![], &json!(1)));
    assert_eq!((team.messages(), hub.requests("/api/share")), (vec![], 1));
}

#[test]
fn a_link_for_another_inbox_or_from_long_ago_is_rejected() {
    let team @ Team { bob, .. } = &Team::new();
    let alice = team.checkout("alice");
    alice.write(&LINK_FILE.replace("2026", "2024"), team.share("old") + "\n").push();
    alice.write(LINK_FILE, team.share("hers") + "\n").push_with("commit -S -m 'handoff: alice -> carol'");
    assert_eq!(outcomes(&bob.json("inbox")), ["expired", "not_for_you"]);
}

#[test]
fn an_unlisted_senders_link_leaves_the_repository_and_is_not_lost() {
    let team @ Team { hub, bob, .. } = &Team::new();
    bob.json("trust remove alice");
    team.checkout("alice").write(LINK_FILE, team.share("new") + "\n").push();
    assert_eq!(
        (&bob.json("inbox")["held"], team.messages(), hub.requests("/api/share")),
        (&json!(1), vec![], 0)
    );
    bob.write(&format!("{SKILL}/trust.json"), r#"{"trusted_senders": ["alice"]}"#);

    // With no token, GitHub would deny having the commit.
    let output = bob.baton("inbox --json").env_remove("GH_ENTERPRISE_TOKEN").output().unwrap();
    assert_eq!(outcomes(&serde_json::from_slice(&output.stdout).unwrap()), ["no_token"]);
    assert_eq!(outcomes(&bob.json("inbox")), ["received"]);
}

#[test]
fn an_outage_or_a_rate_limit_is_no_forgery_and_fails_no_tier() {
    let team @ Team { hub, bob, .. } = &Team::new();
    let checkout = team.checkout("alice");
    checkout.write(LINK_FILE, team.share("a") + "\n").push();
    let verify = format!("inbox verify {} {INBOX}", checkout.path("").display());
    let verification = json!({ "verified": false, "reason": "gpgverify_unavailable" });
    for answer in [
        refusal(502, "Bad Gateway"),
        refusal(429, "Slow down"),
        refusal(403, "Forbidden").with("X-RateLimit-Remaining: 0"),
        refusal(403, "You have exceeded a secondary rate limit"),
        refusal(401, "Bad credentials"),
        Response::new(200, "<html>Sign in to the wifi</html>"),
        Response::new(200, json!({ "commit": { "verification": verification } })),
    ] {
        hub.can("/commits/", answer);
        let said = bob.run("inbox").to_string();
        assert!(
            said.contains("is kept for now: GitHub could not be asked") && !said.contains("forge"),
            "{said}"
        );
        let file = bob.json(&verify)["files"][0].take();
        assert_eq!((&file["action"], &file["tier_failed"]), (&json!("keep"), &Value::Null));
    }
    for (path, said) in [("/api/v3/", "nothing was lost"), (".git/", "cannot use bob/")] {
        hub.can(path, refusal(503, "Down"));
        assert!(failure(bob, "inbox", 1).contains(said));
        hub.uncan(path);
    }
    hub.uncan("/commits/");
    assert_eq!((team.messages().len(), outcomes(&bob.json("inbox"))), (1, vec!["received".into()]));
}
