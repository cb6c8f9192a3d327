//! The store before SQLite: `storage/{session/<project>,message/<session>,part/<message>}/<id>.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_os::fs::Stat;

use super::OpenCode;
use super::stored::{Message, Store};
use crate::read::MAX_RECORD;
use crate::read::json::with_parsed;
use crate::{Discovery, Error, Source};

/// Once there is a database, OpenCode no longer opens a session that is only in the tree.
pub(super) fn discover(root: &Arc<Path>, has_database: bool, found: &mut Discovery) {
    for file in found.list_deep(&root.join("storage/session"), 1) {
        let Some(id) = file.stem(".json") else { continue };
        let source = Source::new(&OpenCode, Some(root), id, file.path.clone()).with_file(file.stat);
        let messages = Stat::at(&root.join("storage/message").join(id));
        let source = messages.iter().map(|(_, stat)| *stat).fold(source, Source::with_file);
        found.sources.push(Source { is_resumable: !has_database, ..source });
    }
}

pub(super) struct Session {
    info: PathBuf,
    parts: PathBuf,
    /// Each message's id and file, in order.
    messages: Vec<(String, PathBuf)>,
}

impl Session {
    pub fn open(root: &Path, info: &Path, id: &str) -> Self {
        let mut messages = json_files(&root.join("storage/message").join(id));
        // Ids ascend too, but wrap around every two years.
        let created =
            |path: &Path| with_parsed(read(path).ok()?, |message| message.get("time").int("created"))?;
        messages.sort_by_cached_key(|(_, path)| created(path));
        Self { info: info.to_owned(), parts: root.join("storage/part"), messages }
    }
}

impl Store for Session {
    fn info(&self) -> Result<Vec<u8>, Error> {
        read(&self.info)
    }

    fn keys(&self) -> Result<Vec<u64>, Error> {
        Ok((0..self.messages.len() as u64).collect())
    }

    fn message(&self, key: u64) -> Result<Message, Error> {
        let (id, path) =
            self.messages.get(key as usize).ok_or_else(|| Error::Changed { path: self.info.clone() })?;
        let parts =
            json_files(&self.parts.join(id)).iter().map(|(_, part)| read(part)).collect::<Result<_, _>>()?;
        Ok(Message { id: id.clone(), kind: String::new(), info: read(path)?, parts })
    }
}

fn json_files(dir: &Path) -> Vec<(String, PathBuf)> {
    let files = Discovery::default().list(dir).into_iter();
    files.filter_map(|file| Some((file.stem(".json")?.to_owned(), file.path))).collect()
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    baton_os::fs::read_at_most(path, MAX_RECORD).map_err(Error::read(path))
}
