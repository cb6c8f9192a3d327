use baton_session::{Action, PlanChange, PlanStatus, Replacement, SearchTarget, path};
use serde_json::json;

use crate::read::json::Json;
use crate::tools::{self, Call, call};

const EDIT_KEYS: [&str; 3] = ["old_string", "new_string", "replace_all"];

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    let plan = |change| Some(Action::Plan { change });
    match name {
        "Bash" | "PowerShell" => tools::shell(input, "command", "workdir"),
        "Read" => tools::read(input, "file_path"),
        "Write" => tools::write(input, "file_path"),
        "Edit" | "MultiEdit" => tools::edit(input, "file_path", EDIT_KEYS),
        // It names a cell and not the old text, so only its path has a neutral form.
        "NotebookEdit" => Some(Action::update(input.string("notebook_path")?, Vec::new())),
        "Grep" => tools::search(input, SearchTarget::Text, &["path"], &["glob", "include"]),
        "Glob" => tools::search(input, SearchTarget::Names, &["path"], &[]),
        "TodoWrite" => tools::plan(input.get("todos"), "content"),
        "TaskCreate" => plan(PlanChange::Add { text: input.string("subject")? }),
        "TaskUpdate" => plan(PlanChange::Update {
            id: input.get("taskId").display(),
            text: input.string("subject"),
            status: input.get("status").as_str().map(PlanStatus::parse),
        }),
        "Agent" | "Task" => tools::subagent(input, "description", "prompt"),
        _ => None,
    }
}

/// Claude Code's file tools take absolute paths only.
pub(super) fn write(action: &Action, cwd: &str) -> Option<Vec<Call>> {
    let absolute = |path: &str| path::absolute(Some(cwd), path);
    let create =
        |path: &str, content: &str| call("Write", json!({ "file_path": absolute(path), "content": content }));
    let replace = |path: &str, each: &[Replacement]| {
        tools::one_by_one("Edit", ("file_path", &absolute(path)), EDIT_KEYS, each)
    };
    Some(vec![match action {
        Action::Shell { command, workdir } => {
            call("Bash", json!({ "command": tools::in_directory(command, workdir.as_deref(), cwd) }))
        }
        Action::Read { path, first_line, lines } => {
            call("Read", json!({ "file_path": absolute(path), "offset": first_line, "limit": lines }))
        }
        Action::Edit { files } => return tools::split_edit(files, replace, create),
        Action::Write { path, content } => create(path, content),
        Action::Search { target: SearchTarget::Text, pattern, path, include } => {
            call("Grep", json!({ "pattern": pattern, "path": path, "glob": include }))
        }
        Action::Search { target: SearchTarget::Names, pattern, path, .. } => {
            call("Glob", json!({ "pattern": pattern, "path": path }))
        }
        Action::Plan { change: PlanChange::Set { items } } => {
            let mut todos = tools::plan_items(tools::not_cancelled(items), "content");
            todos.iter_mut().for_each(|todo| todo["activeForm"] = todo["content"].clone());
            call("TodoWrite", json!({ "todos": todos }))
        }
        Action::Subagent { description, prompt } => {
            call("Agent", json!({ "description": description, "prompt": prompt }))
        }
        Action::Plan { .. } | Action::Other => return None,
    }])
}
