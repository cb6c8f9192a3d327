//! `format-1/` is a store as the first release wrote it. It is never written again.

use baton_identity::Identity;
use baton_state::{Env, Settings};

use super::*;
use crate::support::ROOT;

const CHECKPOINT: &str = ".agents-handoff/checkpoints/bisque.json";

fn frozen() -> (TestEnv, PathBuf) {
    let env = home();
    let root = env.home.join(STORE);
    copy(&Path::new(ROOT).join("tests/cli/store/format-1"), &root);
    (env, root)
}

#[test]
fn format_1_verifies_passes_the_gate_and_is_extended() {
    let (env, root) = frozen();
    let verified = exits(&env, 0, "verify bisque");
    assert_eq!(
        json!([verified["turns"], verified["signed"], verified["signer"]["trusted"]]),
        json!([4, true, false])
    );
    assert_eq!(exits(&env, 0, "verify-gate bisque")["notes"], json!([]));

    let source = env.project.join("bisque.jsonl");
    fs::rename(root.join("bisque.jsonl"), &source).unwrap();
    assert_eq!(exits(&env, 0, "build --source bisque.jsonl")["built"], false);
    // As if its start had been trimmed, so that the stored keys have to match.
    let rest = read(&source).split_once('\n').unwrap().1.to_owned();
    fs::write(&source, rest + "{\"role\":\"user\",\"text\":\"Thanks.\"}\n").unwrap();
    assert_eq!(said(&build(&env, "bisque.jsonl"))[3..], ["The gain is 4.", "Thanks."]);
}

#[test]
fn a_checkpoint_of_format_1_is_read() {
    let (env, root) = frozen();
    assert!(fails(&env, 5, "status --session bisque").stderr.contains("not signed by you"));
    // The key that signed it is not kept.
    let own = Env::isolated(&env.home);
    let identity = Identity::load_or_create(&own, &Settings::resolve(&own, &[]).unwrap()).unwrap();
    reseal(root.join(CHECKPOINT), "checkpoint_sha256", |it| {
        it.as_object_mut().unwrap().shift_remove("checkpoint_sha256");
        let hash = self_hash(it, "signature");
        it["signature"] = identity.sign("baton-store", hash.as_bytes(), &mut |_| None).unwrap().into();
    });
    let status = exits(&env, 0, "status --session bisque");
    assert_eq!(json!([status["status"], status["results"][0]["command"]]), json!(["complete", "pytest"]));
}

#[test]
fn a_newer_format_is_refused_and_left_as_it_is() {
    let (env, root) = frozen();
    build_log(&env, "other", "user: Fire.\n");
    let refuses = |verbs: &[&str]| {
        let before = files_in(&env, &root);
        for verb in verbs {
            assert!(fails(&env, 1, verb).stderr.contains("format 2"), "{verb}");
        }
        let mut after = files_in(&env, &root);
        after.retain(|path, _| before.contains_key(path) || !path.to_str().unwrap().contains("lock"));
        assert_eq!(after, before);
    };
    replace(root.join(CHECKPOINT), "\"format\": 1", "\"format\": 2");
    fs::write(root.join(".agents-handoff/capability-state.json"), r#"{"format":2}"#).unwrap();
    env.write("kiln/capability-registry.json", r#"{"capabilities":[]}"#);
    refuses(&[
        "status --session bisque",
        "resume --session bisque --yes",
        "job --session bisque --yes",
        "capabilities check",
    ]);

    replace(root.join("projects/pots/bisque/manifest.json"), "\"format\": 1", "\"format\": 2");
    refuses(&[
        "verify bisque",
        "build --source other.txt --session bisque",
        "rename bisque x",
        "retitle bisque x",
        "promote bisque --force",
        "merge bisque other",
    ]);
}
