//! What a release stored opens in every later one. The files beside this one never change.
//!
//! The archive, the bundle, the mailbox and the store have theirs beside their own tests.

use baton_state::{Database, Env};
use rusqlite::Connection;

use crate::support::{TestEnv, column};

const CONFIG: &str = ".config/baton/config.toml";
const STATE: &str = ".local/state/baton/state.sqlite";

#[test]
fn settings_of_format_1_are_read() {
    let env = TestEnv::empty();
    let text = include_str!("config-1.toml");
    env.write(CONFIG, text);
    let settings = env.json("config")["settings"].take();
    let from_file = settings.as_array().unwrap().iter().filter(|setting| setting["source"] == "file");
    let mut read: Vec<_> =
        from_file.map(|row| format!("{} = {}", row["key"].as_str().unwrap(), row["value"])).collect();
    read.insert(0, "format = 1".to_owned());
    assert_eq!(read, text.lines().collect::<Vec<_>>());
}

#[test]
fn newer_settings_are_refused_and_left_alone() {
    let env = TestEnv::empty();
    env.write(CONFIG, "format = 2\n[future]\nkey = true\n");
    let before = env.files();
    insta::assert_snapshot!(env.run("setup --yes --agents pi"), @r"
    [stderr]
    error: $HOME/.config/baton/config.toml has format 2, and this baton knows formats up to 1
    hint: upgrade baton; the file was left as it is
    [exit 1]
    ");
    assert_eq!(env.files(), before);
}

/// A home whose state database was dumped after a pairing, a team, a bundle, two handoffs and a build.
fn with_state_7() -> (TestEnv, Env) {
    let test = TestEnv::empty();
    test.write(STATE, "");
    Connection::open(test.home.join(STATE)).unwrap().execute_batch(include_str!("state-7.sql")).unwrap();
    let env = Env::isolated(&test.home);
    (test, env)
}

#[test]
fn state_of_format_7_is_read() {
    let (test, env) = with_state_7();
    assert_eq!(column(&test.json("trust list")["contacts"], "name"), ["lena"]);
    assert_eq!(column(&test.json("inbox list")["items"], "note"), ["Over to you"]);

    let database = Database::open(&env).unwrap();
    let [host] = &database.hosts().unwrap()[..] else { panic!("there is one host") };
    assert!(host.name == "laptop" && host.grants.mine && host.grants.history.len() == 5);
    let roster = baton_link::roster::Roster::decode(&database.teams().unwrap()[0].roster).unwrap();
    assert_eq!((roster.name(), roster.members().len()), ("harbour", 1));
    let copy = Connection::open(test.home.join(STATE)).unwrap();
    let copy: String = copy
        .query_row("SELECT target_id FROM handoffs WHERE target_agent = 'pi'", [], |row| row.get(0))
        .unwrap();
    assert!(database.handoff_to("pi", &copy).unwrap().unwrap().source_id.starts_with("7c1e5a90"));
}

/// It fails if a released migration is edited.
#[test]
fn state_of_format_7_migrates_to_the_tables_of_a_new_one() {
    let tables = |test: &TestEnv| {
        drop(Database::open(&Env::isolated(&test.home)).unwrap());
        let all = "SELECT group_concat(sql) FROM (SELECT sql FROM sqlite_master ORDER BY name)";
        Connection::open(test.home.join(STATE))
            .unwrap()
            .query_row(all, [], |row| row.get::<_, String>(0))
            .unwrap()
    };
    assert_eq!(tables(&with_state_7().0), tables(&TestEnv::empty()));
}
