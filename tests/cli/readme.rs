//! The README's commands do what it shows, and the manual names only what exists.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::bundles::with_git;
use crate::support::{ROOT, TestEnv};

pub const SAMPLE_ID: &str = "7c1e5a90-3b2d-4f6a-9e41-d08b52c7f3a6";

/// A home with the session of `baton demo`, in `~/tides`.
pub fn with_sample() -> TestEnv {
    let mut env = with_git(TestEnv::empty());
    env.project = env.home.join("tides");
    fs::create_dir(&env.project).unwrap();
    let project = env.project.to_str().unwrap();
    let folder = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let sample =
        include_str!("../../crates/agents/src/claude/sample.jsonl").replace("/home/you/tides", project);
    env.write(&format!(".claude/projects/{folder}/{SAMPLE_ID}.jsonl"), sample);
    env
}

fn blocks(language: &str) -> Vec<String> {
    let fence = Regex::new(&format!("(?s)```{language}\n(.*?)```")).unwrap();
    fence.captures_iter(include_str!("../../README.md")).map(|block| block[1].to_owned()).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths =
        docs.filter(|path| path.extension().unwrap() == "md").chain([Path::new(ROOT).join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn the_readmes_commands_succeed() {
    let (env, script) = (with_sample(), blocks("sh").concat());
    let commands: Vec<_> = script.lines().filter_map(|line| line.strip_prefix("baton ")).collect();
    assert!(!commands.is_empty());
    for arguments in commands {
        let run = env.run(arguments);
        assert_eq!(run.code, Some(0), "baton {arguments}\n{run}");
    }
}

#[test]
fn the_readmes_transcripts_are_what_baton_prints() {
    let mut env = with_sample();
    fs::create_dir(env.home.join("bin")).unwrap();
    std::os::unix::fs::symlink(format!("{ROOT}/tests/cli/bin/agent"), env.home.join("bin/codex")).unwrap();
    env.vars.insert("PATH", env.home.join("bin").display().to_string());
    let varies = Regex::new(r"about \d+ tokens|SHA256:\S+|[\d.]+ kB").unwrap();
    let transcripts = blocks("console").concat();
    assert!(transcripts.starts_with("$ baton "));
    for step in transcripts.split("$ baton ").skip(1) {
        let (arguments, shown) = step.split_once('\n').unwrap();
        let run = env.run_in_terminal(arguments);
        // What follows is from the stand-in for the agent that was started.
        let printed = run.stdout.split("codex started in").next().unwrap().to_owned();
        assert_eq!(varies.replace_all(&printed, "").trim(), varies.replace_all(shown, "").trim());
    }
}

#[test]
fn every_flag_in_the_manual_exists() {
    let env = TestEnv::empty();
    let mention = Regex::new(r"(?m)(?:`|^|^\$ )baton ([a-z][^`#|\n]*)").unwrap();
    let is_name = Regex::new("^[a-z][a-z-]*$").unwrap();
    let mut wrong = BTreeSet::new();
    for (path, text) in pages() {
        let code: String =
            text.split("```").enumerate().map(|(at, part)| code_in(part, at % 2 == 1)).collect();
        for line in mention.captures_iter(&code).map(|found| found[1].to_owned()) {
            let words = line.split_whitespace().take_while(|word| *word != "--");
            let words = words.map(|word| word.trim_matches(['[', ']', ',']));
            let names = words.clone().take_while(|word| is_name.is_match(word));
            let names: Vec<_> = names.take(3).collect();
            let helps =
                (1..=names.len()).rev().map(|len| env.run(&format!("help {}", names[..len].join(" "))));
            let help = helps.into_iter().find(|run| run.code == Some(0)).map(|run| run.stdout);
            let mut flags =
                words.filter(|word| word.starts_with("--")).map(|flag| flag.split('=').next().unwrap());
            if !help.is_some_and(|help| flags.all(|flag| help.contains(flag))) {
                wrong.insert(format!("{}: baton {line}", path.display()));
            }
        }
    }
    assert_eq!(wrong, BTreeSet::new());
}

/// The commands of a fenced block, or the spans of code in prose.
fn code_in(part: &str, is_fenced: bool) -> String {
    match is_fenced {
        true if part.starts_with("sh\n") => part.to_owned(),
        true => part.lines().filter(|line| line.starts_with("$ ")).map(|line| format!("{line}\n")).collect(),
        false => part.split('`').skip(1).step_by(2).map(|span| span.replace('\n', " ") + "\n").collect(),
    }
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for (path, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |wanted: &str| {
                let page = fs::read_to_string(&target).unwrap();
                page.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists() || found.get(2).is_some_and(|wanted| !has(wanted.as_str())) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
