//! What `setup --remove` leaves in an agent's folder.

use std::fs;

use baton_agents::Agent;
use baton_agents::install::{ConfigChange, Launch, SetupDirection};
use baton_state::Env;

#[test]
fn a_folder_goes_once_it_has_been_emptied() {
    let home = tempfile::tempdir().unwrap();
    let env = Env::isolated(home.path());
    let launch = Launch { program: "/bin/baton".to_owned(), variables: Vec::new() };
    let apply = |direction| {
        let entries: Vec<_> = Agent::installable().flat_map(|agent| agent.entries(&env, &launch)).collect();
        for change in ConfigChange::plan(&env, &entries, direction).unwrap() {
            change.apply(&env).unwrap();
        }
    };
    let names_in = |folder: &str| -> Vec<_> {
        fs::read_dir(home.path().join(folder)).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    };
    apply(SetupDirection::Add);
    fs::create_dir(home.path().join(".codex/skills/mine")).unwrap();
    fs::create_dir(home.path().join(".gemini/extensions")).unwrap();

    apply(SetupDirection::Remove);

    for folder in [".claude", ".config/opencode", ".pi/agent"] {
        assert_eq!(names_in(folder), [""; 0], "{folder}");
    }
    assert_eq!(names_in(".codex/skills"), ["mine"]);
    assert_eq!(names_in(".gemini"), ["extensions"]);
}
