//! One way to read and edit settings, whichever language they are in.

use baton_session::text::mark_len;
use serde_json::Value;

use super::set_aside::SetAside;
use super::{EditRefusal, Syntax, json, toml};

/// A file being edited. A place in it is a list of keys, in which a list's item goes by its index.
pub(super) struct Document<'a> {
    syntax: Syntax,
    /// The byte order mark that the file starts with, if any. It is written back.
    mark: String,
    text: String,
    value: Value,
    set_aside: SetAside<'a>,
}

impl<'a> Document<'a> {
    /// With a `section`, only what is under that top-level key may be read or changed.
    pub fn new(syntax: Syntax, text: Option<&'a str>, section: Option<&str>) -> Result<Self, EditRefusal> {
        let text = text.unwrap_or(if syntax == Syntax::Toml { "" } else { "{}\n" });
        let (mark, whole) = text.split_at(mark_len(text.as_bytes()));
        let (text, set_aside) = match section.filter(|_| syntax != Syntax::Toml) {
            Some(section) => SetAside::take(whole, section),
            None => (whole.to_owned(), SetAside::default()),
        };
        // An error names a line of the whole file.
        let value = parse(syntax, &text).map_err(|error| parse(syntax, whole).err().unwrap_or(error))?;
        Ok(Self { syntax, mark: mark.to_owned(), text, value, set_aside })
    }

    pub fn into_text(self) -> String {
        self.set_aside.put_back(self.mark + &self.text)
    }

    pub fn into_value(self) -> Value {
        self.value
    }

    pub fn get(&self, place: &[&str]) -> Option<&Value> {
        place.iter().try_fold(&self.value, |value, key| match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => value.get(key),
        })
    }

    /// Makes the objects on the way. The index after a list's last appends to it.
    pub fn set(&mut self, place: &[&str], value: &Value) -> Result<(), EditRefusal> {
        if self.get(place) == Some(value) {
            return Ok(());
        }
        let depth = (0..place.len()).rfind(|depth| self.get(&place[..*depth]).is_some()).unwrap_or(0);
        let is_index = place[depth].parse::<usize>().is_ok();
        if !self.get(&place[..depth]).is_some_and(|it| it.is_object() || (is_index && it.is_array())) {
            let expected = if self.syntax == Syntax::Toml { "a table" } else { "an object" };
            return Err(EditRefusal::Shape { place: place[..depth].join("."), expected });
        }
        let wrap = |inner, key: &&str| Value::from_iter([(*key, inner)]);
        let value = place[depth + 1..].iter().rev().fold(value.clone(), wrap);
        self.edit(&place[..depth], place[depth], Some(&value))
    }

    pub fn remove(&mut self, place: &[&str]) -> Result<(), EditRefusal> {
        match place.split_last().filter(|_| self.get(place).is_some()) {
            Some((key, parent)) => self.edit(parent, key, None),
            None => Ok(()),
        }
    }

    /// Removes the list or object at `place` if it is empty, and so on upwards.
    pub fn prune(&mut self, place: &[&str]) -> Result<(), EditRefusal> {
        for depth in (1..=place.len()).rev() {
            let place = &place[..depth];
            let is_empty = match self.get(place) {
                Some(Value::Array(items)) => items.is_empty(),
                Some(Value::Object(fields)) => fields.is_empty(),
                _ => false,
            };
            if is_empty && self.syntax != Syntax::Toml && !json::has_comment(&self.text, self.syntax, place)?
            {
                self.remove(place)?;
            }
        }
        Ok(())
    }

    fn edit(&mut self, parent: &[&str], key: &str, value: Option<&Value>) -> Result<(), EditRefusal> {
        let edited = match self.syntax {
            Syntax::Toml => toml::edit(&self.text, parent, key, value)?,
            syntax => json::edit(&self.text, syntax, parent, key, value)?,
        };
        self.value = parse(self.syntax, &edited)?;
        self.text = edited;
        Ok(())
    }
}

fn parse(syntax: Syntax, text: &str) -> Result<Value, EditRefusal> {
    if syntax == Syntax::Toml { toml::parse(text) } else { json::parse(text, syntax) }
}
