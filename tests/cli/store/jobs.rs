//! `job`, `resume` and `status`.

use super::*;

/// Three steps that each note their number. The second also runs `second`.
#[cfg(unix)]
fn with_steps(second: &str) -> (TestEnv, PathBuf) {
    let env = home();
    let dir = Script::new(&env).reply("Done.").build();
    append(dir.join("HANDOFF.md"), "VALIDATION: `step 1`, `step 2`, `step 3`\n");
    program(&env, "step", &format!("printf %s \"$1\" >> runs\nif [ \"$1\" = 2 ]; then {second}; fi"));
    let checkpoint = env.home.join(STORE).join(".agents-handoff/checkpoints/fire-0001.json");
    (env, checkpoint)
}

fn progress(checkpoint: Value) -> String {
    format!("{} {}", checkpoint["status"].as_str().unwrap(), checkpoint["completed"])
}

#[test]
#[cfg(unix)]
fn a_killed_job_goes_on_from_the_step_that_was_cut() {
    let (env, _) = with_steps("test -e again || { touch waiting; sleep 600; }");
    fails(&env, 4, "status --session fire");
    fails(&env, 4, "resume --session fire --yes");
    let mut job =
        env.baton("store job --session fire --yes").stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| env.project.join("waiting").exists());
    fails(&env, 3, "resume --session fire --yes");
    job.kill().unwrap();
    job.wait().unwrap();

    assert_eq!(progress(exits(&env, 0, "status --session fire")), "incomplete 1");
    env.write("kiln/again", "");
    exits(&env, 4, "resume --session fire");
    assert_eq!(progress(exits(&env, 0, "resume --session fire --yes")), "complete 3");
    exits(&env, 0, "resume --session fire");
    assert_eq!(env.read("kiln/runs"), "1223");
}

#[test]
#[cfg(unix)]
fn a_job_stops_where_it_is_told_to_and_at_a_failure() {
    let (env, _) = with_steps("test -e fixed");
    assert_eq!(progress(exits(&env, 137, "job --session fire --yes --fail-at 2")), "incomplete 1");
    assert_eq!(progress(exits(&env, 1, "resume --session fire --yes")), "failed 1");
    env.write("kiln/fixed", "");
    assert_eq!(progress(exits(&env, 0, "resume --session fire --yes --steps 2")), "incomplete 2");
    assert_eq!(env.read("kiln/runs"), "122");

    Script::new(&env).reply("Done.").edit("ramp.py").build();
    assert!(fails(&env, 1, "resume --session fire --yes").stderr.contains("has changed since"));
}

#[test]
#[cfg(unix)]
fn a_broken_seal_is_rejected_also_when_its_hash_is_worked_out_again() {
    let (env, path) = with_steps("true");
    exits(&env, 0, "job --session fire --yes --steps 1");
    let sealed = document(&path);
    assert_eq!(sealed["checkpoint_sha256"], self_hash(&sealed, "checkpoint_sha256"));
    let edits: [&dyn Fn(); 3] = [
        &|| replace(&path, "\"completed\": 1", "\"completed\": 2"),
        &|| reseal(&path, "checkpoint_sha256", |_| {}),
        &|| fs::write(&path, "{").unwrap(),
    ];
    for edit in edits {
        edit();
        fails(&env, 5, "status --session fire");
        fails(&env, 5, "resume --session fire --yes");
    }
    assert_eq!(env.read("kiln/runs"), "1");
    assert_eq!(progress(exits(&env, 0, "job --session fire --yes")), "complete 3");
}
