//! English and Simplified Chinese, in Fluent. JSON is always in English.
//!
//! `en.ftl` and `zh-CN.ftl` hold the same messages. `zh-CN-from-code.ftl` translates texts whose English is in the
//! code, such as the libraries' errors. A text with no translation is shown in English.

mod errors;
mod inbox;
mod message;
mod reports;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use baton_state::{Env, Settings};
pub use errors::Describe;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
pub use message::{Message, ToMessage};
pub(crate) use reports::variant_name;
pub use reports::{code_summary, provenance, reason};

const ENGLISH: &[&str] = &[include_str!("en.ftl")];
const CHINESE: &[&str] = &[include_str!("zh-CN.ftl"), include_str!("zh-CN-from-code.ftl")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    pub fn of(env: &Env, settings: &Settings) -> Self {
        let locale = || ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(|name| env.var(name));
        let code = settings.language().or_else(locale).and_then(|tag| tag.split(['_', '-', '.']).next());
        if code == Some("zh") { Self::Chinese } else { Self::English }
    }

    /// Renders a [`translation!`](crate::translation). It is `None` in English, and Fluent is then not loaded.
    pub fn translate(self, translation: Option<Message>) -> Option<String> {
        translation.filter(|_| self != Self::English)?.try_render(self)
    }

    fn format(self, key: &str, values: &[(&str, String)]) -> Option<String> {
        static IN_ENGLISH: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load("en", ENGLISH));
        static IN_CHINESE: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load("zh-CN", CHINESE));
        let bundle = match self {
            Self::English => &*IN_ENGLISH,
            Self::Chinese => &*IN_CHINESE,
        };
        let mut arguments = FluentArgs::new();
        for (name, value) in values {
            arguments
                .set(*name, if *name == "count" { FluentValue::try_number(value) } else { value.into() });
        }
        let (pattern, mut errors) = (bundle.get_message(key)?.value()?, Vec::new());
        let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors).into_owned();
        errors.is_empty().then_some(text)
    }
}

/// A test shows that the files have no fault.
fn load(tag: &str, files: &[&str]) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(tag.parse().into_iter().collect());
    // A terminal would show the marks that isolate an argument's direction.
    bundle.set_use_isolating(false);
    for file in files {
        bundle.add_resource_overriding(
            FluentResource::try_new((*file).to_owned()).unwrap_or_else(|(rest, _)| rest),
        );
    }
    bundle
}
