//! The verbs of `store` that write.

use baton_testkit::CLAUDE_FILE;
use serde_json::{Value, json};

use super::trial::{State, survives};
use super::{one, with_sessions};
use crate::bundles::with_git;
use crate::store::{CONTRACT, STORE, Script, append, dispatch, document};
use crate::support::{TestEnv, column};

/// Each handoff by its id, with its place and size. All of them verify.
fn handoffs(env: &TestEnv) -> State {
    let listed = env.json("store list");
    let describe = |id: String| {
        let verified = env.json(&format!("store verify {id}"));
        let row = listed["handoffs"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();
        (id, format!("{} {}", row["project"], verified["turns"]))
    };
    column(&listed["handoffs"], "id").into_iter().map(describe).collect()
}

fn with_logs() -> TestEnv {
    let env = with_sessions();
    for name in ["cone", "ramp"] {
        env.write(&format!("kiln/{name}.txt"), format!("user: Check the {name}.\nai: Done.\n"));
        env.json(&format!("store build --source {name}.txt"));
    }
    env
}

#[test]
#[ignore = "needs strace and namespaces"]
fn building_and_moving() {
    let env = with_sessions();
    survives(&env, &format!("store build --source {}", env.home.join(CLAUDE_FILE).display()), handoffs);
    survives(&env, "store rename 3f2a9c1e glaze", handoffs);
    survives(&env, "store retitle 3f2a9c1e bisque", handoffs);
}

#[test]
#[ignore = "needs strace and namespaces"]
fn extending_and_merging() {
    let (env, other) = (with_logs(), with_sessions());
    append(env.project.join("cone.txt"), "user: Again.\n");
    survives(&env, "store auto --source cone.txt --min-fresh-ms 0", handoffs);
    survives(&env, "store merge cone ramp", handoffs);
    survives(&other, &format!("store federated-merge --from {}", env.home.join(STORE).display()), handoffs);
}

#[test]
#[ignore = "needs strace and namespaces"]
fn indexing() {
    let env = with_logs();
    let index = env.home.join(STORE).join("INDEX.json");
    std::fs::write(&index, "[]").unwrap();
    survives(&env, "store index", |_| one(column(&document(&index), "id").join(" ")));
}

#[test]
#[ignore = "needs strace and namespaces"]
fn promoting() {
    let env = with_sessions();
    let dir = Script::finished(&env).build();
    append(dir.join("HANDOFF.md"), CONTRACT);
    survives(&env, "store promote fire", |env| {
        env.json("store verify fire");
        one(document(dir.join("manifest.json"))["promoted_gate"].take())
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn jobs_and_capabilities() {
    let env = with_sessions();
    append(Script::new(&env).build().join("HANDOFF.md"), "VALIDATION: `git --version`\n");
    survives(&env, "store job --session fire --yes", |env| {
        let status = env.run("store status --session fire --json");
        assert!(matches!(status.code, Some(0 | 4)), "{status}");
        one(serde_json::from_str::<Value>(&status.stdout).unwrap_or_default()["completed"] == 1)
    });
    let capability = json!({ "id": "dir", "kind": "dir-writable", "target": "." });
    env.write("kiln/capability-registry.json", json!({ "capabilities": [capability] }).to_string());
    survives(&env, "store capabilities check", |env| {
        one(column(&env.json("store capabilities list")["capabilities"], "status").join(" "))
    });
}

/// Each dispatch makes a handoff with a new id, so only their sizes count.
#[test]
#[ignore = "needs strace and namespaces"]
fn dispatching() {
    survives(&with_git(dispatch::ready().0), "store dispatch fire --task go --live --in pi", |env| {
        let sizes =
            handoffs(env).into_iter().map(|(id, size)| (format!("{} {size}", id == "fire-0001"), size));
        sizes.collect()
    });
}
