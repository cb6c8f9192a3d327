//! Presents a session in one of OpenCode's stores as the records of an export.

use baton_session::Span;
use serde_json::Value;

use crate::Error;
use crate::read::json::with_parsed;
use crate::read::{Interest, Mark, Records, Visitor};

/// In a span's `len`: some parts of the message are not JSON, and are to be left out.
pub(super) const HAS_DAMAGE: u32 = 1;

/// How many of the last messages are read for a summary.
const LAST_MESSAGES: usize = 3;

/// JSON comes as it is stored, unparsed.
pub(super) trait Store {
    /// The session's `info` object.
    fn info(&self) -> Result<Vec<u8>, Error>;

    /// Every column of the session's row, where `info` is only some of them.
    fn row(&self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    /// A key for each message, in order.
    fn keys(&self) -> Result<Vec<u64>, Error>;

    fn message(&self, key: u64) -> Result<Message, Error>;
}

pub(super) struct Message {
    pub id: String,
    /// Empty in 1.x, where `info` has a role.
    pub kind: String,
    pub info: Vec<u8>,
    pub parts: Vec<Vec<u8>>,
}

pub(super) struct Stored<S>(pub S);

impl<S: Store> Records for Stored<S> {
    fn scan(&mut self, _marks: &mut Vec<Mark>, visitor: &mut dyn Visitor) -> Result<(), Error> {
        let header = [br#"{"messages":[],"info":"#, &self.0.info()?[..], b"}"].concat();
        if with_parsed(header, |record| visitor.record(Span::default(), record)).is_none() {
            visitor.damage("the session's own record is damaged".to_owned(), false);
        }
        let keys = self.0.keys()?;
        for (number, &offset) in (1..).zip(&keys) {
            // The session's own record has all that a landmark could say.
            if number + LAST_MESSAGES <= keys.len() && !matches!(visitor.interest(), Interest::All) {
                visitor.skipped();
                continue;
            }
            let span = Span { offset, ..Span::default() };
            if with_parsed(self.fetch(span)?, |record| visitor.record(span, record)).is_none() {
                visitor
                    .damage(format!("message {number} is damaged, and some or all of it was skipped"), false);
                let span = Span { len: HAS_DAMAGE, ..span };
                with_parsed(self.fetch(span)?, |record| visitor.record(span, record));
            }
        }
        Ok(())
    }

    fn fetch(&mut self, span: Span) -> Result<Vec<u8>, Error> {
        let Message { id, kind, info, mut parts } = self.0.message(span.offset)?;
        if span.len == HAS_DAMAGE {
            parts.retain(|part| with_parsed(part, |_| ()).is_some());
        }
        let start = format!(r#"{{"id":{},"type":{},"info":"#, Value::from(id), Value::from(kind));
        Ok([start.as_bytes(), &info, br#","parts":["#, &parts.join(&b","[..]), b"]}"].concat())
    }

    fn rewrites_in_place(&self) -> bool {
        true
    }
}
