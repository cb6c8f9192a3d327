//! In its macOS sandbox, Gemini CLI keeps sessions in a second folder. It looks for the session to resume before it
//! enters the sandbox and again inside, so one that opens there is in both folders.

use std::path::PathBuf;

use baton_os::platform::IS_MACOS;
use baton_state::Env;
use serde_json::Value;

use super::{home, locate, root};
use crate::Discovery;
use crate::read::side_file;

const SEATBELT: &str = "sandbox-exec";

pub(super) fn folder(env: &Env) -> PathBuf {
    home(env).join(".cache").join(".gemini")
}

/// Whether `gemini`, started from here with no flag, runs in any of its sandboxes.
pub(super) fn is_on(env: &Env) -> bool {
    choice(env).is_some()
}

/// The folders that a copy goes in. The one that will be read comes last, and so has the newer file.
pub(super) fn roots_for_copy(env: &Env) -> Vec<PathBuf> {
    match folder(env) {
        second if has_own_folder(env) => vec![root(env), second],
        second if second.is_dir() => vec![second, root(env)],
        _ => vec![root(env)],
    }
}

/// Finds the sessions in both folders. Only one whose latest file Gemini CLI would read can be reopened.
pub(super) fn discover(env: &Env, found: &mut Discovery) {
    let (second, is_used) = (folder(env), has_own_folder(env));
    [&root(env), &second].into_iter().for_each(|folder| locate::discover(&folder.as_path().into(), found));
    found.keep_best(|it| (it.has_conversation(), it.modified, it.path().starts_with(&second) == is_used));
    for source in found.own_sources() {
        let is_found_outside = env.var("SANDBOX").is_some() || !source.superseded.is_empty();
        source.is_resumable &=
            if source.path().starts_with(&second) { is_used && is_found_outside } else { !is_used };
    }
}

fn has_own_folder(env: &Env) -> bool {
    choice(env)
        .is_some_and(|choice| choice == SEATBELT || IS_MACOS && ["1", "true"].contains(&choice.as_str()))
}

fn choice(env: &Env) -> Option<String> {
    let in_settings =
        |folder: PathBuf| match side_file::json(&folder.join("settings.json"))["tools"]["sandbox"].take() {
            Value::Null => None,
            Value::String(command) => Some(command),
            table if table["enabled"] == true => Some(table["command"].as_str().unwrap_or("true").to_owned()),
            other => Some((other == true).to_string()),
        };
    let given = env.var("SANDBOX").filter(|name| *name == SEATBELT).or(env.var("GEMINI_SANDBOX"));
    let chosen = given
        .map(str::to_lowercase)
        .or_else(|| [env.cwd().join(".gemini"), root(env)].into_iter().find_map(in_settings));
    chosen.filter(|choice| !["", "0", "false"].contains(&choice.as_str()))
}
