//! How a log numbers and dates its own records, for those who keep its turns as it has them.

use crate::read::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogKind {
    Json,
    /// Its last turn has no end, so it may still grow.
    Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TurnLabel {
    pub seq: Option<i64>,
    /// The time, as it is spelt.
    pub time: Option<String>,
    pub thread: Option<String>,
    /// The white space that was trimmed off a turn's end.
    pub trailing: String,
}

impl TurnLabel {
    pub(crate) fn of(record: Json<'_>) -> Self {
        let times = [record.get("ts"), record.get("timestamp"), record.get("message").get("created_at")];
        Self {
            seq: record.int("seq"),
            time: times.into_iter().find(|time| time.exists()).map(Json::display),
            thread: record.string("thread"),
            trailing: record.text("trailing_space").to_owned(),
        }
    }
}
