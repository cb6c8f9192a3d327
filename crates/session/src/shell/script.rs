//! The steps of a script, each with what it is for.

use super::program::{Program, Purpose};
use super::split::{SimpleCommand, split_script};

/// How many shells deep a script is followed.
pub const MAX_SHELLS: usize = 4;

pub(super) struct Stage {
    pub text: String,
    pub program: Program,
    /// What comes after it.
    pub operator: &'static str,
}

impl Stage {
    /// As they are written, without those that redirect its output.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let mut is_target = false;
        self.text.split_whitespace().filter(move |word| {
            let redirects = word.trim_start_matches(['1', '2', '&']).starts_with('>');
            let was_target = std::mem::replace(&mut is_target, redirects && word.ends_with('>'));
            !redirects && !was_target && *word != "\\"
        })
    }
}

/// In order, with those of `bash -c SCRIPT` in its place. A substitution is only part of a word.
pub(super) fn stages(commands: &[SimpleCommand<'_>]) -> Vec<Stage> {
    let mut stages = Vec::new();
    collect(commands, 0, &mut stages);
    stages
}

fn collect(commands: &[SimpleCommand<'_>], shells: usize, stages: &mut Vec<Stage>) {
    let mut depth = 0;
    for command in commands.iter().filter(|command| !command.is_substituted) {
        let follows_subshell = std::mem::replace(&mut depth, command.depth) > command.depth;
        match Program::of(&command.words) {
            // The redirection of `(…) > log`.
            Program::Plain(Purpose::Other) if follows_subshell && command.words.is_empty() => {}
            Program::Script(inner) if shells < MAX_SHELLS => {
                let known = stages.len();
                collect(&split_script(&inner), shells + 1, stages);
                if let Some(last) = stages[known..].last_mut() {
                    last.operator = command.operator;
                }
            }
            program => {
                stages.push(Stage { text: command.text.to_owned(), program, operator: command.operator });
            }
        }
    }
}
