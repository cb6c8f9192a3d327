//! What the sender adds to a `handoff.json`, by flag or in a file.

use std::io;
use std::path::Path;

use baton_session::text::{decode_exactly, one_line, printable};
use serde_json::{Map, Value};

use super::schema::{Decision, NextAction};
use super::{Error, UNKNOWN};

const MAX_BYTES: u64 = 1 << 20;
const BECAUSE: &str = " because ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Additions {
    pub(super) decisions: Vec<Decision>,
    /// The schema gives a blocker no particular keys.
    pub(super) blockers: Vec<Map<String, Value>>,
    pub(super) next_action: Option<NextAction>,
}

impl Additions {
    pub fn from_file(path: &Path) -> Result<Self, Error> {
        let text = read(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
        let value =
            serde_json::from_str(&text).map_err(|source| Error::Syntax { path: path.to_owned(), source })?;
        Self::parse(&Field { key: String::new(), value: &value }).map_err(|(key, problem)| {
            let key = if key.is_empty() { ".".to_owned() } else { one_line(&printable(&key), 100) };
            Error::Invalid { path: path.to_owned(), key, problem }
        })
    }

    /// `DECISION`, or `DECISION because REASON`. Here and below, blank text adds nothing.
    pub fn add_decision(&mut self, text: &str) {
        let text = text.trim();
        let parts = text.split_once(BECAUSE).filter(|(decision, _)| !decision.ends_with(" not"));
        let (decision, reason) =
            parts.map_or((text, UNKNOWN), |(what, why)| (what.trim_end_matches([',', ' ']), why.trim()));
        if !text.is_empty() {
            self.decisions.push(Decision {
                decision: decision.to_owned(),
                reason: reason.to_owned(),
                timestamp: None,
            });
        }
    }

    pub fn add_blocker(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.blockers.push(Map::from_iter([("blocker".to_owned(), text.trim().into())]));
        }
    }

    /// Takes the place of a file's next action, with that one's reason and conditions.
    pub fn set_next_action(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.next_action =
                Some(NextAction { objective: text.trim().to_owned(), ..NextAction::default() });
        }
    }

    /// Visits every string that the sender wrote.
    pub fn edit_text(&mut self, edit: &mut dyn FnMut(&mut String)) {
        for Decision { decision, reason, timestamp } in &mut self.decisions {
            [decision, reason].into_iter().chain(timestamp).for_each(&mut *edit);
        }
        self.blockers.iter_mut().for_each(|blocker| edit_fields(blocker, edit));
        if let Some(NextAction { objective, reason, preconditions, required_capabilities, verification }) =
            &mut self.next_action
        {
            let lists = [preconditions, required_capabilities, verification].into_iter().flatten();
            std::iter::once(objective).chain(reason).chain(lists).for_each(edit);
        }
    }

    fn parse(file: &Field<'_>) -> Result<Self, Invalid> {
        file.only(&["decisions", "blockers", "next_action", "state"], "an object")?;
        let (mut additions, state, next) = (Self::default(), file.get("state"), file.get("next_action"));
        if !state.value.is_null() {
            state.only(&["blockers"], "an object")?;
        }
        for item in file.get("decisions").items() {
            if item.value.is_string() {
                additions.add_decision(&item.text()?);
                continue;
            }
            item.only(&["decision", "reason", "timestamp"], TEXT_OR_OBJECT)?;
            additions.decisions.push(Decision {
                decision: item.get("decision").text()?,
                reason: item.get("reason").optional()?.unwrap_or_else(|| UNKNOWN.to_owned()),
                timestamp: item.get("timestamp").optional()?,
            });
        }
        for item in [file.get("blockers"), state.get("blockers")].iter().flat_map(Field::items) {
            match item.value {
                Value::String(_) => additions.add_blocker(&item.text()?),
                Value::Object(fields) if fields.is_empty() => return Err((item.key, "is empty".to_owned())),
                Value::Object(fields) => additions.blockers.push(fields.clone()),
                _ => return Err(item.must_be(TEXT_OR_OBJECT)),
            }
        }
        match next.value {
            Value::Null => {}
            Value::String(text) => additions.set_next_action(text),
            _ => additions.next_action = Some(next_action(&next)?),
        }
        Ok(additions)
    }
}

fn next_action(next: &Field<'_>) -> Result<NextAction, Invalid> {
    let permissions = next.get("required_permissions");
    if !permissions.items().is_empty() {
        return Err((permissions.key, "cannot be sent: no permission travels with a bundle".to_owned()));
    }
    let keys = [
        "objective",
        "reason",
        "preconditions",
        "required_capabilities",
        "required_permissions",
        "verification",
    ];
    next.only(&keys, TEXT_OR_OBJECT)?;
    let list = |key| next.get(key).items().iter().map(Field::text).collect::<Result<_, _>>();
    Ok(NextAction {
        objective: next.get("objective").text()?,
        reason: next.get("reason").optional()?,
        preconditions: list("preconditions")?,
        required_capabilities: list("required_capabilities")?,
        verification: list("verification")?,
    })
}

fn read(path: &Path) -> io::Result<String> {
    let bytes = baton_os::fs::read_at_most(path, MAX_BYTES)?;
    Ok(decode_exactly(&bytes)?.into_owned())
}

fn edit_fields(fields: &mut Map<String, Value>, edit: &mut dyn FnMut(&mut String)) {
    for (mut key, mut value) in std::mem::take(fields) {
        edit(&mut key);
        edit_value(&key, &mut value, edit);
        fields.insert(key, value);
    }
}

fn edit_value(key: &str, value: &mut Value, edit: &mut dyn FnMut(&mut String)) {
    match value {
        // With its key, which may be all that shows it to be a secret.
        Value::String(text) => {
            let label = format!("{key}: ");
            text.insert_str(0, &label);
            edit(text);
            *text = text.strip_prefix(&label).unwrap_or(text).to_owned();
        }
        Value::Array(items) => items.iter_mut().for_each(|item| edit_value(key, item, edit)),
        Value::Object(fields) => edit_fields(fields, edit),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

const TEXT_OR_OBJECT: &str = "a string or an object";

/// A key, and what is wrong with it.
type Invalid = (String, String);

/// A value, and the way to it for an error.
struct Field<'a> {
    key: String,
    value: &'a Value,
}

impl Field<'_> {
    fn get(&self, name: &str) -> Self {
        let key = if self.key.is_empty() { name.to_owned() } else { format!("{}.{name}", self.key) };
        Self { key, value: &self.value[name] }
    }

    /// One value counts as a list of one.
    fn items(&self) -> Vec<Self> {
        match self.value {
            Value::Null => Vec::new(),
            Value::Array(items) => (0..)
                .zip(items)
                .map(|(index, value)| Self { key: format!("{}[{index}]", self.key), value })
                .collect(),
            value => vec![Self { key: self.key.clone(), value }],
        }
    }

    fn only(&self, known: &[&str], expected: &str) -> Result<(), Invalid> {
        let fields = self.value.as_object().ok_or_else(|| self.must_be(expected))?;
        match fields.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err((self.get(key).key, format!("is not a known key; use {}", known.join(", ")))),
            None => Ok(()),
        }
    }

    fn optional(&self) -> Result<Option<String>, Invalid> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            _ => Err(self.must_be("a string")),
        }
    }

    fn text(&self) -> Result<String, Invalid> {
        self.optional()?.ok_or_else(|| (self.key.clone(), "is missing or empty".to_owned()))
    }

    fn must_be(&self, expected: &str) -> Invalid {
        (self.key.clone(), format!("must be {expected}"))
    }
}
