//! Splits a shell script into its simple commands. It accepts any text, in linear time.

/// How many subshells deep a script is followed. Commands in deeper ones count as being at this depth.
const MAX_DEPTH: usize = 16;
/// What `((` opens is taken for commands if it is longer than this.
const MAX_ARITHMETIC: usize = 1_000;
/// The longer come first.
const OPERATORS: [&str; 9] = ["&&", "||", "|&", ";;", ";&", "|", ";", "&", "\n"];
/// The shell's own words that a command follows.
pub(super) const KEYWORDS: &[&str] =
    &["if", "then", "elif", "else", "while", "until", "do", "time", "exec", "coproc", "!", "{"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SimpleCommand<'a> {
    /// As it is written.
    pub text: &'a str,
    /// Unquoted, and without redirections. A substitution stands as `$`.
    pub words: Vec<String>,
    /// The files that its output goes to.
    pub outputs: Vec<String>,
    /// How many subshells it is in.
    pub depth: usize,
    /// It is inside a word of a later command, as with `$(…)` and `<(…)`.
    pub is_substituted: bool,
    /// It reads the output of the one before it.
    pub is_piped: bool,
    /// What follows it or, if it ends a subshell, what follows that.
    pub operator: &'static str,
}

impl SimpleCommand<'_> {
    /// Whether it is `NAME()`. The body follows as commands of its own.
    pub(super) fn defines_function(&self) -> bool {
        self.text.strip_suffix("()").is_some_and(|name| !name.ends_with(['=', '$']))
    }
}

/// In the order in which they start to run. Comments, here-documents and arithmetic are skipped.
pub fn split_script(script: &str) -> Vec<SimpleCommand<'_>> {
    Splitter::all(script, Level::default())
}

#[derive(Clone, Copy, Default)]
struct Level {
    depth: usize,
    is_substituted: bool,
}

impl Level {
    fn below(self, is_substituted: bool) -> Option<Self> {
        let is_substituted = is_substituted || self.is_substituted;
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, is_substituted })
    }
}

struct Splitter<'a> {
    rest: &'a str,
    /// The here-documents that start on the next line: the word that ends each, and whether tabs
    /// may come before it.
    documents: Vec<(String, bool)>,
    commands: Vec<SimpleCommand<'a>>,
}

impl<'a> Splitter<'a> {
    fn all(script: &'a str, level: Level) -> Vec<SimpleCommand<'a>> {
        let mut splitter = Self { rest: script, documents: Vec::new(), commands: Vec::new() };
        while !splitter.rest.is_empty() {
            splitter.list(level);
        }
        splitter.commands
    }

    /// Reads to the end of the script, or of this subshell.
    fn list(&mut self, level: Level) {
        let (mut is_piped, mut subshell_end) = (false, None::<usize>);
        loop {
            let mut command = self.command(level);
            let operator = OPERATORS.into_iter().find(|operator| self.skip(operator)).unwrap_or_default();
            let subshell = subshell_end.take().map(|index| self.commands[index].operator = operator);
            let opens_case = opens_case(&command.words);
            let is_command = !command.words.is_empty() || !command.outputs.is_empty();
            (command.is_piped, command.operator) = (is_piped, operator);
            if is_command || subshell.is_some() {
                is_piped = ["|", "|&"].contains(&operator);
            }
            self.commands.extend(is_command.then_some(command));
            if operator == "\n" {
                self.skip_documents();
            }
            if opens_case || [";;", ";&"].contains(&operator) {
                self.skip_items(level);
            } else if operator.is_empty() && (self.rest.is_empty() || self.skip(")")) {
                return;
            } else if operator.is_empty() && self.skip("(") {
                let known = self.commands.len();
                level.below(false).into_iter().for_each(|inner| self.list(inner));
                subshell_end = (known..self.commands.len()).next_back();
            }
        }
    }

    /// Reads up to an operator or a bracket, or to the end of what opens a `case` or a function.
    fn command(&mut self, level: Level) -> SimpleCommand<'a> {
        let Level { depth, is_substituted } = level;
        let mut command = SimpleCommand { depth, is_substituted, ..SimpleCommand::default() };
        self.skip_blanks();
        let start = self.rest;
        while !opens_case(&command.words) && !command.defines_function() {
            // After a program, `!(` opens a glob.
            let has_program = || {
                let last = command.words.strip_suffix(&["!".to_owned()]).unwrap_or(&command.words).last();
                last.is_some_and(|word| !KEYWORDS.contains(&word.as_str()))
            };
            if self.skip_arithmetic() || self.skip("()") {
            } else if self.rest.starts_with('(') && has_program() {
                self.skip_items(level);
            } else if self.rest.starts_with(|c| !is_gap(c)) {
                let word = self.word(level);
                let is_descriptor = word.parse::<u8>().is_ok() && self.rest.starts_with(['<', '>']);
                command.words.extend((!is_descriptor && !word.is_empty()).then_some(word));
            } else if !self.redirection(&mut command, level) {
                break;
            }
            command.text = &start[..start.len() - self.rest.len()];
            self.skip_blanks();
        }
        command
    }

