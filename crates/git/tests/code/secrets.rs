use std::path::PathBuf;

use baton_git::{ApplyTarget, CodeState, LeftOutReason};

use crate::support::{World, left_out};

fn token() -> String {
    ["gh", "p_", "Zq8Lm3Xv7Rt2", "Kp9Wn4Yb6Hc1", "Df5Gj0Sa8Ue3"].concat()
}

/// Looks in the manifest, the parts, and every object that the receiver has afterwards.
fn apply_without(world: &World, state: &CodeState, secret: &str) {
    world.apply(state);
    if !state.commits.is_empty() {
        world.bob.git(&["bundle", "unbundle", "../parts/commits.bundle"]);
    }
    let objects = world.bob.git(&["cat-file", "--batch-all-objects", "--batch"]);
    for text in [serde_json::to_string(state).unwrap(), world.describe(state), objects] {
        assert!(!text.contains(secret), "{text}");
    }
}

#[test]
fn a_file_with_a_secret_stays_whatever_its_encoding() {
    let (world, token) = (World::new(), token());
    let wide = |order: fn(u16) -> [u8; 2]| token.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let alice = &world.alice;
    alice.write("a.txt", &token).write("b.txt", "fine\n").git(&["add", "."]);
    alice.write("a.txt", "cleaned since\n").write("binary", [b"\0\xff", token.as_bytes(), b"\0"].concat());
    alice.write("le", wide(u16::to_le_bytes)).write("be", wide(u16::to_be_bytes));
    alice.write("late", "x\n".repeat((1 << 19) - 5) + &token).write(format!("n-{token}"), "");
    let state = world.capture();
    let paths = ["a.txt", "be", "binary", "late", "le", "n-[REDACTED:github-token]"];
    assert_eq!(left_out(&state), paths.map(|path| ("", path, LeftOutReason::Secret)));
    apply_without(&world, &state, &token);
    assert_eq!(world.bob.status(), " M a.txt\nM  b.txt");
}

#[test]
fn a_secret_found_in_one_file_is_known_in_the_others() {
    let world = World::new();
    let password = ["kV9x", "Tq2m", "Zr7w", "Lp4n"].concat();
    world
        .alice
        .write("a.txt", format!("try {password}\n"))
        .write("z.env", format!("DB_PASSWORD={password}\n"));
    assert_eq!(
        left_out(&world.capture()),
        [("", "a.txt", LeftOutReason::Secret), ("", "z.env", LeftOutReason::Secret)]
    );
}

#[test]
fn a_patch_travels_without_the_pushed_secret_that_it_removes() {
    let (world, key) = (World::new(), "5f3c9a71d2e84b06c7a1f90e3d5b8246");
    let alice = world.alice.write("a.txt", format!("x\n{}\n", token())).write("b.txt", token());
    alice.write("master.key", key).write("c.txt", "1\n").commit("Leak");
    alice.git(&["push"]);
    world.bob.git(&["fetch"]);
    alice.write("a.txt", "x\nremoved\n").remove("b.txt").remove("master.key");
    alice.write("b.txt/inner", "x").write("c.txt", "2\n");
    let state = world.capture();
    let shown = world.describe(&state);
    assert!(state.left_out.is_empty() && shown.contains("-1\n+2"), "{shown}");
    assert!(!shown.contains(&token()) && !shown.contains(key), "{shown}");
    // One hunk for each of the three files, so none that would restore them.
    assert_eq!(shown.matches("\nliteral ").count() + shown.matches("\ndelta ").count(), 3, "{shown}");
    world.apply(&state);
    assert_eq!(world.bob.status(), world.alice.status());
}

#[test]
fn a_change_beside_a_pushed_secret_travels_and_does_not_quote_it() {
    let (world, before) = (World::new(), format!("key = {}\n", token()));
    world.alice.write("a.txt", &before).commit("Leak");
    world.alice.git(&["push"]);
    world.bob.git(&["fetch"]);
    world.alice.write("a.txt", before + " zone = UTC\n");
    let state = world.capture();
    let shown = world.describe(&state);
    assert!(state.left_out.is_empty() && shown.contains("+ zone") && !shown.contains(&token()), "{shown}");
    world.apply(&state);
    assert_eq!(world.bob.status(), " M a.txt");
}

#[test]
fn an_added_secret_is_named_by_its_line_and_a_placeholder_is_none() {
    let world = World::new();
    world.alice.write("settings.py", format!("A = 1\nB = 2\nKEY = '{}'\n", token()));
    world.alice.write(".env.example", "PASSWORD=changeme\n");
    let state = world.capture();
    assert_eq!(left_out(&state), [("", "settings.py", LeftOutReason::Secret)]);
    assert_eq!(state.left_out[0].line, Some(3));
}

