use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::usage::Usage;
use crate::Source;
use crate::read::json::Json;
use crate::read::{DecodedItem, Fold, Log};

/// The order of the file is the conversation. A rewind replaces the file.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Events {
    usage: Usage,
    /// Each request to the model is a turn of its own to the CLI, and one that has made calls is followed by another.
    has_made_calls: bool,
    is_answering: bool,
    running_subagents: BTreeSet<String>,
}

impl Fold for Events {
    fn record(&mut self, event: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let (source, kind, data) = (log.source, event.text("type"), event.get("data"));
        let subagent: Option<String> = event
            .get("agentId")
            .as_str()
            .map(|id| id.chars().filter(char::is_ascii_alphanumeric).take(8).collect());
        let context = if kind == "session.context_changed" { data } else { data.get("context") };
        if kind.starts_with("session.") && subagent.is_none() {
            log.move_to(context.text("cwd"));
            let header = log.header();
            header.id = header.id.take().or(data.string("sessionId"));
            header.branch = context.string("branch").or(header.branch.take());
        }
        if source.part.is_none() {
            self.usage.note(event, log);
            self.follow_turn(kind, data, subagent.as_deref());
            let header = log.header();
            header.is_in_turn = self.is_answering || !self.running_subagents.is_empty();
            let id = source.id.as_ref().or(header.id.as_ref()).unwrap_or(&source.key);
            header.subagents.extend(subagent.as_ref().map(|part| Source::embedded_id(id, part)));
        }
        if subagent == source.part {
            if !items.is_empty() || kind == "session.start" {
                log.header().saw_time(event.time("timestamp"));
            }
            if kind == "assistant.message" {
                log.header().saw_model(data.text("model"));
            }
            log.add_all(items);
        }
    }
}

impl Events {
    fn follow_turn(&mut self, kind: &str, data: Json<'_>, subagent: Option<&str>) {
        match (kind, subagent) {
            ("subagent.started", Some(id)) => drop(self.running_subagents.insert(id.to_owned())),
            ("subagent.completed" | "subagent.failed", Some(id)) => drop(self.running_subagents.remove(id)),
            (_, Some(_)) => {}
            ("assistant.turn_start", _) => (self.is_answering, self.has_made_calls) = (true, false),
            ("assistant.message", _) => {
                self.has_made_calls |= data.get("toolRequests").items().next().is_some()
            }
            ("assistant.turn_end", _) => self.is_answering &= self.has_made_calls,
            ("session.error", _) => self.is_answering = false,
            ("abort" | "session.resume" | "session.shutdown", _) => {
                self.is_answering = false;
                self.running_subagents.clear();
            }
            _ => {}
        }
    }
}
