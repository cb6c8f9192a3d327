//! Questions. One is asked only on a terminal; elsewhere the command fails and names what answers it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use baton_identity::Wanted;
use baton_session::text::printable;
use baton_state::Env;

use crate::error::{CliError, Kind};
use crate::language::t;

const PASSPHRASE: &str = "BATON_PASSPHRASE";

/// Whether there is a person to ask.
pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Anything but yes is no. `flag` is the one that says yes without being asked.
pub fn confirm(question: &str, flag: &str) -> Result<bool, CliError> {
    if !is_possible() {
        let refusal = CliError::usage(t!("no-terminal", question = question));
        return Err(refusal.hint(t!("hint-flag", flag = flag)));
    }
    Ok(answer(question, "y/N")?.is_some_and(|answer| ["y", "yes", "是"].contains(&answer.as_str())))
}

/// Enter alone is yes. It is for a terminal, and for a question that [`confirm`] follows.
pub fn suggest(question: &str) -> Result<bool, CliError> {
    Ok(answer(question, "Y/n")?.is_some_and(|answer| ["", "y", "yes"].contains(&answer.as_str())))
}

fn answer(question: &str, choices: &str) -> Result<Option<String>, CliError> {
    Ok(line(&format!("{question} [{choices}]"))?.map(|answer| answer.to_lowercase()))
}

/// It is for a terminal. `None` at the end of the input.
pub fn line(prompt: &str) -> Result<Option<String>, CliError> {
    let mut answer = String::new();
    write!(io::stderr(), "{} ", printable(prompt))
        .and_then(|()| io::stdin().read_line(&mut answer))
        .map_err(|error| CliError::new(Kind::Failed, t!("cannot-hear", detail = error)))?;
    Ok((!answer.is_empty()).then(|| answer.trim().to_owned()))
}

/// The passphrase of a bundle or a key. `None` if there is no way to get one.
pub fn unlock(env: &Env, wanted: Wanted<'_>) -> Option<String> {
    let given = env.var(PASSPHRASE).filter(|_| matches!(wanted, Wanted::File));
    let prompt = || match wanted {
        Wanted::File => t!("passphrase"),
        Wanted::Key(path) => t!("passphrase-for", path = path.display()),
    };
    given.map(str::to_owned).or_else(|| hidden(prompt()))
}

/// One that is typed is asked for twice, since a slip would lock everyone out.
pub fn new_passphrase(env: &Env) -> Result<String, CliError> {
    if let Some(given) = env.var(PASSPHRASE) {
        return Ok(given.to_owned());
    }
    let nobody = || CliError::usage(t!("no-terminal-passphrase")).hint(t!("hint-set", name = PASSPHRASE));
    let first = hidden(t!("passphrase")).ok_or_else(nobody)?;
    let is_same = hidden(t!("passphrase-again")).is_some_and(|second| second == first);
    if is_same { Ok(first) } else { Err(CliError::usage(t!("passphrases-differ"))) }
}

fn hidden(prompt: impl Display) -> Option<String> {
    let prompt = format!("{}: ", printable(&prompt.to_string()));
    is_possible().then(|| rpassword::prompt_password(prompt).ok()).flatten()
}
