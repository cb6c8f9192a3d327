//! Questions. One is asked only on a terminal; elsewhere the command fails and names what answers it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use baton_app::{AppError, ErrorCode, Message, NoPrompts, Prompter};
use baton_identity::PassphraseRequest;
use baton_session::text::printable;
use baton_state::Env;

use crate::Context;
use crate::language::{say, t};

const PASSPHRASE: &str = "BATON_PASSPHRASE";
const YES: [&str; 5] = ["y", "yes", "是", "确认", "确定"];
const NO: [&str; 5] = ["n", "no", "否", "不", "取消"];

/// Whether there is a person to ask.
pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Anything but yes is no. `flag` is the one that says yes without being asked.
pub fn confirm(question: &str, flag: &str) -> Result<bool, AppError> {
    if !is_possible() {
        return NoPrompts.confirm(question.into(), flag);
    }
    Ok(answer(question, "y/N")?.is_some_and(|answer| YES.contains(&answer.as_str())))
}

/// Enter alone is yes, and a slip is asked about again. It is for a terminal, and for a question that [`confirm`]
/// follows.
pub fn suggest(question: &str) -> Result<bool, AppError> {
    loop {
        match answer(question, "Y/n")?.as_deref() {
            Some(word) if word.is_empty() || YES.contains(&word) => return Ok(true),
            Some(word) if !NO.contains(&word) => {}
            _ => return Ok(false),
        }
    }
}

fn answer(question: &str, choices: &str) -> Result<Option<String>, AppError> {
    Ok(line(&format!("{question} [{choices}]"))?.map(|answer| answer.to_lowercase()))
}

/// It is for a terminal. `None` at the end of the input.
fn line(prompt: &str) -> Result<Option<String>, AppError> {
    let mut answer = String::new();
    write!(io::stderr(), "{} ", printable(prompt))
        .and_then(|()| io::stdin().read_line(&mut answer))
        .map_err(|error| AppError::new(ErrorCode::Failed, t!("cannot-hear", detail = error)))?;
    Ok((!answer.is_empty()).then(|| answer.trim().to_owned()))
}

/// The passphrase of a bundle or a key. `None` if there is no way to get one.
pub fn unlock(env: &Env, wanted: PassphraseRequest<'_>) -> Option<String> {
    let given = env.var(PASSPHRASE).filter(|_| matches!(wanted, PassphraseRequest::File));
    let prompt = || match wanted {
        PassphraseRequest::File => t!("passphrase"),
        PassphraseRequest::Key(path) => t!("passphrase-for", path = path.display()),
    };
    given.map(str::to_owned).or_else(|| hidden(prompt()))
}

/// One that is typed is asked for twice, since a slip would lock everyone out.
pub fn new_passphrase(env: &Env) -> Result<String, AppError> {
    if let Some(given) = env.var(PASSPHRASE) {
        return Ok(given.to_owned());
    }
    let nobody = || AppError::usage(t!("no-terminal-passphrase")).hint(t!("hint-set", name = PASSPHRASE));
    let first = hidden(t!("passphrase")).ok_or_else(nobody)?;
    let is_same = hidden(t!("passphrase-again")).is_some_and(|second| second == first);
    if is_same { Ok(first) } else { Err(AppError::usage(t!("passphrases-differ"))) }
}

fn hidden(prompt: impl Display) -> Option<String> {
    let prompt = format!("{}: ", printable(&prompt.to_string()));
    is_possible().then(|| rpassword::prompt_password(prompt).ok()).flatten()
}

impl Prompter for Context {
    fn confirm(&self, question: Message, flag: &str) -> Result<bool, AppError> {
        confirm(&say(&question), flag)
    }

    fn suggest(&self, question: Message) -> Result<Option<bool>, AppError> {
        is_possible().then(|| suggest(&say(&question))).transpose()
    }

    fn choose(&self, question: Message, choices: &[&str]) -> Result<Option<usize>, AppError> {
        let numbered: Vec<String> =
            (1..).zip(choices).map(|(number, choice)| format!("{number} {choice}")).collect();
        let question = format!("{} {}", say(&question), numbered.join(", "));
        let Some(typed) = is_possible().then(|| answer(&question, "1")).transpose()?.flatten() else {
            return Ok(None);
        };
        let is_chosen = |(number, choice): (usize, &&str)| {
            typed == number.to_string() || choice.to_lowercase().starts_with(&typed)
        };
        Ok((1..).zip(choices).position(is_chosen))
    }

    fn passphrase(&self, request: PassphraseRequest<'_>) -> Option<String> {
        unlock(&self.app.env, request)
    }

    fn warn(&self, warning: Message) {
        self.ui.warn(&[say(&warning)]);
    }
}
