//! Which program a simple command runs, and what for.

use super::names::{
    CHECK_VERBS, CHECKERS, CONTAINER_OPTIONS, CONTAINER_TOOLS, MAKE_OPTIONS, READ_ONLY_PROGRAMS, RUNNERS,
    SEARCHERS, SHELLS, SSH_OPTIONS, WRAPPER_OPTIONS,
};
use super::split::KEYWORDS;
use super::wrappers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    /// It only looks, so a failure is an answer ("no match") and not a problem.
    Look,
    Other,
    /// It tests, builds, lints or type-checks.
    Check,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Program {
    /// A shell that was given this script, as in `bash -c SCRIPT`.
    Script(String),
    /// `cd`, with its argument.
    Enter(String),
    Search,
    Plain(Purpose),
}

impl Program {
    pub fn of(all: &[String]) -> Self {
        let mut words = all.iter().map(String::as_str);
        let mut is_shell = false;
        while let Some(word) = words.next() {
            let name = base_name(word);
            let script = match name {
                "--version" | "--help" => return Self::Plain(Purpose::Look),
                _ if is_shell && takes_script(name) => words.next().map(str::to_owned),
                "ssh" => operand(&mut words, SSH_OPTIONS)
                    .map(|_host| words.collect::<Vec<_>>().join(" "))
                    .filter(|script| !script.is_empty()),
                _ if CONTAINER_TOOLS.contains(&name) => {
                    if words.any(|word| ["exec", "run"].contains(&word)) {
                        operand(&mut words, CONTAINER_OPTIONS);
                    }
                    continue;
                }
                "kubectl" => {
                    words.find(|word| *word == "--");
                    continue;
                }
                _ if WRAPPER_OPTIONS.contains(&name) && !is_shell => {
                    words.next();
                    continue;
                }
                _ if SHELLS.contains(&name) => {
                    is_shell = true;
                    continue;
                }
                _ if is_prefix(name) => continue,
                _ if all.iter().any(|word| word == "--version" || word == "--help") => {
                    return Self::Plain(Purpose::Look);
                }
                "cd" | "pushd" => return Self::Enter(words.next_back().unwrap_or_default().to_owned()),
                _ if SEARCHERS.contains(&name) => return Self::Search,
                _ => return Self::Plain(purpose(name, words)),
            };
            return script.map_or(Self::Plain(Purpose::Other), Self::Script);
        }
        Self::Plain(Purpose::Other)
    }

    pub fn purpose(&self) -> Purpose {
        match self {
            Self::Script(_) => Purpose::Other,
            Self::Enter(_) | Self::Search => Purpose::Look,
            Self::Plain(purpose) => *purpose,
        }
    }
}

/// The script in a shell's arguments, as with `-c SCRIPT` and `-lc SCRIPT`.
pub fn script_of<'a>(program: &str, arguments: &[&'a str]) -> Option<&'a str> {
    let option =
        arguments.iter().position(|word| takes_script(word)).filter(|_| SHELLS.contains(&program))?;
    arguments.get(option + 1).copied()
}

fn takes_script(option: &str) -> bool {
    option.starts_with('-') && !option.starts_with("--") && option.contains('c')
}

pub(super) fn is_prefix(word: &str) -> bool {
    word.is_empty()
        || KEYWORDS.contains(&word)
        || wrappers::is_transparent(word)
        || word.starts_with("python")
        || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.contains('=')
}

/// The next word that is neither an option nor the value of one of `options`.
fn operand<'a>(words: &mut impl Iterator<Item = &'a str>, options: &[&str]) -> Option<&'a str> {
    loop {
        match words.next()? {
            word if options.contains(&word) => drop(words.next()),
            word if word.starts_with('-') => {}
            word => return Some(word),
        }
    }
}

fn purpose<'a>(program: &str, arguments: impl Iterator<Item = &'a str>) -> Purpose {
    let is_check = match program {
        "make" | "gmake" => makes_a_check(arguments),
        _ if RUNNERS.contains(&program) => is_check_task(arguments.take(4)),
        _ => {
            CHECKERS.contains(&program)
                || ([".sh", ".py", ".ps1"].iter().any(|ending| program.ends_with(ending))
                    && program.split(['_', '-', '.']).any(|word| ["test", "tests", "build"].contains(&word)))
        }
    };
    match (is_check, READ_ONLY_PROGRAMS.contains(&program)) {
        (true, _) => Purpose::Check,
        (false, true) => Purpose::Look,
        (false, false) => Purpose::Other,
    }
}

/// The default target is a build.
fn makes_a_check<'a>(mut arguments: impl Iterator<Item = &'a str>) -> bool {
    let is_target = |word: &&str| !word.contains(['=', '$']) && word.parse::<u32>().is_err();
    let mut targets =
        std::iter::from_fn(|| operand(&mut arguments, MAKE_OPTIONS)).filter(is_target).peekable();
    targets.peek().is_none() || targets.any(|target| target == "all" || is_check_task([target].into_iter()))
}

fn is_check_task<'a>(arguments: impl Iterator<Item = &'a str>) -> bool {
    let mut before_install = arguments.take_while(|word| !["install", "i", "add", "remove"].contains(word));
    before_install.any(|word| {
        CHECKERS.contains(&word) || word.split([':', '-']).any(|part| CHECK_VERBS.contains(&part))
    })
}

fn base_name(word: &str) -> &str {
    if word.contains('=') { word } else { word.rsplit('/').next().unwrap_or(word) }
}
