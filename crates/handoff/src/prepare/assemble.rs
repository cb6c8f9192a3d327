//! Loads the events that the budget chose and arranges them into turns.

use baton_session::text::clip_middle;
use baton_session::{
    Body, CompletedCall, Content, Entry, EntryKind, EventLoader, Kind, NoticeKind, Omitted, Outcome, Outline,
    Redactor, ToolCall, ToolResult, Turn, frame,
};
use serde_json::{Map, Value};

use super::budget::Allowance;
use super::clip::clip_arguments;
use super::relocate::Relocation;
use super::{Carried, CopyOptions, images};

/// What happens to every string before it is measured or clipped.
pub(super) struct Editor<'a> {
    redactor: Option<Redactor>,
    moved: Option<Relocation<'a>>,
}

impl<'a> Editor<'a> {
    pub fn new(redactor: Option<Redactor>, moved: Option<Relocation<'a>>) -> Self {
        Self { redactor, moved }
    }

    pub fn known_secrets(&self) -> usize {
        self.redactor.as_ref().map_or(0, Redactor::known)
    }

    pub fn edit(&mut self, field: Option<&str>, text: &mut String) {
        if let Some(redactor) = &mut self.redactor {
            redactor.field(field, text);
        }
        if let Some(moved) = &self.moved {
            moved.text(text);
        }
        frame::escape_frames(text);
    }

    /// For text that was edited before all the secrets were known.
    pub fn remove_repeats(&mut self, text: &mut String) {
        if let Some(redactor) = &mut self.redactor {
            redactor.repeats(text);
        }
    }
}

#[derive(Default)]
pub(super) struct Assembly<'a> {
    pub turns: Vec<Turn>,
    /// For each prompt, reply and note among them, the index of its entry.
    pub spoken: Vec<usize>,
    pub carried: Carried,
    pub omitted: Omitted,
    images: images::ImageFilter<'a>,
}

impl<'a> Assembly<'a> {
    pub fn build<B: EventLoader>(
        outline: &Outline,
        allowances: &[Allowance],
        bodies: &mut B,
        editor: &mut Editor<'_>,
        options: &CopyOptions<'a>,
    ) -> Result<Self, B::Error> {
        let mut assembly =
            Self { images: images::ImageFilter::refusing(options.refused_images), ..Self::default() };
        let events = || outline.entries.iter().zip(allowances);
        for (entry, allowance) in events().filter(|(entry, it)| it.keep && it.images && entry.images > 0) {
            let body = bodies.load(entry)?.body;
            if takes_images(&body, *allowance) && (allowance.result.is_some() || body.kind() != Kind::Tool) {
                assembly.images.announce(body.images());
            }
        }
        for (index, (entry, allowance)) in events().enumerate() {
            if !allowance.keep {
                assembly.count_omitted(entry);
                continue;
            }
            let mut body = bodies.load(entry)?.body;
            if let (Body::Tool(call), None) = (&mut body, allowance.result)
                && let Some(left_out) =
                    replace_result(call, frame::result_left_out(options.show_command, index + 1))
            {
                assembly.omitted.tool_results += 1;
                assembly.omitted.images += left_out.images.len();
            }
            if let (Body::Tool(call), Some(moved)) = (&mut body, &editor.moved) {
                moved.prepare(&mut call.action);
            }
            body.edit_text(&mut |field, text| editor.edit(field, text));
            let images = takes_images(&body, *allowance);
            let is_blank_reply = body.kind() == Kind::Reply && body.text().trim().is_empty();
            if body.kind() != Kind::Tool && !is_blank_reply {
                assembly.spoken.push(index);
            }
            assembly.add(body, Allowance { images, ..*allowance });
        }
        assembly.omitted.secrets = editor.redactor.as_ref().map_or(0, Redactor::secrets);
        Ok(assembly)
    }

    /// Puts baton's own turn before the conversation, and makes sure that the model does not speak first.
    pub fn open(&mut self, before: Option<Turn>) {
        let known = self.turns.len();
        self.turns.splice(..0, before);
        if matches!(self.turns.first(), Some(Turn::Step { .. })) {
            let opening = frame::wrap(NoticeKind::Info, frame::OPENING);
            self.turns.insert(0, Turn::Note(NoticeKind::Info, opening.into()));
        }
        self.spoken.splice(..0, std::iter::repeat_n(0, self.turns.len() - known));
    }

    fn count_omitted(&mut self, entry: &Entry) {
        let omitted = &mut self.omitted;
        omitted.images += entry.images as usize;
        match entry.kind() {
            Kind::Prompt => omitted.prompts += 1,
            Kind::Reply => omitted.replies += 1,
            Kind::Tool => omitted.tool_calls += 1,
            Kind::Reasoning => omitted.reasoning += 1,
            Kind::Compaction => omitted.summaries += 1,
            // The new closing note takes the place of the last one.
            Kind::Notice if entry.detail == EntryKind::Notice(NoticeKind::Handoff) => {}
            Kind::Notice if entry.detail == EntryKind::Notice(NoticeKind::Quoted) => omitted.prompts += 1,
            Kind::Notice => omitted.notices += 1,
        }
    }

