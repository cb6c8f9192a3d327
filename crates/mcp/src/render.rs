//! Turning a result into what the model reads.

use baton_app::{AppError, ErrorCode};
use baton_session::frame;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// An object that leaves out its null fields, which would cost the model tokens for every item of a list.
pub struct Sparse<T>(pub T);

/// Holds words that another session, host or person chose. None of them can pass for one of baton's frames.
pub struct Escaped<T>(pub T);

#[derive(Serialize)]
struct Quoted<T: Serialize> {
    notice: &'static str,
    #[serde(flatten)]
    result: Escaped<T>,
}

pub fn answer(result: impl Serialize) -> Result<Value, AppError> {
    serde_json::to_value(result).map_err(|error| AppError::new(ErrorCode::Internal, error))
}

/// Marks a result that holds other sessions' text as data.
pub fn quoted(result: impl Serialize) -> Result<Value, AppError> {
    answer(Quoted { notice: frame::QUOTES_SESSIONS, result: Escaped(result) })
}

pub fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

fn escape_frames(value: &mut Value) {
    match value {
        Value::String(text) => frame::escape_frames(text),
        Value::Array(items) => items.iter_mut().for_each(escape_frames),
        Value::Object(fields) => fields.values_mut().for_each(escape_frames),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

impl<T: Serialize> Serialize for Sparse<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        without_nulls(serde_json::to_value(&self.0).map_err(serde::ser::Error::custom)?).serialize(serializer)
    }
}

impl<T: Serialize> Serialize for Escaped<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut value = serde_json::to_value(&self.0).map_err(serde::ser::Error::custom)?;
        escape_frames(&mut value);
        value.serialize(serializer)
    }
}
