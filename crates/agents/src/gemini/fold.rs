//! Replays the log as the conversation went, not as the model's context changed. The CLI removes
//! messages when it compresses and when a request fails, and neither undoes what was said. Only
//! `$rewindTo` does, and not even that where it takes back a request the moment after it was made.

use std::collections::{HashMap, HashSet};

use baton_session::text::{fingerprint, hash};
use baton_session::{Body, EventId, Kind};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{decode, projects, usage};
use crate::read::json::Json;
use crate::read::{DecodedItem, Fold, Log};

/// Each of a path's ancestors is hashed, which takes quadratic time.
const MAX_PATH: usize = 4_096;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Messages {
    /// Where a rewind to each message cuts.
    starts: HashMap<u64, EventId>,
    /// Each event, by its message and its kind or by its call id, with a fingerprint of its content.
    events: HashMap<u64, (EventId, u64)>,
    /// The latest prompt, reply or notice with each text.
    said: HashMap<u64, EventId>,
    /// After a summary come copies of the turns that were kept, under new ids.
    is_copying: bool,
    copies: HashSet<u64>,
    /// The last message, if it is a request.
    unanswered: Option<u64>,
    project_hash: Option<String>,
    /// When the file was made. The CLI starts one empty, so any earlier message is from baton's writer.
    made_at: Option<Timestamp>,
}

impl Fold for Messages {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let fields = if record.has("$set") { record.get("$set") } else { record };
        let header = log.header();
        header.id = header.id.take().or(fields.string("sessionId"));
        header.title = fields.string("summary").or(header.title.take());
        header.saw_time(fields.time("startTime"));
        self.project_hash = self.project_hash.take().or(fields.string("projectHash"));
        if record.has("sessionId") && !record.has("messages") {
            self.made_at = self.made_at.or(record.time("lastUpdated"));
        }

        let mut items = items.into_iter().peekable();
        for (index, message) in decode::messages(record).enumerate() {
            self.describe(message, log);
            let own = std::iter::from_fn(|| items.next_if(|item| item.message == index)).collect();
            let id = hash(message.text("id"));
            self.message(id, own, log);
            if !self.copies.contains(&id) {
                usage::note(message, log);
            }
        }
        if record.get("$patch").has("removeIds") || fields.has("messages") {
            self.is_copying = false;
        }
        if let Some(id) = record.get("$rewindTo").as_str() {
            if self.unanswered.take() == Some(hash(id)) {
                return log.add_all(items);
            }
            // As in the CLI, an unknown id takes everything back.
            let start = self.starts.get(&hash(id)).copied().unwrap_or_default();
            log.set_live(start..log.next_id(), false);
            self.said.retain(|_, id| *id < start);
        }
    }
}

impl Messages {
    fn describe(&self, message: Json<'_>, log: &mut Log<'_>) {
        let needs_directory = log.source.cwd.is_none();
        let header = log.header();
        header.saw_time(message.time("timestamp"));
        header.saw_model(message.text("model"));
        for call in message.get("toolCalls").items() {
            header.subagents.extend(call.string("agentId"));
            // The hash cannot be reversed, but a path that a tool was given can be tried against it.
            if needs_directory && header.cwd.is_none() {
                let path = call.get("args").first_of(&["file_path", "absolute_path", "dir_path", "path"]);
                let path = path.as_str().filter(|path| path.len() <= MAX_PATH);
                let path = path.unwrap_or_default();
                let mut above = path.match_indices(['/', '\\']).map(|(at, _)| &path[..at]).chain([path]);
                header.cwd =
                    above.find(|dir| self.project_hash == Some(projects::hash(dir))).map(str::to_owned);
            }
        }
    }

    fn message(&mut self, message: u64, mut items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let words = |item: &DecodedItem| match item.body()? {
            body @ (Body::Prompt(_) | Body::Reply { .. }) => {
                Some(fingerprint(&(body.kind(), body.text().trim())))
            }
            _ => item.told().map(|text| fingerprint(&(Kind::Notice, text))),
        };
        let is_new = !self.starts.contains_key(&message);
        if is_new {
            self.unanswered = items.iter().any(DecodedItem::is_request).then_some(message);
        }
        if let Some(note) = items.iter().find(|item| item.speaks_for_baton()) {
            let is_batons = note.at.zip(self.made_at).is_some_and(|(at, made_at)| at < made_at);
            items.retain(|item| is_new && item.speaks_for_baton() == is_batons);
        }
        let spoken = items.iter().find_map(words);
        let original = spoken.and_then(|words| self.said.get(&words)).copied();
        if is_new && self.is_copying && spoken.is_some() {
            self.is_copying = original.is_some();
            self.copies.extend(original.map(|_| message));
        }
        let is_copy = self.copies.contains(&message);
        self.starts.entry(message).or_insert(original.filter(|_| is_copy).unwrap_or(log.next_id()));
        if is_copy {
            return;
        }
        for (index, item) in items.into_iter().enumerate() {
            let Some(body) = item.body() else {
                log.add(item);
                continue;
            };
            let key = match (body.kind(), item.call) {
                (Kind::Tool, Some(call)) if call != hash("") => call,
                (Kind::Tool | Kind::Notice, _) => fingerprint(&(message, index)),
                (kind, _) => fingerprint(&(message, kind.name())),
            };
            let (print, lacks_result) =
                (fingerprint(body), matches!(body, Body::Tool(call) if call.result.is_none()));
            match self.events.get_mut(&key) {
                // A copy of a call comes without the result that the original has.
                Some((_, known)) if *known == print || lacks_result => {}
                Some((id, known)) => {
                    *known = print;
                    log.replace(*id, item);
                }
                None => {
                    self.is_copying |= body.kind() == Kind::Compaction;
                    self.events.insert(key, (log.next_id(), print));
                    self.said.extend(words(&item).map(|words| (words, log.next_id())));
                    log.add(item);
                }
            }
        }
    }
}
