use insta::assert_snapshot;

use super::*;

fn in_chinese() -> Team {
    let mut team = Team::new();
    team.alice.vars.insert("LANG", "zh_CN.UTF-8".into());
    configure(&team.bob, "ui.language = 'zh-CN'");
    team
}

#[test]
fn a_whole_exchange_is_in_chinese() {
    let team @ Team { hub, alice, bob } = &in_chinese();
    team.checkout("mallory").write(LINK_FILE, team.share("a") + "\n").push();
    team.checkout("alice").write(&LINK_FILE.replace("09", "10"), team.share("b") + "\n").push();
    hub.can("/api/share/b/data", Response::new(410, ""));
    write_session(alice, "窑温过冲");
    let mut story = vec![
        steady(bob, "inbox init"),
        steady(alice, "trust add gh:bob"),
        steady(alice, "trust remove carol"),
        steady(alice, "send --to bob --note 交给你了"),
        steady(alice, "send --to bob --no-code --note 交给你了 --yes"),
        steady(bob, "inbox"),
        steady(bob, "inbox list"),
    ];
    let id = bob.json("inbox list")["items"][0]["id"].as_str().unwrap()[..8].to_owned();
    story.push(steady(bob, &format!("inbox show {id}")));
    story.push(steady(alice, "pack -o ../a.baton --no-code"));
    story.push(steady(alice, "verify ../a.baton"));
    alice.write("a.baton", "not a bundle");
    story.push(steady(alice, "verify ../a.baton"));
    story.push(steady(alice, "send --help"));
    assert_snapshot!(story.join("\n"));

    let copy = bob.json(&format!("resume inbox:{id} --in pi --yes --no-launch"))["id"].take();
    let events = bob.json(&format!("show {copy}"))["events"].take();
    assert!(events[0]["notice"] == "trust" && events[0]["text"].as_str().unwrap().contains("来自 alice"));
}

#[test]
fn json_is_the_same_in_both_languages() {
    let team @ Team { hub, alice, bob } = &Team::new();
    let clone = team.checkout("mallory");
    clone.write(LINK_FILE, team.share("a") + "\n").push();
    send(alice, "a note");
    hub.state().repositories.get_mut(INBOX).unwrap().is_public = true;
    let id = bob.json("inbox")["received"][0]["id"].take();
    alice.json("pack -o ../a.baton --for bob");
    for (env, arguments) in [
        (bob, "inbox init".to_owned()),
        (bob, "inbox".to_owned()),
        (bob, "inbox list".to_owned()),
        (bob, format!("inbox show {id}")),
        (bob, format!("inbox verify {} {INBOX}", clone.path("").display())),
        (bob, format!("inbox verify missing {INBOX}")),
        (alice, "trust add gh:bob".to_owned()),
        (alice, "send https://opncd.ai/s/a --to bob --dry-run".to_owned()),
        (alice, "verify ../a.baton".to_owned()),
    ] {
        let [english, chinese] = ["en_US.UTF-8", "zh_CN.UTF-8"].map(|locale| {
            let output = env.baton(&format!("--json {arguments}")).env("LANG", locale).output().unwrap();
            serde_json::from_slice::<Value>(&output.stdout).unwrap()
        });
        assert_eq!(english, chinese, "{arguments}");
    }
}

#[test]
fn an_error_reads_the_same_whichever_command_met_it() {
    let mut env = TestEnv::with_sessions();
    env.vars.insert("LANG", "zh_CN.UTF-8".into());
    let [show, brief, pack] =
        ["show", "brief", "pack -o out.baton"].map(|command| env.run(&format!("{command} zzzz")).stderr);
    assert!(!show.is_ascii(), "{show}");
    assert_eq!([&brief, &pack], [&show; 2]);
}
