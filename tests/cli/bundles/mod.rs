//! `pack`, `verify`, and `show`, `brief` and `resume` of a bundle, between two homes with real git.

mod damage;
mod handing_back;
mod limits;
mod packing;
mod receiving;

use std::fs;
use std::io::Read;
use std::path::PathBuf;

use regex::Regex;
use serde_json::json;

use crate::support::TestEnv;

pub const PASSWORD: &str = "Zq7Lm2Xv9Tb4";

/// Alice has a session with work that she has not pushed. Bob has a clone, and they trust each other.
pub struct Pair {
    pub alice: TestEnv,
    pub bob: TestEnv,
}

impl Pair {
    pub fn new() -> Self {
        let bob = with_git(TestEnv::empty());
        Self { alice: sender_for(&bob), bob }
    }

    pub fn send(&self, flags: &str) -> PathBuf {
        send(&self.alice, &self.bob, flags)
    }
}

/// Alice, whose project is cloned into Bob's empty one.
pub fn sender_for(bob: &TestEnv) -> TestEnv {
    let alice = with_git(TestEnv::empty());
    let origin = alice.home.join("origin.git").display().to_string();
    alice.write("kiln/ramp.py", "gain = 9\n");
    for line in ["init -qb main", "add .", "commit -qm Start", "init -q --bare -b main ../origin.git"] {
        git(&alice, line);
    }
    git(&alice, &format!("remote add origin {origin}"));
    git(&alice, "push -qu origin main");
    git(bob, &format!("clone -q {origin} ."));

    alice.write("kiln/ramp.py", "gain = 5\n");
    git(&alice, "commit -qam 'Lower the gain'");
    alice.write("kiln/hold.py", "minutes = 10\n");
    git(&alice, "add hold.py");
    alice.write("kiln/ramp.py", "gain = 4\n");
    alice.write("kiln/curve.bin", [0, 159, 146, 150]);
    alice.write("kiln/.env", format!("DB_PASSWORD={PASSWORD}\n"));
    write_session(&alice, &format!("The kiln overshoots. Log in with {PASSWORD}"));

    for (env, other, name) in [(&alice, bob, "bob"), (bob, &alice, "alice")] {
        env.json(&format!("trust add {name} {}", other.json("id")["card"]));
    }
    alice
}

/// Packs Alice's session and puts the file at `../fix.baton` for Bob.
pub fn send(alice: &TestEnv, bob: &TestEnv, flags: &str) -> PathBuf {
    alice.json(&format!("pack -o ../fix.baton {flags}"));
    fs::copy(alice.home.join("fix.baton"), bob.home.join("fix.baton")).unwrap();
    bob.home.join("fix.baton")
}

pub fn with_git(mut env: TestEnv) -> TestEnv {
    env.add_system_programs();
    env
}

/// With fixed times, so that commit ids are the same in every run.
pub fn git(env: &TestEnv, line: &str) -> String {
    let mut command = env.command("git");
    command
        .args(["-c", "user.name=A", "-c", "user.email=a@example.com"])
        .args(baton_os::shell::Shell::USERS.split(line).unwrap());
    command.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2026-03-01T00:00:00Z")));
    let output = command.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap();
    assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn write_session(env: &TestEnv, prompt: &str) {
    let call = |id, command| json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }]);
    let result = |id, text: &str| json!([{ "type": "tool_result", "tool_use_id": id, "content": text }]);
    let messages = [
        ("user", json!(prompt)),
        ("assistant", json!([{ "type": "thinking", "thinking": "A private thought." }])),
        ("assistant", call("a", "cat .env")),
        ("user", result("a", &format!("DB_PASSWORD={PASSWORD}"))),
        ("assistant", call("b", "kilnctl fire")),
        ("user", result("b", &format!("read {}/ramp.py", env.project.display()))),
        ("assistant", json!([{ "type": "text", "text": "The gain is lower now." }])),
    ];
    let line = |(number, (role, content))| {
        let record = json!({
            "type": role, "uuid": format!("r{number}"), "cwd": env.project,
            "timestamp": "2026-03-05T10:00:00Z", "message": { "content": content },
        });
        format!("{record}\n")
    };
    env.write(
        ".claude/projects/-kiln/s1.jsonl",
        messages.into_iter().enumerate().map(line).collect::<String>(),
    );
}

/// A command's output without what differs between runs.
fn steady(env: &TestEnv, arguments: &str) -> String {
    let replacements = [
        (r"SHA256:[\w+/]+", "KEY"),
        (r"\S*[/\\]origin\.git", "ORIGIN"),
        (r"· (/|\w:)\S*[/\\]kiln", "· ALICE/kiln"),
        (r"[\d.]+ kB", "N kB"),
        // Windows has no `cat`.
        (if cfg!(windows) { "here: cat, " } else { "here: " }, "here: "),
    ];
    let text = format!("$ baton {arguments}\n{}", env.run(arguments));
    replacements.iter().fold(text, |text, (pattern, with)| {
        Regex::new(pattern).unwrap().replace_all(&text, *with).into_owned()
    })
}

type Entries = Vec<(String, Vec<u8>)>;

fn entries(bundle: &[u8]) -> Entries {
    let tar = zstd::decode_all(bundle).unwrap();
    let mut archive = tar::Archive::new(&tar[..]);
    let read = |mut entry: tar::Entry<'_, &[u8]>| {
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        (entry.path().unwrap().display().to_string(), bytes)
    };
    archive.entries().unwrap().map(Result::unwrap).map(read).collect()
}

fn part(bundle: &[u8], name: &str) -> String {
    String::from_utf8(entries(bundle).into_iter().find(|(each, _)| each == name).unwrap().1).unwrap()
}

/// Any name is taken as it is.
fn header(name: &str, kind: tar::EntryType, size: u64) -> tar::Header {
    let mut header = tar::Header::new_ustar();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

/// `extra` comes after the entries, with no content.
fn bundle_of(entries: &Entries, extra: Option<tar::Header>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in entries {
        archive.append(&header(name, tar::EntryType::Regular, bytes.len() as u64), &bytes[..]).unwrap();
    }
    extra.iter().for_each(|header| archive.append(header, &[][..]).unwrap());
    zstd::encode_all(&archive.into_inner().unwrap()[..], 1).unwrap()
}

/// What a sender with a program of their own could make: `edit` changes one part, and all is signed again.
fn forge(sender: &TestEnv, bundle: &[u8], name: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    use sha2::Digest;
    let mut entries = entries(bundle);
    edit(&mut entries.iter_mut().find(|(each, _)| each == name).unwrap().1);
    let mut manifest: serde_json::Value = serde_json::from_slice(&entries[0].1).unwrap();
    for (part, (_, bytes)) in manifest["parts"].as_array_mut().unwrap().iter_mut().zip(&entries[2..]) {
        let sha256 = hex::encode(sha2::Sha256::digest(bytes));
        (part["bytes"], part["sha256"]) = (json!(bytes.len()), json!(sha256));
    }
    entries[0].1 = manifest.to_string().into_bytes();
    let env = baton_state::Env::new(sender.vars.clone(), sender.project.clone()).unwrap();
    let settings = baton_state::Settings::resolve(&env, &[]).unwrap();
    let identity = baton_identity::Identity::load_or_create(&env, &settings).unwrap();
    entries[1].1 = identity.sign("baton-bundle", &entries[0].1, &mut |_| None).unwrap().into_bytes();
    bundle_of(&entries, None)
}
