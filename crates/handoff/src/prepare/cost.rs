//! Estimates of what a conversation takes of a model's context, in hundredths of a token.

use baton_session::tokens::{TOKEN, cost};
use baton_session::{Content, Turn};
use serde_json::Value;

/// What the roles, ids and names around a message or a call take.
pub(super) const MESSAGE_COST: usize = 6 * TOKEN;
pub(super) const CALL_COST: usize = 23 * TOKEN;
pub(super) const FRAME_COST: usize = 37 * TOKEN;
/// The most that an image costs once the provider has scaled it.
pub(super) const IMAGE_COST: usize = 1_600 * TOKEN;

pub(super) fn of_note(text: &str) -> usize {
    MESSAGE_COST + cost(text)
}

pub(super) fn of_turn(turn: &Turn) -> usize {
    let content = |content: &Content| cost(&content.text) + content.images.len() * IMAGE_COST;
    match turn {
        Turn::Prompt(text) | Turn::Note(_, text) => MESSAGE_COST + content(text),
        Turn::Step { replies, call } => {
            let call = call.as_ref().map_or(0, |call| {
                let argument = |(name, value): (&String, &Value)| cost(name) + cost(&value.to_string());
                let arguments: usize = call.input.iter().map(argument).sum();
                CALL_COST * call.action.steps() + arguments + content(&call.result.content)
            });
            call + replies.iter().map(|reply| MESSAGE_COST + cost(reply)).sum::<usize>()
        }
    }
}
