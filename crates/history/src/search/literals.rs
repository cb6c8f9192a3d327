//! The plain text that every match of a regular expression must hold, by which the index can narrow a search.

use regex_syntax::hir::{Hir, HirKind};

use super::query::Lookup;
use super::words;

/// Each alternative may take a pass over all the terms of the index.
const MAX_ALTERNATIVES: usize = 8;

/// It has one empty list if a match need hold no literal.
pub(super) fn lookup(pattern: &str) -> Lookup {
    regex_syntax::parse(pattern).map_or_else(|_| anything(), |pattern| required(&pattern))
}

fn required(pattern: &Hir) -> Lookup {
    match pattern.kind() {
        HirKind::Literal(literal) => {
            str::from_utf8(&literal.0).map_or_else(|_| anything(), |it| vec![words::lookups_of_fragment(it)])
        }
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required(&repetition.sub),
        HirKind::Concat(parts) => parts.iter().map(required).fold(anything(), both),
        HirKind::Alternation(choices) => {
            let any: Lookup = choices.iter().flat_map(required).collect();
            if any.len() > MAX_ALTERNATIVES || any.iter().any(Vec::is_empty) { anything() } else { any }
        }
        HirKind::Empty | HirKind::Class(_) | HirKind::Look(_) | HirKind::Repetition(_) => anything(),
    }
}

/// Where that would be too many alternatives, `second` is not asked for.
fn both(first: Lookup, second: Lookup) -> Lookup {
    if first.len() * second.len() > MAX_ALTERNATIVES {
        return first;
    }
    first.iter().flat_map(|one| second.iter().map(move |other| [&one[..], other].concat())).collect()
}

fn anything() -> Lookup {
    vec![Vec::new()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pattern_whose_every_match_holds_a_literal_is_narrowed() {
        let is_narrowed = |pattern| lookup(pattern).iter().all(|probes| !probes.is_empty());
        for pattern in [r"kiln\d+", r"\d+(kiln|oven)", r"(hot)+ \w", r"\w\.rs", "潮汐.", r"(kiln)?oven"] {
            assert!(is_narrowed(pattern), "{pattern}");
        }
        for pattern in [r"\d{4}", r"kiln|\d", "(kiln)?", "(kiln)*x", r"ab\d", "[a-z]+"] {
            assert!(!is_narrowed(pattern), "{pattern}");
        }
    }
}
