//! The hosts that this one is linked with, and what each may see.

use std::path::Path;

use rusqlite::types::Type;
use serde::{Deserialize, Serialize};

use crate::{Database, Error};

/// The format that added the table.
const SINCE: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// Its public key, as 64 hex digits.
    pub id: String,
    /// A label, never an identity.
    pub name: String,
    /// Random, and new each time that it is linked. Nothing from an earlier pairing holds in a later one.
    pub pairing: String,
    pub grants: Grants,
}

/// What this host lets another do. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grants {
    /// Sessions started in or below these directories are visible, unless they are private.
    pub projects: Vec<String>,
    /// Its messages may start a turn in an idle session.
    pub wake: bool,
    /// The agents whose past sessions it may read. They are named, so that a later release shares no more.
    pub history: Vec<String>,
    /// How many days back it may read. `None` is all.
    pub lookback_days: Option<u32>,
    /// History includes prompts and tool output.
    pub full_history: bool,
}

impl Grants {
    /// A session with no known directory is covered only by `/`.
    pub fn covers(&self, cwd: Option<&str>) -> bool {
        let is_under = |project: &String| cwd.is_some_and(|cwd| Path::new(cwd).starts_with(project));
        self.projects.iter().any(|project| project == "/" || is_under(project))
    }
}

impl Database {
    pub fn hosts(&self) -> Result<Vec<Host>, Error> {
        if self.version()? < SINCE {
            return Ok(Vec::new());
        }
        let host = |row: &rusqlite::Row<'_>| {
            let grants = serde_json::from_str(&row.get::<_, String>(3)?)
                .map_err(|error| rusqlite::Error::FromSqlConversionFailure(3, Type::Text, error.into()))?;
            Ok(Host { id: row.get(0)?, name: row.get(1)?, pairing: row.get(2)?, grants })
        };
        let query = "SELECT id, name, pairing, grants FROM hosts ORDER BY name, id";
        let hosts = self.connection.prepare(query).and_then(|mut rows| rows.query_map([], host)?.collect());
        hosts.map_err(|source| self.error(source))
    }

    pub fn host(&self, id: &str) -> Result<Option<Host>, Error> {
        Ok(self.hosts()?.into_iter().find(|host| host.id == id))
    }

    pub fn put_host(&self, Host { id, name, pairing, grants }: &Host) -> Result<(), Error> {
        let statement = "REPLACE INTO hosts (id, name, pairing, grants) VALUES (?, ?, ?, ?)";
        let grants = serde_json::json!(grants).to_string();
        self.connection
            .execute(statement, [id, name, pairing, &grants])
            .map(drop)
            .map_err(|source| self.error(source))
    }
}
