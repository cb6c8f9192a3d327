//! The name that a session has chosen, and whether it is private.

use std::collections::{HashMap, HashSet};

use baton_session::SessionKey;

use crate::{Database, Env, Error};

/// The format that added the table `origins`.
const ORIGINS_SINCE: u32 = 9;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionLabel {
    pub name: Option<String>,
    pub is_private: bool,
}

#[derive(Debug, Default)]
pub struct Labels {
    known: HashMap<SessionKey, SessionLabel>,
    /// Other processes make handoffs, so those are looked up each time.
    database: Option<Database>,
}

impl Labels {
    /// Writes nothing.
    pub fn load(env: &Env) -> Result<Self, Error> {
        let Some(database) = Database::open_existing(env)? else { return Ok(Self::default()) };
        let query = "SELECT agent, session_id, name, is_private FROM labels";
        let known = database.rows(query, [], |row| {
            Ok((
                SessionKey { agent: row.get(0)?, id: row.get(1)? },
                SessionLabel { name: row.get(2)?, is_private: row.get(3)? },
            ))
        })?;
        Ok(Self { known: known.into_iter().collect(), database: Some(database) })
    }

    /// What the session itself has chosen.
    pub fn of(&self, agent: &str, id: &str) -> SessionLabel {
        self.known.get(&SessionKey::new(agent, id)).cloned().unwrap_or_default()
    }

    /// The sessions that have chosen to be private.
    pub fn private(&self) -> impl Iterator<Item = &SessionKey> {
        self.known.iter().filter(|(_, label)| label.is_private).map(|(key, _)| key)
    }

    /// Whether a session has chosen to be private, or is recorded as made from one that has. If the
    /// database cannot be read, the session counts as private.
    pub fn is_private(&self, agent: &str, id: &str) -> bool {
        if self.private().next().is_none() {
            return false;
        }
        let (mut waiting, mut seen) = (vec![SessionKey::new(agent, id)], HashSet::new());
        while let Some(key @ SessionKey { agent, id }) = &waiting.pop() {
            match self.origins(agent, id) {
                Ok(_) if self.of(agent, id).is_private => return true,
                Ok(origins) if seen.insert(key.clone()) => waiting.extend(origins),
                Ok(_) => {}
                Err(_) => return true,
            }
        }
        false
    }

    /// The sessions that this one is recorded as made from.
    pub fn origins(&self, agent: &str, id: &str) -> Result<Vec<SessionKey>, Error> {
        let Some(database) = &self.database else { return Ok(Vec::new()) };
        let query = "SELECT origin_agent, origin_id FROM origins WHERE agent = ? AND session_id = ?";
        let mut origins = database.rows_since(ORIGINS_SINCE, query, [agent, id], |row| {
            Ok(SessionKey { agent: row.get(0)?, id: row.get(1)? })
        })?;
        origins.extend(
            database
                .handoff_to(agent, id)?
                .map(|handoff| SessionKey::new(handoff.source_agent, handoff.source_id)),
        );
        Ok(origins)
    }

    pub fn record_origin(env: &Env, session: &SessionKey, origin: &SessionKey) -> Result<(), Error> {
        let values = [&session.agent, &session.id, &origin.agent, &origin.id];
        Database::open(env)?.change("REPLACE INTO origins VALUES (?, ?, ?, ?)", values)
    }

    pub fn set(&mut self, env: &Env, agent: &str, id: &str, label: SessionLabel) -> Result<(), Error> {
        let database = Database::open(env)?;
        database
            .change("REPLACE INTO labels VALUES (?, ?, ?, ?)", (agent, id, &label.name, label.is_private))?;
        self.known.insert(SessionKey::new(agent, id), label);
        self.database = Some(database);
        Ok(())
    }
}
