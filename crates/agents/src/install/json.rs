//! Edits JSON through its concrete syntax tree, so that what is not edited keeps its bytes.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::errors::ParseError;
use serde_json::Value;

use super::{EditRefusal, Syntax};

/// A noncharacter, which stands for the `\u` of a lone surrogate while a file is parsed.
const MASK: &str = "\u{fdd0}";

pub(super) fn parse(text: &str, syntax: Syntax) -> Result<Value, EditRefusal> {
    // A file is empty for a moment while its agent rewrites it.
    if text.trim().is_empty() {
        let reason = "it is empty; write {} in it, or delete it".to_owned();
        return Err(EditRefusal::Syntax { language: "JSON", reason });
    }
    let value: Value = jsonc_parser::parse_to_serde_value(&mask(text), &options(syntax)).map_err(invalid)?;
    Some(value).filter(Value::is_object).ok_or_else(|| shape(&[]))
}

/// Sets `key` in the object or list at `parent`, or with no value removes it.
pub(super) fn edit(
    text: &str,
    syntax: Syntax,
    parent: &[&str],
    key: &str,
    value: Option<&Value>,
) -> Result<String, EditRefusal> {
    let root = CstRootNode::parse(&mask(text), &options(syntax)).map_err(invalid)?;
    let container = find(&root, parent)?;
    if let Some(object) = container.as_object() {
        match (property(&object, key)?, value) {
            (Some(property), Some(value)) => property.set_value(input(value)),
            (Some(property), None) => property.remove(),
            (None, Some(value)) => drop(object.append(key, input(value))),
            (None, None) => {}
        }
    } else {
        let (list, index) = container.as_array().zip(key.parse().ok()).ok_or_else(|| shape(parent))?;
        if let Some(item) = list.elements().into_iter().nth(index) {
            item.remove();
        }
        if let Some(value) = value {
            list.insert(index, input(value));
        }
    }
    Ok(if text.contains(MASK) { root.to_string() } else { root.to_string().replace(MASK, "\\u") })
}

pub(super) fn has_comment(text: &str, syntax: Syntax, place: &[&str]) -> Result<bool, EditRefusal> {
    let root = CstRootNode::parse(&mask(text), &options(syntax)).map_err(invalid)?;
    Ok(find(&root, place)?.children().iter().any(CstNode::is_comment))
}

/// JavaScript writes lone surrogates wherever it cut a string in half, and the parser refuses them.
fn mask(text: &str) -> String {
    let (mut masked, mut replaced) = (text.to_owned(), text.to_owned());
    if !text.contains(MASK) {
        crate::read::json::replace_lone_surrogates(&mut replaced);
        for (at, _) in replaced.rmatch_indices("\\ufffd").filter(|(at, it)| !text[*at..].starts_with(it)) {
            masked.replace_range(at..at + "\\u".len(), MASK);
        }
    }
    masked
}

fn find(root: &CstRootNode, place: &[&str]) -> Result<CstNode, EditRefusal> {
    let mut node = root.value();
    for key in place {
        node = match node.as_ref().and_then(CstNode::as_object) {
            Some(object) => property(&object, key)?.and_then(|property| property.value()),
            None => node.and_then(|node| node.as_array()?.elements().into_iter().nth(key.parse().ok()?)),
        };
    }
    node.ok_or_else(|| shape(place))
}

/// Readers differ on which of two counts.
fn property(object: &CstObject, key: &str) -> Result<Option<CstObjectProp>, EditRefusal> {
    let name = |property: &CstObjectProp| property.name()?.decoded_value().ok();
    let mut found = object.properties().into_iter().filter(|property| name(property).as_deref() == Some(key));
    let first = found.next();
    if found.next().is_some() { Err(EditRefusal::Duplicate(key.to_owned())) } else { Ok(first) }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn options(syntax: Syntax) -> ParseOptions {
    ParseOptions {
        allow_comments: syntax != Syntax::Json,
        allow_trailing_commas: syntax == Syntax::Jsonc,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

fn invalid(error: ParseError) -> EditRefusal {
    EditRefusal::Syntax {
        language: "JSON",
        reason: format!("line {}: {}", error.line_display(), error.kind()),
    }
}

fn shape(place: &[&str]) -> EditRefusal {
    let place = if place.is_empty() { "its top level".to_owned() } else { place.join(".") };
    EditRefusal::Shape { place, expected: "an object" }
}