    /// False if none starts here.
    fn redirection(&mut self, command: &mut SimpleCommand<'a>, level: Level) -> bool {
        const SIGNS: [&str; 13] =
            ["<(", ">(", "<<<", "<<-", "<<", "<&", "<", "&>>", "&>", ">&", ">>", ">|", ">"];
        let Some(sign) = SIGNS.into_iter().find(|sign| self.skip(sign)) else { return false };
        if sign.ends_with('(') {
            level.below(true).into_iter().for_each(|inner| self.list(inner));
            command.words.push("$".to_owned());
            return true;
        }
        self.skip_blanks();
        let word = self.word(level);
        let is_descriptor = sign == ">&" && (word == "-" || word.parse::<u8>().is_ok());
        match sign {
            "<<" | "<<-" => self.documents.push((word, sign == "<<-")),
            _ if sign.contains('>') && !is_descriptor && !word.is_empty() => command.outputs.push(word),
            _ => {}
        }
        true
    }

    fn word(&mut self, level: Level) -> String {
        // `$` stands for the quotes of `$'…'`, in which a backslash escapes.
        let (mut word, mut quote) = (self.plain_start().to_owned(), None);
        while let Some(c) = self.next_if(|c| quote.is_some() || !is_gap(c)) {
            match (quote, c) {
                (Some('\'' | '$'), '\'') | (Some('"'), '"') => quote = None,
                (Some('\''), _) => word.push(c),
                (_, '\\') => word.extend(self.next_if(|_| true).filter(|c| *c != '\n')),
                (Some('$'), _) => word.push(c),
                (None, '\'' | '"') => quote = Some(c),
                (None, '$') if self.skip("'") => quote = Some('$'),
                (_, '$' | '`') if self.substitution(c, level) => word.push('$'),
                _ => word.push(c),
            }
        }
        word
    }

    /// Reads up to the first character that may mean something to the shell.
    fn plain_start(&mut self) -> &'a str {
        let is_plain =
            |byte: &u8| !is_gap(char::from(*byte)) && !matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`');
        let plain;
        (plain, self.rest) = self.rest.split_at(self.rest.bytes().take_while(is_plain).count());
        plain
    }

    /// Reads the one that `opening` starts, if it does.
    fn substitution(&mut self, opening: char, level: Level) -> bool {
        let Some(inner) = level.below(true) else { return false };
        if opening == '`' {
            let Some((script, rest)) = self.rest.split_once('`') else { return false };
            self.commands.append(&mut Self::all(script, inner));
            self.rest = rest;
            return true;
        }
        self.skip_arithmetic() || self.skip("(").then(|| self.list(inner)).is_some()
    }

    /// `((1 + 2))`, and not `((a; b) | c)` or what has a command substituted in it.
    fn skip_arithmetic(&mut self) -> bool {
        let Some(inside) = self.rest.strip_prefix("((") else { return false };
        let mut open = 1_usize;
        let end = inside.bytes().take(MAX_ARITHMETIC).position(|byte| {
            open = open + usize::from(byte == b'(') - usize::from(byte == b')');
            open == 0
        });
        let plain = end.filter(|end| !inside[..*end].contains("$(") && !inside[..*end].contains('`'));
        plain.and_then(|end| inside[end..].strip_prefix("))")).map(|rest| self.rest = rest).is_some()
    }

    /// The items of an array, and the patterns of a `case`, a glob or a regex, end in `)`, and are not commands.
    fn skip_items(&mut self, level: Level) {
        let mut open = 0_usize;
        loop {
            self.skip_blanks();
            if self.skip("\n") {
                self.skip_documents();
            } else if self.rest.starts_with(|c| !is_gap(c)) && self.rest.split(is_gap).next() != Some("esac")
            {
                self.word(level);
            } else if self.skip("(") {
                open += 1;
            } else if self.skip(")") {
                let Some(left @ 1..) = open.checked_sub(1) else { return };
                open = left;
            } else if !self.skip("|") {
                return;
            }
        }
    }

    /// And a comment, but not the end of its line.
    fn skip_blanks(&mut self) {
        while self.skip("\\\n") || self.next_if(|c| c.is_ascii_whitespace() && c != '\n').is_some() {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    fn skip_documents(&mut self) {
        for (end, allows_tabs) in std::mem::take(&mut self.documents) {
            while !self.rest.is_empty() {
                let line;
                (line, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                let line = line.trim_end_matches('\r');
                if end == if allows_tabs { line.trim_start_matches('\t') } else { line } {
                    break;
                }
            }
        }
    }

    fn skip(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next_if(&mut self, is_wanted: impl FnOnce(char) -> bool) -> Option<char> {
        let next = self.rest.chars().next().filter(|c| is_wanted(*c))?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }
}

fn is_gap(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

fn opens_case(words: &[String]) -> bool {
    matches!(words, [before @ .., case, _, last] if case == "case" && last == "in"
        && before.len() <= KEYWORDS.len() && before.iter().all(|word| KEYWORDS.contains(&word.as_str())))
}
