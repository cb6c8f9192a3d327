//! A bundle's `handoff.json` and `HANDOFF.md`: where the work stands, from what the session shows
//! and what the sender adds. Nothing is invented.

mod additions;
mod error;
mod evidence;
mod failures;
mod latest;
mod markdown;
mod needs;
mod note;
mod observer;
mod schema;
mod state;
mod surroundings;

pub use additions::Additions;
use baton_session::text::{clip_middle, one_line, printable};
use baton_session::{Brief, Session, path};

pub use error::Error;
use jiff::Timestamp;
pub use markdown::MarkdownHeader;
pub use needs::Needs;
pub use observer::Observer;
use schema::{Checkpoint, Origin, Permissions, Target, Work};
use serde::Serialize;
use sha2::{Digest, Sha256};

/// Stands in a required field of which the session says nothing.
const UNKNOWN: &str = "unknown";
const LINE_CHARS: usize = 500;
const QUOTE_BYTES: usize = 8_000;

/// All text in these is already redacted.
pub struct HandoffFacts<'a> {
    pub id: &'a str,
    pub created_at: Timestamp,
    pub session: &'a Session,
    pub brief: &'a Brief,
    pub observer: Observer,
    pub additions: Additions,
    /// The checkpoint that this work went on from.
    pub predecessor: Option<&'a str>,
    pub recipient: Option<&'a str>,
    /// What the sender's agent was allowed to do.
    pub permissions: &'a [String],
    /// The commit that the code was at.
    pub commit: Option<&'a str>,
}

/// Serialises as `handoff.json`, schema 1.0.
#[derive(Clone, Debug, Serialize)]
pub struct HandoffJson {
    schema_version: &'static str,
    handoff_id: String,
    mission_id: String,
    task_id: String,
    created_at: Timestamp,
    updated_at: Timestamp,
    source: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Target>,
    #[serde(flatten)]
    work: Work,
    #[serde(skip_serializing_if = "Option::is_none")]
    artifacts: Option<schema::Artifacts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permissions: Option<Permissions>,
    checkpoint: Checkpoint,
}

impl HandoffJson {
    pub fn new(facts: HandoffFacts<'_>) -> Self {
        let HandoffFacts { id, created_at, session, .. } = facts;
        let id = if id.is_empty() { UNKNOWN } else { id };
        let work = state::work(&facts);
        let state_hash = state_hash(&work);
        let request = facts.observer.last_request.map(|event| format!("#{event}")).unwrap_or_default();
        Self {
            schema_version: "1.0",
            handoff_id: id.to_owned(),
            mission_id: session.reference(),
            task_id: session.reference() + &request,
            created_at,
            updated_at: created_at,
            source: Origin {
                agent: session.agent.clone(),
                runtime: "baton",
                version: env!("CARGO_PKG_VERSION"),
            },
            target: facts.recipient.map(|name| Target { recipient: name.to_owned() }),
            artifacts: surroundings::artifacts(&facts),
            permissions: surroundings::permissions(&facts),
            checkpoint: Checkpoint {
                environment_fingerprint: surroundings::environment(&facts),
                checkpoint_id: format!("{id}-{}", &state_hash[..12]),
                predecessor_checkpoint: facts.predecessor.map(str::to_owned),
                state_hash,
                created_at,
            },
            work,
        }
    }

    /// What the next `handoff.json` of this work names as its predecessor.
    pub fn checkpoint_id(&self) -> &str {
        &self.checkpoint.checkpoint_id
    }
}

/// The checkpoint of a received `handoff.json`, if it is a plain id. The user's next bundle repeats it.
pub fn checkpoint_id(handoff_json: &serde_json::Value) -> Option<&str> {
    const LONGEST: usize = 200;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte);
    let id = handoff_json["checkpoint"]["checkpoint_id"].as_str()?;
    ((1..=LONGEST).contains(&id.len()) && id.bytes().all(is_plain)).then_some(id)
}

/// Of compact JSON with sorted keys.
fn state_hash(work: &Work) -> String {
    let mut value = serde_json::json!(work);
    value.sort_all_objects();
    hex::encode(Sha256::digest(value.to_string()))
}

/// Session text as an item of a list.
fn line(text: &str) -> String {
    one_line(&printable(text), LINE_CHARS)
}

/// Session text verbatim, unless it is long.
fn quote(text: &str) -> String {
    let mut text = printable(text).into_owned();
    clip_middle(&mut text, QUOTE_BYTES);
    text
}

/// From the session's directory, for a file inside it: the recipient's checkout is elsewhere.
fn relative(session: &Session, path: &str) -> String {
    let path = path::absolute(session.cwd.as_deref(), path);
    let inside = session.cwd.as_ref().and_then(|cwd| path::inside(cwd, &path));
    quote(&inside.filter(|inside| !inside.is_empty()).unwrap_or(path))
}
