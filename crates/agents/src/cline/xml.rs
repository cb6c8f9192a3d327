//! The calls that a model with no tools of its own writes into its text.

use serde_json::{Map, Value};

use crate::read::item::element;

const TOOLS: &str = "execute_command read_file write_to_file replace_in_file apply_diff insert_content \
    search_and_replace edit_file search_files list_files list_code_definition_names codebase_search browser_action \
    web_fetch web_search use_mcp_tool access_mcp_resource load_mcp_documentation fetch_instructions new_task new_rule \
    switch_mode update_todo_list use_skill use_subagents condense summarize_task attempt_completion \
    ask_followup_question plan_mode_respond plan_mode_response act_mode_respond";
/// These arguments may hold their own closing tag.
const FREE_TEXT: [&str; 2] = ["content", "diff"];

pub(super) struct Call<'a> {
    pub before: &'a str,
    pub name: &'a str,
    pub input: Value,
    pub after: &'a str,
}

/// One that was cut short takes the rest of the text.
pub(super) fn first_call(text: &str) -> Option<Call<'_>> {
    text.match_indices('<').find_map(|(at, _)| {
        let (name, rest) =
            opening_tag(&text[at..]).filter(|(name, _)| TOOLS.split(' ').any(|tool| tool == *name))?;
        if !rest.trim_start().starts_with('<') {
            return None;
        }
        let (inside, after) = rest.split_once(&format!("</{name}>")).unwrap_or((rest, ""));
        Some(Call { before: &text[..at], name, input: arguments(inside), after })
    })
}

fn arguments(mut text: &str) -> Value {
    let mut arguments = Map::new();
    while let Some((name, rest)) = opening_tag(text.trim_start()) {
        let closing = format!("</{name}>");
        let split =
            if FREE_TEXT.contains(&name) { rest.rsplit_once(&closing) } else { rest.split_once(&closing) };
        let (value, after) = split.unwrap_or((rest, ""));
        let value = if name == "content" { value.strip_prefix('\n').unwrap_or(value) } else { value.trim() };
        arguments.insert(name.to_owned(), value.into());
        // Roo Code nests the arguments of a call for several files.
        if name == "args" && value.matches("<path>").count() == 1 {
            arguments.insert("path".to_owned(), element(value, "path").into());
        }
        text = after;
    }
    arguments.into()
}

/// The name of the tag that `text` starts with, and the rest.
fn opening_tag(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix('<')?;
    let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    Some((name, rest.strip_prefix('>')?))
}
