//! Whether Claude Code lets a message from outside reach its model without asking its user.

use std::path::{Path, PathBuf};

use baton_os::platform;
use baton_os::process::Process;
use baton_state::Env;
use serde_json::Value;

use super::root;
use crate::live::{Admission, Running};
use crate::read::side_file;

const BYPASS: &str = "bypassPermissions";
/// Where an organisation puts its settings.
const MANAGED: &str = platform::pick(
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    r"C:\Program Files\ClaudeCode",
);

/// The strictest file decides. Claude Code holds messages for a value that it does not know, and in a session
/// that skips permission prompts, unless the user has chosen to accept them.
pub(super) fn admission(env: &Env, session: &Running, permission_mode: Option<&str>) -> Admission {
    let words = session.process.map(Process::command_line).unwrap_or_default();
    let cwd = session.cwd.as_deref().map(PathBuf::from);
    let mut all = own_settings(env, cwd.as_deref(), &words);
    // A repository's files can only tighten it.
    let is_accepted = all.iter().any(|settings| settings["crossSessionInbound"] == "accept");
    all.extend(project_settings(env, cwd));

    let mut choices = all.iter().map(|settings| &settings["crossSessionInbound"]);
    let skips_prompts = || match permission_mode.or_else(|| option(&words, "--permission-mode")) {
        Some(mode) => mode == BYPASS,
        None => {
            words.iter().any(|word| word == "--dangerously-skip-permissions")
                || all.iter().any(|settings| settings["permissions"]["defaultMode"] == BYPASS)
        }
    };
    if choices.any(|choice| !choice.is_null() && choice != "accept") {
        Admission::Nothing
    } else if skips_prompts() && !is_accepted {
        Admission::Feeds
    } else {
        Admission::All
    }
}

/// The user's, their organisation's, and those on the command line.
fn own_settings(env: &Env, cwd: Option<&Path>, words: &[String]) -> Vec<Value> {
    let managed = Path::new(MANAGED);
    let parts =
        managed.join("managed-settings.d").read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let files = [
        root(env).join("settings.json"),
        root(env).join("remote-settings.json"),
        managed.join("managed-settings.json"),
    ];
    let given = option(words, "--settings").map(|text| match text.trim_start().starts_with('{') {
        true => side_file::parse(text),
        false => side_file::json(&cwd.unwrap_or(env.cwd()).join(text)),
    });
    files.into_iter().chain(parts).map(|path| side_file::json(&path)).chain(given).collect()
}

/// The session may have gone into a folder below the one that it was started in.
fn project_settings(env: &Env, cwd: Option<PathBuf>) -> Vec<Value> {
    let starts: Vec<PathBuf> = cwd.into_iter().chain(env.path_var("CLAUDE_PROJECT_DIR")).collect();
    let folders = starts.iter().flat_map(|start| start.ancestors()).map(|dir| dir.join(".claude"));
    let files =
        folders.flat_map(|folder| ["settings.json", "settings.local.json"].map(|name| folder.join(name)));
    files.map(|path| side_file::json(&path)).collect()
}

fn option<'a>(words: &'a [String], name: &str) -> Option<&'a str> {
    let next = words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1].as_str());
    next.or_else(|| words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('=')))
}
