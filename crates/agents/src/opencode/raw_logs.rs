//! One session's share of a store, as lines that read like the store itself.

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
    let (keys, mut store) = (store.keys()?, Stored(store));
    let messages = keys.into_iter().map(move |offset| {
        let mut fetch = |len| store.fetch(Span { offset, len, file: 0 });
        as_json(fetch(0)?, || fetch(HAS_DAMAGE))
    });
    Ok(vec![
        RawLog::of_records("session.jsonl", path, std::iter::once(as_json(header, || Ok(Vec::new())))),
        RawLog::of_records("messages.jsonl", path, messages),
    ])
}

fn as_json(mut record: Vec<u8>, salvage: impl FnOnce() -> Result<Vec<u8>, Error>) -> Result<Vec<u8>, Error> {
    if with_parsed(&record, |_| ()).is_none() {
        let mut rest = with_parsed(salvage()?, |rest| rest.to_value()).unwrap_or_else(|| json!({}));
        rest[DAMAGED] = Value::from(String::from_utf8_lossy(&record));
        record = rest.to_string().into_bytes();
    }
    Ok(record)
}
