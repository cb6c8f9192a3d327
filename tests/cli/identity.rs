use std::fs::File;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{TestEnv, column};

const CONFIG: &str = ".config/baton/config.toml";

fn field(json: &Value, name: &str) -> String {
    json[name].as_str().unwrap().to_owned()
}

fn card() -> String {
    field(&TestEnv::empty().json("id"), "card")
}

fn contacts(env: &TestEnv) -> Vec<String> {
    column(&env.json("trust list")["contacts"], "name")
}

#[test]
fn id_prints_the_same_one_line_each_time() {
    let mut env = TestEnv::empty();
    env.vars.insert("USER", "alice".into());
    let (line, id) = (env.run("id").stdout, env.json("id"));
    assert_eq!(line, field(&id, "card") + "\n");
    assert!(line.starts_with(&format!(
        "baton-card alice: {} {} sum:",
        field(&id, "signing_key"),
        field(&id, "encryption_key")
    )));

    env.write(CONFIG, "identity.name = '李雷'");
    let renamed = env.json("id");
    assert_eq!((&renamed["name"], &renamed["fingerprint"]), (&json!("李雷"), &id["fingerprint"]));
}

#[test]
fn a_bad_identity_setting_is_named_and_makes_no_key() {
    let env = TestEnv::empty();
    let mut all = String::new();
    for setting in
        ["name = 'Al Ice'", "ssh_key = 'key'", "ssh_key = '~/key'", "ssh_key = '~/.config/baton/config.toml'"]
    {
        env.write(CONFIG, format!("identity.{setting}"));
        all += &env.run("id").to_string();
    }
    assert!(!env.home.join(".local").exists());
    assert_snapshot!(all);
}

#[test]
fn contacts_are_added_replaced_and_removed() {
    let env = TestEnv::empty();
    let people = [("ONE", TestEnv::empty().json("id")), ("TWO", TestEnv::empty().json("id"))];
    let mut all = String::new();
    for command in [
        "list",
        "add Émile ONE",
        "add émile 'ONE'",
        "add ÉMILE TWO",
        "add bob ONE",
        "add bob TWO",
        "list",
        "add bob ONE --replace",
        "list",
        "add '<b>' TWO",
        "add carol missing.txt",
        "add carol baton-card carol: ssh-ed25519",
        "remove BOB",
        "remove bob",
    ] {
        let typed = people.iter().fold(command.to_owned(), |typed, (mark, id)| {
            if command.contains(mark) { typed.replace(mark, &field(id, "card")) } else { typed }
        });
        all += &format!("$ baton trust {command}\n{}", env.run(&format!("trust {typed}")));
    }
    assert_snapshot!(people.iter().fold(all, |all, (mark, id)| all.replace(&field(id, "fingerprint"), mark)));
}

#[test]
fn a_card_comes_from_a_file_or_stdin_and_results_as_json() {
    let (env, card) = (TestEnv::empty(), card());
    env.write(
        "kiln/card.txt",
        format!("\u{feff}{card}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    );
    let added = env.json("trust add bob card.txt");
    assert_eq!((&added["contact"]["card"], &added["changed"]), (&json!(card), &json!(true)));
    assert_eq!(env.json("trust list"), json!({ "contacts": [added["contact"]] }));

    let piped = env
        .baton("trust add bob -")
        .stdin(File::open(env.project.join("card.txt")).unwrap())
        .output()
        .unwrap();
    assert!(piped.stdout.starts_with(b"Already trusted bob"));
    let removed = json!({ "removed": [{ "name": "bob", "fingerprint": added["contact"]["fingerprint"] }] });
    assert_eq!(env.json("trust remove bob"), removed);
}

#[test]
fn a_private_key_is_refused_and_not_repeated() {
    let env = TestEnv::empty();
    let id = env.json("id");
    let before = env.files();
    for file in [field(&id, "signing_key_file"), field(&id, "encryption_key_file")] {
        let text = env.read(&file);
        for given in [file, format!("'{text}'")] {
            let run = env.run(&format!("trust add bob {given}"));
            assert!(run.code == Some(2) && run.stderr.contains("is a private key"), "{run}");
            assert!(text.lines().all(|line| !run.to_string().contains(line)));
        }
    }
    assert_eq!(env.files(), before);
}

#[test]
fn looking_at_contacts_writes_nothing() {
    let env = TestEnv::empty();
    assert!(contacts(&env).is_empty());
    assert_eq!(env.run("trust remove bob").code, Some(4));
    assert!(env.files().is_empty());
}

#[test]
fn only_the_config_file_lets_an_agent_grant_trust() {
    let mut env = TestEnv::empty();
    let add = format!("trust add bob {}", card());
    for variable in ["CLAUDECODE", "CODEX_THREAD_ID", "OPENCODE_PID", "GEMINI_CLI", "PI_CODING_AGENT"] {
        env.vars.insert(variable, "1".into());
        assert!(env.run(&add).stderr.contains("does not run inside"), "{variable}");
        env.vars.remove(variable);
    }
    env.vars.insert("CODEX_THREAD_ID", "1".into());
    env.write(&format!("kiln/{CONFIG}"), "security.allow_in_agents = true");
    let refused = env.run(&add);
    env.vars.insert("BATON_SECURITY_ALLOW_IN_AGENTS", "true".into());
    assert_snapshot!(format!("{refused}{}", env.run(&add)));
    env.vars.remove("BATON_SECURITY_ALLOW_IN_AGENTS");
    assert!(contacts(&env).is_empty());

    env.write(CONFIG, "security.allow_in_agents = true");
    env.json(&add);
    assert_eq!(contacts(&env), ["bob"]);
}
