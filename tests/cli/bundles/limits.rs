//! The sizes that a bundle allows.

use baton_bundle::{self, BundleDefect, BundleRefusal};
use baton_state::{Env, Settings};
use tar::EntryType;

use super::{Entries, Pair, bundle_of, header};
use crate::support::TestEnv;

/// The limit that refuses an entry which claims this size, after `earlier` ones.
fn limit_of(env: &TestEnv, earlier: &Entries, name: &str, size: u64) -> Option<u64> {
    env.write("a.baton", bundle_of(earlier, Some(header(name, EntryType::Regular, size))));
    let (path, env) = (env.home.join("a.baton"), Env::isolated(&env.home));
    match baton_bundle::verify(&env, &Settings::default(), &path, &mut |_| None).unwrap().refusal.unwrap() {
        BundleRefusal::Invalid(BundleDefect::TooLarge { most, .. }) => Some(most),
        _ => None,
    }
}

#[test]
fn a_part_is_refused_by_the_size_that_it_claims() {
    let env = TestEnv::empty();
    for (name, most) in [
        ("session.jsonl", 2 << 30),
        ("manifest.json", 16 << 20),
        ("HANDOFF.md", 16 << 20),
        ("handoff.json", 16 << 20),
        ("manifest.json.sig", 1 << 20),
        ("note.txt", 1 << 20),
        ("code/staged.patch", 300 << 20),
    ] {
        assert_eq!(
            [most, most + 1].map(|size| limit_of(&env, &vec![], name, size)),
            [None, Some(most)],
            "{name}"
        );
    }
}

#[test]
fn the_parts_count_together_and_the_manifest_is_none_of_them() {
    let env = TestEnv::empty();
    let after = |name: &str| limit_of(&env, &vec![(name.to_owned(), vec![b'x'])], "session.jsonl", 2 << 30);
    assert_eq!(["note.txt", "manifest.json", "manifest.json.sig"].map(after), [Some(2 << 30), None, None]);
}

#[test]
fn additions_past_their_limit_are_refused() {
    let Pair { alice, .. } = &Pair::new();
    alice.write("additions.json", format!("{{}}{}", " ".repeat(1 << 20)));
    let run = alice.run("pack -o ../a.baton --additions ../additions.json");
    assert!(run.stderr.contains("over 1 MiB") && !alice.home.join("a.baton").exists(), "{run}");
}
