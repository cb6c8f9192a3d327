//! What a release stored opens in every later one. The files beside this one never change.
//!
//! The archive, the bundle, the mailbox and the store have theirs beside their own tests.

use crate::support::TestEnv;

const CONFIG: &str = ".config/baton/config.toml";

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
