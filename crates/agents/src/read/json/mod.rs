//! Forgiving access to a parsed record. Agents change their formats without notice, so a field that
//! is missing or has another type reads as empty instead of costing the record.

mod parse;
mod strings;

use baton_session::Image;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;
use simd_json::prelude::ValueAsScalar;
use simd_json::{Node, StaticNode};

pub use parse::lenient_json;
pub(super) use parse::{LONG_RECORD, with_sound_parsed};
pub(crate) use parse::{replace_lone_surrogates, with_parsed};
pub(super) use strings::{next_cut, strings};

/// A value's own node, followed by those of all that is inside it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Json<'a>(&'a [Node<'a>]);

impl<'a> Json<'a> {
    const NULL: Self = Self(&[Node::Static(StaticNode::Null)]);

    #[inline]
    pub fn get(self, key: &str) -> Self {
        self.fields().find(|(name, _)| *name == key).map_or(Self::NULL, |(_, value)| value)
    }

    /// The first of `keys` that is present.
    pub fn first_of(self, keys: &[&str]) -> Self {
        keys.iter().map(|key| self.get(key)).find(|value| value.exists()).unwrap_or(Self::NULL)
    }

    pub fn exists(self) -> bool {
        !matches!(self.0, [Node::Static(StaticNode::Null)])
    }

    /// Whether `key` is there at all, even as `null`.
    #[inline]
    pub fn has(self, key: &str) -> bool {
        self.fields().any(|(name, _)| name == key)
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let [Node::String(text)] = self.0 { Some(text) } else { None }
    }

    pub fn as_count(self) -> Option<u64> {
        self.scalar()?.as_u64()
    }

    fn scalar(self) -> Option<StaticNode> {
        if let [Node::Static(scalar)] = self.0 { Some(*scalar) } else { None }
    }

    /// The string at `key`, or the empty string.
    #[inline]
    pub fn text(self, key: &str) -> &'a str {
        self.get(key).as_str().unwrap_or_default()
    }

    /// The string at `key`, unless it is empty.
    pub fn string(self, key: &str) -> Option<String> {
        Some(self.text(key)).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    pub fn flag(self, key: &str) -> bool {
        self.get(key).scalar() == Some(StaticNode::Bool(true))
    }

    pub fn int(self, key: &str) -> Option<i64> {
        self.get(key).scalar()?.as_i64()
    }

    pub fn count(self, key: &str) -> Option<u64> {
        self.get(key).as_count()
    }

    /// The count at `key`, or 0.
    pub fn amount(self, key: &str) -> u64 {
        self.count(key).unwrap_or_default()
    }

    pub fn number(self, key: &str) -> Option<f64> {
        self.get(key).scalar()?.cast_f64()
    }

    /// Unix seconds.
    pub fn second(self, key: &str) -> Option<Timestamp> {
        Timestamp::from_second(self.int(key)?).ok()
    }

    pub fn is_array(self) -> bool {
        matches!(self.0, [Node::Array { .. }, ..])
    }

    /// The elements of an array.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = if let [Node::Array { .. }, inside @ ..] = self.0 { inside } else { &[] };
        std::iter::from_fn(move || Self::take_first(&mut rest))
    }

    /// The elements of an array, or else the value itself.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> + Clone {
        self.items().chain((self.exists() && !self.is_array()).then_some(self))
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        let mut rest = if let [Node::Object { .. }, inside @ ..] = self.0 { inside } else { &[] };
        std::iter::from_fn(move || {
            let Node::String(name) = rest.split_off_first()? else { return None };
            Some((*name, Self::take_first(&mut rest)?))
        })
    }

    fn take_first(nodes: &mut &'a [Node<'a>]) -> Option<Self> {
        let inside = match nodes.first()? {
            Node::Object { count, .. } | Node::Array { count, .. } => *count,
            Node::String(_) | Node::Static(_) => 0,
        };
        nodes.split_off(..=inside).map(Self)
    }

    /// An RFC 3339 string, or Unix milliseconds.
    pub fn time(self, key: &str) -> Option<Timestamp> {
        match self.get(key).as_str() {
            Some(text) => text.parse().ok(),
            None => Timestamp::from_millisecond(self.number(key)? as i64).ok(),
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

    pub fn to_value(self) -> Value {
        match self.0 {
            [Node::Object { .. }, ..] => {
                self.fields().map(|(name, value)| (name, value.to_value())).collect()
            }
            [Node::Array { .. }, ..] => self.items().map(Self::to_value).collect(),
            [Node::String(text)] => (*text).into(),
            [Node::Static(StaticNode::Bool(flag))] => (*flag).into(),
            [Node::Static(StaticNode::I64(number))] => (*number).into(),
            [Node::Static(StaticNode::U64(number))] => (*number).into(),
            [Node::Static(StaticNode::F64(number))] => (*number).into(),
            _ => Value::Null,
        }
    }
}
