//! `globalStorage/state.vscdb`: the key `composerData:<id>` lists a session's messages, and each of those is under
//! `bubbleId:<id>:<message>`. The file can be gigabytes, and no other key of it is read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use baton_session::text::fingerprint;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};
use serde_json::{Value, json};

use super::{Cursor, HEADER};
use crate::read::rows::Rows;
use crate::read::{FilesById, editors, sqlite};
use crate::{Discovery, Error, Source, lenient_json};

pub(super) const PART: &str = "editor";
/// A session's row can stay as it is while a reply is written, so its last message is looked at too.
const SESSIONS: &str = "
    WITH session AS MATERIALIZED (
        SELECT substr(key, length('composerData:') + 1) AS id, octet_length(value) AS size, json_extract(
            CAST(value AS TEXT), '$.lastUpdatedAt', '$.createdAt', '$.fullConversationHeadersOnly[#-1].bubbleId',
            '$.conversation[0].type', '$.workspaceIdentifier.uri.fsPath', '$.subagentInfo.parentComposerId', '$.name'
        ) AS fields
        FROM cursorDiskKV
        WHERE key > 'composerData:' AND key < 'composerData;' AND json_valid(CAST(value AS TEXT))
    )
    SELECT id, fields, size || ' ' || ifnull(octet_length(last.value), 0),
           CASE WHEN json_valid(CAST(last.value AS TEXT)) THEN CAST(last.value AS TEXT) ->> 'createdAt' END
    FROM session LEFT JOIN cursorDiskKV last ON last.key = 'bubbleId:' || id || ':' || (fields ->> 2)";

pub(super) fn discover(user: &Arc<Path>, found: &mut Discovery) {
    let Some(file) = found.file(user.join("globalStorage/state.vscdb")) else { return };
    let workspaces = Arc::new(OnceLock::new());
    let source = |row: &Row<'_>| {
        let [id, fields, sizes, last_time] =
            [0, 1, 2, 3].map(|column| sqlite::bytes(row, column).unwrap_or_default());
        let stamp = fingerprint(&(&fields, sizes));
        let fields = lenient_json(&fields).unwrap_or_default();
        let times = [0, 1].map(|index| Timestamp::from_millisecond(fields[index].as_i64()?).ok());
        let last_time = String::from_utf8_lossy(&last_time).parse().ok();
        let is_draft = fields[2].is_null() && fields[3].is_null();
        Ok((!is_draft).then(|| Source {
            part: Some(PART.to_owned()),
            cwd: fields[4].as_str().map(str::to_owned),
            parent: fields[5].as_str().map(str::to_owned),
            is_resumable: false,
            modified: times.into_iter().chain([last_time]).flatten().max().unwrap_or(file.stat.modified()),
            stamp,
            store_files: Some(Arc::clone(&workspaces)),
            ..Source::new(&Cursor, Some(user), &String::from_utf8_lossy(&id), file.path.clone())
        }))
    };
    let sessions =
        sqlite::read(&file.path, |connection| match connection.table_exists(None, "cursorDiskKV")? {
            true => connection.prepare(SESSIONS)?.query_map([], source)?.collect(),
            false => Ok(Vec::new()),
        });
    match sessions {
        Ok(sessions) => found.sources.extend(sessions.into_iter().flatten()),
        Err(error) => found.warn(&error),
    }
}

pub(super) struct Session {
    connection: Connection,
    path: PathBuf,
    /// The session's description and, in an old session, its messages.
    first_rows: Vec<String>,
    message_keys: Vec<String>,
}

impl Session {
    /// The session's own row also has keys for encryption and unsent text, which are left there.
    pub fn open(source: &Source) -> Result<Self, Error> {
        let (id, path, connection) = (&source.key, source.path().to_owned(), sqlite::open(source.path())?);
        let own = value(&connection, "cursorDiskKV", &format!("composerData:{id}"))
            .map_err(sqlite::error(&path))?;
        let own = lenient_json(&own).ok_or_else(|| Error::Changed { path: path.clone() })?;
        let described = json!({
            "name": own["name"],
            "model": own["modelConfig"]["modelName"],
            "createdAt": own["createdAt"],
            "lastUpdatedAt": own["lastUpdatedAt"],
            "cwd": source.cwd.clone().or_else(|| older_directory(source)),
        });
        let list = |key: &str| own[key].as_array().into_iter().flatten();
        let names = list("fullConversationHeadersOnly").filter_map(|header| header["bubbleId"].as_str());
        let message_keys: Vec<String> = names.map(|name| format!("bubbleId:{id}:{name}")).collect();
        let inline = list("conversation").filter(|_| message_keys.is_empty()).map(Value::to_string);
        let first_rows = std::iter::once(json!({ HEADER: described }).to_string()).chain(inline).collect();
        Ok(Self { connection, path, first_rows, message_keys })
    }
}

impl Rows for Session {
    fn count(&self) -> usize {
        self.first_rows.len() + self.message_keys.len()
    }

    fn row(&self, index: usize) -> Result<Vec<u8>, Error> {
        match index.checked_sub(self.first_rows.len()) {
            Some(index) => value(&self.connection, "cursorDiskKV", &self.message_keys[index])
                .map_err(sqlite::error(&self.path)),
            None => Ok(self.first_rows[index].clone().into_bytes()),
        }
    }
}

/// Empty if there is none.
fn value(connection: &Connection, table: &str, key: &str) -> rusqlite::Result<Vec<u8>> {
    let mut query = connection.prepare_cached(&format!("SELECT value FROM {table} WHERE key = ?"))?;
    Ok(query.query_row([key], |row| sqlite::bytes(row, 0)).optional()?.unwrap_or_default())
}

/// An older session does not name its project, but the project's own database names the session.
fn older_directory(source: &Source) -> Option<String> {
    let user = source.root.as_ref()?;
    let workspaces = source.store_files.as_ref()?.get_or_init(|| workspaces_by_session(user));
    workspaces.get(&source.key)?.iter().find_map(|workspace| editors::project_of(workspace))
}

fn workspaces_by_session(user: &Path) -> FilesById {
    let mut by_session = FilesById::new();
    for workspace in Discovery::default().list(&user.join("workspaceStorage")) {
        let read = |connection: &Connection| value(connection, "ItemTable", "composer.composerData");
        let listed = sqlite::read(&workspace.path.join("state.vscdb"), read).unwrap_or_default();
        let listed = lenient_json(&listed).unwrap_or_default();
        for id in
            listed["allComposers"].as_array().into_iter().flatten().filter_map(|it| it["composerId"].as_str())
        {
            by_session.entry(id.to_owned()).or_default().push(workspace.path.clone());
        }
    }
    by_session
}
