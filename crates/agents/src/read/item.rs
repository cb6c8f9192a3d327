//! What `decode` makes of a record, and the helpers that every format uses to make it.

use baton_session::text::hash;
use baton_session::{
    Action, Body, Content, Event, EventLocation, Image, NoticeKind, Outcome, ToolCall, ToolResult, frame,
};
use jiff::Timestamp;

use super::Format;
use crate::read::json::{Json, with_parsed};

#[derive(Clone, Debug)]
pub(crate) struct DecodedItem {
    pub value: ItemValue,
    /// A hash of the id that pairs a call with its result.
    pub call: Option<u64>,
    pub at: Option<Timestamp>,
    /// Which message it belongs to, in a record that holds several.
    pub message: usize,
    /// Filled in after decoding.
    pub place: EventLocation,
}

#[derive(Clone, Debug)]
pub(crate) enum ItemValue {
    Event(Body),
    Result(ToolResult),
}

impl From<Body> for DecodedItem {
    fn from(body: Body) -> Self {
        Self {
            value: ItemValue::Event(body),
            call: None,
            at: None,
            message: 0,
            place: EventLocation::default(),
        }
    }
}

impl DecodedItem {
    /// A call in a session of the format `own`.
    pub fn call(own: &dyn Format, id: &str, name: &str, input: Json<'_>, result: Option<ToolResult>) -> Self {
        Self::call_as(id, name, input.to_value(), action(own, name, input), result)
    }

    /// A call whose arguments may be JSON inside a string, as OpenAI's API has them.
    pub fn encoded_call(own: &dyn Format, id: &str, name: &str, arguments: Json<'_>) -> Self {
        let call = |input: Json<'_>| Self::call(own, id, name, input, None);
        arguments.as_str().and_then(|text| with_parsed(text, call)).unwrap_or_else(|| call(arguments))
    }

    pub fn call_as(
        id: &str,
        name: &str,
        input: serde_json::Value,
        action: Action,
        result: Option<ToolResult>,
    ) -> Self {
        let call = ToolCall { name: name.to_owned(), input, action, result: result.map(recognise_stand_in) };
        Self { call: Some(hash(id)), ..Body::Tool(Box::new(call)).into() }
    }

    pub fn result(id: &str, result: ToolResult) -> Self {
        let value = ItemValue::Result(recognise_stand_in(result));
        Self { value, call: Some(hash(id)), at: None, message: 0, place: EventLocation::default() }
    }

    pub fn prompt(text: &str, images: Vec<Image>) -> Vec<Self> {
        Self::user_side(&[text.trim()], images, None)
    }

