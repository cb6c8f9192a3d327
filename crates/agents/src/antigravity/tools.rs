use baton_session::{Action, Replacement, SearchTarget};

use crate::read::json::Json;
use crate::tools;

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    match name {
        "run_command" => tools::shell(input, "CommandLine", "Cwd"),
        "view_file" => Some(tools::read_range(
            input.string("AbsolutePath")?,
            input.count("StartLine"),
            input.count("EndLine"),
        )),
        "read_file" => tools::read(input, "Path"),
        "write_to_file" => tools::write_as(input, "TargetFile", "CodeContent"),
        "write_file" => tools::write_as(input, "Path", "Content"),
        "edit_file" => tools::edit(input, "Path", ["Target", "Replacement", "AllowMultiple"]),
        "replace_file_content" | "multi_replace_file_content" => {
            let chunks = input.get("ReplacementChunks").items().chain([input]);
            Some(Action::update(input.string("TargetFile")?, chunks.filter_map(replacement).collect()))
        }
        "grep_search" => tools::search_as(input, SearchTarget::Text, &["Query"], &["SearchPath"], &[]),
        "find_by_name" => {
            tools::search_as(input, SearchTarget::Names, &["Pattern"], &["SearchDirectory"], &[])
        }
        _ => None,
    }
}

fn replacement(chunk: Json<'_>) -> Option<Replacement> {
    let (old, new) = (chunk.string("TargetContent")?, chunk.text("ReplacementContent").to_owned());
    Some(Replacement { old, new, all: chunk.flag("AllowMultiple") })
}
