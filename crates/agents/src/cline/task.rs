//! The messages of a task. Most of the user's side is Cline's own text, and a result follows its call with no id.

use std::collections::VecDeque;

use baton_session::{Image, NoticeKind, Outcome, ToolResult};

use super::{Cline, image, xml};
use crate::read::DecodedItem;
use crate::read::item::{number_after, outer_element, stamped, texts};
use crate::read::json::{Json, with_parsed};

/// The tools through which the model speaks to the user, each with the argument that holds its words.
const SPEAKING: [(&str, &str); 5] = [
    ("attempt_completion", "result"),
    ("plan_mode_respond", "response"),
    ("plan_mode_response", "response"),
    ("act_mode_respond", "response"),
    ("ask_followup_question", "question"),
];
/// What the user typed is inside one of these.
const TYPED_TAGS: [&str; 4] = ["task", "user_message", "feedback", "answer"];
/// How Cline begins a text that quotes the user.
const LEAD_INS: [&str; 6] = [
    "The user ",
    "[The user ",
    "[TASK RESUMPTION]",
    "New instructions for task",
    "New message to respond to",
    "<explicit_instructions",
];
const REMINDERS: [&str; 4] =
    ["<environment_details>", "# task_progress", "# TODO LIST", "[ERROR] You did not use a tool"];

/// The first message states it.
pub(super) fn directory(messages: Json<'_>) -> Option<String> {
    let details =
        texts(messages.items().next()?.get("content")).into_iter().find(|it| it.contains(REMINDERS[0]))?;
    let heading = ["# Current Working Directory (", "# Current Workspace Directory ("];
    let line = details.lines().find_map(|line| heading.iter().find_map(|start| line.strip_prefix(start)))?;
    Some(line.rsplit_once(") Files")?.0.to_owned())
}

pub(super) fn items(messages: Json<'_>) -> Vec<DecodedItem> {
    let (mut items, mut task) = (Vec::new(), Task::default());
    for message in messages.items() {
        let blocks = message.get("content");
        match message.text("role") {
            _ if message.flag("isSummary") => {
                task.items.push(DecodedItem::compaction(&texts(blocks).join("\n")))
            }
            "user" => task.user(blocks),
            _ => task.assistant(blocks),
        }
        items.extend(stamped(std::mem::take(&mut task.items), message.time("ts")));
    }
    items
}

#[derive(Default)]
struct Task {
    /// Those of the current message.
    items: Vec<DecodedItem>,
    /// The calls of the last reply that have no result yet.
    waiting: VecDeque<Call>,
    calls: usize,
}

struct Call {
    /// As the model gave it, if it did.
    id: String,
    /// `None` for a call that was read as a reply.
    number: Option<usize>,
}

impl Task {
    fn assistant(&mut self, blocks: Json<'_>) {
        self.waiting.clear();
        let has_native_calls = blocks.items().any(|block| block.text("type") == "tool_use");
        for block in blocks.one_or_many() {
            let mut text = block.as_str().unwrap_or(block.text("text"));
            match block.text("type") {
                "tool_use" => self.call(block.text("id"), block.text("name"), block.get("input")),
                "thinking" => self.items.extend(DecodedItem::reasoning(block.text("thinking"))),
                "reasoning" => self.items.extend(DecodedItem::reasoning(text)),
                _ => {
                    while let Some(call) = xml::first_call(text).filter(|_| !has_native_calls) {
                        self.say(call.before);
                        with_parsed(call.input.to_string(), |input| self.call("", call.name, input));
                        text = call.after;
                    }
                    self.say(text);
                }
            }
        }
    }

    fn say(&mut self, text: &str) {
        let (thought, said) = text
            .trim()
            .strip_prefix("<thinking>")
            .and_then(|it| it.split_once("</thinking>"))
            .unwrap_or(("", text));
        self.items.extend(
            [DecodedItem::reasoning(thought.trim()), DecodedItem::reply(said.trim())].into_iter().flatten(),
        );
    }

