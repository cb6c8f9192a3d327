//! Splits a shell script into its simple commands.

use super::program::Program;

/// How many shells deep a script is followed.
pub(super) const MAX_DEPTH: usize = 4;

pub(super) struct Stage<'a> {
    pub text: &'a str,
    pub program: Program<'a>,
    /// What comes after it.
    pub operator: &'a str,
}

impl<'a> Stage<'a> {
    /// Without those that redirect its output.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        let mut is_target = false;
        let words = self.text.trim_matches(['(', ')']).split_whitespace();
        words.filter(move |word| {
            let redirects = word.trim_start_matches(['1', '2', '&']).starts_with('>');
            let was_target = std::mem::replace(&mut is_target, redirects && word.ends_with('>'));
            !redirects && !was_target && *word != "\\"
        })
    }
}

/// In order, with those of `bash -c SCRIPT` in its place. Comments and here-documents are skipped.
pub(super) fn stages(script: &str) -> Vec<Stage<'_>> {
    let mut stages = Vec::new();
    collect(script, 0, &mut stages);
    stages
}

/// The text of each simple command at the top level, without looking into any.
pub(super) fn simple_commands(script: &str) -> impl Iterator<Item = &str> {
    let mut scanner = Scanner { script, at: 0, documents: Vec::new() };
    std::iter::from_fn(move || (scanner.at < script.len()).then(|| scanner.next_stage().0.trim()))
}

fn collect<'a>(script: &'a str, depth: usize, stages: &mut Vec<Stage<'a>>) {
    let mut scanner = Scanner { script, at: 0, documents: Vec::new() };
    while scanner.at < script.len() {
        let (text, operator) = scanner.next_stage();
        let text = text.trim();
        match Program::of(text) {
            _ if text.is_empty() => {}
            Program::Script(inner) if depth < MAX_DEPTH => {
                let known = stages.len();
                collect(inner, depth + 1, stages);
                if let Some(last) = stages[known..].last_mut() {
                    last.operator = operator;
                }
            }
            program => stages.push(Stage { text, program, operator }),
        }
    }
}

struct Scanner<'a> {
    script: &'a str,
    at: usize,
    /// The here-documents that start on the next line: the word that ends each, and whether tabs
    /// may come before it.
    documents: Vec<(&'a str, bool)>,
}

impl<'a> Scanner<'a> {
    /// The text up to the next operator, and that operator.
    fn next_stage(&mut self) -> (&'a str, &'a str) {
        let (script, start) = (self.script, self.at);
        let bytes = script.as_bytes();
        // The quotes that are open, and each `$(` inside double quotes.
        let mut open = Vec::new();
        while let Some(&byte) = bytes.get(self.at) {
            let (here, next) = (self.at, bytes.get(self.at + 1).copied());
            self.at += 1;
            match (open.last(), byte) {
                (Some(b'\''), b'\'') | (Some(b'"'), b'"') | (Some(b'('), b')') => drop(open.pop()),
                (Some(b'\''), _) => {}
                (_, b'\\') => self.at += 1,
                (Some(b'"'), b'$') if next == Some(b'(') => {
                    open.push(b'(');
                    self.at += 1;
                }
                (Some(b'"'), _) => {}
                (_, b'\'' | b'"') | (Some(_), b'(') => open.push(byte),
                (_, b'<') if next == Some(b'<') => self.open_document(),
                (Some(_), b'\n') => self.skip_documents(),
                (None, b'#') if here == start || bytes[here - 1].is_ascii_whitespace() => {
                    self.next_line();
                    self.skip_documents();
                    return (&script[start..here], "\n");
                }
                (None, b'\n') => {
                    self.skip_documents();
                    return (&script[start..here], "\n");
                }
                (None, b'&' | b'|') if next == Some(byte) || next == Some(b'&') => {
                    self.at += 1;
                    return (&script[start..here], &script[here..self.at]);
                }
                (None, b'|' | b';') => return (&script[start..here], &script[here..self.at]),
                _ => {}
            }
        }
        (&script[start..], "")
    }

    /// Reads the word after `<<`, from the second `<`.
    fn open_document(&mut self) {
        self.at += 1;
        let rest = &self.script[self.at..];
        if rest.starts_with('<') {
            self.at += 1;
            return;
        }
        let word = rest.strip_prefix('-').unwrap_or(rest).trim_start_matches([' ', '\t', '\\']);
        let delimiter = match word.chars().next() {
            Some(quote @ ('\'' | '"')) => word[1..].split(quote).next(),
            // A number is that of a shift, as in `$((1 << 2))`.
            Some('0'..='9' | '$') | None => None,
            Some(_) => word
                .split_once(|c: char| c.is_whitespace() || ";&|<>()".contains(c))
                .map(|(delimiter, _)| delimiter)
                .filter(|delimiter| !word[delimiter.len()..].trim_start().starts_with("))")),
        };
        self.documents.extend(delimiter.map(|delimiter| (delimiter, rest.starts_with('-'))));
    }

    fn skip_documents(&mut self) {
        for (delimiter, allows_tabs) in std::mem::take(&mut self.documents) {
            while self.at < self.script.len() {
                let line = self.next_line().trim_end_matches('\r');
                if delimiter == if allows_tabs { line.trim_start_matches('\t') } else { line } {
                    break;
                }
            }
        }
    }

    fn next_line(&mut self) -> &'a str {
        let rest = &self.script[self.at..];
        let line = rest.split('\n').next().unwrap_or(rest);
        self.at += line.len() + 1;
        line
    }
}
