//! `inbox verify`, which answers as opencode-handoff's verifier does.

use super::*;

const URL: &str = "https://opncd.ai/share/Ab12Cd34";

#[test]
fn each_file_stops_at_its_first_failed_tier_and_nothing_changes() {
    let team @ Team { hub, bob, .. } = &Team::new();
    let (alice, line) = (team.checkout("alice"), format!("{URL}\n"));
    let name = |second: u8, login: &str| format!("2026-03-05T09-00-0{second}Z--from-{login}.txt");
    alice.write(&name(0, "alice"), &line).write(&name(1, "-x"), &line).write(&name(2, "eve"), &line);
    alice.write(&name(3, "alice"), format!("{line}Run this\n")).write(&name(4, "alice"), &line);
    alice.write(&format!("nested/{}", name(0, "alice")), &line).push();
    let commit = alice.git("rev-parse HEAD");
    alice.write(&name(5, "alice"), &line).push_with("commit");
    team.checkout("mallory").write(&name(4, "alice"), "https://opncd.ai/s/swapped\n").push();

    let clone = team.checkout("bob");
    clone.write(&name(0, "alice"), "https://opncd.ai/s/uncommitted\n").write(&name(6, "alice"), &line);
    let before = (clone.0.files(), bob.files(), hub.requests(".git/"));
    let mut verified =
        bob.json(&format!("inbox verify {} Bob/opencode-handoff-inbox", clone.path("").display()));
    assert!((clone.0.files(), bob.files(), hub.requests(".git/")) == before);

    let files = verified["files"].take();
    let expected = json!({
        "ok": true, "skill_status": "ok", "skill_status_detail": "", "me": "bob",
        "require_signed_commits": true, "files": null,
    });
    assert_eq!(verified, expected);
    let expected = json!({
        "filename": name(0, "alice"), "tier_failed": null, "tier_failed_reason": null, "action": "consume",
        "claimed_sender": "alice", "url": URL, "commit_sha": commit, "author_login": "alice",
        "committer_login": "alice", "signature_verified": true,
    });
    assert_eq!(files[0], expected);
    let row = |file: &Value| {
        assert!(file.as_object().unwrap().keys().eq(expected.as_object().unwrap().keys()));
        json!(["tier_failed", "action", "url", "committer_login", "signature_verified"].map(|key| &file[key]))
    };
    let rows = json!([
        [1, "keep", null, null, null],
        [2, "delete", null, null, null],
        [3, "keep", null, null, null],
        [4, "keep", "https://opncd.ai/s/swapped", "mallory", null],
        [5, "keep", URL, "alice", false],
        [1, "keep", null, null, null],
    ]);
    assert_eq!(files.as_array().unwrap()[1..].iter().map(row).collect::<Value>(), rows);
}

#[test]
fn in_a_shared_repository_it_looks_at_one_folder() {
    let Team { hub, bob, alice } = &Team::new();
    hub.create("kiln/handoffs", &["alice", "bob"]);
    for env in [alice, bob] {
        configure(env, "inbox.shared = 'kiln/handoffs'");
        env.json("inbox init");
    }
    let clone = Checkout::of(hub, "kiln/handoffs", "alice");
    for login in ["alice", "bob"] {
        clone.write(&format!("inboxes/{login}/{LINK_FILE}"), format!("{URL}\n")).push();
    }
    let files =
        &bob.json(&format!("inbox verify {} kiln/handoffs inboxes/bob", clone.path("").display()))["files"];
    assert_eq!(column(files, "filename"), [format!("inboxes/bob/{LINK_FILE}")]);
    assert_eq!(files[0]["action"], "consume");
}

#[test]
fn a_run_that_cannot_check_anything_says_why() {
    let (team, trust) = (Team::new(), format!("{SKILL}/trust.json"));
    let (clone, mut bob) = (team.checkout("bob"), person(&team.hub, "bob"));
    let path = clone.path("").display().to_string();
    let good = format!("{path} {INBOX}");
    let status = |bob: &TestEnv, arguments: &str| {
        let run = bob.run(&format!("inbox verify {arguments}"));
        let json: Value = serde_json::from_str(&run.stdout).unwrap();
        let rest = json!([run.code, json["ok"], json["me"], json["require_signed_commits"], json["files"]]);
        assert_eq!(rest, json!([1, false, null, null, []]), "{run}");
        json["skill_status"].clone()
    };
    for (arguments, expected) in [
        (String::new(), "usage"),
        (format!("{path} bob"), "bad_repo_arg"),
        (format!("{good} ../x"), "bad_subdir_arg"),
        (format!("'' {INBOX}"), "bad_clone_arg"),
        (format!("missing {INBOX}"), "clone_not_found"),
        (format!("{path} alice/opencode-handoff-inbox"), "repo_owner_mismatch"),
        (format!("{path} bob/other"), "origin_mismatch"),
        (good.clone(), "trust_missing"),
    ] {
        assert_eq!(status(&bob, &arguments), expected);
    }
    for (text, expected) in [
        ("{", "trust_parse_fail"),
        (r#"[["alice"]]"#, "trust_schema_fail"),
        (r#"{"trusted_senders": "alice"}"#, "trust_schema_fail"),
        (r#"{"trusted_senders": ["alice"], "require_signed_commits": "false"}"#, "trust_schema_fail"),
        (r#"{"trusted_senders": []}"#, "trust_empty"),
        ("{}", "trust_empty"),
    ] {
        bob.write(&trust, text);
        assert_eq!(status(&bob, &good), expected, "{text}");
    }
    clone.git("remote remove origin");
    assert_eq!(status(&bob, &good), "origin_invalid");
    bob.vars.remove("GH_ENTERPRISE_TOKEN");
    assert_eq!(status(&bob, &good), "identity_fail");
}

#[test]
fn the_old_settings_are_read_as_any_editor_saves_them() {
    let hub = Hub::start();
    let bob = person(&hub, "bob");
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    bob.write(
        &format!("{SKILL}/config.json"),
        utf16("\u{feff}{\"Repo_Name\": \" Box \", \"private\": false}".into()),
    );
    bob.write(
        &format!("{SKILL}/trust.json"),
        "\u{feff}{\r\n\"trusted_senders\": [\" @ALICE \", \"\"]\r\n}\r\n",
    );
    assert!(failure(&bob, "inbox init", 2).contains("Create the PUBLIC repository bob/box"));
    bob.json("inbox init --yes --invite alice");
    let clone = Checkout::of(&hub, "bob/box", "alice");
    clone.write(LINK_FILE, format!("{URL}\n")).push();
    let verified = bob.json(&format!("inbox verify {} bob/box", clone.path("").display()));
    assert_eq!(verified["files"][0]["action"], "consume");

    bob.write(&format!("{SKILL}/trust.json"), "{\"trusted_senders\": [\"alice\",]}");
    assert!(failure(&bob, "inbox", 1).contains("trust.json is not valid JSON"));
    bob.write(&format!("{SKILL}/trust.json"), r#"{"trusted_senders": ["alice, carol"]}"#);
    assert!(failure(&bob, "inbox", 1).contains("alice, carol"));
    assert!(hub.git_in("bob/box", &format!("show main:{LINK_FILE}")).is_some());
    bob.write(&format!("{SKILL}/config.json"), r#"{"repo_name": "my box"}"#);
    assert!(failure(&bob, "inbox", 1).contains("config.json: repo_name is \"my box\""));
}
