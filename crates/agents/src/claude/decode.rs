use baton_session::{Body, Content, Image, NoticeKind, Outcome, ToolResult};

use super::{Claude, background, typed};
use crate::Source;
use crate::read::external_output::ExternalOutput;
use crate::read::item::{content, element, stamped, texts};
use crate::read::json::Json;
use crate::read::{DecodedItem, request, unknown};

const EXTERNAL_OUTPUT: ExternalOutput = ExternalOutput { base: "projects", folder: "tool-results" };
const INTERRUPTION: &str = "[Request interrupted by user";
/// Elements that the CLI or an editor puts beside what was typed or returned.
const INJECTED: [&str; 9] = [
    "system_instruction",
    "browser_instruction",
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-caveat",
    "user-prompt-submit-hook",
    "session-start-hook",
];

pub(super) fn record(record: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    let items = match record.text("type") {
        "user" => user(record, source),
        "assistant" => assistant(record),
        "attachment" => attachment(record.get("attachment")),
        "system" if record.text("subtype") == "local_command" => {
            local(record.text("content")).into_iter().collect()
        }
        _ => return Vec::new(),
    };
    stamped(items, record.time("timestamp"))
}

fn user(record: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    let blocks = record.get("message").get("content");
    let results = blocks.items().filter(|block| block.text("type") == "tool_result");
    let mut items: Vec<DecodedItem> =
        results.flat_map(|block| result(block, record.get("toolUseResult"), source)).collect();
    let has_results = !items.is_empty();
    let mut texts: Vec<&str> =
        texts(blocks).into_iter().map(without_injected).filter(|text| !text.is_empty()).collect();
    let images: Vec<Image> = blocks.items().filter_map(image).collect();
    let first = texts.first().copied().unwrap_or_default();
    let origin = record.get("origin");

    let notice = match origin.text("kind") {
        _ if record.flag("isCompactSummary") => return vec![DecodedItem::compaction(&texts.join("\n"))],
        // baton marks the prompts that it writes as typed, whatever they start with.
        "human" if !record.flag("isMeta") && record.has("batonHandoff") => None,
        "" | "human" => match local(first) {
            Some(item) => {
                if let Some(command) = typed::command(first, &images).filter(|_| !record.flag("isMeta")) {
                    return command;
                }
                items.push(item);
                items.extend(texts.iter().copied().filter_map(background::result));
                return items;
            }
            None if record.flag("isMeta") => match DecodedItem::note(&texts, &images) {
                // The fold keeps it only after a command.
                None => return items.into_iter().chain(request::command_text(&texts.join("\n"))).collect(),
                // The CLI's own records have its version, and hold such things as a project's skills.
                Some(note) if record.has("batonHandoff") || !record.has("version") => return vec![note],
                Some(_) => Some(NoticeKind::Message),
            },
            None if has_results => {
                let generated: Vec<&str> = texts.extract_if(.., |text| typed::is_generated(text)).collect();
                items.extend(DecodedItem::user_side(&generated, Vec::new(), Some(NoticeKind::Info)));
                // An image with no words beside it is the tool's.
                texts.is_empty().then_some(NoticeKind::Info)
            }
            None => {
                if let Some((_, files, words)) = request::leading_element(first, "uploaded_files") {
                    items.push(DecodedItem::notice(NoticeKind::Attachment, files.trim()));
                    texts[0] = words;
                }
                None
            }
        },
        _ => match (origin.text("name"), origin.text("body")) {
            ("", _) | (_, "") => Some(NoticeKind::Message),
            (_, body) if baton_session::frame::unwrap(body).is_some() => {
                return DecodedItem::user_side(&[body], images, Some(NoticeKind::Message));
            }
            (name, body) => {
                return vec![DecodedItem::notice(NoticeKind::Message, format!("From {name}: {body}"))];
            }
        },
    };
    // A subagent is started early with this word, to warm the prompt cache.
    if !(record.flag("isSidechain") && texts == ["Warmup"]) {
        items.extend(DecodedItem::user_side(&texts, images, notice));
    }
    if origin.text("kind") == "task-notification" {
        items.extend(texts.iter().copied().filter_map(background::result));
    }
    items
}

