use std::path::Path;

use baton_session::text::rfc3339;
use baton_session::{CompletedCall, Content, Conversation, Turn};
use jiff::Timestamp;
use uuid::Uuid;

use super::decode::CUSTOM_TYPE;
use super::lines::{Block, Entry, Line, Message, Timed, Usage};
use super::result::EXIT_PHRASE;
use super::tools;
use crate::tools::{Call, translate};
use crate::write::{Clock, TAG_IN_UUID, json_lines, random_id, tagged, with_exit_code};
use crate::{Error, Written};

/// `model` is the user's default provider and model. Without one, Pi says that it cannot restore
/// the placeholder on the replies, and picks its own.
pub(super) fn session(
    dir: &Path,
    conversation: &Conversation,
    model: Option<(String, String)>,
    now: Timestamp,
) -> Result<Written, Error> {
    let id = tagged(Uuid::now_v7(), TAG_IN_UUID, &conversation.tag);
    let usual_lines = conversation.turns.len() * 2 + 3;
    let mut clock = Clock::new(now, usual_lines);
    let header = Line::Session {
        version: 3,
        id: id.clone(),
        timestamp: rfc3339(clock.tick()),
        cwd: &conversation.cwd,
    };
    let mut writer = Writer { clock, lines: Vec::with_capacity(usual_lines) };
    writer.lines.push(header);
    let last_step = conversation.turns.iter().rposition(|turn| matches!(turn, Turn::Step { .. }));
    for (index, turn) in conversation.turns.iter().enumerate() {
        match turn {
            Turn::Prompt(content) => writer.message(Message::User { content: blocks(content.clone()) }),
            Turn::Note(_, content) => writer.push(|entry, _| Line::CustomMessage {
                entry,
                custom_type: CUSTOM_TYPE,
                content: blocks(content.clone()),
                display: true,
            }),
            Turn::Step { replies, call } => {
                // Pi takes the size of the context from the last reply's usage.
                let tokens = if Some(index) == last_step { conversation.tokens } else { 0 };
                writer.step(replies, call.as_deref(), &conversation.cwd, tokens);
            }
        }
    }
    if let Some((provider, model_id)) = model {
        writer.push(|entry, _| Line::ModelChange { entry, provider, model_id });
    }
    writer.push(|entry, _| Line::SessionInfo { entry, name: &conversation.title });
    json_lines(&dir.join(format!("{}_{id}.jsonl", rfc3339(now).replace([':', '.'], "-"))), &writer.lines)?;
    Ok(id.into())
}

struct Writer<'a> {
    clock: Clock,
    lines: Vec<Line<'a>>,
}

impl<'a> Writer<'a> {
    fn step(&mut self, replies: &[String], completed: Option<&CompletedCall>, cwd: &str, tokens: usize) {
        let mut content: Vec<Block> = replies.iter().map(|text| Block::Text { text: text.clone() }).collect();
        let mut results = Vec::new();
        for (Call { name, input }, mut result) in completed
            .into_iter()
            .flat_map(|completed| translate(completed, |action| tools::write(action, cwd)))
        {
            let id = random_id("call_");
            content.push(Block::ToolCall { id: id.clone(), name: name.clone(), arguments: input });
            result.content.text = with_exit_code(&result, &format!("\n\n{EXIT_PHRASE}"));
            let is_error = result.is_error();
            let content = blocks(result.content);
            results.push(Message::ToolResult { tool_call_id: id, tool_name: name, content, is_error });
        }
        self.message(Message::Assistant {
            content,
            api: "baton",
            provider: "baton",
            model: "handoff",
            usage: Usage { total_tokens: tokens, ..Usage::default() },
            stop_reason: if results.is_empty() { "stop" } else { "toolUse" },
        });
        results.into_iter().for_each(|result| self.message(result));
    }

    fn message(&mut self, message: Message) {
        self.push(|entry, time| Line::Message {
            entry,
            message: Timed { message, timestamp: time.as_millisecond() },
        });
    }

    fn push(&mut self, line: impl FnOnce(Entry, Timestamp) -> Line<'a>) {
        let (number, time) = (self.lines.len(), self.clock.tick());
        let parent_id = (number > 1).then(|| format!("{:08x}", number - 1));
        self.lines
            .push(line(Entry { id: format!("{number:08x}"), parent_id, timestamp: rfc3339(time) }, time));
    }
}

fn blocks(Content { text, images }: Content) -> Vec<Block> {
    let images =
        images.into_iter().map(|image| Block::Image { data: image.data, mime_type: image.media_type });
    std::iter::once(Block::Text { text }).chain(images).collect()
}
