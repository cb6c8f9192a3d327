//! The parts of a response as the screen showed them. Most calls have neither their arguments nor their result here.

use std::collections::HashMap;

use baton_session::{Action, ToolResult, path};
use serde_json::json;

use crate::read::item::texts;
use crate::read::json::Json;
use crate::read::{DecodedItem, unknown};

/// The tools whose work is shown by a group of edits that follows the call.
const EDITING: [&str; 6] =
    ["createFile", "replaceString", "multiReplaceString", "insertEdit", "applyPatch", "editFile"];

pub(super) fn items(response: Json<'_>) -> Vec<DecodedItem> {
    let (mut items, mut said) = (Vec::new(), String::new());
    let end_reply = |said: &mut String, items: &mut Vec<DecodedItem>| {
        items.extend(DecodedItem::reply(std::mem::take(said).trim()));
    };
    for part in response.items().filter(|part| !part.has("subAgentInvocationId")) {
        let item = match part.text("kind") {
            // An edit stands between two parts that are only a fence.
            "" if part.text("value").trim().trim_matches('`').is_empty()
                && part.text("value").contains("```") =>
            {
                None
            }
            "" | "markdownContent" | "markdownVuln" | "inlineReference" => {
                said.push_str(&text(part));
                None
            }
            "thinking" => DecodedItem::reasoning(&texts(part.get("value")).concat()),
            "toolInvocationSerialized" => call(part),
            "textEditGroup" | "notebookEditGroup" => part.get("uri").string("path").map(edit),
            _ => None,
        };
        if let Some(item) = item {
            end_reply(&mut said, &mut items);
            items.push(item);
        }
    }
    end_reply(&mut said, &mut items);
    items
}

/// A reference to a file or a symbol stands in the middle of a sentence.
fn text(part: Json<'_>) -> String {
    let reference = part.get("inlineReference");
    if !reference.exists() {
        return part.get("value").as_str().unwrap_or(part.get("content").text("value")).to_owned();
    }
    let file = reference.get("path").as_str().unwrap_or(reference.get("uri").text("path"));
    let name = part.get("name").as_str().or(reference.get("name").as_str()).or(path::names(file).next_back());
    name.map(|name| format!("`{name}`")).unwrap_or_default()
}

fn call(part: Json<'_>) -> Option<DecodedItem> {
    let (name, details) = (part.text("toolId").trim_start_matches("copilot_"), part.get("toolSpecificData"));
    let message = part.get("invocationMessage");
    let (input, action) = match (command(details), details.string("prompt")) {
        _ if EDITING.contains(&name) => return None,
        (Some(command), _) => {
            (json!({ "command": command }), Action::Shell { command: command.to_owned(), workdir: None })
        }
        (_, Some(prompt)) => (
            json!({ "prompt": prompt }),
            Action::Subagent { description: details.text("description").to_owned(), prompt },
        ),
        _ => (json!({ "description": message.as_str().unwrap_or(message.text("value")) }), Action::Other),
    };
    let output = details.get("terminalCommandOutput").string("text").or(details.string("result"));
    let exit_code = details.get("terminalCommandState").int("exitCode");
    let result =
        output.map_or_else(ToolResult::unrecorded, |text| ToolResult::new(text.into(), false, exit_code));
    Some(DecodedItem::call_as(part.text("toolCallId"), name, input, action, Some(result)))
}

/// Its new text is recorded by position, without the old.
fn edit(path: String) -> DecodedItem {
    let input = json!({ "filePath": path });
    DecodedItem::call_as(
        "",
        "edit_file",
        input,
        Action::update(path, Vec::new()),
        Some(ToolResult::unrecorded()),
    )
}

fn command(details: Json<'_>) -> Option<&str> {
    details.get("commandLine").get("original").as_str().or(details.get("command").as_str())
}

/// The exit codes of each command that was run, the last one first.
pub(super) fn exit_codes(response: Json<'_>) -> HashMap<String, Vec<Option<i64>>> {
    let mut codes: HashMap<String, Vec<_>> = HashMap::new();
    for part in response.items().filter(|part| !part.has("subAgentInvocationId")) {
        let details = part.get("toolSpecificData");
        if let Some(command) = command(details) {
            codes
                .entry(command.to_owned())
                .or_default()
                .push(details.get("terminalCommandState").int("exitCode"));
        }
    }
    codes.values_mut().for_each(|codes| codes.reverse());
    codes
}

pub(super) fn unknown_kinds(response: Json<'_>) -> Vec<String> {
    const KINDS: &str = "markdownContent markdownVuln inlineReference thinking toolInvocationSerialized textEditGroup \
        notebookEditGroup prepareToolInvocation codeblockUri undoStop progressMessage progressTask \
        progressTaskSerialized mcpServersStarting autoModeResolution confirmation elicitation elicitationSerialized \
        command warning treeData workspaceEdit hook";
    unknown(response.items().map(|part| part.text("kind")), KINDS)
}
