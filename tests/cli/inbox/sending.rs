//! What `send` makes sure of before anything leaves.

use std::io::Write;

use super::hub::FINE_GRAINED;
use super::*;

#[test]
fn nothing_leaves_without_a_yes() {
    let team @ Team { alice, .. } = &Team::new();
    let run = alice.run("send --to bob --no-code");
    assert!(run.stdout.contains("bob · gh:bob · Dr bob · https://hub.example/bob"), "{run}");
    assert!(run.code == Some(2) && run.stderr.contains("--yes"), "{run}");
    let dry = alice.json("send --to gh:bob --no-code --dry-run --note Hello");
    assert_eq!((&dry["sent"], &dry["content"]["note.txt"]), (&json!(false), &json!("Hello")));
    assert!(dry["content"]["session.jsonl"].as_str().unwrap().contains("The kiln overshoots"));

    for (answer, sent) in [("\n", 0), ("no\n", 0), ("y\n", 1)] {
        let (mut pty, pts) = pty_process::blocking::open().unwrap();
        let command = pty_process::blocking::Command::new(env!("CARGO_BIN_EXE_baton")).env_clear();
        let command = command.envs(&alice.vars).current_dir(&alice.project);
        let mut child = command.args(["send", "--to=bob", "--no-code"]).spawn(pts).unwrap();
        pty.write_all(answer.as_bytes()).unwrap();
        assert_eq!((child.wait().unwrap().success(), team.messages().len()), (sent == 1, sent));
    }
}

#[test]
fn an_agent_cannot_send_invite_or_trust_from_its_shell() {
    let mut team = Team::new();
    team.alice.vars.insert("CLAUDECODE", "1".into());
    let before = team.hub.requests("");
    for arguments in ["send --to bob --yes", "inbox init --yes", "trust add gh:mallory"] {
        assert!(failure(&team.alice, arguments, 1).contains("does not run inside Claude Code"));
    }
    assert_eq!(team.hub.requests(""), before);
}

#[test]
fn access_is_checked_before_the_question() {
    let Team { hub, mut alice, .. } = Team::new();
    alice.vars.insert("GH_ENTERPRISE_TOKEN", format!("token-alice{FINE_GRAINED}"));
    assert!(failure(&alice, "send --to bob", 1).contains("fine-grained"));
    hub.state().repositories.get_mut(INBOX).unwrap().writers.retain(|login| login != "alice");
    assert!(failure(&alice, "send --to bob", 4).contains("bob has no inbox that you can see"));
    hub.state().repositories.get_mut(INBOX).unwrap().is_public = true;
    assert!(failure(&alice, "send --to bob", 1).contains("you may not write to"));
    assert!(failure(&alice, "send --to carol", 4).contains("trust add gh:LOGIN"));
}

#[test]
fn a_public_inbox_is_warned_of_on_both_sides() {
    let Team { hub, alice, bob } = &Team::new();
    hub.state().repositories.get_mut(INBOX).unwrap().is_public = true;
    assert!(alice.run("send --to bob --no-code --yes").stderr.contains("is public"));
    assert!(bob.run("inbox").stderr.contains("is public"));
}

#[test]
fn a_bad_name_or_link_reaches_neither_git_nor_the_api() {
    let Team { hub, alice, .. } = &Team::new();
    let before = hub.requests("");
    for name in ["../bob", "bob/../x", "-bob", "bob;id", "$(id)", "b ob", "bob?x=1", "gh:"] {
        failure(alice, &format!("send https://opncd.ai/share/a '--to={name}' --yes"), 2);
        failure(alice, &format!("trust add 'gh:{name}'"), 2);
    }
    for url in ["https://opncd.ai.invalid/share/a", "http://opncd.ai/share/a", "https://opncd.ai/share/a?b"] {
        failure(alice, &format!("send '{url}' --to bob --yes"), 2);
    }
    let settings = alice.read(".config/baton/config.toml");
    for place in ["ext::sh -c id", "file:///a/b", "../a/b", "--upload-pack=id", "http://git.invalid/a/b"] {
        alice.write(".config/baton/config.toml", format!("{settings}inbox.shared = '{place}'"));
        assert!(failure(alice, "inbox", 1).contains("inbox.shared"));
    }
    assert_eq!(hub.requests(""), before);
}

