use baton_session::{Action, PlanChange, Replacement, SearchTarget};
use serde_json::json;

use crate::read::json::Json;
use crate::tools::{self, Call, call};

const EDIT_KEYS: [&str; 3] = ["old_string", "new_string", "allow_multiple"];

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    const FOLDER: &[&str] = &["dir_path", "path"];
    match name {
        "run_shell_command" => {
            tools::shell(input, "command", if input.has("dir_path") { "dir_path" } else { "directory" })
        }
        "read_file" => {
            let path = input.string("file_path").or(input.string("absolute_path"))?;
            let first_line =
                input.count("start_line").or(input.count("offset").map(|skipped| skipped.saturating_add(1)));
            let through = input
                .count("end_line")
                .map(|last| last.saturating_sub(first_line.unwrap_or(1).saturating_sub(1)));
            Some(Action::Read { path, first_line, lines: through.or(input.count("limit")) })
        }
        "write_file" => tools::write(input, "file_path"),
        "replace" => tools::edit(input, "file_path", EDIT_KEYS),
        "grep_search" | "search_file_content" => {
            tools::search(input, SearchTarget::Text, FOLDER, &["include_pattern", "include"])
        }
        "glob" => tools::search(input, SearchTarget::Names, FOLDER, &[]),
        "write_todos" => tools::plan(input.get("todos"), "description"),
        "invoke_agent" => tools::subagent(input, "agent_name", "prompt"),
        "delegate_to_agent" => tools::subagent(input, "agent_name", "objective"),
        _ => None,
    }
}

pub(super) fn write(action: &Action) -> Option<Vec<Call>> {
    let create =
        |path: &str, content: &str| call("write_file", json!({ "file_path": path, "content": content }));
    let replace =
        |path: &str, each: &[Replacement]| tools::one_by_one("replace", ("file_path", path), EDIT_KEYS, each);
    Some(vec![match action {
        Action::Shell { command, workdir } => {
            call("run_shell_command", json!({ "command": command, "dir_path": workdir }))
        }
        Action::Read { path, first_line, lines } => {
            let last = lines.map(|lines| first_line.unwrap_or(1).saturating_sub(1).saturating_add(lines));
            call("read_file", json!({ "file_path": path, "start_line": first_line, "end_line": last }))
        }
        Action::Edit { files } => return tools::split_edit(files, replace, create),
        Action::Write { path, content } => create(path, content),
        Action::Search { target, pattern, path, include } => {
            let name = if *target == SearchTarget::Text { "grep_search" } else { "glob" };
            call(name, json!({ "pattern": pattern, "dir_path": path, "include_pattern": include }))
        }
        Action::Plan { change: PlanChange::Set { items } } => {
            call("write_todos", json!({ "todos": tools::plan_items(items, "description") }))
        }
        Action::Subagent { prompt, .. } => {
            call("invoke_agent", json!({ "agent_name": "generalist", "prompt": prompt }))
        }
        Action::Plan { .. } | Action::Other => return None,
    }])
}
