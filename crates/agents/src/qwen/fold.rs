use baton_session::{Body, EventId};
use serde::{Deserialize, Serialize};

use super::decode;
use super::usage::Usage;
use crate::read::json::Json;
use crate::read::tree::{Fork, Parent, Role, Tree};
use crate::read::{DecodedItem, Fold, Log};

/// A rewind adds a record whose parent is the last one that is kept.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Branches {
    tree: Tree,
    usage: Usage,
    /// The notice of a failed request. Each further attempt replaces it, and an answer takes it away.
    failure: Option<EventId>,
}

impl Fold for Branches {
    fn record(&mut self, record: Json<'_>, mut items: Vec<DecodedItem>, log: &mut Log<'_>) {
        describe(record, &items, log);
        let (kind, first) = (record.text("type"), log.next_id());
        let is_rewind = record.text("subtype") == "rewind";
        let role = match kind {
            _ if is_rewind || items.iter().any(DecodedItem::is_request) => Role::Turn,
            "system" => Role::Aside,
            _ => Role::Reply,
        };
        match (self.failure, decode::failure(record)) {
            (Some(id), Some(_)) => items.drain(..).for_each(|item| log.replace(id, item)),
            (None, Some(_)) => self.failure = Some(first),
            (Some(id), None) if role != Role::Aside => {
                self.failure = None;
                if kind == "assistant" {
                    self.tree.remove(id..id + 1);
                }
            }
            (_, None) => {}
        }
        log.add_all(items);
        self.usage.note(record, log);
        let parent = match record.get("parentUuid").as_str() {
            Some(id) => Parent::named(id),
            None if record.has("parentUuid") && role == Role::Turn => Parent::None,
            None => Parent::Previous,
        };
        let fork = if is_rewind { Fork::Deliberate } else { Fork::Unexplained };
        self.tree.push(record.get("uuid").as_str(), parent, role, fork, first..log.next_id());
    }

    fn settle(&mut self, log: &mut Log<'_>) {
        self.tree.settle(log);
    }
}

fn describe(record: Json<'_>, items: &[DecodedItem], log: &mut Log<'_>) {
    let header = log.header();
    header.saw_time(items.first().and_then(|item| item.at));
    header.saw_model(record.text("model"));
    header.cwd = header.cwd.take().or_else(|| record.string("cwd"));
    header.branch = record.string("gitBranch").or(header.branch.take());
    header.title = record.get("systemPayload").string("customTitle").or(header.title.take());
    if header.id.is_none() && record.flag("isSidechain") {
        (header.id, header.parent) = (record.string("agentId"), record.string("sessionId"));
    }
    header.id = header.id.take().or_else(|| record.string("sessionId"));
    header.is_in_turn = match record.text("type") {
        "user" => !record.flag(decode::NOTE_FIELD),
        "assistant" => items.iter().any(|item| matches!(item.body(), Some(Body::Tool(_)))),
        "tool_result" => record.get("toolCallResult").text("status") != "cancelled",
        _ => header.is_in_turn && decode::failure(record).is_none() && record.text("subtype") != "rewind",
    };
}
