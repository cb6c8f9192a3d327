//! Commands that write through the daemon, here or on a linked host.

use std::fs;

use serde_json::Value;

use super::trial::{State, at_rest, survives_with_daemon, survives_with_host};
use super::{files, one, sessions, with_sessions};
use crate::bundles::Pair;
use crate::link::{LOOPBACK, Machine};
use crate::support::{ROOT, TestEnv, column};

/// Each command starts its own daemon, which has the real time.
fn strangers() -> [Machine; 2] {
    let Pair { alice, bob } = Pair::new();
    [(alice, "desk"), (bob, "laptop")].map(|(mut test, name)| {
        test.vars.remove("BATON_TEST_NOW");
        Machine::stopped(test, name, LOOPBACK)
    })
}

fn linked() -> [Machine; 2] {
    let [desk, laptop] = strangers();
    desk.pair(&laptop, "--mine", "--mine");
    at_rest(&[&desk.test, &laptop.test], ());
    [desk, laptop]
}

/// A second run may add another, so only the distinct values count.
fn distinct(array: &Value, field: &str) -> State {
    column(array, field).into_iter().map(|value| (value, String::new())).collect()
}

fn on_both(desk: &TestEnv, laptop: &TestEnv, state: impl Fn(&TestEnv) -> String) -> State {
    State::from([("desk".into(), state(desk)), ("laptop".into(), state(laptop))])
}

#[test]
#[ignore = "needs strace and namespaces"]
fn tell() {
    survives_with_daemon(&with_sessions(), "tell 3f2a9c1e Fire it", |env| {
        distinct(&env.json("tell --status")["messages"], "state")
    });
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace and namespaces"]
fn service() {
    let mut env = with_sessions();
    env.vars.insert("PATH", format!("{ROOT}/tests/cli/setup:{}", env.vars["PATH"]));
    let units = |env: &TestEnv| files(env, ".config/systemd", &[]);
    survives_with_daemon(&env, "service install", units);
    survives_with_daemon(&env, "service uninstall", units);
}

#[test]
#[ignore = "needs strace and namespaces"]
fn invite_and_join() {
    let [desk, laptop] = &strangers();
    survives_with_daemon(&desk.test, "invite", |env| {
        one(column(&env.json("peers")["invitations"], "id").is_empty())
    });
    let join = at_rest(&[&desk.test], format!("join {}", desk.invite("invite")));
    survives_with_host(&laptop.test, &desk.test, &join, |laptop| {
        on_both(&desk.test, laptop, |env| column(&env.json("peers")["peers"], "name").join(" "))
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn peers() {
    let [desk, _laptop] = &linked();
    let peer = |env: &TestEnv| {
        let peer = &env.json("peers")["peers"][0];
        one(format!("{} {}", peer["name"], peer["grants"]))
    };
    for change in ["deny laptop", "allow laptop --wake", "rename laptop lap", "revoke lap"] {
        survives_with_daemon(&desk.test, &format!("peers {change}"), peer);
    }
}

#[test]
#[ignore = "needs strace and namespaces"]
fn team() {
    let [desk, laptop] = &strangers();
    let members = |env: &TestEnv| {
        let listed = env.run("team").stdout;
        one(format!("{:?}", ["desk", "laptop"].map(|name| listed.contains(name))))
    };
    survives_with_daemon(&desk.test, "team create kiln", members);
    laptop.test.json(&format!("join {}", desk.invite("team invite")));
    at_rest(&[&desk.test, &laptop.test], ());
    survives_with_daemon(&desk.test, "team remove laptop", members);
    survives_with_daemon(&laptop.test, "team leave", members);
}

#[test]
#[ignore = "needs strace and namespaces"]
fn offering_and_accepting_a_file() {
    let [desk, laptop] = &linked();
    let plan = "hold at 900\n".repeat(20_000);
    desk.test.write("kiln/plan.txt", &plan);
    survives_with_host(&desk.test, &laptop.test, "files send plan.txt --to laptop", |_| {
        distinct(&laptop.test.json("files")["transfers"], "name")
    });

    let id = at_rest(&[&laptop.test], laptop.test.json("files")["transfers"][0]["id"].take());
    let transfer = |env: &TestEnv| {
        let listed = env.json("files");
        let transfer = listed["transfers"].as_array().unwrap().iter().find(|each| each["id"] == id).unwrap();
        let is_whole = transfer["path"].as_str().map(|path| fs::read_to_string(path).unwrap() == plan);
        let is_kept =
            files(env, ".local/share/baton/files/in", &[]).keys().any(|name| name.ends_with("plan.txt"));
        one(format!("{} {is_whole:?} {}", transfer["state"], is_kept && transfer["state"] == "cancelled"))
    };
    survives_with_host(&laptop.test, &desk.test, &format!("files accept {id}"), transfer);
    survives_with_daemon(&laptop.test, &format!("files cancel {id} --yes"), transfer);
}

#[test]
#[ignore = "needs strace and namespaces"]
fn sending_and_fetching_a_session() {
    let [desk, laptop] = &linked();
    survives_with_host(&desk.test, &laptop.test, "send s1 --to laptop --no-code --yes", |_| {
        distinct(&laptop.test.json("inbox list")["items"], "state")
    });
    let resume = "resume s1 --host desk --in pi --no-launch --yes";
    survives_with_host(&laptop.test, &desk.test, resume, |env| sessions(env, "pi"));
}
