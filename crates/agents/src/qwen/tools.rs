use baton_session::{Action, PlanChange, Replacement, SearchTarget};
use serde_json::json;

use crate::read::json::Json;
use crate::tools::{self, Call, call};

const EDIT_KEYS: [&str; 3] = ["old_string", "new_string", "replace_all"];

/// The tools that it still shares with Gemini CLI are read by that agent's table.
pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    match name {
        "edit" => tools::edit(input, "file_path", EDIT_KEYS),
        "grep_search" => tools::search(input, SearchTarget::Text, &["path"], &["glob"]),
        "glob" => tools::search(input, SearchTarget::Names, &["path"], &[]),
        "todo_write" => tools::plan(input.get("todos"), "content"),
        "agent" | "task" => tools::subagent(input, "description", "prompt"),
        _ => None,
    }
}

pub(super) fn write(action: &Action) -> Option<Vec<Call>> {
    let create =
        |path: &str, content: &str| call("write_file", json!({ "file_path": path, "content": content }));
    let replace =
        |path: &str, each: &[Replacement]| tools::one_by_one("edit", ("file_path", path), EDIT_KEYS, each);
    Some(vec![match action {
        Action::Shell { command, workdir } => {
            call("run_shell_command", json!({ "command": command, "directory": workdir }))
        }
        Action::Read { path, first_line, lines } => {
            let skipped = first_line.map(|first| first.saturating_sub(1));
            call("read_file", json!({ "file_path": path, "offset": skipped, "limit": lines }))
        }
        Action::Edit { files } => return tools::split_edit(files, replace, create),
        Action::Write { path, content } => create(path, content),
        Action::Search { target, pattern, path, include } => {
            let name = if *target == SearchTarget::Text { "grep_search" } else { "glob" };
            call(name, json!({ "pattern": pattern, "path": path, "glob": include }))
        }
        Action::Plan { change: PlanChange::Set { items } } => {
            let mut todos = tools::plan_items(tools::not_cancelled(items), "content");
            (1..).zip(&mut todos).for_each(|(number, todo)| todo["id"] = format!("{number}").into());
            call("todo_write", json!({ "todos": todos }))
        }
        Action::Subagent { description, prompt } => call(
            "agent",
            json!({ "subagent_type": "general-purpose", "description": description, "prompt": prompt }),
        ),
        Action::Plan { .. } | Action::Other => return None,
    }])
}