#[test]
fn a_key_file_stays_and_a_certificate_travels() {
    let world = World::new();
    let alice = world.alice.write("client.p12", b"\x30\x82\x09\x00\x02\x01\x03\x30");
    alice.write("server", b"\x30\x82\x04\xbd\x02\x01\x00\x30\x0d").write("config/master.key", "0f1e");
    alice
        .write(".pgpass", "db:5432:app:app:x\n")
        .write("server.crt", b"\x30\x82\x03\x00\x30\x82\x02\x00\xa0");
    let paths = [".pgpass", "client.p12", "config/master.key", "server"];
    assert_eq!(left_out(&world.capture()), paths.map(|path| ("", path, LeftOutReason::KeyFile)));
}

#[test]
fn an_included_private_key_arrives_for_its_owner_alone() {
    let body = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW\n".repeat(3);
    let pem =
        ["-----BEGIN OPENSSH PRIVATE", " KEY-----\n", &body, "-----END OPENSSH PRIVATE KEY-----\n"].concat();
    for target in [ApplyTarget::Here, ApplyTarget::Worktree(None)] {
        let world = World::new();
        world.alice.write("keys/committed.key", "0f1e").commit("Add a key");
        world.alice.write("a.txt", &pem).git(&["add", "a.txt"]);
        world.alice.write("keys/id_ed25519", &pem).write("keys/token", token());
        world.alice.script("keys/deploy.sh", &pem);
        let include = ["keys", "a.txt"].map(PathBuf::from);
        let state = baton_git::capture(
            &world.env,
            &world.alice.root,
            &world.parts,
            &include,
            &mut Default::default(),
        );
        let state = state.unwrap().unwrap();
        let arrived = world.at(world.apply_to(&state, target.clone()).unwrap().root);

        let (sent, files) = (world.alice.bytes(), arrived.bytes());
        let file = |path: &str| files[&PathBuf::from(path)].clone();
        for (path, mode) in [
            ("keys/committed.key", 0o600),
            ("a.txt", 0o600),
            ("keys/id_ed25519", 0o600),
            ("keys/deploy.sh", 0o700),
        ] {
            assert_eq!(file(path).1, sent[&PathBuf::from(path)].1, "{path}");
            assert!(
                mode & 0o77 != 0 || baton_os::fs::is_private(&arrived.root.join(path)).unwrap(),
                "{path}"
            );
            #[cfg(unix)]
            assert_eq!(std::os::unix::fs::PermissionsExt::mode(&file(path).0) & 0o777, mode, "{path}");
        }
        for path in ["keys", "keys/token", "b.txt"] {
            assert_eq!(file(path), sent[&PathBuf::from(path)], "{path}");
        }
        assert_eq!(arrived.status(), world.alice.status());
        assert!(world.apply_to(&state, target).unwrap().already_there);
    }
}

#[test]
fn the_work_after_a_held_commit_travels_as_staged() {
    let (world, token) = (World::new(), token());
    let clean = world.alice.write("a.txt", "1\n").commit("Clean");
    world.alice.write("key", &token).write("b.txt", "2\n").commit("Leak");
    world.alice.remove("key").write("c.txt", "3\n").commit("Later");
    world.alice.write("d.txt", "4\n").commit(&format!("Use {token}"));
    world.alice.write("c.txt", "5\n");
    let state = world.capture();
    let expected = [
        ("Leak", "key", LeftOutReason::Secret),
        ("Later", "", LeftOutReason::Depends),
        ("Use [REDACTED:github-token]", "", LeftOutReason::Secret),
    ];
    assert_eq!(left_out(&state), expected);
    apply_without(&world, &state, &token);
    assert_eq!(world.bob.git(&["rev-parse", "HEAD"]), clean);
    assert_eq!(world.bob.status(), "M  b.txt\nMM c.txt\nA  d.txt");
}

#[test]
fn a_remote_loses_its_credentials() {
    let world = World::new();
    for (url, expected) in [
        ("https://me:pa/ss@example.com/a/b.git?t=1", "https://example.com/a/b.git"),
        ("https://opaque@example.com/a/b", "https://example.com/a/b"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
    ] {
        world.alice.git(&["remote", "set-url", "origin", url]);
        assert_eq!(world.capture().remote.as_deref(), Some(expected));
    }
}

#[test]
fn a_commit_that_removes_a_pushed_secret_travels_without_it() {
    let world = World::new();
    world.alice.write("a.txt", token()).commit("Leak");
    world.alice.git(&["push"]);
    world.alice.write("a.txt", "removed\n").commit("Clean up");
    let state = world.capture();
    let shown = world.describe(&state);
    assert!(state.left_out.is_empty() && shown.contains("+removed") && !shown.contains(&token()), "{shown}");
}
