//! The five risks, and the least that a command has by its words.

use baton_session::programs;
use serde::Serialize;

use crate::store::shell::is_check;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
    pub(super) fn of(command: &str) -> Self {
        let (programs, words) = (programs(command), words(command));
        let runs = |names: &[&str]| programs.iter().any(|program| names.contains(&program.as_str()));
        let says = |[program, verb]: &[&str; 2]| runs(&[program]) && words.iter().any(|word| word == verb);
        if IRREVERSIBLE_VERBS.iter().any(says) {
            Self::R4
        } else if runs(&DESTRUCTIVE) || DESTRUCTIVE_VERBS.iter().any(says) {
            Self::R3
        } else if !runs(&EXTERNAL) && is_check(command) {
            Self::R1
        } else {
            Self::R2
        }
    }
}

/// Roughly, and with no quotes.
pub(super) fn words(command: &str) -> Vec<String> {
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
}
