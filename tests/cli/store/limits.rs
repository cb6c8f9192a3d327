//! The sizes that the store allows. The large files are sparse.

use super::*;

fn grow(path: &Path, bytes: u64) {
    fs::File::options().create(true).append(true).open(path).unwrap().set_len(bytes).unwrap();
}

#[track_caller]
fn assert_refused(env: &TestEnv, arguments: &str, reason: &str) {
    let run = env.run(&format!("store {arguments}"));
    assert!(run.code != Some(0) && run.stderr.contains(reason), "{arguments}: {run}");
}

#[test]
fn a_file_of_a_handoff_past_its_limit_is_refused() {
    let env = home();
    let dir = Script::finished(&env).build();
    for name in
        ["manifest.json", "manifest.sig", "timeline.jsonl", "HANDOFF.md", "HANDOFF.llm.json", "TOOLS.md"]
    {
        let bytes = fs::read(dir.join(name)).unwrap();
        grow(&dir.join(name), (1 << 30) + 1);
        assert_refused(&env, "verify fire", &format!("{name} is over 1024 MiB"));
        fs::write(dir.join(name), bytes).unwrap();
    }
}

#[test]
fn a_file_that_a_person_writes_is_refused_past_its_limit() {
    let env = home();
    for (name, arguments) in [
        ("handoff.config.json", "list"),
        ("permission-policy.json", "policy evaluate --risk R0"),
        ("capability-registry.json", "capabilities list"),
    ] {
        grow(&env.project.join(name), (16 << 20) + 1);
        assert_refused(&env, arguments, &format!("{name} is over 16 MiB"));
        fs::remove_file(env.project.join(name)).unwrap();
    }
    let capabilities: Value = (0..1_001).map(|id| json!({ "id": id.to_string() })).collect();
    env.write("kiln/capability-registry.json", json!({ "capabilities": capabilities }).to_string());
    assert_refused(&env, "capabilities list", "over 1000 capabilities");
}

#[test]
fn a_full_log_of_decisions_is_moved_aside() {
    let env = home();
    let log = env.home.join(STORE).join(".agents-handoff/executions/log.jsonl");
    exits(&env, 0, "policy evaluate --risk R0");
    grow(&log, (16 << 20) + 1);
    exits(&env, 0, "policy evaluate --risk R0");
    assert_eq!(read(&log).lines().count(), 1);
    assert_eq!(log.with_extension("1.jsonl").metadata().unwrap().len(), (16 << 20) + 1);
}
