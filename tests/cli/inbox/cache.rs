//! baton's own copy of a repository.

use super::*;

#[test]
fn the_copy_is_bare_and_takes_only_https_and_ssh() {
    let Team { hub, mut alice, .. } = Team::new();
    let copy = cached_copy(&alice);
    let settings =
        alice.command("git").args(["config", "--list", "--file"]).arg(copy.join("config")).output();
    let settings = String::from_utf8(settings.unwrap().stdout).unwrap();
    for line in [
        "core.bare=true",
        "core.symlinks=false",
        "submodule.recurse=false",
        "protocol.allow=never",
        "protocol.file.allow=never",
    ] {
        assert!(settings.lines().any(|each| each == line), "{line} in {settings}");
    }
    let rewrite = format!("[url \"{}/\"]\ninsteadOf = https://{}/\n", hub.root.display(), hub.address);
    alice.write(".gitconfig", rewrite + "[protocol \"file\"]\nallow = always\n");
    alice.vars.insert("GIT_ALLOW_PROTOCOL", "file".into());
    assert!(failure(&alice, "send --to bob --yes", 1).contains("transport 'file' not allowed"));
}

#[test]
fn a_copy_that_a_cleaner_has_thinned_out_is_made_again() {
    let team @ Team { bob, .. } = &Team::new();
    for part in ["objects", "HEAD", "refs"] {
        send(&team.alice, part);
        let is_in_part = |path: &PathBuf| path.starts_with(cached_copy(bob).join(part));
        bob.files().into_keys().filter(is_in_part).for_each(|path| fs::remove_file(path).unwrap());
        assert_eq!(column(&bob.json("inbox")["received"], "note"), [part]);
    }
}

#[test]
fn the_hosts_hash_function_is_used_whatever_git_is_set_to() {
    let team @ Team { hub, alice, bob } = &Team::new();
    let habits = "[init]\ndefaultObjectFormat=sha256\n[i18n]\nlogOutputEncoding=utf-16\n[color]\nui=always\n\
                  [core]\nfsyncObjectFiles=true\n";
    for env in [alice, bob] {
        env.write(".gitconfig", env.read(".gitconfig") + habits);
        fs::remove_dir_all(cached_copy(env)).unwrap();
    }
    send(alice, "sha1");
    alice.json(&format!("send {} --to bob --yes", team.share("a")));
    assert_eq!(outcomes(&bob.json("inbox")), ["received"; 2]);

    let first = team.checkout("bob");
    fs::remove_dir_all(first.path(".git")).unwrap();
    fs::remove_dir_all(hub.root.join(format!("{INBOX}.git"))).unwrap();
    let origin = format!("{}/{INBOX}.git", hub.root.display());
    for line in [
        "init -q --object-format=sha256 -b main",
        "add .",
        "commit -qm Start",
        &format!("clone -q --bare . {origin}"),
    ] {
        first.git(line);
    }
    send(alice, "sha256");
    assert_eq!(column(&bob.json("inbox")["received"], "note"), ["sha256"]);
}

fn cached_copy(env: &TestEnv) -> PathBuf {
    let entries = fs::read_dir(env.home.join(".cache/baton/inbox")).unwrap();
    entries.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap()
}
