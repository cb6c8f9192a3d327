//! The MCP entry. Fields that the user added to it, such as an approval, outlast an update.

use serde_json::Value;

use super::EditRefusal;
use super::document::Document;
use super::launch::{self, Launch};
use crate::Agent;

pub(super) const NAME: &str = "baton";

#[derive(Clone, Debug)]
pub(crate) struct Server {
    pub agent: Agent,
    /// The keys that lead to the table of servers.
    pub table: &'static [&'static str],
    /// All but the variables. The program is in `command`, and its arguments there or in `args`.
    pub fields: Value,
    pub variables_key: &'static str,
    pub variables: Vec<(String, String)>,
    /// The places of what the agent itself has noted of baton in this file, which goes with the entry.
    pub notes: Vec<Vec<String>>,
}

impl Server {
    /// The shape that most agents share.
    pub fn usual(agent: Agent, table: &'static [&'static str], launch: &Launch) -> Self {
        let fields =
            serde_json::json!({ "command": launch.program, "args": Launch::arguments("mcp", agent) });
        Self {
            agent,
            table,
            fields,
            variables_key: "env",
            variables: launch.variables.clone(),
            notes: Vec::new(),
        }
    }

    /// The program that the entry runs, if it is there and is baton's.
    pub(super) fn program(&self, document: &Document) -> Option<String> {
        let entry = document.get(&self.place(&[]))?;
        let is_pinned = launch::XDG.iter().all(|name| entry[self.variables_key][name].is_string());
        Launch::program_in(&words(entry), is_pinned, "mcp", self.agent)
    }

    pub(super) fn add(&self, document: &mut Document) -> Result<(), EditRefusal> {
        let variables =
            self.variables.iter().map(|(name, value)| (name.as_str(), Value::from(value.as_str())));
        let Some(entry) = document.get(&self.place(&[])).cloned() else {
            let mut entry = self.fields.clone();
            entry[self.variables_key] = variables.collect();
            return document.set(&self.place(&[]), &entry);
        };
        if self.program(document).is_none() {
            return Err(EditRefusal::Foreign(format!("the MCP server named {NAME}")));
        }
        let arguments = Launch::arguments("mcp", self.agent);
        let flags: Vec<String> = words(&entry).into_iter().skip_while(|word| *word != arguments[0]).collect();
        for (key, value) in self.fields.as_object().into_iter().flatten() {
            let mut value = value.clone();
            // Flags that the user put after baton's own stay.
            if let Some(list) = value.as_array_mut() {
                list.extend(flags.iter().skip(arguments.len()).map(|flag| Value::from(flag.as_str())));
            }
            if ["command", "args"].contains(&key.as_str()) || entry.get(key).is_none() {
                document.set(&self.place(&[key]), &value)?;
            }
        }
        for name in launch::pinnable() {
            let place = self.place(&[self.variables_key, name]);
            match variables.clone().find(|(pinned, _)| *pinned == name) {
                Some((_, value)) => document.set(&place, &value)?,
                None => document.remove(&place)?,
            }
        }
        Ok(())
    }

    pub(super) fn remove(&self, document: &mut Document) -> Result<(), EditRefusal> {
        if self.program(document).is_some() {
            document.remove(&self.place(&[]))?;
            document.prune(self.table)?;
            for place in &self.notes {
                let place: Vec<&str> = place.iter().map(String::as_str).collect();
                document.remove(&place)?;
                document.prune(&place[..place.len() - 1])?;
            }
        }
        Ok(())
    }

    fn place<'a>(&self, below: &[&'a str]) -> Vec<&'a str> {
        [self.table, &[NAME], below].concat()
    }
}

fn words(entry: &Value) -> Vec<String> {
    let fields = [&entry["command"], &entry["args"]].into_iter();
    let items = fields.flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
    items.filter_map(|item| item.as_str().map(str::to_owned)).collect()
}
