//! A secret that a call asks for by name and gets bare, as with `echo $API_TOKEN` or `cat /run/secrets/db_password`.

use std::collections::BTreeMap;

use super::assignment::Assignment;
use super::known::{Known, MAX_VALUE_BYTES};
use super::{extent, names, random, values};
use crate::text::printable;
use crate::{Action, EventId, SimpleCommand, split_script};

/// A longer output is a listing or a log.
const MAX_LINES: usize = 8;
const MAX_OPEN_CALLS: usize = 64;
/// What these print alone in hexadecimal is a commit or a container, whatever their arguments say.
const PRINT_IDS: [&str; 3] = ["git", "docker", "podman"];

/// The latest calls whose results are still to come.
#[derive(Clone, Default)]
pub(super) struct OpenCalls(BTreeMap<EventId, Action>);

impl OpenCalls {
    pub fn add(&mut self, id: EventId, action: Action) {
        if may_ask(&action) {
            self.0.insert(id, action);
        }
        if self.0.len() > MAX_OPEN_CALLS {
            self.0.pop_first();
        }
    }

    pub fn take(&mut self, id: EventId) -> Option<Action> {
        self.0.remove(&id)
    }
}

/// Shows no command, since one may hold a secret.
impl std::fmt::Debug for OpenCalls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}

pub(super) fn learn(known: &mut Known, action: &Action, output: &str) {
    let is_short = output.len() <= 2 * MAX_VALUE_BYTES
        && memchr::memchr_iter(b'\n', output.as_bytes()).nth(MAX_LINES).is_none();
    if !is_short || !may_ask(action) {
        return;
    }
    for line in printable(output).lines() {
        // A file is read with numbers before its lines.
        let line = if matches!(action, Action::Read { .. }) { extent::without_gutter(line) } else { line };
        let value = line.trim().trim_matches(['"', '\'']);
        if !value.contains([' ', '\t']) && is_asked_for(action, value) {
            known.learn(value, "secret");
        }
    }
}

fn may_ask(action: &Action) -> bool {
    matches!(action, Action::Shell { .. } | Action::Read { .. })
}

fn is_asked_for(action: &Action, value: &str) -> bool {
    let names_it = |word: &str| {
        let mut names = word.split(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c));
        names.any(|name| Assignment::literal(name.trim_end_matches(".txt"), value).holds_secret())
    };
    let asks = |command: &SimpleCommand<'_>| {
        let is_id = random::is_hex(value) && command.words.iter().any(|word| PRINT_IDS.contains(&&**word));
        !is_id && subjects(command).any(names_it)
    };
    // A setting with its name is for the other rules.
    let is_bare = || !value.trim_end_matches('=').contains(['=', ':']) && values::may_be_password(value);
    match action {
        Action::Shell { command, .. } => is_bare() && split_script(command).iter().any(asks),
        Action::Read { path, .. } => is_bare() && names_it(path),
        _ => false,
    }
}

/// The words that say what a command is to print, unlike a message or a secret that the command is given.
fn subjects<'a>(command: &'a SimpleCommand<'_>) -> impl Iterator<Item = &'a str> {
    let prints_variables = command.words.iter().any(|word| word == "echo" || word == "printf");
    let is_given = move |word: &str| match word.split_once('=') {
        _ if word.contains('$') && !word.contains('/') => !prints_variables,
        Some((name, value)) => !value.is_empty() && !name.starts_with('-') && names::holds(name).is_some(),
        None => word.starts_with('-'),
    };
    let words = command.words.iter().map(String::as_str);
    words.filter(move |word| !word.contains(' ') && !word.starts_with("http") && !is_given(word))
}
