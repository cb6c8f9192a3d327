//! Shortens a call's arguments while keeping their shape.

use baton_session::text::{clip_middle, json_len};
use baton_session::{Action, ToolCall};
use serde_json::{Value, json};

/// Shorter strings are paths, names and options, which are no use in part.
const SHORTEST_CLIP: usize = 200;

/// Cuts the middle out of the longest strings until the arguments take at most `limit` bytes of
/// JSON. Returns whether anything was cut.
pub(super) fn clip_arguments(call: &mut ToolCall, limit: usize) -> bool {
    if json_len(&call.input) <= limit {
        return false;
    }
    let mut each = limit;
    while each >= SHORTEST_CLIP {
        let mut clipped = call.clone();
        clipped.edit_arguments(&mut |_, text| {
            clip_middle(text, each);
        });
        if json_len(&clipped.input) <= limit && action_len(&clipped.action) <= limit + limit / 2 {
            *call = clipped;
            return true;
        }
        each = each * 4 / 5;
    }
    // The bulk is in many small values, so the shape cannot be kept.
    let mut text = match &call.input {
        Value::String(text) => text.clone(),
        input => input.to_string(),
    };
    clip_middle(&mut text, limit / 3);
    call.input = json!({ "input": text });
    call.action = Action::Other;
    true
}

fn action_len(action: &Action) -> usize {
    serde_json::to_value(action).map_or(0, |value| json_len(&value))
}
