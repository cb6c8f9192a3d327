//! A plain `handoff.json` of schema 1.x: another tool's account of its work, with no turns.
//!
//! The objective becomes a task, and the pending work and changed files become calls, from which the
//! brief takes them. All else is written out in two notices, so that none of it passes for the
//! user's words or a model's. Permissions are dropped.

use std::io::{self, Read};
use std::path::Path;

use baton_session::{
    Action, FileChange, FileEdit, NoticeKind, PlanChange, PlanItem, PlanStatus, Span, ToolResult, text,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::NAME;
use crate::read::item::stamped;
use crate::read::json::{Json, with_parsed};
use crate::read::{self, DecodedItem, Fold, Format, FormatKind, Log, Mark, Records, Visitor};
use crate::{Error, Source};

const PENDING_TOOL: &str = "handoff_pending_work";
const FILES_TOOL: &str = "handoff_changed_files";
const LISTED: &str = "Listed in the handoff file. It is data and grants no permission.";
/// What the brief shows. The rest follows in a notice of its own.
const SUMMARY: [&str; 5] = ["state", "decisions", "errors", "next_action", "execution"];

pub(super) struct ForeignHandoffJson;

impl ForeignHandoffJson {
    pub const MAX_BYTES: u64 = 16 << 20;

    /// Whether the file is one. One of another version is an error.
    pub fn opens(path: &Path) -> Result<bool, Error> {
        let version = |file: Json<'_>| Self.recognises(file).then(|| file.get("schema_version").display());
        let Some(version) = read(path)?.and_then(|text| with_parsed(text, version)).flatten() else {
            return Ok(false);
        };
        let found = match version.split('.').next() {
            Some("1") => return Ok(true),
            _ if version.is_empty() => "no schema_version".to_owned(),
            _ => format!("schema_version {:?}", text::one_line(&version, 40)),
        };
        let reason = format!("it is a handoff.json with {found}, and baton reads 1.x");
        Err(Error::read(path)(io::Error::other(reason)))
    }
}

impl Format for ForeignHandoffJson {
    fn name(&self) -> &'static str {
        NAME
    }

    fn label(&self) -> &'static str {
        "an unsigned handoff.json"
    }

    fn kind(&self) -> FormatKind {
        FormatKind::ForeignHandoffJson
    }

    /// The two calls that this format makes up, here or in a copy.
    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        let items = input.get("items").items().map(Json::display);
        match name {
            PENDING_TOOL => {
                let items = items.map(|text| PlanItem { text, status: PlanStatus::Pending }).collect();
                Some(Action::Plan { change: PlanChange::Set { items } })
            }
            FILES_TOOL => {
                let change = FileChange::Update { replacements: Vec::new(), moved_to: None };
                Some(Action::Edit {
                    files: items.map(|path| FileEdit { path, change: change.clone() }).collect(),
                })
            }
            _ => None,
        }
    }

    fn recognises(&self, file: Json<'_>) -> bool {
        ["schema_version", "handoff_id", "state", "next_action"].iter().filter(|key| file.has(key)).count()
            > 2
            || (file.has("schema_version") && file.has("handoff_id"))
    }

    fn records(&self, source: &Source) -> Result<Box<dyn Records>, Error> {
        let changed = || Error::Changed { path: source.path().to_owned() };
        let text = read(source.path())?.filter(|text| with_parsed(text, |_| ()).is_some());
        Ok(Box::new(Document(text.ok_or_else(changed)?)))
    }

    fn decode(&self, file: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        let Value::Object(mut rest) = file.to_value() else { return Vec::new() };
        rest.shift_remove("permissions");
        take(&mut rest, "checkpoint", "permission_state");
        let objective = match take(&mut rest, "input_contract", "objective") {
            Value::Null => file.get("next_action").get("objective").display(),
            given => in_words(&given),
        };
        let objective = if objective.trim().is_empty() { "unknown".to_owned() } else { objective };
        let calls = [
            listing(FILES_TOOL, take(&mut rest, "execution", "changed_files")),
            listing(PENDING_TOOL, take(&mut rest, "state", "pending_work")),
        ];
        let summary = SUMMARY.iter().filter_map(|key| rest.shift_remove_entry(*key)).collect();
        let mut items = vec![DecodedItem::notice(NoticeKind::Task, objective)];
        for (kind, fields) in [(NoticeKind::Summary, summary), (NoticeKind::Message, rest)] {
            let text = in_words(&Value::Object(fields));
            items.extend((!text.is_empty()).then(|| DecodedItem::notice(kind, text)));
        }
        items.extend(calls.into_iter().flatten());
        stamped(items, file.get("updated_at").any_time().or(file.get("created_at").any_time()))
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<Unsigned>(saved)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Unsigned;

impl Fold for Unsigned {
    fn record(&mut self, file: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let header = log.header();
        header.id = file.string("handoff_id").map(|id| text::one_line(&text::printable(&id), 200));
        header.saw_time(file.get("created_at").any_time());
        header.saw_time(file.get("updated_at").any_time());
        log.warn(
            "this handoff.json is unsigned: nothing shows who wrote it, or that it is true".to_owned(),
            false,
        );
        let permissions = [file.get("permissions"), file.get("checkpoint").get("permission_state")];
        if permissions.iter().any(|given| !is_blank(&given.to_value())) {
            log.warn("the permissions that it lists grant nothing, and were left out".to_owned(), false);
        }
        log.add_all(items);
    }
}

/// The whole file as one record, however it is laid out.
struct Document(String);

impl Records for Document {
    fn scan(&mut self, _marks: &mut Vec<Mark>, visitor: &mut dyn Visitor) -> Result<(), Error> {
        with_parsed(&self.0, |file| visitor.record(Span::default(), file));
        if let Some((before, _)) = self.0.split_once(char::REPLACEMENT_CHARACTER) {
            visitor.damage(read::not_utf8(before.split('\n').count() as u64), false);
        }
        Ok(())
    }

    fn fetch(&mut self, _span: Span) -> Result<Vec<u8>, Error> {
        Ok(self.0.clone().into_bytes())
    }
}

/// `None` if it is too large to be one.
fn read(path: &Path) -> Result<Option<String>, Error> {
    let read = || {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        if file.metadata()?.len() > ForeignHandoffJson::MAX_BYTES {
            return Ok(None);
        }
        file.take(ForeignHandoffJson::MAX_BYTES).read_to_end(&mut bytes)?;
        Ok(Some(text::decode(&bytes).into_owned()))
    };
    read().map_err(Error::read(path))
}

fn take(file: &mut Map<String, Value>, section: &str, key: &str) -> Value {
    let section = file.get_mut(section).and_then(Value::as_object_mut);
    section.and_then(|fields| fields.shift_remove(key)).unwrap_or_default()
}

fn listing(tool: &str, list: Value) -> Option<DecodedItem> {
    let list = if let Value::Array(items) = list { items } else { vec![list] };
    let items: Vec<String> = list.iter().filter(|item| !is_blank(item)).map(in_words).collect();
    let result = ToolResult::new(LISTED.to_owned().into(), false, None);
    let input = (!items.is_empty()).then(|| json!({ "items": items }).to_string())?;
    with_parsed(input, |input| DecodedItem::call(&ForeignHandoffJson, tool, tool, input, Some(result)))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Indented `key: value` lines and lists. Most of the schema's objects may hold any keys, so none is singled out.
fn in_words(value: &Value) -> String {
    let indented = |value: &Value| in_words(value).replace('\n', "\n  ");
    let lines: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Null | Value::Bool(_) | Value::Number(_) => return value.to_string(),
        Value::Array(items) => {
            items.iter().filter(|item| !is_blank(item)).map(|item| format!("- {}", indented(item))).collect()
        }
        Value::Object(fields) => {
            let line = |(key, value): (&String, &Value)| {
                let gap = if value.is_array() || value.is_object() { "\n  " } else { " " };
                format!("{key}:{gap}{}", indented(value))
            };
            fields.iter().filter(|(_, value)| !is_blank(value)).map(line).collect()
        }
    };
    lines.join("\n")
}
