//! The five risks, and the least that a command has by its words.

use baton_session::{CommandRun, MAX_SHELLS, programs, script_of, split_script};
use schemars::JsonSchema;
use serde::Serialize;

const DESTRUCTIVE: [&str; 9] = ["rm", "rmdir", "shred", "dd", "truncate", "mkfs", "sudo", "kill", "pkill"];
const DESTRUCTIVE_VERBS: [[&str; 2]; 4] =
    [["git", "reset"], ["git", "clean"], ["find", "-delete"], ["kubectl", "delete"]];
const IRREVERSIBLE_VERBS: [[&str; 2]; 6] = [
    ["git", "push"],
    ["cargo", "publish"],
    ["npm", "publish"],
    ["twine", "upload"],
    ["terraform", "apply"],
    ["terraform", "destroy"],
];
const EXTERNAL: [&str; 8] = ["curl", "wget", "ssh", "scp", "rsync", "nc", "gh", "kubectl"];
/// These prepare a check or trim its output, and start no other program.
const COMPANIONS: [&str; 14] = [
    "cd", "pushd", "popd", "set", "export", "true", "echo", "printf", "cat", "tee", "head", "tail", "grep",
    "wc",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub enum Risk {
    R0,
    R1,
    R2,
    R3,
    R4,
}

impl Risk {
    pub(super) const ALL: [Self; 5] = [Self::R0, Self::R1, Self::R2, Self::R3, Self::R4];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|risk| risk.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        ["R0", "R1", "R2", "R3", "R4"][self as usize]
    }

    pub(super) fn default_level(self) -> &'static str {
        ["READ_ONLY", "WORKSPACE_WRITE", "EXTERNAL_EFFECT", "DESTRUCTIVE", "IRREVERSIBLE"][self as usize]
    }

    /// A known test or build writes in its workspace. Any other program may have an effect elsewhere.
    pub(crate) fn of(command: &str) -> Self {
        let (mut programs, words) = (programs(command), words(command));
        // `kill` is the shell's own, and so no program that the command needs.
        programs.extend(split_script(command).into_iter().filter_map(|it| it.words.into_iter().next()));
        let runs = |names: &[&str]| programs.iter().any(|program| names.contains(&program.as_str()));
        let says = |[program, verb]: &[&str; 2]| runs(&[program]) && words.iter().any(|word| word == verb);
        if IRREVERSIBLE_VERBS.iter().any(says) {
            Self::R4
        } else if runs(&DESTRUCTIVE) || DESTRUCTIVE_VERBS.iter().any(says) {
            Self::R3
        } else if !runs(&EXTERNAL) && is_check(command) && runs_only_checks(command, 0) {
            Self::R1
        } else {
            Self::R2
        }
    }
}

fn is_check(command: &str) -> bool {
    CommandRun::of_command(command, None, None).is_some_and(|ran| ran.is_check())
}

/// A test somewhere in a script says nothing of what runs beside it.
fn runs_only_checks(script: &str, shells: usize) -> bool {
    split_script(script).iter().all(|command| {
        let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
        let names = words.iter().map(|word| word.rsplit('/').next().unwrap_or(word));
        let shell = names.enumerate().find(|(_, name)| script_of(name, &["-c", ""]).is_some());
        match shell.and_then(|(at, name)| script_of(name, &words[at + 1..])) {
            Some(inner) => shells < MAX_SHELLS && runs_only_checks(inner, shells + 1),
            None => {
                let program = words.iter().find(|word| !word.contains('='));
                program.is_none_or(|program| COMPANIONS.contains(program)) || is_check(command.text)
            }
        }
    })
}

/// Everything in a command that might be a verb or a path, without quotes. [`split_script`] is too exact
/// for a policy: it leaves out input files, here-documents and the words inside a quoted script.
pub(crate) fn words(command: &str) -> Vec<String> {
    let words = shlex::split(command).unwrap_or_else(|| vec![command.to_owned()]);
    let is_gap = |c: char| c.is_whitespace() || ";|&<>()='\"`".contains(c);
    let parts = words
        .iter()
        .flat_map(|word| [word.as_str()].into_iter().chain(word.split(is_gap).filter(move |it| it != word)));
    parts.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_has_the_risk_of_its_worst_part() {
        let commands =
            ["cargo test | tail", "./fire.sh", "make && curl x", "make; rm -r out", "make && git push"];
        assert_eq!(commands.map(Risk::of), [Risk::R1, Risk::R2, Risk::R2, Risk::R3, Risk::R4]);
    }

    #[test]
    fn a_test_does_not_cover_for_what_runs_beside_it() {
        for (command, risk) in [
            ("(cd app && CI=1 pytest -q) 2>&1 | tail -5", Risk::R1),
            ("timeout 60 bash -c 'ruff check && pytest'", Risk::R1),
            ("pytest && ./deploy.sh", Risk::R2),
            ("pytest $(./deploy.sh)", Risk::R2),
            ("timeout 60 /bin/bash -c 'pytest; aws s3 sync . s3://b'", Risk::R2),
            ("pytest; kill 4242", Risk::R3),
        ] {
            assert_eq!(Risk::of(command), risk, "{command}");
        }
    }
}
