//! The name that a session has chosen, and whether it is private.

use std::collections::{HashMap, HashSet};

use crate::{Database, Env, Error};

/// The format that added the table.
const SINCE: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    pub name: Option<String>,
    pub is_private: bool,
}

#[derive(Debug, Default)]
pub struct Labels {
    known: HashMap<(String, String), Label>,
    /// Other processes make hand-offs, so those are looked up each time.
    database: Option<Database>,
}

impl Labels {
    /// Writes nothing.
    pub fn load(env: &Env) -> Result<Self, Error> {
        let Some(database) = Database::open_existing(env)? else { return Ok(Self::default()) };
        let query = "SELECT agent, session_id, name, is_private FROM labels";
        let known = database.rows(SINCE, query, [], |row| {
            Ok(((row.get(0)?, row.get(1)?), Label { name: row.get(2)?, is_private: row.get(3)? }))
        })?;
        Ok(Self { known: known.into_iter().collect(), database: Some(database) })
    }

    /// What the session itself has chosen.
    pub fn of(&self, agent: &str, id: &str) -> Label {
        self.known.get(&(agent.to_owned(), id.to_owned())).cloned().unwrap_or_default()
    }

    /// Whether it has chosen to be private, or is a copy of one that has. It is, if that cannot be told.
    pub fn is_private(&self, agent: &str, id: &str) -> bool {
        if !self.known.values().any(|label| label.is_private) {
            return false;
        }
        let (mut session, mut seen) = ((agent.to_owned(), id.to_owned()), HashSet::new());
        while !self.of(&session.0, &session.1).is_private {
            match self.origin(&session.0, &session.1) {
                Ok(Some(origin)) if seen.insert(origin.clone()) => session = origin,
                Ok(_) => return false,
                Err(_) => break,
            }
        }
        true
    }

    /// The agent and id of the session that this one was handed over from.
    pub fn origin(&self, agent: &str, id: &str) -> Result<Option<(String, String)>, Error> {
        let handoff = self.database.as_ref().map(|database| database.handoff_to(agent, id)).transpose()?;
        Ok(handoff.flatten().map(|handoff| (handoff.source_agent, handoff.source_id)))
    }

    pub fn set(&mut self, env: &Env, agent: &str, id: &str, label: Label) -> Result<(), Error> {
        let database = Database::open(env)?;
        database
            .change("REPLACE INTO labels VALUES (?, ?, ?, ?)", (agent, id, &label.name, label.is_private))?;
        self.known.insert((agent.to_owned(), id.to_owned()), label);
        self.database = Some(database);
        Ok(())
    }
}
