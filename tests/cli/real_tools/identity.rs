use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};

use baton_identity::{Card, Error, Identity, Lock, decrypt, encrypt, verify};
use baton_state::{Env, Settings};

use super::{home, output, tool};
use crate::support::TestEnv;

const TEXT: &str = "what was handed over\n";

fn library(home: &TestEnv) -> (Env, Settings) {
    let env = Env::new(home.vars.clone(), home.project.clone()).unwrap();
    let settings = Settings::resolve(&env, &[]).unwrap();
    (env, settings)
}

fn sign(home: &TestEnv, passphrase: Option<&str>) -> Result<String, Error> {
    let (env, settings) = library(home);
    Identity::load_or_create(&env, &settings)?
        .sign("baton", TEXT.as_bytes(), &mut |_| passphrase.map(str::to_owned))
}

fn with_key(options: &str) -> TestEnv {
    let mut home = home();
    output(&mut tool(&home, &format!("ssh-keygen -q -f key {options}")));
    home.vars.insert("BATON_IDENTITY_SSH_KEY", "~/kiln/key".into());
    home
}

fn assert_ssh_keygen_accepts(home: &TestEnv, signature: &str) {
    let id = home.json("id");
    home.write("kiln/allowed", format!("alice {}\n", id["signing_key"].as_str().unwrap()));
    home.write("kiln/signature", signature);
    home.write("text", TEXT);
    let mut check = tool(home, "ssh-keygen -Y verify -f allowed -I alice -n baton -s signature");
    let said = output(check.stdin(File::open(home.home.join("text")).unwrap()));
    let signer = verify(signature, "baton", TEXT.as_bytes()).unwrap();
    assert!(said.contains(&signer.fingerprint) && id["fingerprint"] == signer.fingerprint, "{said}");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_keygen_accepts_signatures_by_every_kind_of_key() {
    let named = ["-t ed25519 -N sesame", "-t rsa -b 2048 -N ''", "-t ecdsa -N ''"].map(with_key);
    for home in named.iter().chain([&home()]) {
        assert_ssh_keygen_accepts(home, &sign(home, Some("sesame")).unwrap());
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn keys_that_cannot_be_used_say_why() {
    for (options, reason) in
        [("-t rsa -b 1024 -N ''", "2048 bits"), ("-t ecdsa -m PEM -N ''", "older format")]
    {
        let run = with_key(options).run("id");
        assert!(run.code == Some(1) && run.stderr.contains(reason), "{run}");
    }
    let run = with_key("-t ecdsa -N ''").run("trust add bob key.pub");
    assert!(run.code == Some(0) && run.stderr.contains("only signs"), "{run}");
}

struct SshAgent(Child);

impl Drop for SshAgent {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
#[ignore = "needs ssh-agent"]
fn an_agent_signs_with_a_key_that_is_protected_or_not_on_disk() {
    let mut home = with_key("-t ed25519 -N ''");
    let socket = home.home.join("agent").to_str().unwrap().to_owned();
    let mut agent =
        SshAgent(tool(&home, "ssh-agent -D -a").arg(&socket).stdout(Stdio::piped()).spawn().unwrap());
    // It prints its address once it listens.
    BufReader::new(agent.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    home.vars.insert("SSH_AUTH_SOCK", socket);
    output(&mut tool(&home, "ssh-add key"));

    output(&mut tool(&home, "ssh-keygen -p -f key -P '' -N sesame"));
    assert_ssh_keygen_accepts(&home, &sign(&home, None).unwrap());

    fs::remove_file(home.project.join("key")).unwrap();
    home.vars.insert("BATON_IDENTITY_SSH_KEY", "~/kiln/key.pub".into());
    assert_ssh_keygen_accepts(&home, &sign(&home, None).unwrap());

    output(&mut tool(&home, "ssh-add -D"));
    assert!(matches!(sign(&home, None), Err(Error::SshAgent { .. })));
}

#[test]
#[ignore = "needs age and ssh-keygen"]
fn age_and_baton_read_each_others_files() {
    let own = home();
    let id = own.json("id");
    let text = |name: &str| id[name].as_str().unwrap().to_owned();
    let mut cases = vec![(own, text("card"), text("encryption_key_file"))];
    for home in ["-t ed25519 -N ''", "-t rsa -b 2048 -N ''"].map(with_key) {
        let card = home.read("kiln/key.pub");
        cases.push((home, card, "key".to_owned()));
    }
    for (home, card, key_file) in cases {
        let card = Card::parse(&card).unwrap();
        let mut writer = encrypt(Lock::Cards(&[&card]), Vec::new()).unwrap();
        writer.write_all(TEXT.as_bytes()).unwrap();
        home.write("kiln/ours.age", writer.finish().unwrap());
        assert_eq!(output(tool(&home, "age --decrypt --identity").args([&key_file, "ours.age"])), TEXT);

        home.write("kiln/text", TEXT);
        let recipient = card.encryption_key().map_or_else(|| card.signing_key(), str::to_owned);
        output(tool(&home, "age --output theirs.age --recipient").args([&recipient, "text"]));
        let ((env, settings), mut read) = (library(&home), String::new());
        let file = File::open(home.project.join("theirs.age")).unwrap();
        decrypt(&env, &settings, file, &mut |_| None).unwrap().read_to_string(&mut read).unwrap();
        assert_eq!(read, TEXT);
    }
}
