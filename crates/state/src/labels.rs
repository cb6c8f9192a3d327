//! The name that a session has chosen, and whether it is private.

use std::collections::HashMap;

use crate::{Database, Env, Error};

/// The format that added the table.
const SINCE: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    pub name: Option<String>,
    pub is_private: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Labels(HashMap<(String, String), Label>);

impl Labels {
    /// Writes nothing.
    pub fn load(env: &Env) -> Result<Self, Error> {
        let Some(database) = Database::open_existing(env)? else { return Ok(Self::default()) };
        let query = "SELECT agent, session_id, name, is_private FROM labels";
        let known = database.rows(SINCE, query, [], |row| {
            Ok(((row.get(0)?, row.get(1)?), Label { name: row.get(2)?, is_private: row.get(3)? }))
        })?;
        Ok(Self(known.into_iter().collect()))
    }

    pub fn of(&self, agent: &str, id: &str) -> Label {
        self.0.get(&(agent.to_owned(), id.to_owned())).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, env: &Env, agent: &str, id: &str, label: Label) -> Result<(), Error> {
        let database = Database::open(env)?;
        database
            .change("REPLACE INTO labels VALUES (?, ?, ?, ?)", (agent, id, &label.name, label.is_private))?;
        self.0.insert((agent.to_owned(), id.to_owned()), label);
        Ok(())
    }
}
