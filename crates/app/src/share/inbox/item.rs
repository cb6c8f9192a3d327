//! A received item, as front ends get it.

use baton_inbox::{Item, ItemKind, ItemState, Problem};
use baton_session::frame::escape_frames;
use baton_session::text::printable;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::{Message, message};

#[derive(Serialize, JsonSchema)]
pub struct InboxItem {
    pub id: String,
    pub state: ItemState,
    pub kind: ItemKind,
    /// Your name for the sender. This and the next three are known only once the item is accepted.
    pub from: Option<String>,
    pub title: Option<String>,
    pub note: Option<String>,
    /// The share link, if the item is one.
    pub url: Option<String>,
    /// The sender according to the message's file name, which proves nothing.
    pub claimed_sender: Option<String>,
    /// The key that signed the bundle, whether or not you trust it.
    pub fingerprint: Option<String>,
    /// The repository, or the name of the linked host, that it came through.
    pub via: String,
    pub host_id: Option<String>,
    /// The message's file name in the repository.
    pub file: Option<String>,
    #[schemars(with = "Option<String>")]
    pub sent_at: Option<Timestamp>,
    #[schemars(with = "String")]
    pub received_at: Timestamp,
    /// A code for why the item is not accepted.
    #[serde(serialize_with = "problem_code")]
    #[schemars(with = "Option<String>")]
    pub problem: Option<Problem>,
    /// The same in words.
    pub reason: Option<String>,
    /// Whether you have continued it with `baton resume`.
    pub resumed: bool,
    #[serde(skip)]
    pub is_own: bool,
    #[serde(skip)]
    pub short_id: String,
    /// What names the item wherever a session is wanted.
    #[serde(skip)]
    pub reference: String,
}

impl From<&Item> for InboxItem {
    fn from(item: &Item) -> Self {
        Self {
            id: item.id.clone(),
            state: item.state(),
            kind: item.kind,
            from: item.from.clone(),
            title: item.title.clone(),
            note: item.note.clone(),
            url: item.url.clone(),
            claimed_sender: item.claimed_sender.clone(),
            fingerprint: item.fingerprint.clone(),
            via: item.via.clone(),
            host_id: item.host_id.clone(),
            file: item.file.clone(),
            sent_at: item.sent_at,
            received_at: item.received_at,
            problem: item.problem.clone(),
            reason: item.problem.as_ref().map(ToString::to_string),
            resumed: item.is_resumed,
            is_own: item.is_own,
            short_id: item.short_id().to_owned(),
            reference: item.reference(),
        }
    }
}

impl InboxItem {
    /// Unlike junk, it claims to be from someone whom the user trusts.
    pub fn may_be_forged(&self) -> bool {
        matches!(self.problem, Some(Problem::Forged { .. }))
    }

    pub fn state_label(&self) -> Message {
        if self.may_be_forged() {
            return message!("state-forged");
        }
        message!("item-state", state = crate::language::variant_name(&self.state))
    }

    /// A name that nothing has proved has a question mark.
    pub fn sender(&self) -> Message {
        match &self.from {
            Some(_) if self.is_own => message!("you"),
            Some(name) => name.clone().into(),
            None => format!("{}?", self.claimed_sender.as_deref().unwrap_or_default()).into(),
        }
    }
}

/// A problem is stored as its code and its details.
fn problem_code<S: Serializer>(problem: &Option<Problem>, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::to_value(problem).map_err(serde::ser::Error::custom)?.get("code").serialize(serializer)
}

/// A sender's text, in which nothing can pass for one of baton's frames, since an agent may read the output.
/// Control characters go first, because one inside a tag would hide the tag until it is printed.
pub fn escape_untrusted(text: &str) -> String {
    let mut text = printable(text).into_owned();
    escape_frames(&mut text);
    text
}
