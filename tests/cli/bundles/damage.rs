use std::fs;

use baton_bundle::{self, TrustStatus};
use baton_state::{Env, Settings};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use tar::EntryType;

use super::{Pair, bundle_of, entries, forge, header};

fn status(pair: &Pair, bytes: &[u8]) -> TrustStatus {
    let env = Env::new(pair.bob.vars.clone(), pair.bob.project.clone()).unwrap();
    let path = pair.bob.home.join("other.baton");
    fs::write(&path, bytes).unwrap();
    baton_bundle::verify(&env, &Settings::resolve(&env, &[]).unwrap(), &path, &mut |_| None).unwrap().status
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

/// Changes, inserts or removes one byte, or cuts the rest off.
fn damage(bytes: &mut Vec<u8>, (how, at, byte): (u8, Index, u8)) {
    let at = at.index(bytes.len());
    match how {
        0 => bytes[at] ^= byte,
        1 => bytes.insert(at, byte),
        2 => drop(bytes.remove(at)),
        _ => bytes.truncate(at),
    }
}

#[test]
fn any_change_to_any_part_is_caught() {
    let pair = Pair::new();
    let whole = entries(&fs::read(pair.send("--note hello")).unwrap());
    let reversed = whole.iter().rev().cloned().collect();
    assert_eq!(status(&pair, &bundle_of(&reversed, None)), TrustStatus::Trusted);

    let changes = (any::<Index>(), (0..4_u8, any::<Index>(), 1..=255_u8), any::<bool>());
    let caught = runner(600).run(&changes, |(part, change, is_reversed)| {
        let mut changed = if is_reversed { reversed.clone() } else { whole.clone() };
        damage(&mut changed[part.index(whole.len())].1, change);
        prop_assert_ne!(status(&pair, &bundle_of(&changed, None)), TrustStatus::Trusted);
        Ok(())
    });
    caught.unwrap();
    for part in 0..whole.len() {
        let mut fewer = whole.clone();
        fewer.remove(part);
        assert_eq!(status(&pair, &bundle_of(&fewer, None)), TrustStatus::Tampered);
    }
}

#[test]
fn any_change_to_an_encrypted_file_is_caught() {
    let pair = Pair::new();
    let whole = fs::read(pair.send("--for bob")).unwrap();
    let caught = runner(300).run(&(0..4_u8, any::<Index>(), 1..=255_u8), |change| {
        let mut changed = whole.clone();
        damage(&mut changed, change);
        prop_assert_ne!(status(&pair, &changed), TrustStatus::Trusted);
        Ok(())
    });
    caught.unwrap();
}

#[test]
fn a_hostile_archive_is_refused_by_name_and_nothing_is_written() {
    let pair @ Pair { alice, bob } = &Pair::new();
    let good = fs::read(pair.send("")).unwrap();
    let with = |name, kind, size| bundle_of(&entries(&good), Some(header(name, kind, size)));
    let file = |name| with(name, EntryType::Regular, 0);
    let manifest = |from: &str, to: &str| {
        forge(alice, &good, "manifest.json", |bytes| {
            *bytes = String::from_utf8_lossy(bytes).replace(from, to).into_bytes()
        })
    };
    for (bytes, reason) in [
        (file("../escape"), "has a path that escapes"),
        (file("/tmp/escape"), "has a path that escapes"),
        (file("code/.GIT/hooks/post-checkout"), "is under .git"),
        (file("extra.txt"), "is not listed"),
        (file("note.txt"), "note.txt is not listed"),
        (file("session.jsonl"), "twice"),
        (with("note.txt", EntryType::Symlink, 0), "is a link"),
        (with("note.txt", EntryType::Link, 0), "is a link"),
        (with("././@LongLink", EntryType::GNULongName, 1 << 32), "is not a plain file"),
        (with("session.jsonl", EntryType::Regular, 3 << 30), "past the size limit of 2048 MiB"),
        (manifest("\"format\": 1", "\"format\": 2"), "the newer format 2"),
        (manifest("\"hold.py\"", "\"../hold.py\""), "outside the tree"),
        ([&good[..], &zstd::encode_all(&b"more"[..], 1).unwrap()].concat(), "data after its end"),
        (Vec::new(), "neither compressed"),
    ] {
        bob.write("fix.baton", bytes);
        let before = bob.files();
        for command in ["verify", "show", "brief", "resume --in pi --apply --yes --no-launch"] {
            let run = bob.run(&format!("{command} ../fix.baton"));
            assert!(run.code == Some(6) && run.stderr.contains(reason), "{command}, {reason}: {run}");
        }
        assert_eq!(bob.files(), before);
    }
}

#[test]
fn a_reason_quotes_one_short_line_of_a_manifest() {
    let pair @ Pair { alice, bob } = &Pair::new();
    let text = format!("\"\\nhint: \\u001b[2J{}\"", "x".repeat(100_000));
    let forged = forge(alice, &fs::read(pair.send("")).unwrap(), "manifest.json", |bytes| {
        *bytes = String::from_utf8_lossy(bytes).replace("\"sha1\"", &text).into_bytes()
    });
    bob.write("fix.baton", forged);
    let verdict: serde_json::Value =
        serde_json::from_str(&bob.run("verify ../fix.baton --json").stdout).unwrap();
    let reason = verdict["reason"].as_str().unwrap();
    assert!(reason.contains("hint: xxx") && reason.len() < 400 && !reason.contains(char::is_control));
}
