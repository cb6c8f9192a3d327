//! Coloured code.

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use maud::{Markup, html};
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

/// A grammar can take very long over one line, so longer ones stay plain, as does the rest of a long block.
const MAX_LINE_BYTES: usize = 400;
const MAX_BLOCK_BYTES: usize = 16 << 10;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// Each with its class in the style sheet. The first that fits counts.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "c"),
        ("string", "s"),
        ("constant", "n"),
        ("keyword.operator", ""),
        ("keyword", "k"),
        ("storage", "k"),
        ("variable.language", "k"),
        ("entity.name.function", "f"),
        ("support.function", "f"),
        ("support.macro", "f"),
        ("variable.function", "f"),
        ("entity", "t"),
        ("support", "t"),
        ("markup.heading", "k"),
        ("markup.inserted", "plus"),
        ("markup.deleted", "minus"),
    ];
    classes.into_iter().filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, class))).collect()
});

/// Colours so many bytes in all, and leaves the rest of a page plain.
pub(crate) struct Highlighter(Cell<usize>);

/// One line, without its ending.
pub(super) struct ColouredLine<'a> {
    pub text: &'a str,
    /// The end of each piece, and its class.
    pieces: Vec<(usize, &'static str)>,
}

impl Highlighter {
    pub fn for_bytes(budget: usize) -> Self {
        Self(Cell::new(budget))
    }

    /// `language` is a name such as `rust`, or the name or the ending of a file.
    pub(super) fn lines<'a>(&self, text: &'a str, language: &str) -> Vec<ColouredLine<'a>> {
        let grammar = |name: &str| GRAMMARS.find_syntax_by_token(if name == "shell" { "sh" } else { name });
        let grammar = (!language.is_empty() && self.0.get() > 0)
            .then(|| grammar(language).or_else(|| grammar(language.rsplit('.').next()?)));
        let (mut state, mut scopes) = (grammar.flatten().map(ParseState::new), ScopeStack::new());
        let mut room = MAX_BLOCK_BYTES.min(self.0.get());
        let colour = |text: &'a str| {
            let state = state.as_mut().filter(|_| text.len() <= MAX_LINE_BYTES && room > 0);
            let pieces = state.and_then(|state| {
                room = room.saturating_sub(text.len() + 1);
                self.0.set(self.0.get().saturating_sub(text.len() + 1));
                pieces(text, state, &mut scopes)
            });
            ColouredLine { text, pieces: pieces.unwrap_or_else(|| vec![(text.len(), "")]) }
        };
        text.lines().map(colour).collect()
    }

    pub(super) fn block(&self, text: &str, language: &str) -> Markup {
        html! { pre.code { code { @for line in self.lines(text, language) { (line.markup(0..0)) "\n" } } } }
    }
}

fn pieces(text: &str, state: &mut ParseState, scopes: &mut ScopeStack) -> Option<Vec<(usize, &'static str)>> {
    let (line, mut pieces) = (format!("{text}\n"), Vec::<(usize, &str)>::new());
    for (range, change) in ScopeRangeIterator::new(&state.parse_line(&line, &GRAMMARS).ok()?, &line) {
        scopes.apply(change).ok()?;
        let class_of = |scope: &Scope| CLASSES.iter().find(|(kind, _)| kind.is_prefix_of(*scope));
        let class = scopes.as_slice().iter().rev().find_map(class_of).map_or("", |(_, class)| class);
        pieces.pop_if(|(_, last)| *last == class);
        pieces.push((range.end.min(text.len()), class));
    }
    Some(pieces)
}

impl ColouredLine<'_> {
    /// The bytes of `changed` are marked.
    pub fn markup(&self, changed: Range<usize>) -> Markup {
        html! {
            (self.part(0..changed.start))
            @if !changed.is_empty() { mark { (self.part(changed.clone())) } }
            (self.part(changed.end..self.text.len()))
        }
    }

    fn part(&self, wanted: Range<usize>) -> Markup {
        let starts = std::iter::once(0).chain(self.pieces.iter().map(|(end, _)| *end));
        let pieces = starts.zip(&self.pieces).filter_map(|(start, (end, class))| {
            Some((
                self.text.get(start.max(wanted.start)..wanted.end.min(*end)).filter(|it| !it.is_empty())?,
                *class,
            ))
        });
        html! { @for (text, class) in pieces { @if class.is_empty() { (text) } @else { span class=(class) { (text) } } } }
    }
}
