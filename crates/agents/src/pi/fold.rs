use std::collections::HashMap;

use baton_session::text::hash;
use baton_session::{EventId, Kind};
use serde::{Deserialize, Serialize};

use super::{scripts, usage};
use crate::read::json::Json;
use crate::read::tree::{Fork, Parent, Role, Tree};
use crate::read::{DecodedItem, Fold, ItemValue, Log};

/// The live branch is the parent chain of the last entry.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Branches {
    tree: Tree,
    /// What an edit of each entry would replace.
    contents: HashMap<u64, (EventId, Content)>,
    is_fork: bool,
}

/// In the order of the items that an edit is read as.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Content {
    Prompt,
    Reply,
    Result,
    Error,
}

impl Fold for Branches {
    fn record(&mut self, entry: Json<'_>, mut items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let (header, message) = (log.header(), entry.get("message"));
        header.saw_time(entry.time("timestamp"));
        if message.text("provider") != "baton" {
            header.saw_model(message.text("model"));
        }
        match entry.text("type") {
            "session" => {
                (header.id, header.cwd) = (entry.string("id"), entry.string("cwd"));
                self.is_fork = entry.has("parentSession");
                return;
            }
            "session_info" => header.title = entry.string("name"),
            "context_edit" => self.edit(hash(entry.text("targetId")), std::mem::take(&mut items), log),
            _ => {}
        }
        let parent = match entry.get("parentId").as_str() {
            Some(id) => Parent::named(id),
            None if entry.has("parentId") => Parent::None,
            None => Parent::Previous,
        };
        let (id, first) = (entry.get("id").as_str(), log.next_id());
        for item in items {
            let content = content_of(&item, log);
            if let Some((script, _)) = content.filter(|_| scripts::is_replaced(message)) {
                self.tree.remove(script..script + 1);
            }
            self.contents.extend(id.map(hash).zip(content));
            log.add(item);
        }
        usage::note(entry, self.is_fork, log);
        let fork = if entry.text("type") == "branch_summary" { Fork::Deliberate } else { Fork::Unrecorded };
        self.tree.push(id, parent, Role::Turn, fork, first..log.next_id());
    }

    fn settle(&mut self, log: &mut Log<'_>) {
        self.tree.settle(log);
    }
}

impl Branches {
    /// With no `replacements`, the entry is withdrawn, as each failed attempt is that Pi tries again.
    fn edit(&mut self, target: u64, mut replacements: Vec<DecodedItem>, log: &mut Log<'_>) {
        match self.contents.get(&target) {
            _ if replacements.is_empty() => self.tree.remove(self.tree.events_of(target)),
            Some(&(id, content @ (Content::Prompt | Content::Reply))) => {
                log.replace(id, replacements.swap_remove(content as usize));
            }
            Some(&(id, content)) => log.replace_result(id, replacements.swap_remove(content as usize)),
            None => {}
        }
    }
}

/// With the event that the item is about to become, or to finish.
fn content_of(item: &DecodedItem, log: &Log<'_>) -> Option<(EventId, Content)> {
    match &item.value {
        ItemValue::Event(body) if body.kind() == Kind::Prompt => Some((log.next_id(), Content::Prompt)),
        ItemValue::Event(body) if body.kind() == Kind::Reply => Some((log.next_id(), Content::Reply)),
        ItemValue::Event(_) => None,
        ItemValue::Result(result) => {
            Some((log.event_of(item.call)?, if result.is_error() { Content::Error } else { Content::Result }))
        }
    }
}
