use baton_session::{Action, Replacement, SearchTarget};
use serde_json::{Value, json};

use crate::read::json::Json;
use crate::tools::{self, Call, call};

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    match name {
        "bash" | "powershell" => tools::shell(input, "command", "workdir"),
        "read" => tools::read(input, "path"),
        "write" => tools::write(input, "path"),
        "edit" => tools::edit(input, "path", ["oldText", "newText", "replaceAll"]),
        "grep" => tools::search(input, SearchTarget::Text, &["path"], &["glob"]),
        "find" => tools::search(input, SearchTarget::Names, &["path"], &[]),
        _ => None,
    }
}

/// Pi's own search tools are off by default, so a search goes through the shell.
pub(super) fn write(action: &Action, cwd: &str) -> Option<Vec<Call>> {
    let create = |path: &str, content: &str| call("write", json!({ "path": path, "content": content }));
    let replace = |path: &str, each: &[Replacement]| {
        let edits: Vec<Value> =
            each.iter().map(|edit| json!({ "oldText": edit.old, "newText": edit.new })).collect();
        vec![call("edit", json!({ "path": path, "edits": edits }))]
    };
    Some(vec![match action {
        Action::Shell { command, workdir } => {
            call("bash", json!({ "command": tools::in_directory(command, workdir.as_deref(), cwd) }))
        }
        Action::Read { path, first_line, lines } => {
            call("read", json!({ "path": path, "offset": first_line, "limit": lines }))
        }
        Action::Edit { files } => return tools::split_edit(files, replace, create),
        Action::Write { path, content } => create(path, content),
        Action::Search { .. } => call("bash", json!({ "command": tools::as_command(action)? })),
        Action::Plan { .. } | Action::Subagent { .. } | Action::Other => return None,
    }])
}
