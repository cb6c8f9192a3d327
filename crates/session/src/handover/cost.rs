//! Estimates of what a conversation takes of a model's context, in bytes of text.

use super::Turn;
use crate::Content;
use crate::text::json_len;

/// What the roles, ids and names around a message or a call take.
pub(super) const MESSAGE_COST: usize = 20;
pub(super) const CALL_COST: usize = 80;
pub(super) const FRAME_COST: usize = 130;
/// About 1,600 tokens, the most that an image costs once the provider has scaled it.
pub(super) const IMAGE_COST: usize = 5_600;

pub(super) fn bytes(tokens: usize) -> usize {
    tokens * 7 / 2
}

pub(super) fn tokens(bytes: usize) -> usize {
    (bytes * 2).div_ceil(7)
}

pub(super) fn of_note(text: &str) -> usize {
    MESSAGE_COST + text.len()
}

pub(super) fn of_turn(turn: &Turn) -> usize {
    let content = |content: &Content| content.text.len() + content.images.len() * IMAGE_COST;
    match turn {
        Turn::Prompt(text) | Turn::Note(_, text) => MESSAGE_COST + content(text),
        Turn::Step { replies, call } => {
            let call = call.as_ref().map_or(0, |call| {
                let arguments: usize =
                    call.input.iter().map(|(name, value)| name.len() + json_len(value)).sum();
                CALL_COST * call.action.steps() + arguments + content(&call.result.content)
            });
            call + replies.iter().map(|reply| MESSAGE_COST + reply.len()).sum::<usize>()
        }
    }
}
