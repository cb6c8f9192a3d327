//! Messages of both generations. 1.x has a role and parts; 2.x has a type, and text or content.

use baton_session::{Content, Image, NoticeKind, Outcome, ToolResult};

use super::{OpenCode, typed};
use crate::Source;
use crate::read::external_output::ExternalOutput;
use crate::read::item::{content, stamped, take_exit_code};
use crate::read::json::Json;
use crate::read::{DecodedItem, request, unknown};

/// Stands on the replies of a copy, whose real model does not travel.
pub(super) const PLACEHOLDER: (&str, &str) = ("baton", "handoff");
pub(super) const EXIT_PHRASE: &str = "Exited with code ";
const EXTERNAL_OUTPUTS: [ExternalOutput; 2] = [
    ExternalOutput { base: "tool-output", folder: "tool-output" },
    ExternalOutput { base: "shell", folder: "shell" },
];

pub(super) struct Message<'a> {
    pub id: &'a str,
    kind: &'a str,
    pub info: Json<'a>,
    parts: Json<'a>,
}

/// The messages of a whole export, or the one that a record of a store is.
pub(super) fn messages(record: Json<'_>) -> impl Iterator<Item = Message<'_>> {
    record.get("messages").items().chain((!record.has("messages")).then_some(record)).map(|message| {
        let info = if message.has("info") { message.get("info") } else { message };
        let has_parts = message.get("parts").items().next().is_some();
        Message {
            id: message.get("id").as_str().unwrap_or(info.text("id")),
            kind: info.get("role").as_str().unwrap_or(message.text("type")),
            parts: if has_parts { message.get("parts") } else { info.get("content") },
            info,
        }
    })
}

pub(super) fn record(record: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    let each = |(index, message): (usize, Message<'_>)| {
        let items = stamped(message.items(source), message.info.get("time").time("created"));
        items.into_iter().map(move |item| DecodedItem { message: index, ..item })
    };
    messages(record).enumerate().flat_map(each).collect()
}

impl<'a> Message<'a> {
    pub fn subagents(&self) -> impl Iterator<Item = String> {
        let child = |part: Json<'_>| {
            part.get("state")
                .get("metadata")
                .first_of(&["sessionId", "sessionID"])
                .as_str()
                .map(str::to_owned)
        };
        self.parts.items().filter_map(child)
    }

    /// Empty unless a model wrote it.
    pub fn model(&self) -> &'a str {
        let model = self.info.get("modelID").as_str().unwrap_or(self.info.get("model").text("id"));
        if self.kind == "assistant" && model != PLACEHOLDER.1 { model } else { "" }
    }

    /// Set if it records that the session moved.
    pub fn left_directory(&self) -> Option<String> {
        self.info.get("previous").get("location").string("directory")
    }

    fn items(&self, source: &Source) -> Vec<DecodedItem> {
        let (info, metadata) = (self.info, self.info.get("metadata"));
        match self.kind {
            // A goal is repeated before each turn, and has a description only where it is set.
            "user" | "synthetic" if metadata.text("source") == "goal" => {
                let is_new = self.kind == "user" || info.has("description");
                Vec::from_iter(typed::goal(info.text("text"), files(info.get("files"))).filter(|_| is_new))
            }
            "synthetic" if metadata.text("source") == "shell" => {
                let text = info.text("text");
                let mut output =
                    request::leading_element(text, "shell").map_or(text, |it| it.1).trim().to_owned();
                take_exit_code(&mut output, EXIT_PHRASE);
                let mut result = ToolResult::new(output.into(), false, metadata.int("exit"));
                if result.exit_code.is_none() {
                    result.outcome = Outcome::Interrupted;
                }
                vec![
                    DecodedItem::notice(NoticeKind::Message, text),
                    DecodedItem::result(metadata.text("shellID"), result),
                ]
            }
            "user" => self.user(),
            "assistant" if info.flag("summary") => {
                let summary = self.texts(|_| true).join("\n");
                self.error().or_else(|| Some(DecodedItem::compaction(&summary))).into_iter().collect()
            }
            "assistant" => {
                self.parts.items().flat_map(|part| assistant_part(part, source)).chain(self.error()).collect()
            }
            "synthetic" => synthetic(&[info.text("text")], files(info.get("files"))),
            "compaction" => vec![DecodedItem::compaction(info.text("summary"))],
            "shell" => {
                let output = info.get("output").as_str().unwrap_or(info.get("output").text("output"));
                vec![DecodedItem::notice(
                    NoticeKind::Shell,
                    format!("$ {}\n{output}", info.text("command")).trim_end(),
                )]
            }
            _ => Vec::new(),
        }
    }

    fn texts(&self, wanted: impl Fn(Json<'_>) -> bool) -> Vec<&'a str> {
        let parts = self.parts.items().filter(|part| part.text("type") == "text" && !part.flag("ignored"));
        parts.filter(|part| wanted(*part)).map(|part| part.text("text")).collect()
    }

    fn user(&self) -> Vec<DecodedItem> {
        let mut typed = self.texts(|part| !part.flag("synthetic"));
        typed.extend(self.info.get("text").as_str());
        // A command that runs as a subtask has no text of its own.
        typed.extend(
            self.parts.items().filter(|part| part.text("type") == "subtask").map(|part| part.text("prompt")),
        );
        let images = [files(self.parts), files(self.info.get("files"))].concat();
        if typed.is_empty() && self.parts.items().any(|part| part.flag("synthetic")) {
            return synthetic(&self.texts(|_| true), images);
        }
        if let Some(command) = typed.first().and_then(|text| typed::built_in_command(text, &images)) {
            return command;
        }
        // Synthetic parts beside a prompt are the files that it mentions, and reminders for the model.
        let unquoted: Vec<String> = typed.into_iter().map(unquote).collect();
        DecodedItem::user_side(&unquoted.iter().map(String::as_str).collect::<Vec<_>>(), images, None)
    }

    fn error(&self) -> Option<DecodedItem> {
        let error = Some(self.info.get("error")).filter(|error| error.exists())?;
        let details = if error.has("data") { error.get("data") } else { error };
        let name = error.first_of(&["name", "type"]).as_str().unwrap_or("error");
        let message = details.get("message").as_str().unwrap_or(name);
        let is_rate_limit =
            details.int("statusCode").or(details.int("status")) == Some(429) || name.contains("quota");
        Some(match name {
            "MessageAbortedError" | "aborted" => DecodedItem::notice(NoticeKind::Interrupted, message),
            _ => DecodedItem::failure(message, is_rate_limit),
        })
    }
}

/// A message from baton or a plugin. The content of a mentioned file never stands alone in one.
fn synthetic(texts: &[&str], images: Vec<Image>) -> Vec<DecodedItem> {
    let is_own = matches!(texts, [text] if text.starts_with("Summarize the task tool output above"));
    let kind = if is_own { NoticeKind::Info } else { NoticeKind::Message };
    let note = DecodedItem::note(texts, &images);
    note.map_or_else(|| DecodedItem::user_side(texts, images, Some(kind)), |note| vec![note])
}

/// `opencode run "two words"` stores its argument in quotes, with inner quotes escaped.
fn unquote(text: &str) -> String {
    let inner = text.trim_end_matches('\n').strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let argument = inner.filter(|inner| inner.contains(' ') && !inner.replace("\\\"", "").contains('"'));
    argument.map_or_else(|| text.to_owned(), |inner| inner.replace("\\\"", "\""))
}

fn assistant_part(part: Json<'_>, source: &Source) -> Vec<DecodedItem> {
    match part.text("type") {
        "text" if !part.flag("ignored") => Vec::from_iter(DecodedItem::reply(part.text("text"))),
        "reasoning" => Vec::from_iter(DecodedItem::reasoning(part.text("text"))),
        "tool" => {
            let field = |keys| part.first_of(keys).as_str().unwrap_or_default();
            let state = part.get("state");
            let words =
                typed::refusal_words(state.get("error")).and_then(|it| request::typed(it, Vec::new()));
            let refused = || {
                let content = format!("{}.", typed::REJECTED).into();
                Some(ToolResult { content, outcome: Outcome::Interrupted, exit_code: None })
            };
            let result = if words.is_some() { refused() } else { result(state, source) };
            // The message that ends a background command names only its shell.
            let id = state.get("metadata").get("shellID").as_str().unwrap_or(field(&["callID", "id"]));
            let call = DecodedItem::call(&OpenCode, id, field(&["tool", "name"]), state.get("input"), result);
            std::iter::once(call).chain(words).collect()
        }
        _ => Vec::new(),
    }
}

fn result(state: Json<'_>, source: &Source) -> Option<ToolResult> {
    let (metadata, error) = (state.get("metadata"), state.get("error"));
    let mut content = match state.text("status") {
        "completed" => content(state.first_of(&["output", "content"]), image),
        "error" => Content::from(error.as_str().unwrap_or(error.text("message")).to_owned()),
        _ => return None,
    };
    content.images.extend(files(state.get("attachments")));
    let has_failed = error.exists() || metadata.int("exit").is_some_and(|code| code != 0);
    let stated = has_failed.then(|| take_exit_code(&mut content.text, EXIT_PHRASE)).flatten();
    let was_aborted = error.text("type") == "aborted"
        || content.text == "Tool execution aborted"
        || (metadata.has("exit")
            && metadata.int("exit").is_none()
            && content.text.contains("User aborted the command"));
    if metadata.flag("truncated") {
        let follow = |output: &ExternalOutput| {
            output
                .follow(source, metadata.text("outputPath"))
                .or_else(|| output.follow_after(source, &content.text, "output saved to"))
        };
        content.text = EXTERNAL_OUTPUTS.iter().find_map(follow).unwrap_or(content.text);
    }
    let mut result = ToolResult::new(content, error.exists(), metadata.int("exit").or(stated));
    if was_aborted {
        result.outcome = Outcome::Interrupted;
    } else if metadata.text("status") == "running" {
        result.outcome = Outcome::Running;
    }
    Some(result)
}

fn files(files: Json<'_>) -> Vec<Image> {
    files.items().filter_map(image).collect()
}

fn image(file: Json<'_>) -> Option<Image> {
    let from_url = Image::from_data_url(file.first_of(&["url", "uri"]).as_str().unwrap_or_default());
    from_url.filter(|image| image.media_type.starts_with("image/")).or_else(|| file.image("mime", "data"))
}

pub(super) fn unknown_kinds(record: Json<'_>) -> Vec<String> {
    const KINDS: &str = "user assistant synthetic system shell compaction idle agent-switched model-switched \
        location-switched text reasoning tool file subtask agent step-start step-finish patch snapshot retry";
    let kinds = messages(record)
        .flat_map(|message| message.parts.items().map(|part| part.text("type")).chain([message.kind]));
    unknown(kinds, KINDS)
}
