//! Forgiving access to a parsed record. Agents change their formats without notice, so a field that
//! is missing or has another type reads as empty instead of costing the record.

use std::ops::Range;

use baton_session::Image;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json_borrow::Value;

/// A record of more bytes than this is worth some work to hold fewer times.
pub(super) const LONG_RECORD: usize = 4 << 20;
/// A longer string in such a record is decoded in parts of about this size.
const LONG_STRING: usize = 64 << 10;
/// The length of `\u0000`.
const ESCAPE: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Json<'a>(pub &'a Value<'a>);

impl<'a> Json<'a> {
    pub fn get(self, key: &str) -> Self {
        Self(self.0.as_object().and_then(|object| object.get(key)).unwrap_or(&Value::Null))
    }

    /// The first of `keys` that is present.
    pub fn first_of(self, keys: &[&str]) -> Self {
        keys.iter().map(|key| self.get(key)).find(|value| value.exists()).unwrap_or(Self(&Value::Null))
    }

    pub fn exists(self) -> bool {
        !self.0.is_null()
    }

    /// Whether `key` is there at all, even as `null`.
    pub fn has(self, key: &str) -> bool {
        self.0.as_object().is_some_and(|object| object.contains_key(key))
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.0.as_str()
    }

    /// The string at `key`, or the empty string.
    pub fn text(self, key: &str) -> &'a str {
        self.get(key).as_str().unwrap_or_default()
    }

    /// The string at `key`, unless it is empty.
    pub fn string(self, key: &str) -> Option<String> {
        Some(self.text(key)).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    pub fn flag(self, key: &str) -> bool {
        self.get(key).0.as_bool() == Some(true)
    }

    pub fn int(self, key: &str) -> Option<i64> {
        self.get(key).0.as_i64()
    }

    pub fn count(self, key: &str) -> Option<u64> {
        self.get(key).0.as_u64()
    }

    /// The count at `key`, or 0.
    pub fn amount(self, key: &str) -> u64 {
        self.count(key).unwrap_or_default()
    }

    pub fn number(self, key: &str) -> Option<f64> {
        self.get(key).0.as_f64()
    }

    /// Unix seconds.
    pub fn second(self, key: &str) -> Option<Timestamp> {
        Timestamp::from_second(self.int(key)?).ok()
    }

    pub fn is_array(self) -> bool {
        self.0.is_array()
    }

    /// The elements of an array.
    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.0.as_array().unwrap_or_default().iter().map(Self)
    }

    /// The elements of an array, or else the value itself.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> + Clone {
        self.items().chain((self.exists() && !self.is_array()).then_some(self))
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.0
            .as_object()
            .into_iter()
            .flat_map(|object| object.iter())
            .map(|(name, value)| (name, Self(value)))
    }

    /// An RFC 3339 string, or Unix milliseconds.
    pub fn time(self, key: &str) -> Option<Timestamp> {
        match self.get(key).as_str() {
            Some(text) => text.parse().ok(),
            None => Timestamp::from_millisecond(self.get(key).0.as_f64()? as i64).ok(),
        }
    }

    /// A time as another program may have written it: with or without a zone, or as Unix time in any usual
    /// unit. One without a zone is local.
    pub fn any_time(self) -> Option<Timestamp> {
        const YEAR_5138: f64 = 1e11;
        let text = self.display();
        if let Ok(number) = text.trim().parse::<f64>() {
            let per_second =
                [1.0, 1e3, 1e6, 1e9].into_iter().find(|per_second| number / per_second < YEAR_5138)?;
            return Timestamp::from_microsecond((number * (1e6 / per_second)).round() as i64).ok();
        }
        let local = || text.trim().parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
        text.trim().parse().ok().or_else(|| Some(local()?.timestamp()))
    }

    /// An image, from the keys of its media type and its Base64.
    pub fn image(self, media_type: &str, data: &str) -> Option<Image> {
        let media_type = self.string(media_type).filter(|media_type| media_type.starts_with("image/"))?;
        Some(Image { media_type, data: self.string(data)? })
    }

    /// A string as it is, nothing for `null`, and anything else as JSON.
    pub fn display(self) -> String {
        match self.as_str() {
            Some(text) => text.to_owned(),
            None if self.exists() => self.to_value().to_string(),
            None => String::new(),
        }
    }

    pub fn to_value(self) -> serde_json::Value {
        self.0.into()
    }
}

/// Parses `text` and looks at the result. Invalid UTF-8 and lone surrogates become U+FFFD.
pub(crate) fn with_parsed<T>(text: impl AsRef<[u8]>, look: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    let bytes = text.as_ref();
    if let Some(value) = str::from_utf8(bytes).ok().and_then(|text| serde_json::from_str(text).ok()) {
        return Some(look(Json(&value)));
    }
    let mut repaired = String::from_utf8_lossy(bytes).into_owned();
    replace_lone_surrogates(&mut repaired);
    serde_json::from_str(&repaired).ok().map(|value| look(Json(&value)))
}