    fn add(&mut self, body: Body, allowance: Allowance) {
        match body {
            Body::Prompt(content) => {
                self.carried.prompts += 1;
                let content = self.fit(content, allowance.text, allowance.images);
                self.turns.push(Turn::Prompt(content));
            }
            Body::Reply { text } if text.trim().is_empty() => {}
            Body::Reply { text } => {
                self.carried.replies += 1;
                let reply = self.fit(text.trim().to_owned().into(), allowance.text, false).text;
                self.add_to_step(Some(reply), None);
            }
            Body::Tool(call) => {
                self.carried.tool_calls += 1;
                let call = self.complete(*call, allowance);
                self.add_to_step(None, Some(Box::new(call)));
            }
            Body::Compaction { text } => self.add_note(NoticeKind::Summary, text.into(), allowance),
            Body::Notice { notice: NoticeKind::Quoted, content } => {
                self.carried.prompts += 1;
                let mut content = self.fit(content, allowance.text, allowance.images);
                content.text = frame::wrap(NoticeKind::Quoted, &content.text);
                self.turns.push(Turn::Prompt(content));
            }
            Body::Notice { notice, content } => self.add_note(notice, content, allowance),
            Body::Reasoning { .. } => self.omitted.reasoning += 1,
        }
    }

    fn add_note(&mut self, kind: NoticeKind, content: Content, allowance: Allowance) {
        *if kind == NoticeKind::Summary { &mut self.carried.summaries } else { &mut self.carried.notices } +=
            1;
        let mut content = self.fit(content, allowance.text, allowance.images);
        content.text = frame::wrap(kind, &content.text);
        self.turns.push(Turn::Note(kind, content));
    }

    /// A step goes on until it has made a call.
    fn add_to_step(&mut self, reply: Option<String>, completed: Option<Box<CompletedCall>>) {
        match self.turns.last_mut() {
            Some(Turn::Step { replies, call: call @ None }) => {
                replies.extend(reply);
                *call = completed;
            }
            _ => self.turns.push(Turn::Step { replies: reply.into_iter().collect(), call: completed }),
        }
    }

    fn complete(&mut self, mut call: ToolCall, allowance: Allowance) -> CompletedCall {
        self.carried.tool_results += usize::from(has_result(&call) && allowance.result.is_some());
        let stand_in =
            || ToolResult { content: Content::default(), outcome: Outcome::Interrupted, exit_code: None };
        let mut result = call.result.take().unwrap_or_else(stand_in);
        let opening = match result.outcome {
            Outcome::Interrupted => frame::INTERRUPTED,
            Outcome::Running => frame::STILL_RUNNING,
            Outcome::Unrecorded => frame::NOT_RECORDED,
            Outcome::Ok | Outcome::Failed if result.content.is_blank() => frame::NO_OUTPUT,
            Outcome::Ok | Outcome::Failed => "",
        };
        if !result.content.text.starts_with(opening) {
            result.content.text = format!("{opening}\n{}", result.content.text).trim_end().to_owned();
        }
        let clipped_before = self.omitted.clipped;
        result.content = self.fit(result.content, allowance.result.unwrap_or(usize::MAX), allowance.images);
        if clip_arguments(&mut call, allowance.text) {
            self.omitted.clipped = clipped_before + 1;
        }
        let input = match call.input {
            Value::Object(fields) => fields,
            Value::Null => Map::new(),
            other => Map::from_iter([("input".to_owned(), other)]),
        };
        CompletedCall { name: safe_name(&call.name), input, action: call.action, result }
    }

    /// Clips the text, and puts a line in the place of each image that cannot travel.
    fn fit(&mut self, mut content: Content, limit: usize, takes_images: bool) -> Content {
        self.omitted.clipped += usize::from(clip_middle(&mut content.text, limit));
        let offered = content.images.len();
        content.images.retain_mut(|image| takes_images && self.images.admit(image));
        self.carried.images += content.images.len();
        self.omitted.images += offered - content.images.len();
        if offered > content.images.len() {
            content.push_line(frame::IMAGE_LEFT_OUT);
        }
        if content.text.trim().is_empty() {
            let stand_in = if content.images.is_empty() { frame::NO_OUTPUT } else { frame::IMAGE_ONLY };
            stand_in.clone_into(&mut content.text);
        }
        content
    }
}

/// The APIs take none in an error.
fn takes_images(body: &Body, allowance: Allowance) -> bool {
    allowance.images
        && !matches!(body, Body::Tool(call) if call.result.as_ref().is_some_and(ToolResult::is_error))
}

/// Returns what the result held.
fn replace_result(call: &mut ToolCall, pointer: String) -> Option<Content> {
    let has_result = has_result(call);
    call.result
        .as_mut()
        .filter(|_| has_result)
        .map(|result| std::mem::replace(&mut result.content, pointer.into()))
}

fn has_result(call: &ToolCall) -> bool {
    call.result.as_ref().is_some_and(|result| result.outcome != Outcome::Unrecorded)
}

/// One API also wants a name to start with a letter or an underscore.
fn safe_name(name: &str) -> String {
    let safe = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    let prefix = if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') { "" } else { "tool_" };
    prefix.chars().chain(safe).take(64).collect()
}
