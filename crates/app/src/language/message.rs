//! A text for the user whose language is chosen only when it is shown.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::Language;

/// A message of `en.ftl` and `zh-CN.ftl`. An argument named `count` is a number, and selects a plural.
#[macro_export]
macro_rules! message {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Message::keyed($key, vec![$((stringify!($name), {
            use $crate::language::ToMessage as _;
            $value.to_message()
        })),*])
    };
}

/// A message of `zh-CN-from-code.ftl`, as the `Option` that a table of translations gives.
#[macro_export]
macro_rules! translation {
    ($($arguments:tt)*) => { Some($crate::message!($($arguments)*)) };
}

/// Any `Display` converts into one, and reads the same in every language.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(inline, with = "String", description = "")]
pub struct Message(Parts);

#[derive(Clone, Debug)]
enum Parts {
    Plain(String),
    Keyed(String, Vec<(&'static str, Message)>),
    Translated { english: String, translation: Box<Message> },
    Joined(Vec<Message>, Box<Message>),
}

impl Message {
    /// For [`message!`].
    pub fn keyed(key: impl Into<String>, arguments: Vec<(&'static str, Self)>) -> Self {
        Self(Parts::Keyed(key.into(), arguments))
    }

    pub fn with_translation(english: String, translation: Option<Self>) -> Self {
        match translation {
            Some(translation) => Self(Parts::Translated { english, translation: Box::new(translation) }),
            None => english.into(),
        }
    }

    pub fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: impl Into<Self>) -> Self {
        Self(Parts::Joined(parts.into_iter().map(Into::into).collect(), Box::new(separator.into())))
    }

    pub fn english(&self) -> String {
        self.render(Language::English)
    }

    pub fn render(&self, language: Language) -> String {
        match &self.0 {
            Parts::Plain(text) => text.clone(),
            Parts::Keyed(key, _) => {
                let text = self.try_render(language).or_else(|| self.try_render(Language::English));
                text.unwrap_or_else(|| key.clone())
            }
            Parts::Translated { english, translation } => {
                language.translate(Some((**translation).clone())).unwrap_or_else(|| english.clone())
            }
            Parts::Joined(parts, separator) => parts
                .iter()
                .map(|part| part.render(language))
                .collect::<Vec<_>>()
                .join(&separator.render(language)),
        }
    }

    /// `None` if the language has no such message.
    pub(super) fn try_render(&self, language: Language) -> Option<String> {
        let Parts::Keyed(key, arguments) = &self.0 else { return Some(self.render(language)) };
        let values: Vec<_> = arguments.iter().map(|(name, value)| (*name, value.render(language))).collect();
        language.format(key, &values)
    }
}

impl Default for Message {
    fn default() -> Self {
        "".into()
    }
}

impl<T: Display> From<T> for Message {
    fn from(text: T) -> Self {
        Self(Parts::Plain(text.to_string()))
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.english())
    }
}

/// Lets [`message!`] borrow its arguments.
pub trait ToMessage {
    fn to_message(&self) -> Message;
}

impl<T: Display + ?Sized> ToMessage for T {
    fn to_message(&self) -> Message {
        self.into()
    }
}

impl ToMessage for Message {
    fn to_message(&self) -> Message {
        self.clone()
    }
}
