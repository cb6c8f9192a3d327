//! One message to a line, or an array of them, with the field names that such logs tend to use.

use baton_session::{Action, NoticeKind, ToolResult};
use jiff::Timestamp;

use super::{InOrder, LABEL, NAME};
use crate::Source;
use crate::read::item::stamped;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, FormatKind, LogKind};

pub(super) struct JsonLog;

impl Format for JsonLog {
    fn name(&self) -> &'static str {
        NAME
    }

    fn label(&self) -> &'static str {
        LABEL
    }

    fn kind(&self) -> FormatKind {
        FormatKind::Log(LogKind::Json)
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        messages(record)
            .map(Message::new)
            .any(|message| matches!(message.class(), Class::User | Class::Assistant))
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        messages(record).flat_map(|record| stamped(Message::new(record).items(), time(record))).collect()
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<InOrder>(saved)
    }
}

fn messages(record: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    if record.get("messages").is_array() { record.get("messages") } else { record }.one_or_many()
}

fn time(record: Json<'_>) -> Option<Timestamp> {
    given_time(record)?.any_time()
}

fn given_time(record: Json<'_>) -> Option<Json<'_>> {
    let times =
        [record, record.get("message")].map(|holder| holder.first_of(&["ts", "timestamp", "created_at"]));
    times.into_iter().find(|time| !time.display().is_empty())
}

/// The first of a record's times that cannot be read.
pub(super) fn unreadable_time(record: Json<'_>) -> Option<String> {
    messages(record).filter_map(given_time).find(|time| time.any_time().is_none()).map(Json::display)
}

enum Class {
    User,
    Assistant,
    Reasoning,
    Call,
    Result,
    Other,
}

/// A record and the objects that it may wrap its message in.
struct Message<'a>([Json<'a>; 5]);

impl<'a> Message<'a> {
    fn new(record: Json<'a>) -> Self {
        let payload = record.get("payload");
        Self([record, record.get("message"), payload, payload.get("message"), record.get("item")])
    }

    fn field(&self, keys: &[&str]) -> Json<'a> {
        let values = self.0.map(|holder| holder.first_of(keys));
        values.into_iter().find(|value| value.exists()).unwrap_or(values[0])
    }

    fn class(&self) -> Class {
        let words = |keys| {
            self.0.map(|holder| holder.first_of(keys).as_str().unwrap_or_default().trim().to_lowercase())
        };
        let (kinds, roles) = (words(&["kind", "type"]), words(&["role", "speaker", "class"]));
        let kind_has = |parts: &[&str]| kinds.iter().any(|kind| parts.iter().any(|part| kind.contains(part)));
        let is = |names: &[&str]| roles.iter().chain(&kinds[..1]).any(|word| names.contains(&word.as_str()));
        if kind_has(&["tool", "function_call"]) || is(&["tool", "function"]) {
            if kind_has(&["use", "call"]) && !kind_has(&["result", "output"]) {
                Class::Call
            } else {
                Class::Result
            }
        } else if kind_has(&["reason", "think"]) || is(&["thought"]) {
            Class::Reasoning
        } else if is(&["user", "human"]) {
            Class::User
        } else if is(&["assistant", "ai", "model", "agent"]) {
            Class::Assistant
        } else {
            Class::Other
        }
    }

    fn items(&self) -> Vec<DecodedItem> {
        let body = self.field(&["text", "content", "parts", "output", "items"]);
        let body = if body.exists() {
            body
        } else {
            self.0
                .map(|holder| holder.get("message"))
                .into_iter()
                .find(|text| text.as_str().is_some())
                .unwrap_or(body)
        };
        let text = text_of(body);
        let id = self.field(&["tool_call_id", "call_id", "tool_use_id"]).as_str().unwrap_or_default();
        let name = self.field(&["name", "tool"]).as_str().unwrap_or("tool");

        let mut items: Vec<DecodedItem> = body.items().filter_map(thinking).collect();
        match self.class() {
            Class::User => items.extend(DecodedItem::user_side(&[&text], Vec::new(), None)),
            Class::Assistant => items.extend(DecodedItem::reply(&text)),
            Class::Reasoning => items.extend(DecodedItem::reasoning(&text)),
            Class::Call => match self.field(&["arguments", "input", "args"]) {
                arguments if arguments.exists() => {
                    items.push(DecodedItem::encoded_call(&JsonLog, id, name, arguments))
                }
                _ => items.push(DecodedItem::call_as(id, name, text.into(), Action::Other, None)),
            },
            Class::Result => items.push(DecodedItem::result(id, ToolResult::new(text.into(), false, None))),
            Class::Other => {
                items.extend(DecodedItem::user_side(&[&text], Vec::new(), Some(NoticeKind::Info)))
            }
        }
        items.extend(body.items().chain(self.field(&["tool_calls"]).items()).filter_map(tool_block));
        items
    }
}

fn text_of(body: Json<'_>) -> String {
    let part = |block: Json<'_>| match block.as_str() {
        Some(text) => Some(text.to_owned()),
        None if block.text("type").contains("tool") || block.text("type").contains("think") => None,
        None => Some(block.first_of(&["text", "content"])).filter(|inner| inner.exists()).map(text_of),
    };
    body.one_or_many().filter_map(part).collect::<Vec<_>>().join("\n")
}

fn thinking(block: Json<'_>) -> Option<DecodedItem> {
    DecodedItem::reasoning(
        block.first_of(&["thinking", "text"]).as_str().filter(|_| block.text("type").contains("think"))?,
    )
}

/// A call or a result as the Anthropic and OpenAI APIs write them.
fn tool_block(block: Json<'_>) -> Option<DecodedItem> {
    let function = block.get("function");
    match block.text("type") {
        "tool_use" => Some(DecodedItem::encoded_call(
            &JsonLog,
            block.text("id"),
            block.text("name"),
            block.get("input"),
        )),
        "tool_result" => {
            let result = ToolResult::new(text_of(block.get("content")).into(), block.flag("is_error"), None);
            Some(DecodedItem::result(block.text("tool_use_id"), result))
        }
        _ => function.exists().then(|| {
            DecodedItem::encoded_call(
                &JsonLog,
                block.text("id"),
                function.text("name"),
                function.get("arguments"),
            )
        }),
    }
}
