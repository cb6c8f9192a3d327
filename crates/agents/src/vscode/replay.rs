//! Applies a log's changes, and gives the session that is left as one record for each request.

use std::path::Path;

use baton_session::Span;
use serde_json::{Value, json};

use crate::Error;
use crate::read::json::Json;
use crate::read::rows::RowsInMemory;
use crate::read::{Files, Records, Visitor};

const WHOLE: u64 = 0;
const SET: u64 = 1;
const APPEND: u64 = 2;
const DELETE: u64 = 3;

/// Of the session's own fields, only those that describe it are kept. Others hold text that was never sent.
pub(super) fn rows(path: &Path) -> Result<RowsInMemory, Error> {
    let mut replay = Replay::default();
    Files::new([(path.to_owned(), None)]).scan(&mut Vec::new(), &mut replay)?;
    let Replay { mut session, mut damage, unapplied } = replay;
    let Some(Value::Array(requests)) = session.get_mut("requests").map(Value::take) else {
        let is_empty = session.is_null() && damage.is_empty() && unapplied == 0;
        return if is_empty {
            Ok(RowsInMemory::default())
        } else {
            Err(Error::UnknownFormat { path: path.to_owned() })
        };
    };
    if unapplied > 0 {
        damage.push(format!(
            "{} could not be applied",
            baton_session::text::count(unapplied, "recorded change")
        ));
    }
    let header = json!({
        "sessionId": session["sessionId"],
        "customTitle": session["customTitle"],
        "creationDate": session["creationDate"],
        "requests": [],
    });
    let is_undone =
        |request: &Value| !matches!(request["shouldBeRemovedOnSend"], Value::Null | Value::Bool(false));
    let live = requests.into_iter().filter(|request| !is_undone(request));
    Ok(RowsInMemory {
        rows: std::iter::once(header).chain(live).map(|row| row.to_string()).collect(),
        damage,
    })
}

#[derive(Default)]
struct Replay {
    session: Value,
    damage: Vec<String>,
    unapplied: usize,
}

impl Visitor for Replay {
    fn record(&mut self, _span: Span, record: Json<'_>) {
        self.unapplied += usize::from(self.apply(record).is_none());
    }

    fn damage(&mut self, message: String, _is_provisional: bool) {
        self.damage.push(message);
    }
}

impl Replay {
    /// `None` if the change is not understood, or has no place to go.
    fn apply(&mut self, change: Json<'_>) -> Option<()> {
        let value = || change.get("v").to_value();
        match change.count("kind") {
            None if change.has("requests") => self.session = change.to_value(),
            Some(WHOLE) => self.session = value(),
            Some(SET) => *self.place(change)? = value(),
            Some(DELETE) => *self.place(change)? = Value::Null,
            Some(APPEND) => {
                let place = self.place(change)?;
                if place.is_null() {
                    *place = json!([]);
                }
                let items = place.as_array_mut()?;
                items.truncate(change.count("i").and_then(|kept| kept.try_into().ok()).unwrap_or(usize::MAX));
                items.extend(change.get("v").items().map(Json::to_value));
            }
            _ => return None,
        }
        Some(())
    }

    /// A field that is missing is added.
    fn place(&mut self, change: Json<'_>) -> Option<&mut Value> {
        change.get("k").items().try_fold(&mut self.session, |value, key| match value {
            Value::Array(items) => items.get_mut(usize::try_from(key.as_count()?).ok()?),
            Value::Object(fields) => Some(fields.entry(key.display()).or_insert(Value::Null)),
            _ => None,
        })
    }
}
