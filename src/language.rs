//! The language of this process's output.

use std::sync::OnceLock;

use baton_app::{Describe, Language, Message};

static CHOSEN: OnceLock<Language> = OnceLock::new();

/// A [`baton_app::message!`], rendered.
macro_rules! t {
    ($($arguments:tt)*) => { $crate::language::say(&baton_app::message!($($arguments)*)) };
}

/// A [`baton_app::translation!`], rendered. It is `None` in English.
macro_rules! translated {
    ($($arguments:tt)*) => { $crate::language::chosen().translate(baton_app::translation!($($arguments)*)) };
}

pub(crate) use {t, translated};

pub fn choose(language: Language) {
    CHOSEN.get_or_init(|| language);
}

pub fn chosen() -> Language {
    CHOSEN.get().copied().unwrap_or(Language::English)
}

pub fn say(message: &Message) -> String {
    message.render(chosen())
}

pub fn say_all(messages: &[Message]) -> Vec<String> {
    messages.iter().map(say).collect()
}

pub fn describe(error: &impl Describe) -> String {
    say(&error.describe())
}
