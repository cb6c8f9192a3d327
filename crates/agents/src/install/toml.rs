//! Edits TOML, so that the lines which are not edited keep their bytes.

use serde_json::Value;
use toml_edit::{Decor, DocumentMut, Item, Table};

use super::EditRefusal;

pub(super) fn parse(text: &str) -> Result<Value, EditRefusal> {
    let table: toml::Table =
        text.parse().map_err(|error: toml::de::Error| invalid(text, error.span(), error.message()))?;
    serde_json::to_value(table).map_err(|error| invalid(text, None, &error.to_string()))
}

/// Sets `key` in the table at `parent`, or with no value removes it.
pub(super) fn edit(
    text: &str,
    parent: &[&str],
    key: &str,
    value: Option<&Value>,
) -> Result<String, EditRefusal> {
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| invalid(text, error.span(), error.message()))?;
    let before = document.to_string();
    let container = parent.iter().try_fold(document.as_item_mut(), |item, key| item.get_mut(key));
    let is_inline = container.as_ref().is_some_and(|item| item.is_inline_table());
    let table = container.and_then(Item::as_table_like_mut);
    let table = table.ok_or_else(|| EditRefusal::Shape { place: parent.join("."), expected: "a table" })?;
    let mut comments = String::new();
    match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
        (Some(value), Some(old)) => {
            let decor = old.decor().clone();
            *old = inline(value);
            *old.decor_mut() = decor;
        }
        (Some(value), None) => {
            table.insert(key, if is_inline { Item::Value(inline(value)) } else { item(value) });
        }
        (None, _) => {
            comments = table.key(key).map(|key| comments_in(key.leaf_decor())).unwrap_or_default();
            comments.extend(table.remove(key).as_ref().map(comments_above));
        }
    }
    let after = document.to_string();
    let spliced = splice(text, &before, &after, &comments);
    Ok(if parse(&spliced).ok() == Some(parse(&after)?) { spliced } else { after + &comments })
}

/// To the parser, a comment belongs to the table below it. It is the user's, and often about what is above.
fn comments_above(item: &Item) -> String {
    let Some(table) = item.as_table() else { return String::new() };
    table.iter().fold(comments_in(table.decor()), |all, (_, item)| all + &comments_above(item))
}

fn comments_in(decor: &Decor) -> String {
    let text = decor.prefix().and_then(|prefix| prefix.as_str()).filter(|text| text.contains('#'));
    text.map(|text| format!("{}\n", text.trim_end())).unwrap_or_default()
}

/// The parser's output has other line endings than `original`, and gathers dotted keys. So only the
/// lines that differ between `before` and `after` are taken from it, and `kept` goes with them.
fn splice(original: &str, before: &str, after: &str, kept: &str) -> String {
    let newline = if original.contains("\r\n") { "\r\n" } else { "\n" };
    let lines: Vec<&str> = original.split_inclusive('\n').collect();
    let (before, after): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let head = before.iter().zip(&after).take_while(|(old, new)| old == new).count().min(lines.len());
    let tails = before[head..].iter().rev().zip(after[head..].iter().rev());
    let tail = tails.take_while(|(old, new)| old == new).count().min(lines.len() - head);
    let mut text = lines[..head].concat();
    for line in kept.lines().chain(after[head..after.len() - tail].iter().copied()) {
        if !text.is_empty() && !text.ends_with('\n') {
            text += newline;
        }
        text.extend([line, newline]);
    }
    text + &lines[lines.len() - tail..].concat()
}

fn item(value: &Value) -> Item {
    let Value::Object(fields) = value else { return Item::Value(inline(value)) };
    let mut table: Table = fields.iter().map(|(key, value)| (key, item(value))).collect();
    table.set_implicit(true);
    Item::Table(table)
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(inline).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, inline(value))).collect(),
        Value::Number(_) | Value::Null => value.as_i64().unwrap_or_default().into(),
    }
}

fn invalid(text: &str, span: Option<std::ops::Range<usize>>, message: &str) -> EditRefusal {
    let line = span.and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count() + 1);
    let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
    EditRefusal::Syntax { language: "TOML", reason: format!("{place}{message}") }
}
