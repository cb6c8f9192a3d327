use baton_session::{Action, Replacement, SearchTarget};

use crate::read::json::Json;
use crate::tools::{self, patch};

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    match name {
        "execute_command" => tools::shell(input, "command", "cwd"),
        "read_file" => tools::read(input, "path"),
        "write_to_file" => tools::write(input, "path"),
        "replace_in_file" | "apply_diff" => {
            Some(Action::update(input.string("path")?, replacements(input.text("diff"))))
        }
        "insert_content" | "search_and_replace" => Some(Action::update(input.string("path")?, Vec::new())),
        "apply_patch" => patch::parse(input.text("input")),
        "search_files" => {
            tools::search_as(input, SearchTarget::Text, &["regex"], &["path"], &["file_pattern"])
        }
        "editor" if input.get("old_text").exists() => {
            tools::edit(input, "path", ["old_text", "new_text", "replace_all"])
        }
        "editor" if input.get("insert_line").exists() => {
            Some(Action::update(input.string("path")?, Vec::new()))
        }
        "editor" => tools::write_as(input, "path", "new_text"),
        "spawn_agent" => tools::subagent(input, "description", "task"),
        _ => None,
    }
}

/// One item of a call of `tool` that is a batch.
pub(super) fn batch_item(tool: &str, item: Json<'_>) -> Option<Action> {
    let text = |key: &str| item.as_str().map(str::to_owned).or(item.string(key));
    Some(match tool {
        "run_commands" if !item.has("args") => Action::Shell { command: text("command")?, workdir: None },
        "read_files" => tools::read_range(text("path")?, item.count("start_line"), item.count("end_line")),
        "search_codebase" => {
            Action::Search { target: SearchTarget::Text, pattern: text("query")?, path: None, include: None }
        }
        _ => return None,
    })
}

/// Each block is a line that ends in `SEARCH`, the old text, `=======`, the new, and a line that ends in `REPLACE`.
fn replacements(diff: &str) -> Vec<Replacement> {
    let is_mark = |line: &str, word: &str| {
        line.strip_suffix(word).is_some_and(|signs| {
            signs.len() > 3 && signs.trim_end().trim_matches(['-', '<', '+', '>']).is_empty()
        })
    };
    let lines: Vec<&str> = diff.lines().collect();
    let block = |lines: &[&str]| {
        let lines = lines.split(|line| is_mark(line, "REPLACE")).next()?;
        // Roo Code puts a line number before the old text.
        let lines = if lines.first()?.starts_with(":start_line:") {
            lines.splitn(2, |it| *it == "-------").nth(1)?
        } else {
            lines
        };
        let (old, new) = lines.split_at(lines.iter().position(|line| *line == "=======")?);
        Some(Replacement { old: old.join("\n"), new: new[1..].join("\n"), all: false })
    };
    lines.split(|line| is_mark(line, "SEARCH")).skip(1).filter_map(block).collect()
}
