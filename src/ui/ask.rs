//! Questions. One is asked only on a terminal; elsewhere the command fails and names what answers it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use baton_session::text::printable;

use crate::error::{CliError, Kind};

/// Whether there is a person to ask.
pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Anything but yes is no. `flag` is the one that says yes without being asked.
pub fn confirm(question: &str, flag: &str) -> Result<bool, CliError> {
    if !is_possible() {
        let refusal = CliError::usage(format!("there is no terminal to ask on: {question}"));
        return Err(refusal.hint(format!("give {flag} to say yes")));
    }
    let mut answer = String::new();
    write!(io::stderr(), "{} [y/N] ", printable(question))
        .and_then(|()| io::stdin().read_line(&mut answer))
        .map_err(|error| CliError::new(Kind::Failed, format!("cannot read the answer: {error}")))?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// Reads a line without showing it. `None` if there is no terminal, or it gave no answer.
#[allow(dead_code, reason = "for the commands that sign and decrypt")]
pub fn passphrase(prompt: impl Display) -> Option<String> {
    let prompt = format!("{}: ", printable(&prompt.to_string()));
    is_possible().then(|| rpassword::prompt_password(prompt).ok()).flatten()
}
