//! Forgiving access to a parsed record. Agents change their formats without notice, so a field that
//! is missing or has another type reads as empty instead of costing the record.

use baton_session::Image;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json_borrow::Value;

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

/// Parses what JavaScript wrote, which may hold half a surrogate pair.
pub fn lenient_json(text: &[u8]) -> Option<serde_json::Value> {
    with_parsed(text, |json| json.to_value())
}

/// JavaScript writes half a surrogate pair when it cuts a string inside an emoji.
pub(crate) fn replace_lone_surrogates(json: &mut String) {
    const ESCAPE: usize = 6;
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
    fn only_lone_surrogates_are_replaced() {
        let read = with_parsed(br#""\ud83d \ud83d\ude00 \ude00 \\ud83d""#, |json| json.display());
        assert_eq!(read.as_deref(), Some("\u{fffd} 😀 \u{fffd} \\ud83d"));
    }
}