/// Text in the user's role that the CLI wrote itself.
fn local(text: &str) -> Option<DecodedItem> {
    let inner = |tag| element(text, tag).unwrap_or_default().trim();
    let command = || format!("/{} {}", inner("command-name").trim_start_matches('/'), inner("command-args"));
    let joined = |tags: [&'static str; 2]| tags.map(inner).join("\n");
    let starts = |prefix| text.starts_with(prefix);
    let (kind, text) = if starts(INTERRUPTION) {
        (NoticeKind::Interrupted, text.trim_matches(['[', ']']).to_owned())
    } else if starts("<command-message>") || starts("<command-name>") {
        (NoticeKind::Info, command())
    } else if starts("<local-command-") {
        (NoticeKind::Info, joined(["local-command-stdout", "local-command-stderr"]))
    } else if starts("<bash-input>") {
        (NoticeKind::Shell, format!("$ {}", inner("bash-input")))
    } else if starts("<bash-stdout>") || starts("<bash-stderr>") {
        let output = joined(["bash-stdout", "bash-stderr"]);
        // Some runners echo their script, which must not read as the user's next command.
        let heading = if output.trim_start().starts_with("$ ") { "Output:\n" } else { "" };
        (NoticeKind::Shell, format!("{heading}{output}"))
    } else if ["<task-notification>", "<bash-notification>", "<teammate-message", "<cross-session-message"]
        .into_iter()
        .any(starts)
    {
        (NoticeKind::Message, text.to_owned())
    } else if starts("<user-memory-input>") || starts("Caveat: The messages below were generated") {
        (NoticeKind::Info, inner("user-memory-input").to_owned())
    } else if starts("This session is being continued from a previous conversation") {
        return Some(DecodedItem::compaction(text));
    } else {
        return None;
    };
    Some(DecodedItem::notice(kind, text.trim()))
}

/// `text` without the injected elements at its two ends.
fn without_injected(mut text: &str) -> &str {
    while let Some(rest) = INJECTED.iter().find_map(|tag| {
        let inside = text.trim_start().strip_prefix('<')?.strip_prefix(tag)?.strip_prefix('>')?;
        Some(inside.split_once(&format!("</{tag}>"))?.1.trim_start())
    }) {
        text = rest;
    }
    while let Some(rest) = INJECTED.iter().find_map(|tag| {
        let inside = text.trim_end().strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
        Some(inside.rsplit_once(&format!("<{tag}>"))?.0.trim_end())
    }) {
        text = rest;
    }
    text
}

fn result(block: Json<'_>, details: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    let mut content = content(block.get("content"), image);
    if content.text.starts_with("<persisted-output>")
        && let Some(whole) = EXTERNAL_OUTPUT.follow_after(source, &content.text, "saved to: ")
    {
        content.text = whole;
    }
    let own = without_injected(&content.text);
    if !own.is_empty() && own.len() < content.text.len() {
        content.text = own.to_owned();
    }
    let is_error = block.flag("is_error");
    let exit_code = is_error.then(|| take_exit_code(&mut content.text)).flatten();
    let was_refused = is_error && typed::REFUSALS.iter().any(|start| content.text.starts_with(start));
    let words = was_refused.then(|| typed::take_refusal_words(&mut content.text)).flatten();
    let was_stopped = was_refused || content.text.starts_with(INTERRUPTION);
    let ended = background::polled(details, &content);
    let mut result = ToolResult::new(content, is_error, exit_code);
    if details.flag("interrupted") || (is_error && was_stopped) {
        result.outcome = Outcome::Interrupted;
    } else if details.has("backgroundTaskId") {
        result.outcome = Outcome::Running;
    }
    [Some(DecodedItem::result(block.text("tool_use_id"), result)), ended, words]
        .into_iter()
        .flatten()
        .collect()
}

fn take_exit_code(text: &mut String) -> Option<i64> {
    let first_line = text.lines().next()?;
    let code = first_line.strip_prefix("Exit code ")?.parse().ok()?;
    text.drain(..(first_line.len() + 1).min(text.len()));
    Some(code)
}

fn assistant(record: Json<'_>) -> Vec<DecodedItem> {
    let message = record.get("message");
    let blocks = message.get("content");
    if record.flag("isApiErrorMessage") || message.text("model") == "<synthetic>" {
        let text = texts(blocks).join("\n");
        let is_rate_limit = record.text("error") == "rate_limit" || record.int("apiErrorStatus") == Some(429);
        let is_filler = text == "No response requested.";
        return if is_filler { Vec::new() } else { vec![DecodedItem::failure(&text, is_rate_limit)] };
    }
    let item = |block: Json<'_>| match block.text("type") {
        "thinking" => DecodedItem::reasoning(block.text("thinking")),
        "tool_use" | "server_tool_use" | "mcp_tool_use" => {
            Some(DecodedItem::call(&Claude, block.text("id"), block.text("name"), block.get("input"), None))
        }
        kind if kind.ends_with("_tool_result") => {
            let result = ToolResult::new(block.get("content").display().into(), block.flag("is_error"), None);
            Some(DecodedItem::result(block.text("tool_use_id"), result))
        }
        _ => DecodedItem::reply(block.as_str().unwrap_or(block.text("text")))
            .filter(|_| block.text("text") != "(no content)"),
    };
    blocks.one_or_many().filter_map(item).collect()
}

