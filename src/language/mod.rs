//! English and Simplified Chinese, in Fluent. JSON is always in English.
//!
//! A command that is translated throughout calls [`choose`] first. The others stay in English.

mod errors;
pub mod help;
mod inbox;
mod reports;

use std::sync::{LazyLock, OnceLock};

use baton_state::{Env, Settings};
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

pub use errors::describe;
pub use reports::{code_summary, provenance, reason};

const ENGLISH: &[&str] = &[include_str!("en.ftl")];
const CHINESE: &[&str] = &[include_str!("zh-CN.ftl"), include_str!("zh-CN-from-code.ftl")];

static CHOSEN: OnceLock<Language> = OnceLock::new();

/// A message of `en.ftl` or `zh-CN.ftl`. An argument named `count` is a number, and selects a plural.
macro_rules! t {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::language::text($key, &[$((stringify!($name), $value.to_string())),*])
    };
}

/// For a text whose English is in the code, because a library says it or every command does. It is `None`
/// in English, and Fluent is then not loaded.
macro_rules! translated {
    (in $language:expr, $key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        match $language {
            $crate::language::Language::English => None,
            language => language.format($key, &[$((stringify!($name), $value.to_string())),*]),
        }
    };
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::language::translated!(in $crate::language::chosen(), $key $(, $name = $value)*)
    };
}

pub(crate) use {t, translated};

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

    pub fn format(self, key: &str, values: &[(&str, String)]) -> Option<String> {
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

pub fn choose(env: &Env, settings: &Settings) {
    CHOSEN.get_or_init(|| Language::of(env, settings));
}

pub fn chosen() -> Language {
    CHOSEN.get().copied().unwrap_or(Language::English)
}

pub fn text(key: &str, values: &[(&str, String)]) -> String {
    chosen()
        .format(key, values)
        .or_else(|| Language::English.format(key, values))
        .unwrap_or_else(|| key.to_owned())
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

#[cfg(test)]
mod tests;
