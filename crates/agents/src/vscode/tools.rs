use baton_session::{Action, FileChange, FileEdit, Replacement, SearchTarget};

use crate::read::json::Json;
use crate::tools::{self, patch};

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    match name {
        "run_in_terminal" => tools::shell(input, "command", "cwd"),
        "read_file" => Some(tools::read_range(
            input.string("filePath")?,
            input.count("startLine"),
            input.count("endLine"),
        )),
        "create_file" => tools::write(input, "filePath"),
        "replace_string_in_file" => Some(Action::Edit { files: vec![replacement(input)?] }),
        "multi_replace_string_in_file" => Some(Action::Edit {
            files: input.get("replacements").items().map(replacement).collect::<Option<_>>()?,
        }),
        "insert_edit_into_file" => Some(Action::update(input.string("filePath")?, Vec::new())),
        "apply_patch" => patch::parse(input.text("input")),
        "grep_search" => tools::search_as(input, SearchTarget::Text, &["query"], &[], &["includePattern"]),
        "file_search" => tools::search_as(input, SearchTarget::Names, &["query"], &[], &[]),
        "manage_todo_list" => tools::plan(input.get("todoList"), "title"),
        "runSubagent" => tools::subagent(input, "description", "prompt"),
        _ => None,
    }
}

fn replacement(edit: Json<'_>) -> Option<FileEdit> {
    let (old, new) = (edit.text("oldString").to_owned(), edit.text("newString").to_owned());
    let change =
        FileChange::Update { replacements: vec![Replacement { old, new, all: false }], moved_to: None };
    Some(FileEdit { path: edit.string("filePath")?, change })
}