    fn call(&mut self, id: &str, name: &str, input: Json<'_>) {
        let words = SPEAKING.iter().find(|(tool, _)| *tool == name).map(|(_, key)| input.text(key));
        self.calls += 1;
        self.items.extend(match words {
            Some(words) => DecodedItem::reply(words.trim()),
            None => Some(DecodedItem::call(&Cline, &self.calls.to_string(), name, input, None)),
        });
        self.waiting.push_back(Call { id: id.to_owned(), number: words.is_none().then_some(self.calls) });
    }

    fn user(&mut self, blocks: Json<'_>) {
        let mut images: Vec<Image> = blocks.items().filter_map(image).collect();
        // Older releases put a result's heading in a block of its own.
        let mut unfilled: Option<Call> = None;
        for block in blocks.one_or_many() {
            let native =
                (block.text("type") == "tool_result").then(|| texts(block.get("content")).join("\n"));
            let whole = native.as_deref().or(block.as_str()).unwrap_or(block.text("text")).trim();
            let text = after_heading(whole).unwrap_or(whole);
            let call = match &native {
                Some(_) => {
                    let place = self.waiting.iter().position(|call| call.id == block.text("tool_use_id"));
                    place.and_then(|place| self.waiting.remove(place))
                }
                None if text.len() < whole.len() => self.waiting.pop_front(),
                None => unfilled.take(),
            };
            match call {
                Some(call) if text.is_empty() && native.is_none() => unfilled = Some(call),
                // A file that was read may hold anything, so only Cline's own words show that the user spoke.
                Some(Call { number: Some(number), .. }) => {
                    let is_users =
                        ["denied", "approved"].iter().any(|it| text.starts_with(&format!("The user {it}")));
                    let said = outer_element(text, "feedback").filter(|_| is_users);
                    let output = said.map_or(text, |_| text.split("<feedback>").next().unwrap_or_default());
                    self.items.push(DecodedItem::result(
                        &number.to_string(),
                        result(output, block.flag("is_error")),
                    ));
                    self.items.extend(DecodedItem::prompt(said.unwrap_or_default(), Vec::new()));
                }
                Some(_) => self.items.extend(
                    typed(text)
                        .into_iter()
                        .flat_map(|it| DecodedItem::prompt(it, std::mem::take(&mut images))),
                ),
                None => self.beside_results(text, &mut images),
            }
        }
    }

    fn beside_results(&mut self, text: &str, images: &mut Vec<Image>) {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let may_quote =
            starts_with_any(&LEAD_INS) || TYPED_TAGS.iter().any(|tag| text.starts_with(&format!("<{tag}>")));
        self.items.extend(match typed(text).filter(|_| may_quote) {
            Some(typed) => DecodedItem::prompt(typed, std::mem::take(images)),
            None if may_quote || starts_with_any(&REMINDERS) => Vec::new(),
            None if text.starts_with("Files attached by the user") => {
                vec![DecodedItem::notice(NoticeKind::Attachment, text)]
            }
            None => DecodedItem::user_side(&[text], Vec::new(), Some(NoticeKind::Info)),
        });
    }
}

/// A result begins like `[read_file for 'a.rs'] Result:`.
fn after_heading(text: &str) -> Option<&str> {
    let (heading, rest) = text.strip_prefix('[')?.split_once("] Result:")?;
    heading.starts_with(|c: char| c.is_ascii_lowercase()).then(|| rest.trim_start_matches([' ', '\n']))
}

/// In whichever tag opens first.
fn typed(text: &str) -> Option<&str> {
    let tag = TYPED_TAGS.iter().filter_map(|tag| Some((text.find(&format!("<{tag}>"))?, tag))).min()?.1;
    outer_element(text, tag)
}

fn result(text: &str, is_error: bool) -> ToolResult {
    let first_line = text.lines().next().filter(|line| line.starts_with("Command ")).unwrap_or_default();
    let exit_code = number_after(&first_line.to_lowercase(), "exit code");
    let has_failed =
        is_error || ["The tool execution failed", "Error executing"].iter().any(|it| text.starts_with(it));
    let result = ToolResult::new(text.trim_end().to_owned().into(), has_failed, exit_code);
    let was_stopped = text.starts_with("The user denied") || text.starts_with("Task was interrupted before");
    ToolResult { outcome: if was_stopped { Outcome::Interrupted } else { result.outcome }, ..result }
}
