//! A turn of which only the small fields are in memory.

use std::io;
use std::rc::Rc;

use baton_os::FileError;
use jiff::Timestamp;

use super::scratch::{Location, Scratch};
use super::turn::{CallEnding, Class, Turn};

/// The public fields are those of the [`Turn`]. Only `seq` and `rewound` may be changed in place.
#[derive(Clone, Debug)]
pub(crate) struct KeptTurn {
    pub seq: i64,
    pub ts: String,
    pub class: Class,
    pub key: String,
    pub result: Option<CallEnding>,
    pub rewound: bool,
    pub is_call: bool,
    pub awaits_result: bool,
    scratch: Rc<Scratch>,
    /// It is apart from the rest, so that the many readers of the text alone parse nothing.
    text: Location,
    rest: Location,
}

impl KeptTurn {
    pub fn new(mut turn: Turn, scratch: &Rc<Scratch>) -> Self {
        let text = scratch.put(std::mem::take(&mut turn.text).as_bytes());
        // A turn has only strings as keys, so this cannot fail.
        let rest = scratch.put(&serde_json::to_vec(&turn).unwrap_or_default());
        let (is_call, awaits_result) = (turn.call.is_some(), turn.awaits_result());
        let Turn { seq, ts, class, key, result, rewound, .. } = turn;
        Self {
            seq,
            ts,
            class,
            key,
            result,
            rewound,
            is_call,
            awaits_result,
            scratch: scratch.clone(),
            text,
            rest,
        }
    }

    pub fn text(&self) -> Result<String, FileError> {
        self.scratch.get(&self.text, |bytes| String::from_utf8(bytes).map_err(io::Error::other))
    }

    pub fn load(&self) -> Result<Turn, FileError> {
        let rest: Turn = self.scratch.get(&self.rest, |json| Ok(serde_json::from_slice(&json)?))?;
        Ok(Turn { seq: self.seq, rewound: self.rewound, text: self.text()?, ..rest })
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Turn)) -> Result<(), FileError> {
        let mut turn = self.load()?;
        edit(&mut turn);
        if turn != self.load()? {
            *self = Self::new(turn, &self.scratch);
        }
        Ok(())
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.ts.parse().ok()
    }
}
