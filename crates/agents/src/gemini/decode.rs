use baton_session::{Content, Image, NoticeKind, Outcome, ToolResult};

use super::Gemini;
use crate::Source;
use crate::read::external_output::ExternalOutput;
use crate::read::item::{element, stamped, take_exit_code, texts};
use crate::read::json::Json;
use crate::read::{DecodedItem, request, unknown};

const EXTERNAL_OUTPUT: ExternalOutput = ExternalOutput { base: "tmp", folder: "tool-outputs" };
/// Goes before a prompt that the CLI would otherwise take for a command and never send.
pub(super) const GUARD: char = '\u{200b}';
/// How the texts begin that the CLI itself gives the model in the user's role.
const INJECTED: [&str; 4] = [
    "<session_context>",
    "<hook_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
];
pub(super) const EXIT_PHRASE: &str = "Exit Code: ";

/// The messages in a record: itself, or those of a whole document or a checkpoint.
pub(super) fn messages(record: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let listed = record.get("messages").items().chain(record.get("$set").get("messages").items());
    listed.chain((record.has("id") && record.has("type")).then_some(record))
}

pub(super) fn record(record: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    // The fold keeps it only where the CLI, and not the user, took a request back.
    if record.has("$rewindTo") {
        let text = "Gemini CLI took the request back with no answer, as it does at its quota";
        return vec![DecodedItem::notice(NoticeKind::Error, text)];
    }
    let each = |(index, message): (usize, Json<'_>)| {
        let items = match message.text("type") {
            "user" => user(message, source),
            "gemini" => model(message, source),
            kind => status(kind, texts(message.get("content")).concat().trim()).into_iter().collect(),
        };
        stamped(items, message.time("timestamp"))
            .into_iter()
            .map(move |item| DecodedItem { message: index, ..item })
    };
    messages(record).enumerate().flat_map(each).collect()
}

fn status(kind: &str, text: &str) -> Option<DecodedItem> {
    match (kind, text) {
        (_, "") => None,
        ("error", _) => Some(DecodedItem::failure(text, false)),
        (_, "Request cancelled.") => Some(DecodedItem::notice(NoticeKind::Interrupted, text)),
        _ => Some(DecodedItem::notice(NoticeKind::Info, text)),
    }
}

fn user(message: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    let parts = message.get("content");
    if parts.items().any(|part| part.has("functionResponse")) {
        let responses =
            parts.items().map(|part| part.get("functionResponse")).filter(|response| response.exists());
        let results =
            responses.map(|response| DecodedItem::result(response.text("id"), result(response, source)));
        return results.chain(texts(parts).into_iter().filter_map(steering)).collect();
    }
    let typed = Some(texts(message.get("displayContent"))).filter(|typed| !typed.is_empty());
    if let Some(command) = typed.as_ref().map(|typed| typed.concat()).filter(|typed| typed.starts_with('/')) {
        let (name, words) = command.split_once(char::is_whitespace).unwrap_or((&command, ""));
        // Anything else is a path, which a prompt can start with.
        if !name[1..].contains('/') {
            let images = parts.items().filter_map(image).collect();
            return request::command(name, words, images, &texts(parts).join("\n"));
        }
    }
    let all = typed.unwrap_or_else(|| texts(parts));
    let first = all.first().map_or("", |text| text.trim());
    if first.ends_with("</state_snapshot>") || first.starts_with("<state_snapshot>") {
        return vec![DecodedItem::compaction(element(first, "state_snapshot").unwrap_or(first))];
    }
    if let Some(item) = steering(first) {
        return vec![item];
    }
    if let Some(text) = shell_command(first) {
        return vec![DecodedItem::notice(NoticeKind::Shell, text)];
    }
    let notice = match first {
        _ if first.starts_with("I ran the following shell command:") => Some(NoticeKind::Shell),
        "Please continue." | "System: Please continue." => Some(NoticeKind::Info),
        _ => None,
    };
    let is_injected = |text: &&str| INJECTED.iter().any(|start| text.trim_start().starts_with(start));
    let before_mentions = all
        .into_iter()
        .take_while(|text| !text.trim_start().starts_with("--- Content from referenced files"));
    let own: Vec<&str> = before_mentions
        .filter(|text| !is_injected(text))
        .map(|text| text.trim_start_matches(GUARD))
        .collect();
    let images: Vec<Image> = parts.items().filter_map(image).collect();
    // A note of baton's has the shape of a prompt. So it is read both ways, and the fold keeps one.
    let note = DecodedItem::note(&own, &images).filter(DecodedItem::speaks_for_baton);
    DecodedItem::user_side(&own, images, notice).into_iter().chain(note).collect()
}

/// Words that were typed during a turn. The end of a background command comes in the same wrapper.
fn steering(text: &str) -> Option<DecodedItem> {
    let words = element(text.strip_prefix("User steering update:")?, "user_input")?.trim();
    match words.starts_with("[Background command") {
        true => Some(DecodedItem::notice(NoticeKind::Message, words)),
        false => request::typed(words, Vec::new()),
    }
}

/// Takes the words that were typed with the rejection of a plan out of its result.
fn take_plan_feedback(result: &mut String) -> Option<DecodedItem> {
    const REJECTED: &str = "Plan rejected.";
    let rest = result.strip_prefix(REJECTED)?.strip_prefix(" User feedback: ")?;
    let (words, rest) = rest.split_at(rest.rfind("\n\nThe plan is stored at:").unwrap_or(rest.len()));
    let prompt = request::typed(words, Vec::new());
    *result = format!("{REJECTED}{rest}");
    prompt
}

