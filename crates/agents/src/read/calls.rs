//! The model calls that a transcript records, on every branch: a turn that was rewound was still paid for.

use baton_session::Tokens;
use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelCalls {
    /// The names that the calls refer to. One is empty if a record names no model.
    pub models: Vec<String>,
    pub calls: Vec<ModelCall>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelCall {
    /// The same in every record that repeats this call, in whichever session.
    pub key: u64,
    /// In Unix seconds.
    pub second: Option<i64>,
    /// An index of [`ModelCalls::models`].
    pub model: usize,
    pub tokens: Tokens,
    /// How many of the cache writes were for an hour, which costs more than five minutes.
    pub hour_cache_write: u64,
    /// The record shows that a fork copied it from its original.
    pub is_inherited: bool,
}

impl ModelCall {
    pub(crate) fn new(key: u64, at: Option<Timestamp>, tokens: Tokens) -> Self {
        Self { key, second: at.map(Timestamp::as_second), tokens, ..Self::default() }
    }

    /// A reply's count grows while it is being written, so the largest one is right.
    pub fn absorb(&mut self, repeat: &Self) {
        if repeat.tokens.total() > self.tokens.total() {
            (self.tokens, self.hour_cache_write) = (repeat.tokens, repeat.hour_cache_write);
        }
    }
}

impl ModelCalls {
    pub(crate) fn push(&mut self, model: &str, call: ModelCall) {
        match self.calls.last_mut().filter(|last| last.key == call.key) {
            Some(last) => last.absorb(&call),
            None => {
                let known = self.models.iter().rposition(|known| known == model);
                self.calls.push(ModelCall { model: known.unwrap_or(self.models.len()), ..call });
                self.models.extend(known.is_none().then(|| model.to_owned()));
            }
        }
    }

    /// Adds the calls of a later reading. Afterwards no two calls have one key.
    pub fn append(&mut self, later: &Self) {
        later.calls.iter().for_each(|call| self.push(later.model_of(call), *call));
        let mut places = HashMap::with_capacity(self.calls.len());
        for call in std::mem::take(&mut self.calls) {
            let place = *places.entry(call.key).or_insert(self.calls.len());
            match self.calls.get_mut(place) {
                Some(first) => first.absorb(&call),
                None => self.calls.push(call),
            }
        }
    }

    pub fn model_of(&self, call: &ModelCall) -> &str {
        self.models.get(call.model).map_or("", String::as_str)
    }
}