/// [`with_parsed`] for a long record, which it empties before `look` makes a copy of its own.
///
/// The parser holds a string that has escapes twice more, so long strings are decoded here instead. It returns
/// `None`, and leaves `record` as it is, if that has no long string or is in any way damaged.
pub(super) fn with_long_parsed<T>(record: &mut Vec<u8>, look: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    if record.len() <= LONG_RECORD {
        return None;
    }
    let (mut rest, mut long, mut done) = (Vec::new(), Vec::new(), 0);
    for (index, range) in strings(record).enumerate().filter(|(_, range)| range.len() > LONG_STRING) {
        rest.extend_from_slice(&record[done..range.start]);
        done = range.end;
        long.push((index, decode_string(&record[range])?));
    }
    if long.is_empty() {
        return None;
    }
    rest.extend_from_slice(&record[done..]);
    let value = serde_json::from_str(str::from_utf8(&rest).ok()?).ok()?;
    *record = Vec::new();
    let (mut long, mut indexes) = (long.iter().peekable(), 0..);
    let whole = map_strings(&value, &mut |text| {
        let index = indexes.next();
        long.next_if(|(at, _)| Some(*at) == index).map_or(text, |(_, text)| text)
    });
    Some(look(Json(&whole)))
}

/// What is between the quotes of each key and string. The last one may lack its closing quote.
pub(super) fn strings(json: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'"', json.get(at..)?)? + 1;
        let is_escaped =
            |quote: usize| json[..quote].iter().rev().take_while(|it| **it == b'\\').count() % 2 == 1;
        let mut quotes = memchr::memchr_iter(b'"', &json[start..]).map(|len| start + len);
        let end = quotes.find(|quote| !is_escaped(*quote)).unwrap_or(json.len());
        at = end + 1;
        Some(start..end)
    })
}

/// The first place from `from` on where a string's JSON can be cut, which is not inside a character, an escape
/// or a surrogate pair.
pub(super) fn next_cut(string: &[u8], from: usize) -> Option<usize> {
    (from.max(ESCAPE)..string.len()).find(|at| match string[*at..] {
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] | [0x80..=0xbf, ..] => false,
        [b'\\', ..] => string[at - 1] != b'\\',
        _ => !string[at + 1 - ESCAPE..*at].contains(&b'\\'),
    })
}

fn decode_string(mut json: &[u8]) -> Option<String> {
    let mut text = String::with_capacity(json.len());
    while !json.is_empty() {
        let (part, rest) = json.split_at(next_cut(json, LONG_STRING).unwrap_or(json.len()));
        let quoted = ["\"", str::from_utf8(part).ok()?, "\""].concat();
        with_parsed(quoted, |part| text.extend(part.as_str()))?;
        json = rest;
    }
    Some(text)
}

/// Visits keys and strings in the order of [`strings`].
fn map_strings<'a>(value: &'a Value<'a>, map: &mut dyn FnMut(&'a str) -> &'a str) -> Value<'a> {
    match value {
        Value::Str(text) => Value::Str(map(text).into()),
        Value::Array(items) => Value::Array(items.iter().map(|item| map_strings(item, map)).collect()),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| (map(key), map_strings(value, map)));
            Value::Object(fields.collect::<Vec<_>>().into())
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
    }
}

/// Parses what JavaScript wrote, which may hold half a surrogate pair.
pub fn lenient_json(text: &[u8]) -> Option<serde_json::Value> {
    with_parsed(text, |json| json.to_value())
}

/// JavaScript writes half a surrogate pair when it cuts a string inside an emoji.
pub(crate) fn replace_lone_surrogates(json: &mut String) {
    let unit =
        |json: &str, at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix("\\u")?, 16).ok();
    let mut from = 0;
    while let Some(at) =
        json.as_bytes().get(from..).and_then(|rest| memchr::memchr(b'\\', rest)).map(|n| from + n)
    {
        from = match (unit(json, at), unit(json, at + ESCAPE)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at + 2 * ESCAPE,
            (Some(0xd800..=0xdfff), _) => {
                json.replace_range(at..at + ESCAPE, "\\ufffd");
                at + ESCAPE
            }
            _ => at + 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_record_reads_as_any_other() {
        let unit = r#"a\n\"窑\\\ud83d\ude00\\ud83d plain words \ud83d \u00e9😀\\"#;
        let mut long = unit.repeat(LONG_STRING / unit.len() + 2);
        for _ in 0..unit.len() {
            long.insert(0, 'x');
            assert!(decode_string(long.as_bytes()) == with_parsed(format!("\"{long}\""), |it| it.display()));
        }
        let json = format!(r#"{{"a":"\\","a":[1,"{long}",{{"{long}":"\""}}],"b":"","c":"{long}"}}"#);
        let mut record = [json.as_bytes(), &vec![b' '; LONG_RECORD]].concat();
        let mut torn = record[1..].to_vec();
        assert!(with_long_parsed(&mut torn, |_| ()).is_none() && torn == record[1..]);
        assert!(with_long_parsed(&mut record, |it| it.to_value()) == with_parsed(json, |it| it.to_value()));
        assert!(record.is_empty());
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let read = with_parsed(br#""\ud83d \ud83d\ude00 \ude00 \\ud83d""#, |json| json.display());
        assert_eq!(read.as_deref(), Some("\u{fffd} 😀 \u{fffd} \\ud83d"));
    }
}
