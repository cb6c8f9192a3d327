//! One session's share of a store, as lines that read like the store itself.

use std::io::{self, Cursor, Read};
use std::path::Path;

use baton_session::Span;
use serde_json::{Value, json};

use super::stored::{HAS_DAMAGE, Store, Stored};
use crate::Error;
use crate::read::json::with_parsed;
use crate::read::{RawLog, Records};

/// The field that holds the text of a record that was not JSON, beside what could be read of it.
pub(super) const DAMAGED: &str = "damaged";

/// The session's own record is apart, since it changes at every turn and the messages mostly grow.
pub(super) fn of<S: Store + 'static>(store: S, path: &Path) -> Result<Vec<RawLog>, Error> {
    let (info, row) = (store.info()?, store.row()?.to_string());
    let header = [br#"{"messages":[],"info":"#, &info[..], br#","row":"#, row.as_bytes(), b"}"].concat();
    let header = line(header, || Ok(Vec::new()))?;
    let messages =
        Messages { keys: store.keys()?.into_iter(), store: Stored(store), line: Cursor::default() };
    let original = |name: &str, bytes| RawLog { name: name.to_owned(), path: path.to_owned(), bytes };
    Ok(vec![
        original("session.jsonl", Box::new(Cursor::new(header))),
        original("messages.jsonl", Box::new(messages)),
    ])
}

struct Messages<S> {
    store: Stored<S>,
    keys: std::vec::IntoIter<u64>,
    line: Cursor<Vec<u8>>,
}

impl<S: Store> Read for Messages<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64
            && let Some(offset) = self.keys.next()
        {
            let mut fetch = |len| self.store.fetch(Span { offset, len, file: 0 });
            let next = fetch(0).and_then(|record| line(record, || fetch(HAS_DAMAGE)));
            self.line = Cursor::new(next.map_err(|error| io::Error::other(error.describe()))?);
        }
        self.line.read(buffer)
    }
}

fn line(mut record: Vec<u8>, salvage: impl FnOnce() -> Result<Vec<u8>, Error>) -> Result<Vec<u8>, Error> {
    if with_parsed(&record, |_| ()).is_none() {
        let mut rest = with_parsed(salvage()?, |rest| rest.to_value()).unwrap_or_else(|| json!({}));
        rest[DAMAGED] = Value::from(String::from_utf8_lossy(&record));
        record = rest.to_string().into_bytes();
    }
    // In valid JSON a raw line break is only ever spacing.
    record.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    record.push(b'\n');
    Ok(record)
}
