//! The parts of a query as it was typed. Every text is a valid query.

use super::needle::Needle;

const QUOTES: [char; 3] = ['"', '“', '”'];
/// What ends a clause, and so is not part of its last word.
const STOPS: [char; 10] = ['.', ',', '?', '!', ':', ';', '。', '，', '？', '！'];
pub(super) const OR: &str = "OR";
const NOT: &str = "not:";

#[derive(Default)]
pub(super) struct TypedQuery {
    /// A session must hold one needle of each.
    pub wanted: Vec<Vec<Needle>>,
    pub excluded: Vec<Needle>,
    /// An `OR` stood beside a `not:`, where it could mean several things.
    pub has_ignored_or: bool,
}

/// `OR` and `not:` are text where they have nothing to act on.
pub(super) fn parse(text: &str) -> TypedQuery {
    let (mut typed, mut rest) = (TypedQuery::default(), text.trim_start());
    let mut follows_not = false;
    while !rest.is_empty() {
        let operand =
            |after: &str| Some(first_part(after)).and_then(|(needle, after)| Some((needle?, after.len())));
        let exclusion = |part: &str| part.strip_prefix(NOT).and_then(operand);
        let after_or =
            rest.strip_prefix(OR).filter(|after| after.starts_with(char::is_whitespace)).map(str::trim_start);
        let followed_not = std::mem::replace(&mut follows_not, exclusion(rest).is_some());
        let left = if let Some((needle, left)) = exclusion(rest) {
            typed.excluded.push(needle);
            left
        } else if let Some(after) = after_or.filter(|after| followed_not || exclusion(after).is_some()) {
            typed.has_ignored_or = true;
            after.len()
        } else if let Some((alternatives, (needle, left))) =
            typed.wanted.last_mut().zip(after_or.and_then(operand))
        {
            alternatives.push(needle);
            left
        } else {
            let (needle, after) = first_part(rest);
            typed.wanted.extend(needle.map(|needle| vec![needle]));
            after.len()
        };
        rest = rest[rest.len() - left..].trim_start();
    }
    if typed.wanted.is_empty() {
        let whole = Needle::new(text, false).map(|needle| vec![needle]);
        return TypedQuery { wanted: whole.into_iter().collect(), ..TypedQuery::default() };
    }
    typed
}

/// With the text after it. A quote opens a phrase only at the start of a word, and only if it is closed.
fn first_part(text: &str) -> (Option<Needle>, &str) {
    let phrase = text.strip_prefix(QUOTES).and_then(|inside| inside.split_once(QUOTES));
    let (part, after) = phrase.or(text.split_once(char::is_whitespace)).unwrap_or((text, ""));
    (Needle::new(if phrase.is_some() { part } else { bare(part) }, phrase.is_some()), after)
}

/// A word without the punctuation of the sentence around it.
fn bare(word: &str) -> &str {
    if word.len() > 1 && !word.contains(char::is_alphanumeric) {
        return word;
    }
    let word = word.trim_start_matches(QUOTES).trim_end_matches(STOPS).trim_matches('`');
    // `total()` is how people write of a function, whatever its arguments.
    let word = word.strip_suffix("()").filter(|name| !name.is_empty()).unwrap_or(word);
    let inside = [('\'', '\''), ('(', ')')].map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close));
    inside.into_iter().flatten().next().unwrap_or(word)
}