#[test]
fn a_project_or_a_variable_cannot_move_the_inbox_or_add_a_sender() {
    let mut team = Team::new();
    let settings = json!({ "trusted_senders": ["mallory"], "repo_name": "other" }).to_string();
    for folder in ["kiln", "kiln/.opencode/skills/opencode-handoff-p2p", &format!("kiln/{SKILL}")] {
        for file in ["trust.json", "config.json", "opencode.json"] {
            team.bob.write(&format!("{folder}/{file}"), &settings);
        }
    }
    team.checkout("mallory").write(&LINK_FILE.replace("alice", "mallory"), team.share("a") + "\n").push();
    assert_eq!(team.bob.json("inbox")["held"], 1);
    team.bob.vars.insert("BATON_INBOX_SHARED", "mallory/inbox".into());
    assert!(failure(&team.bob, "inbox", 1).contains("config.toml"));
}

#[test]
fn a_file_that_was_packed_for_the_recipient_goes_as_it_is_and_to_nobody_else() {
    let team @ Team { hub, alice, bob } = &Team::new();
    alice.json(&format!("trust add carol {}", person(hub, "carol").json("id")["card"]));
    for name in ["bob", "carol"] {
        alice.json(&format!("pack -o ../{name}.baton --for {name} --note 'For {name}'"));
    }
    let bytes = fs::read(alice.home.join("bob.baton")).unwrap();
    alice.write("cut.baton", &bytes[..bytes.len() - 1]);
    assert!(failure(alice, "send ../carol.baton --to bob --yes", 6).contains("the keys that carol had"));
    assert!(failure(alice, "send ../cut.baton --to bob --yes", 6).contains("send the session itself"));
    assert_eq!(alice.json("send ../bob.baton --to bob --dry-run")["manifest"]["contents"]["prompts"], 1);

    let shown = alice.run("send ../bob.baton --to bob --yes").stdout;
    assert!(["The kiln overshoots", "1 prompt", "For bob"].iter().all(|it| shown.contains(it)), "{shown}");
    let [name] = &team.messages()[..] else { panic!("{:?}", team.messages()) };
    assert_eq!(fs::read(team.checkout("bob").path(name)).unwrap(), bytes);
    assert_eq!(column(&bob.json("inbox")["received"], "note"), ["For bob"]);
}

#[test]
fn a_file_goes_encrypted_and_a_received_one_does_not_go() {
    let team @ Team { alice, bob, .. } = &Team::new();
    alice.json("pack -o ../plain.baton --no-code --note packed");
    for file in ["../plain.baton", "../.claude/projects/-kiln/s1.jsonl"] {
        alice.json(&format!("send {file} --to bob --yes"));
    }
    let checkout = team.checkout("bob");
    let is_encrypted = |name: &String| fs::read(checkout.path(name)).unwrap().starts_with(b"age-");
    assert_eq!(team.messages().iter().map(is_encrypted).collect::<Vec<_>>(), [true, true]);
    let id = bob.json("inbox")["received"][0]["id"].take();
    assert_eq!(notes(bob), ["", "packed"]);
    assert!(failure(bob, &format!("send inbox:{id} --to alice --yes"), 1).contains("not yours to pass on"));
}

#[test]
fn a_dry_run_shows_the_code_in_a_file_that_was_packed_earlier() {
    let Team { hub: _hub, alice, .. } = &Team::new();
    alice.write("kiln/ramp.py", "gain = 9\n");
    for line in ["init -q", "add .", "commit -qm Start"] {
        crate::bundles::git(alice, line);
    }
    alice.write("kiln/hold.py", "minutes = 10\n");
    alice.json("pack -o ../fix.baton");
    let code = || alice.json("send ../fix.baton --to bob --dry-run")["content"]["code"].to_string();
    assert!(code().contains("+gain = 9") && code().contains("+minutes = 10"), "{}", code());

    fs::remove_dir_all(alice.project.join(".git")).unwrap();
    assert!(code().contains("commits cannot be shown") && code().contains("+minutes = 10"), "{}", code());
}
