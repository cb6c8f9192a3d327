//! Command lines that a shell reads as the very words that went into them.

use std::borrow::Cow;

use crate::platform::IS_WINDOWS;

/// PowerShell takes each of these for a single quote.
const QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}

/// A program with its arguments, and variables that are set for it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    pub variables: Vec<(String, String)>,
    pub words: Vec<String>,
}

impl Shell {
    /// The one that the user most likely types into.
    pub const USERS: Self = if IS_WINDOWS { Self::PowerShell } else { Self::Posix };

    /// One argument, for a line that a person reads. No shell can be given a NUL, so that is left out.
    pub fn quote(self, word: &str) -> String {
        let word = word.replace('\0', "");
        match self {
            Self::Posix => shlex::try_quote(&word).map(Cow::into_owned).unwrap_or_default(),
            Self::PowerShell if is_plain(&word, "/._-:") => word,
            Self::PowerShell => in_powershell_quotes(&word),
        }
    }

    /// A program that is named by a plain word, and its arguments.
    pub fn join<'a>(self, words: impl IntoIterator<Item = &'a str>) -> String {
        words.into_iter().map(|word| self.quote(word)).collect::<Vec<_>>().join(" ")
    }

    /// `line`, run in `dir`.
    pub fn in_directory(self, dir: &str, line: &str) -> String {
        match self {
            Self::Posix => format!("cd {} && {line}", self.quote(dir)),
            // Windows PowerShell has no `&&`, and takes brackets in a path for a pattern.
            Self::PowerShell if dir.contains(['[', ']']) => {
                format!("cd -LiteralPath {}; {line}", self.quote(dir))
            }
            Self::PowerShell => format!("cd {}; {line}", self.quote(dir)),
        }
    }

    /// A line for an agent's settings. It has no `$NAME`, which agents expand before the shell sees it.
    pub fn line(self, Invocation { variables, words }: &Invocation) -> String {
        let literal = |word: &String| match self {
            _ if is_plain(word, "/._-") && (self == Self::Posix || !word.contains(['/', '.'])) => {
                word.clone()
            }
            Self::Posix => format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''")),
            Self::PowerShell => powershell_literal(word),
        };
        let assignments = variables.iter().map(|(name, value)| match self {
            Self::Posix => format!("{name}={}", literal(value)),
            Self::PowerShell => format!("${{env:{name}}}={};", powershell_literal(value)),
        });
        let call = (self == Self::PowerShell).then(|| "&".to_owned());
        assignments.chain(call).chain(words.iter().map(literal)).collect::<Vec<_>>().join(" ")
    }

    /// Reads what [`Self::line`] wrote, for either shell.
    pub fn parse_line(line: &str) -> Option<Invocation> {
        if line.starts_with("${env:") || line.starts_with("& ") {
            return parse_powershell(line);
        }
        let mut words = shlex::split(line)?;
        let assignment = |word: &String| {
            let (name, value) = word.split_once('=').filter(|(name, _)| is_plain(name, "_"))?;
            Some((name.to_owned(), value.to_owned()))
        };
        let variables: Vec<_> = words.iter().map_while(assignment).collect();
        words.drain(..variables.len());
        Some(Invocation { variables, words })
    }

    /// The words of a command that the user typed into a setting. `None` if a quote is not closed.
    pub fn split(self, text: &str) -> Option<Vec<String>> {
        match self {
            Self::Posix => shlex::split(text),
            // A backslash is part of a path, so it is hidden behind the one character that no word can have.
            Self::PowerShell => Some(
                shlex::split(&text.replace('\\', "\0"))?
                    .iter()
                    .map(|word| word.replace('\0', r"\"))
                    .collect(),
            ),
        }
    }
}

fn is_plain(word: &str, signs: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

fn in_powershell_quotes(text: &str) -> String {
    let doubled = text.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(QUOTES.contains(&c))));
    format!("'{}'", doubled.collect::<String>())
}

