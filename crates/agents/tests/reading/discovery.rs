//! Which files are found in an agent's folders, and found again after the folders have changed.

use std::fs;
use std::os::unix::fs::symlink;

use baton_agents::{Agent, Discovery, Source};
use baton_state::Env;

use crate::Home;

fn write(home: &Home, folder: &str, id: char, text: &str) {
    let name = format!("rollout-2026-03-02T10-00-00-019c0000-0000-7000-8000-00000000000{id}.jsonl");
    fs::create_dir_all(home.path(folder)).unwrap();
    fs::write(home.path(folder).join(name), text).unwrap();
}

#[test]
fn each_change_in_a_days_folder_is_seen() {
    let (home, mut found) = (Home(tempfile::tempdir().unwrap()), Discovery::default());
    let mut sizes = || {
        found.sources.clear();
        Agent::named("codex").unwrap().discover_into(&Env::isolated(home.0.path()), &mut found);
        assert_eq!(found.warnings, [""; 0]);
        let sizes = found.sources.iter().map(|it| format!("{}:{}", &it.key[35..], it.size));
        sizes.collect::<Vec<_>>().join(" ")
    };
    write(&home, ".codex/sessions/2026/03/02", 'a', "1");
    write(&home, ".codex/sessions/2026/03/02/deeper", 'f', "1");
    write(&home, "moved", 'b', "12");
    symlink(home.path("moved"), home.path(".codex/sessions/2026/03/03")).unwrap();
    symlink(home.path("gone"), home.path(".codex/sessions/2026/03/02/broken.jsonl")).unwrap();
    assert_eq!(sizes(), "a:1 b:2");

    write(&home, ".codex/sessions/2026/03/02", 'a', "123");
    write(&home, "moved", 'c', "1");
    assert_eq!(sizes(), "a:3 b:2 c:1");

    fs::remove_dir_all(home.path("moved")).unwrap();
    assert_eq!(sizes(), "a:3");
}

#[test]
fn no_reader_changes_what_another_has_found() {
    let home = Home::new();
    baton_testkit::homes().iter().for_each(|agent| baton_testkit::install_home(agent, home.0.path()));
    let (env, mut found) = (Env::isolated(home.0.path()), Discovery::default());
    // Twice, so that each reader comes after every other.
    Agent::ALL.iter().chain(Agent::ALL).for_each(|agent| agent.discover_into(&env, &mut found));
    let described = |sources: &[Source]| Vec::from_iter(sources.iter().map(|it| (it.metadata(), it.stamp())));
    assert_eq!(described(&found.sources), described(&[home.sources(), home.sources()].concat()));
}
