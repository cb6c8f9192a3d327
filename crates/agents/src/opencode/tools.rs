use baton_session::{Action, PlanChange, Replacement, SearchTarget, ToolCall, path};
use serde_json::json;

use super::Version;
use crate::read::json::Json;
use crate::tools::{self, Call, call, patch};

const EDIT_KEYS: [&str; 3] = ["oldString", "newString", "replaceAll"];

pub(super) fn read(name: &str, input: Json<'_>) -> Option<Action> {
    let path = if input.has("filePath") { "filePath" } else { "path" };
    match name {
        "bash" | "shell" => tools::shell(input, "command", "workdir"),
        "read" => tools::read(input, path),
        "write" => tools::write(input, path),
        "edit" | "multiedit" => tools::edit(input, path, EDIT_KEYS),
        "apply_patch" | "patch" => patch::parse(input.text("patchText")),
        "grep" => tools::search(input, SearchTarget::Text, &["path"], &["include", "glob"]),
        "glob" if !input.has("dir_path") => tools::search(input, SearchTarget::Names, &["path"], &[]),
        "todowrite" => tools::plan(input.get("todos"), "content"),
        "task" | "subagent" => tools::subagent(input, "description", "prompt"),
        _ => None,
    }
}

/// An MCP tool is `SERVER_TOOL`, or `tools.SERVER.TOOL(…)` in the code that 2.x executes.
pub(super) fn mcp_servers(call: &ToolCall) -> Vec<&str> {
    match call.name.as_str() {
        "apply_patch" | "plan_enter" | "plan_exit" | "lsp_diagnostics" | "lsp_hover" => Vec::new(),
        "execute" => {
            let code = call.input["code"].as_str().unwrap_or_default();
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            let server = |(at, prefix): (usize, &str)| {
                let (server, rest) = code[at + prefix.len()..].split_once(|c| !is_word(c))?;
                let is_call = code[at + prefix.len() + server.len()..].starts_with('.')
                    && rest.trim_start_matches(is_word).starts_with('(');
                (is_call && !code[..at].ends_with(is_word)).then_some(server)
            };
            code.match_indices("tools.").filter_map(server).collect()
        }
        name => tools::server_in(name, "", "_"),
    }
}

pub(super) fn write(action: &Action, version: Version, cwd: &str) -> Option<Vec<Call>> {
    let (shell, path_key, subagent, agent_key) = match version {
        Version::One => ("bash", "filePath", "task", "subagent_type"),
        Version::Two => ("shell", "path", "subagent", "agent"),
    };
    let absolute = |path: &str| path::absolute(Some(cwd), path);
    let create =
        |path: &str, content: &str| call("write", json!({ path_key: absolute(path), "content": content }));
    let replace = |path: &str, each: &[Replacement]| {
        tools::one_by_one("edit", (path_key, &absolute(path)), EDIT_KEYS, each)
    };
    Some(vec![match action {
        Action::Shell { command, workdir } => call(shell, json!({ "command": command, "workdir": workdir })),
        Action::Read { path, first_line, lines } => {
            call("read", json!({ path_key: absolute(path), "offset": first_line, "limit": lines }))
        }
        Action::Edit { files } => return tools::split_edit(files, replace, create),
        Action::Write { path, content } => create(path, content),
        Action::Search { target, pattern, path, include } => {
            let name = if *target == SearchTarget::Text { "grep" } else { "glob" };
            call(name, json!({ "pattern": pattern, "path": path, "include": include }))
        }
        Action::Plan { change: PlanChange::Set { items } } => {
            let mut todos = tools::plan_items(items, "content");
            todos.iter_mut().for_each(|todo| todo["priority"] = "medium".into());
            call("todowrite", json!({ "todos": todos }))
        }
        Action::Subagent { description, prompt } => {
            call(subagent, json!({ "description": description, "prompt": prompt, agent_key: "general" }))
        }
        Action::Plan { .. } | Action::Other => return None,
    }])
}
