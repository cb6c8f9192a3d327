use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use super::*;

type Messages = BTreeMap<String, BTreeSet<String>>;

fn captures(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Each key of a file, with the arguments that it uses.
fn messages(file: &str) -> Messages {
    assert!(FluentResource::try_new(file.to_owned()).is_ok());
    let entry = Regex::new(r"(?m)^([a-z][\w-]*) =(.*(?:\n .*)*)").unwrap();
    entry.captures_iter(file).map(|found| (found[1].to_owned(), captures(r"\$(\w+)", &found[2]))).collect()
}

fn source(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|ending| ending == "rs") => {
            std::fs::read_to_string(path).unwrap()
        }
        Err(_) => String::new(),
    }
}

#[test]
fn both_languages_have_the_same_messages_and_arguments() {
    assert_eq!(messages(ENGLISH[0]), messages(CHINESE[0]));
}

#[test]
fn every_message_is_used_and_every_use_has_a_message_and_its_arguments() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let code = ["src", "../mcp/src", "../../src"].map(|folder| source(&here.join(folder))).concat();
    for (name, file) in [("(?:t|message)", ENGLISH[0]), ("translat(?:ed|ion)", CHINESE[1])] {
        let (messages, inside) = (messages(file), r#"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*"#);
        let call = Regex::new(&format!(r#"\b{name}!\(\s*(?:in \w+,\s*)?"([\w-]+)"({inside})\)"#)).unwrap();
        for found in call.captures_iter(&code) {
            assert_eq!(messages.get(&found[1]), Some(&captures(r",\s*(\w+) = ", &found[2])), "{}", &found[1]);
        }
        let is_unused = |key: &&String| !key.starts_with("help-") && !code.contains(&format!("\"{key}\""));
        assert_eq!(messages.keys().find(is_unused), None);
    }
}

#[test]
fn the_setting_wins_over_the_locale() {
    let language = |variables: &[(&str, &str)]| {
        let home = tempfile::tempdir().unwrap();
        let env =
            variables.iter().fold(Env::isolated(home.path()), |env, (name, value)| env.with_var(name, value));
        Language::of(&env, &Settings::resolve(&env, &[]).unwrap())
    };
    assert_eq!(language(&[("LANG", "zh_CN.UTF-8")]), Language::Chinese);
    assert_eq!(language(&[("LANG", "zh_CN.UTF-8"), ("LC_ALL", "C")]), Language::English);
    assert_eq!(language(&[("LANG", "zh_CN.UTF-8"), ("BATON_UI_LANGUAGE", "en")]), Language::English);
    assert_eq!(language(&[("LC_ALL", "en_US"), ("BATON_UI_LANGUAGE", "zh-cn")]), Language::Chinese);
}
