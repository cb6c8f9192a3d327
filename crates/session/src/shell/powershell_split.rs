//! Splits a PowerShell script into its statements. It accepts any text, in linear time.

#[derive(Default)]
pub(super) struct Statement {
    /// Unquoted, and without redirections or the variable that it is assigned to.
    pub words: Vec<String>,
    /// The files that its output goes to.
    pub outputs: Vec<String>,
    /// It starts with a word that is not quoted, or with the call operator. Any other is only a value.
    pub is_call: bool,
    /// What follows it, as a POSIX shell spells that.
    pub operator: &'static str,
}

/// What is in brackets or braces counts as statements of its own.
pub(super) fn statements(script: &str) -> impl Iterator<Item = Statement> {
    let mut splitter = Splitter { rest: script };
    std::iter::from_fn(move || (!splitter.rest.is_empty()).then(|| splitter.statement()))
}

struct Splitter<'a> {
    rest: &'a str,
}

impl Splitter<'_> {
    fn statement(&mut self) -> Statement {
        let mut statement = Statement { operator: "; ", ..Statement::default() };
        loop {
            self.skip_blanks();
            if let Some(operator) = [" && ", " || ", " | "].into_iter().find(|it| self.skip(it.trim())) {
                return Statement { operator, ..statement };
            } else if self.skip("&") {
                // It calls what follows, or in cmd separates two commands.
                if !statement.words.is_empty() {
                    return statement;
                }
                statement.is_call = true;
            } else if self.rest.is_empty() || [";", "\n", "(", ")", "{", "}"].iter().any(|end| self.skip(end))
            {
                return statement;
            } else if self.skip_redirection() {
                self.skip_blanks();
                let is_stream = self.skip("&");
                let target = self.word();
                statement.outputs.extend((!is_stream && !target.is_empty()).then_some(target));
            } else if matches!(&statement.words[..], [name] if name.starts_with('$')) && self.skip("=") {
                statement = Statement { operator: "; ", ..Statement::default() };
            } else if !self.skip(",") {
                statement.is_call |= statement.words.is_empty() && !self.rest.starts_with(['\'', '"', '@']);
                statement.words.push(self.word());
            }
        }
    }

    fn skip_redirection(&mut self) -> bool {
        let after = self.rest.strip_prefix(['*', '1', '2', '3', '4', '5', '6']).unwrap_or(self.rest);
        after.strip_prefix('>').map(|target| self.rest = target.trim_start_matches('>')).is_some()
    }

    fn word(&mut self) -> String {
        for (start, end) in [("@'", "\n'@"), ("@\"", "\n\"@")] {
            if self.skip(start) {
                self.skip_past(end);
                return "text".to_owned();
            }
        }
        let (mut word, mut quote, mut characters) =
            (String::new(), None, self.rest.char_indices().peekable());
        let mut end = self.rest.len();
        while let Some((at, c)) = characters.next() {
            match quote {
                None if c.is_whitespace() || ";|&(){}>,".contains(c) || c == '=' && word.starts_with('$') => {
                    end = at;
                    break;
                }
                None if c == '\'' || c == '"' => quote = Some(c),
                Some(open) if c == open => match characters.next_if(|(_, next)| *next == open) {
                    Some(_) => word.push(c),
                    None => quote = None,
                },
                None | Some('"') if c == '`' => word.extend(characters.next().map(|(_, escaped)| escaped)),
                _ => word.push(c),
            }
        }
        self.rest = &self.rest[end..];
        word
    }

    /// And comments, but not the end of a line.
    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            if self.skip("<#") {
                self.skip_past("#>");
            } else if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if !self.skip("`\n") && !self.skip("`\r\n") {
                return;
            }
        }
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }

    fn skip(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }
}
