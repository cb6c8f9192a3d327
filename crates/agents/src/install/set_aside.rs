//! Takes the large values that an edit does not touch out of a JSON file's text, and puts them back.
//!
//! A syntax tree takes about 25 times the size of its text, and `.claude.json` grows to many megabytes.

use std::ops::Range;

use baton_session::text::hash;
use serde::de::IgnoredAny;

const LARGE: usize = 64 << 10;

/// Each value comes after the string that stands in for it.
#[derive(Default)]
pub(super) struct SetAside<'a>(Vec<(String, &'a str)>);

impl<'a> SetAside<'a> {
    /// Returns what is left of `text`. The top-level value named `needed` stays. So does all that follows a
    /// comment or a syntax error, which the real parser then deals with.
    pub fn take(text: &'a str, needed: &str) -> (String, Self) {
        let (mut rest, mut values, mut done) = (String::new(), Vec::new(), 0);
        for (_, value) in fields(text).filter(|(key, value)| key != needed && value.len() > LARGE) {
            let stand_in = format!("\"{:x}-{}\"", hash(text), values.len());
            rest.extend([&text[done..value.start], &stand_in]);
            done = value.end;
            values.push((stand_in, &text[value]));
        }
        (rest + &text[done..], Self(values))
    }

    pub fn put_back(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (stand_in, value)| text.replacen(stand_in, value, 1))
    }
}

/// The top-level keys, each with the place of its value.
fn fields(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let value_after = |signs: &[char], from: usize| {
        let rest = text[from..].trim_ascii_start().strip_prefix(signs)?.trim_ascii_start();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let start = text.len() - rest.len();
        values.next()?.ok().map(|_| start..start + values.byte_offset())
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        let key = value_after(&['{', ','], at)?;
        let value = value_after(&[':'], key.end)?;
        at = value.end;
        Some((serde_json::from_str(&text[key]).ok()?, value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_values_of_other_keys_go_and_they_come_back_as_they_were() {
        let large = format!("[ \"\\ud83d\",\r\n{}1 ]", "0, ".repeat(LARGE));
        let text = format!("{{\"a\": {large},\n \"n\": 1, \"kept\" : {large}, \"b\":{large} }}\n");
        let (rest, set_aside) = SetAside::take(&text, "kept");
        assert_eq!(rest.matches(&large).count(), 1);
        assert!(rest.contains(&format!("\"kept\" : {large}")) && set_aside.put_back(rest) == text);
    }
}