    pub fn reply(text: &str) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Body::reply(text).into())
    }

    pub fn reasoning(text: &str) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Body::Reasoning { text: text.to_owned() }.into())
    }

    pub fn compaction(text: &str) -> Self {
        Body::Compaction { text: text.trim().to_owned() }.into()
    }

    pub fn notice(kind: NoticeKind, text: impl Into<String>) -> Self {
        Body::notice(kind, text).into()
    }

    /// A failed request to the model.
    pub fn failure(message: &str, is_rate_limit: bool) -> Self {
        Self::notice(
            if is_rate_limit { NoticeKind::RateLimited } else { NoticeKind::of_failure(message) },
            message,
        )
    }

    /// One frame of any kind, from a record in which only baton's writer can have put it.
    pub fn note(texts: &[&str], images: &[Image]) -> Option<Self> {
        let [text] = texts else { return None };
        let (notice, text) = frame::unwrap(text)?;
        Some(
            Body::Notice { notice, content: Content { text: text.to_owned(), images: images.into() } }.into(),
        )
    }

    /// What the user's side of the conversation holds: frames, and the rest as one prompt or, given a
    /// `notice`, as that. Anyone can write a frame, so one that claims more than its author may say
    /// is only a message.
    pub fn user_side(texts: &[&str], mut images: Vec<Image>, notice: Option<NoticeKind>) -> Vec<Self> {
        let (framed, typed): (Vec<&str>, Vec<&str>) = texts
            .iter()
            .filter(|text| !text.trim().is_empty())
            .partition(|text| frame::unwrap(text).is_some());
        let mut items = Vec::new();
        for (claimed, text) in framed.into_iter().filter_map(frame::unwrap) {
            let is_allowed = claimed == NoticeKind::Peer || (notice.is_none() && !claimed.speaks_for_baton());
            let notice = if is_allowed { claimed } else { NoticeKind::Message };
            let images = if typed.is_empty() { std::mem::take(&mut images) } else { Vec::new() };
            items.push(Body::Notice { notice, content: Content { text: text.to_owned(), images } }.into());
        }
        let content = Content { text: typed.join("\n"), images };
        if !content.is_blank() {
            items.push(match notice {
                Some(notice) => Body::Notice { notice, content }.into(),
                None => Body::Prompt(content).into(),
            });
        }
        items
    }

    pub fn body(&self) -> Option<&Body> {
        match &self.value {
            ItemValue::Event(body) => Some(body),
            ItemValue::Result(_) => None,
        }
    }

    pub fn is_request(&self) -> bool {
        matches!(self.body(), Some(Body::Prompt(_) | Body::Notice { notice: NoticeKind::Task, .. }))
    }

    pub fn speaks_for_baton(&self) -> bool {
        matches!(self.body(), Some(Body::Notice { notice, .. }) if notice.speaks_for_baton())
    }

    /// The text of a notice that was said to the model, unlike those about the agent's own state.
    pub fn told(&self) -> Option<&str> {
        use NoticeKind::{Error, Info, Interrupted, RateLimited};
        match self.body()? {
            Body::Notice { notice: Interrupted | RateLimited | Error | Info, .. } => None,
            Body::Notice { content, .. } => Some(content.text.trim()),
            _ => None,
        }
    }

    /// A result that stands alone becomes a call of which nothing else is known.
    pub fn into_event(self) -> Event {
        let body = match self.value {
            ItemValue::Event(body) => body,
            ItemValue::Result(result) => Body::Tool(Box::new(ToolCall {
                name: "tool".to_owned(),
                input: serde_json::Value::Null,
                action: Action::Other,
                result: Some(result),
            })),
        };
        Event { at: self.at, body }
    }
}

/// The neutral form of a call. The session's own format is asked first, so that a new agent cannot change how
/// another's tools are read. The rest are asked too, since a copy holds other agents' calls.
fn action(own: &dyn Format, name: &str, input: Json<'_>) -> Action {
    let foreign = || crate::formats_with_tools().find_map(|format| format.read_tool(name, input));
    own.read_tool(name, input).or_else(foreign).unwrap_or(Action::Other)
}

/// A target without such a state stores baton's stand-in as an error, or as output.
fn recognise_stand_in(mut result: ToolResult) -> ToolResult {
    if result.content.text.starts_with(frame::INTERRUPTED) {
        result.outcome = Outcome::Interrupted;
    } else if result.content.text.trim_end() == frame::NOT_RECORDED {
        result = ToolResult::unrecorded();
    }
    result
}

pub(crate) fn stamped(mut items: Vec<DecodedItem>, at: Option<Timestamp>) -> Vec<DecodedItem> {
    items.iter_mut().for_each(|item| item.at = at);
    items
}

/// A string, or blocks with a `text` or that `image` can read, as one content.
pub(crate) fn content(blocks: Json<'_>, image: impl Fn(Json<'_>) -> Option<Image>) -> Content {
    let mut content = Content::default();
    for block in blocks.one_or_many() {
        match block.as_str().or(block.get("text").as_str()) {
            Some(text) => content.push_line(text),
            None => content.images.extend(image(block)),
        }
    }
    content
}

/// The strings of [`content`], kept apart.
pub(crate) fn texts(blocks: Json<'_>) -> Vec<&str> {
    blocks.one_or_many().filter_map(|block| block.as_str().or(block.get("text").as_str())).collect()
}

/// What the first `<tag>` element in `text` holds.
pub(crate) fn element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// The same up to the last closing tag, for an element whose text may hold such tags itself.
pub(crate) fn outer_element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}

/// The number after the first `phrase` in `text`.
pub(crate) fn number_after(text: &str, phrase: &str) -> Option<i64> {
    let rest = text.split_once(phrase)?.1.trim_start_matches([':', ' ']);
    rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

/// Takes a last line like `Exited with code 1` off `text`, and returns the code.
pub(crate) fn take_exit_code(text: &mut String, phrase: &str) -> Option<i64> {
    let last_line = text.rfind('\n').map_or(0, |at| at + 1);
    let code = text[last_line..].strip_prefix(phrase)?.parse().ok()?;
    text.truncate(text[..last_line].trim_end_matches('\n').len());
    Some(code)
}