fn attachment(attachment: Json<'_>) -> Vec<DecodedItem> {
    match attachment.text("type") {
        "queued_command" => {
            let prompt = attachment.get("prompt");
            let texts: Vec<&str> = texts(prompt).into_iter().map(without_injected).collect();
            let is_users = matches!(attachment.get("origin").text("kind"), "" | "human")
                && matches!(attachment.text("commandMode"), "" | "prompt")
                && !attachment.flag("isMeta");
            let images: Vec<Image> = prompt.items().filter_map(image).collect();
            if let Some(command) =
                texts.first().filter(|_| is_users).and_then(|it| typed::command(it, &images))
            {
                return command;
            }
            let is_typed = is_users && texts.first().is_none_or(|text| local(text).is_none());
            let mut items =
                DecodedItem::user_side(&texts, images, (!is_typed).then_some(NoticeKind::Message));
            if matches!(attachment.get("origin").text("kind"), "" | "task-notification") {
                items.extend(texts.iter().copied().filter_map(background::result));
            }
            items
        }
        "file" => {
            let file = attachment.get("content").get("file");
            let text = format!("{}\n{}", attachment.text("filename"), file.text("content")).trim().to_owned();
            let content = Content { text, images: file.image("type", "base64").into_iter().collect() };
            vec![Body::Notice { notice: NoticeKind::Attachment, content }.into()]
        }
        _ => Vec::new(),
    }
}

fn image(block: Json<'_>) -> Option<Image> {
    block.get("source").image("media_type", "data")
}

pub(super) fn unknown_kinds(record: Json<'_>) -> Vec<String> {
    const RECORDS: &str = "user assistant attachment system summary progress relocated ai-title custom-title \
        agent-name agent-color agent-setting tag pr-link last-prompt mode permission-mode queue-operation tools-used \
        call-started cost-state atis-latch worktree-state file-history-snapshot file-history-delta api-request \
        api-request-shape api-request-blob api-request-route";
    const BLOCKS: &str = "text image thinking redacted_thinking tool_use server_tool_use mcp_tool_use";
    let blocks = record.get("message").get("content").items().map(|block| block.text("type"));
    let blocks = blocks.filter(|kind| !kind.ends_with("tool_result") && record.has("uuid"));
    [unknown([record.text("type")], RECORDS), unknown(blocks, BLOCKS)].concat()
}