fn model(message: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    let parts = message.get("content");
    let thought = |thought: Json<'_>| {
        format!("{}\n{}", thought.text("subject"), thought.text("description")).trim().to_owned()
    };
    let thoughts: Vec<String> = message.get("thoughts").items().map(thought).collect();
    let spoken = parts.one_or_many().filter(|part| !part.flag("thought"));
    let said: String = spoken.map(|part| part.as_str().unwrap_or(part.text("text"))).collect();

    let mut items: Vec<DecodedItem> = DecodedItem::reasoning(&thoughts.join("\n\n")).into_iter().collect();
    items.extend(match said.as_str() {
        "Got it. Thanks for the additional context!" => None,
        _ if said.starts_with("[The previous response was interrupted") => {
            Some(DecodedItem::notice(NoticeKind::Interrupted, said.trim_matches(['[', ']'])))
        }
        _ => DecodedItem::reply(&said),
    });
    if message.get("toolCalls").items().next().is_some() {
        items.extend(message.get("toolCalls").items().flat_map(|recorded| call(recorded, source)));
    } else {
        let calls = parts.items().map(|part| part.get("functionCall")).filter(|call| call.exists());
        items.extend(calls.map(|call| {
            DecodedItem::call(&Gemini, call.text("id"), call.text("name"), call.get("args"), None)
        }));
    }
    items
}

fn call(call: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    let parts = call.get("result").one_or_many();
    let recorded = parts.clone().find_map(|part| match part.get("functionResponse") {
        response if response.exists() => Some(result(response, source)),
        _ => part.as_str().map(|text| ToolResult::new(text.to_owned().into(), false, None)),
    });
    let mut result = recorded.map(|mut result| {
        result.content.images.extend(parts.filter_map(image));
        match call.text("status") {
            "cancelled" => result.outcome = Outcome::Interrupted,
            "error" => result.outcome = Outcome::Failed,
            _ => {}
        }
        result
    });
    let about_plan = result.as_mut().filter(|_| call.text("name") == "exit_plan_mode");
    let words = about_plan.and_then(|result| take_plan_feedback(&mut result.content.text));
    std::iter::once(DecodedItem::call(&Gemini, call.text("id"), call.text("name"), call.get("args"), result))
        .chain(words)
        .collect()
}

fn result(function: Json<'_>, source: &Source) -> ToolResult {
    let response = function.get("response");
    let mut text = Some(response.first_of(&["error", "output"]))
        .filter(|text| text.exists())
        .unwrap_or(response)
        .display();
    if let Some(inner) = text
        .strip_prefix("<untrusted_context>\n")
        .and_then(|rest| rest.strip_suffix("\n</untrusted_context>"))
    {
        text = inner.to_owned();
    }
    if let Some(whole) = external_output_notice(&text)
        .and_then(|line| EXTERNAL_OUTPUT.follow_after(source, line, "output see: "))
    {
        text = whole;
    }
    let exit_code = (function.text("name") == "run_shell_command").then(|| shell_status(&mut text)).flatten();
    let is_running = function.text("name") == "run_shell_command"
        && ["Command is running in background.", "Command moved to background"]
            .iter()
            .any(|it| text.starts_with(it));
    let content = Content { text, images: function.get("parts").items().filter_map(image).collect() };
    let result = ToolResult::new(content, response.get("error").exists(), exit_code);
    ToolResult { outcome: if is_running { Outcome::Running } else { result.outcome }, ..result }
}

/// The CLI's own line about cut output, which is the first or the last. Any other is the tool's text.
fn external_output_notice(text: &str) -> Option<&str> {
    let first = text.lines().find(|line| *line != "<tool_output_masked>");
    let last = text.lines().next_back().filter(|line| line.starts_with("... [Tool output truncated"));
    first.filter(|line| line.starts_with("Output too large.")).or(last)
}

/// A failing command is still a call that succeeded. Its status is among the last lines of the text.
fn shell_status(text: &mut String) -> Option<i64> {
    take_exit_code(text, "Process Group PGID: ");
    if text.starts_with("Output: ") {
        text.drain(.."Output: ".len());
    }
    let in_older_layout =
        |text: &str| text.lines().rev().take(4).find_map(|line| line.strip_prefix(EXIT_PHRASE)?.parse().ok());
    take_exit_code(text, EXIT_PHRASE).or_else(|| in_older_layout(text))
}

fn image(part: Json<'_>) -> Option<Image> {
    part.get("inlineData").image("mimeType", "data")
}

/// A `!` command and its output, in the form that every reader gives them.
fn shell_command(text: &str) -> Option<String> {
    let rest = text.strip_prefix("I ran the following shell command:")?.trim_start().strip_prefix("```sh")?;
    let (command, rest) = rest.split_once("\n```")?;
    let output = rest.split_once("```")?.1.strip_suffix("```")?;
    Some(format!("$ {}\n{}", command.trim(), output.trim()))
}

pub(super) fn unknown_kinds(record: Json<'_>) -> Vec<String> {
    let changes = record.fields().map(|(name, _)| name).filter(|name| name.starts_with('$'));
    let kinds = messages(record).map(|message| message.text("type"));
    unknown(changes.chain(kinds), "$set $patch $rewindTo user gemini info warning error")
}
