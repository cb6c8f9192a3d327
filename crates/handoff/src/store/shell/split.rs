//! A script's simple commands, with their words unquoted and their redirections set apart.

use std::iter::Peekable;
use std::str::Chars;

/// How many subshells deep a script is followed.
const MAX_DEPTH: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Simple {
    /// A substitution stands as `$`.
    pub words: Vec<String>,
    /// The files that its output goes to.
    pub outputs: Vec<String>,
    /// How many subshells it is in.
    pub depth: usize,
    /// It reads the output of the one before it.
    pub is_piped: bool,
}

struct Splitter<'a> {
    rest: Peekable<Chars<'a>>,
    /// The words that end the here-documents which start on the next line.
    documents: Vec<String>,
    commands: Vec<Simple>,
}

pub(super) fn split(script: &str) -> Vec<Simple> {
    let mut splitter =
        Splitter { rest: script.chars().peekable(), documents: Vec::new(), commands: Vec::new() };
    splitter.list(0);
    splitter.commands
}

impl Splitter<'_> {
    /// Reads to the end of the script, or of this subshell.
    fn list(&mut self, depth: usize) {
        let mut simple = Simple { depth, ..Simple::default() };
        while let Some(&next) = self.rest.peek() {
            if !is_gap(next) && next != '#' {
                let word = self.word(depth);
                let is_descriptor = word.parse::<u8>().is_ok() && matches!(self.rest.peek(), Some('<' | '>'));
                simple.words.extend((!is_descriptor && !word.is_empty()).then_some(word));
                continue;
            }
            self.rest.next();
            match next {
                '#' => while self.rest.next_if(|c| *c != '\n').is_some() {},
                '&' if self.rest.peek() == Some(&'>') => {}
                '>' => {
                    let is_descriptor = self.rest.next_if(|c| ">|&".contains(*c)) == Some('&');
                    let target = self.word(depth);
                    simple.outputs.extend((!is_descriptor && !target.is_empty()).then_some(target));
                }
                '<' => {
                    let is_document = self.skip('<') && !self.skip('<');
                    self.skip('-');
                    let word = self.word(depth);
                    self.documents.extend(is_document.then_some(word));
                }
                '(' => self.subshell(depth),
                ')' if depth > 0 => break,
                '\n' | ';' | '&' | '|' => {
                    let is_piped = next == '|' && !self.skip('|');
                    if !simple.words.is_empty() || !simple.outputs.is_empty() {
                        let following = Simple { depth, is_piped, ..Simple::default() };
                        self.commands.push(std::mem::replace(&mut simple, following));
                    }
                    if next == '\n' {
                        self.skip_documents();
                    }
                }
                _ => {}
            }
        }
        self.commands.extend((!simple.words.is_empty() || !simple.outputs.is_empty()).then_some(simple));
    }

    /// After a `(`. What is in `((…))` is arithmetic.
    fn subshell(&mut self, depth: usize) {
        if self.skip('(') {
            let mut open = 2_usize;
            self.rest.find(|c| {
                open = open + usize::from(*c == '(') - usize::from(*c == ')');
                open == 0
            });
        } else if depth < MAX_DEPTH {
            self.list(depth + 1);
        }
    }

    fn word(&mut self, depth: usize) -> String {
        while self.skip(' ') || self.skip('\t') {}
        let (mut word, mut quote) = (String::new(), None);
        while let Some(c) = self.rest.next_if(|c| quote.is_some() || !is_gap(*c)) {
            match (quote, c) {
                (Some(open), _) if c == open => quote = None,
                (Some('\''), _) => word.push(c),
                (_, '\\') => word.extend(self.rest.next().filter(|c| *c != '\n')),
                (None, '\'' | '"') => quote = Some(c),
                (_, '$') if self.skip('(') => {
                    word.push('$');
                    self.subshell(depth);
                }
                _ => word.push(c),
            }
        }
        word
    }

    fn skip(&mut self, c: char) -> bool {
        self.rest.next_if_eq(&c).is_some()
    }

    fn skip_documents(&mut self) {
        for end in std::mem::take(&mut self.documents) {
            while self.rest.peek().is_some() {
                if self.rest.by_ref().take_while(|c| *c != '\n').collect::<String>().trim() == end {
                    break;
                }
            }
        }
    }
}

fn is_gap(c: char) -> bool {
    c.is_ascii_whitespace() || ";&|<>()".contains(c)
}