/// The quotes close after each `$`, as in `('a$'+'b')`.
fn powershell_literal(text: &str) -> String {
    match text.contains('$') {
        true => format!("({})", in_powershell_quotes(text).replace('$', "$'+'")),
        false => in_powershell_quotes(text),
    }
}

fn parse_powershell(mut rest: &str) -> Option<Invocation> {
    let mut found = Invocation::default();
    while let Some(assignment) = rest.strip_prefix("${env:") {
        let (name, value) = assignment.split_once("}=")?;
        let (value, after) = powershell_word(value)?;
        found.variables.push((name.to_owned(), value));
        rest = after.strip_prefix("; ")?;
    }
    rest = rest.strip_prefix('&')?;
    while !rest.is_empty() {
        let word;
        (word, rest) = powershell_word(rest.strip_prefix(' ')?)?;
        found.words.push(word);
    }
    Some(found)
}

/// The first word of `text`, and what follows it.
fn powershell_word(text: &str) -> Option<(String, &str)> {
    let (is_sum, mut word) = (text.starts_with('('), String::new());
    let Some(mut rest) = text[usize::from(is_sum)..].strip_prefix('\'') else {
        let (bare, after) = text.split_at(text.find(' ').unwrap_or(text.len()));
        return is_plain(bare, "_-").then(|| (bare.to_owned(), after));
    };
    loop {
        let (at, quote) = rest.char_indices().find(|(_, c)| QUOTES.contains(c))?;
        word += &rest[..at];
        let after = &rest[at + quote.len_utf8()..];
        rest = match (after.strip_prefix(quote), after.strip_prefix("+'").filter(|_| is_sum)) {
            (Some(more), _) => {
                word.push(quote);
                more
            }
            (None, Some(more)) => more,
            (None, None) => return Some((word, if is_sum { after.strip_prefix(')')? } else { after })),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hook(path: &str) -> Invocation {
        let words = [path, "hook", "--agent", "codex"].map(str::to_owned).into();
        Invocation { variables: vec![("XDG_STATE_HOME".into(), path.into())], words }
    }

    #[test]
    fn a_line_sets_the_variables_and_calls_the_program() {
        assert_eq!(Shell::Posix.line(&hook("/b")), "XDG_STATE_HOME=/b /b hook --agent codex");
        assert_eq!(
            Shell::PowerShell.line(&hook(r"C:\O'Neil\$x")),
            r"${env:XDG_STATE_HOME}=('C:\O''Neil\$'+'x'); & ('C:\O''Neil\$'+'x') hook --agent codex"
        );
    }

    #[test]
    fn a_line_is_read_back_whatever_its_paths_hold() {
        for shell in [Shell::Posix, Shell::PowerShell] {
            for path in
                [r"C:\Program Files\b.exe", "a'; & 'b", "it\u{2019}s $HOME$", "('+')", "%A% `b` \"c\""]
            {
                assert_eq!(Shell::parse_line(&shell.line(&hook(path))), Some(hook(path)), "{shell:?}");
            }
        }
        assert_eq!(Shell::parse_line("& 'b.exe' hook; other"), None);
    }

    #[test]
    fn a_printed_command_suits_its_shell() {
        let line = |shell: Shell, dir| shell.in_directory(dir, &shell.join(["claude", "--resume", "a b"]));
        assert_eq!(line(Shell::Posix, "/my shop"), "cd '/my shop' && claude --resume 'a b'");
        assert_eq!(
            line(Shell::PowerShell, r"C:\[a]'s"),
            r"cd -LiteralPath 'C:\[a]''s'; claude --resume 'a b'"
        );
    }

    #[test]
    fn a_typed_path_keeps_its_backslashes_on_windows() {
        let words = Shell::PowerShell.split(r#"--add-dir C:\shop "C:\my docs\" 'a\b'"#).unwrap();
        assert_eq!(words, ["--add-dir", r"C:\shop", r"C:\my docs\", r"a\b"]);
    }
}
