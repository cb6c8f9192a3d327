//! The editor's database names the tools otherwise than transcripts and the CLI do.

use baton_session::{Action, FileChange, FileEdit, SearchTarget};

use crate::read::json::Json;
use crate::tools::{self, patch};

const PATH_KEYS: [&str; 5] = ["path", "file_path", "target_file", "targetFile", "relativeWorkspacePath"];
const FOLDER_KEYS: [&str; 3] = ["path", "target_directory", "targetDirectory"];

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    let present = |keys: &[&'static str]| keys.iter().copied().find(|key| input.has(key));
    let path_key = || present(&PATH_KEYS);
    match name {
        "Shell" | "run_terminal_cmd" | "run_terminal_command_v2" => tools::shell(
            input,
            "command",
            present(&["working_directory", "workingDirectory"]).unwrap_or("cwd"),
        ),
        "Read" | "ReadFile" | "read_file" | "read_file_v2" => tools::read(input, path_key()?),
        "Write" | "write" => tools::write_as(input, path_key()?, present(&["contents", "content"])?),
        // The newest keep the change itself elsewhere.
        "StrReplace" | "search_replace" | "MultiEdit" | "edit_file" | "edit_file_v2" => {
            let replaced = tools::edit(input, path_key()?, ["old_string", "new_string", "replace_all"]);
            replaced.or_else(|| {
                Some(Action::update(input.string(path_key()?)?, patch::hunks(input.text("streamingContent"))))
            })
        }
        "ApplyPatch" | "apply_patch" => patch::parse(input.as_str().unwrap_or(input.text("patch"))),
        "Delete" | "delete_file" => Some(Action::Edit {
            files: vec![FileEdit { path: input.string(path_key()?)?, change: FileChange::Delete }],
        }),
        "Grep" | "grep" | "ripgrep_raw_search" => {
            tools::search(input, SearchTarget::Text, &FOLDER_KEYS, &["glob"])
        }
        "Glob" | "glob_file_search" => {
            tools::search_as(input, SearchTarget::Names, &["glob_pattern", "globPattern"], &FOLDER_KEYS, &[])
        }
        "TodoWrite" | "todo_write" if !input.flag("merge") => tools::plan(input.get("todos"), "content"),
        "Task" | "task_v2" => tools::subagent(input, "description", "prompt"),
        _ => None,
    }
}
