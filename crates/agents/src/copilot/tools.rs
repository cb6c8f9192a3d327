use baton_session::{Action, Replacement, SearchTarget};
use serde_json::json;

use crate::read::json::Json;
use crate::tools::{self, Call, call, patch};

const EDIT_KEYS: [&str; 3] = ["old_str", "new_str", "replace_all"];
/// Ends a range of lines at the end of the file.
const LAST_LINE: i64 = -1;

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    match name {
        "bash" | "powershell" => tools::shell(input, "command", "workdir"),
        "view" => {
            let mut range = input.get("view_range").items().map(Json::as_count);
            let first = range.next().flatten();
            Some(tools::read_range(input.string("path")?, first, range.next().flatten()))
        }
        "create" => tools::write_as(input, "path", "file_text"),
        "edit" | "str_replace" => tools::edit(input, "path", EDIT_KEYS),
        // Older releases have one tool for those.
        "str_replace_editor" if input.text("command") != name => read(input.text("command"), input),
        "apply_patch" => patch::parse(input.as_str().unwrap_or(input.text("input"))),
        "grep" | "rg" => tools::search(input, SearchTarget::Text, &["paths", "path"], &["glob"]),
        "glob" => tools::search(input, SearchTarget::Names, &["paths", "path"], &[]),
        "task" => tools::subagent(input, "description", "prompt"),
        _ => None,
    }
}

pub(super) fn write(action: &Action, cwd: &str) -> Option<Vec<Call>> {
    let create = |path: &str, content: &str| call("create", json!({ "path": path, "file_text": content }));
    let replace =
        |path: &str, each: &[Replacement]| tools::one_by_one("edit", ("path", path), EDIT_KEYS, each);
    Some(vec![match action {
        Action::Shell { command, workdir } => {
            call("bash", json!({ "command": tools::in_directory(command, workdir.as_deref(), cwd) }))
        }
        Action::Read { path, first_line, lines } => {
            let first = first_line.unwrap_or(1);
            let last =
                lines.map_or(json!(LAST_LINE), |lines| json!(first.saturating_sub(1).saturating_add(lines)));
            call(
                "view",
                json!({ "path": path, "view_range": first_line.or(*lines).map(|_| json!([first, last])) }),
            )
        }
        Action::Edit { files } => return tools::split_edit(files, replace, create),
        Action::Write { path, content } => create(path, content),
        Action::Search { target, pattern, path, include } => {
            let name = if *target == SearchTarget::Text { "grep" } else { "glob" };
            call(name, json!({ "pattern": pattern, "paths": path, "glob": include }))
        }
        Action::Subagent { description, prompt } => call(
            "task",
            json!({ "agent_type": "general-purpose", "description": description, "prompt": prompt }),
        ),
        Action::Plan { .. } | Action::Other => return None,
    }])
}
