use std::collections::{HashMap, HashSet, VecDeque};

use baton_session::text::hash;
use baton_session::{Body, EventLocation, NoticeKind};
use serde::{Deserialize, Serialize};

use crate::Source;
use crate::read::header::Driver;
use crate::read::json::Json;
use crate::read::tree::{Fork, Parent, Role, Tree};
use crate::read::{DecodedItem, Fold, ItemValue, Log};

/// How many results are held for a call that has not been written yet.
const EARLY_RESULTS: usize = 16;
/// Releases up to this one are taken to leave no mark of a rewind. 2.1.42 leaves none, and 2.1.358 does.
const LAST_WITHOUT_MARKS: [u32; 3] = [2, 1, 99];

/// Parallel calls, progress records, retries and compactions all fork the tree without being rewinds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Branches {
    tree: Tree,
    /// Old releases hang `!` commands on the session's first caveat instead of its last record.
    caveats: HashSet<u64>,
    /// Old releases keep subagents' records in the parent's file. Each maps to its subagent's key.
    inline: HashMap<u64, String>,
    has_main_records: bool,
    has_custom_title: bool,
    /// Titles of old releases, each with the record that it describes, maybe in another file.
    summaries: Vec<(String, String)>,
    /// By call, as JSON, which the cursor's format cannot hold in any other way.
    early_results: VecDeque<(u64, EventLocation, String)>,
    /// The call that started each background task.
    tasks: HashMap<u64, u64>,
    /// The user has gone back, and has typed nothing since.
    has_rewound: bool,
    /// The last record was written a second time, and the next one may hang on that old copy.
    repeated: Option<u64>,
    /// The next record may hold the text of the command in the last one.
    awaits_command_text: bool,
    /// The last prompt, while nothing but errors has followed it: its record and its text.
    unanswered: Option<(u64, u64)>,
}

impl Fold for Branches {
    fn record(&mut self, record: Json<'_>, mut items: Vec<DecodedItem>, log: &mut Log<'_>) {
        super::usage::note(record, log);
        let uuid = record.get("uuid").as_str();
        if uuid.is_none() && items.is_empty() {
            return self.metadata(record, log);
        }
        if let Some(uuid) = uuid.filter(|uuid| self.tree.contains(uuid)) {
            self.repeated = Some(hash(uuid));
            return;
        }
        if !self.is_ours(record, log) {
            return;
        }
        self.keep_command_text(record, &mut items);
        let header = log.header();
        header.saw_time(record.time("timestamp"));
        if header.cwd.is_none() {
            header.cwd = record.string("cwd");
        }
        header.branch = record.string("gitBranch").or(header.branch.take());
        header.subagents.extend(record.get("toolUseResult").string("agentId"));
        if let Some(task) = record.get("toolUseResult").get("backgroundTaskId").as_str() {
            self.tasks.extend(items.iter().find_map(|item| item.call).map(|call| (hash(task), call)));
        }

        let (role, parent) = (role(record, &items), self.parent(record, &items));
        self.repeated = None;
        match items.iter().filter_map(DecodedItem::body).next_back() {
            Some(Body::Prompt(content)) if role == Role::Turn => {
                header.driver = header.driver.max(driver(record));
                header.saw_permissions(&[("permission_mode", record.text("permissionMode"))]);
                self.drop_first_try(uuid, parent, hash(&content.text));
            }
            Some(Body::Notice { notice: NoticeKind::Task, .. }) => {
                header.driver = header.driver.max(driver(record))
            }
            Some(Body::Reply { .. } | Body::Tool(_)) => {
                header.saw_model(record.get("message").text("model"));
                (self.unanswered, self.has_rewound) = (None, false);
            }
            _ => {}
        }
        let fork = if self.has_rewound { Fork::Deliberate } else { fork(record) };
        if record.flag("isMeta") {
            self.caveats.extend(uuid.map(hash));
        }
        let first = log.next_id();
        items.into_iter().for_each(|item| self.add(item, log));
        self.tree.push(uuid, parent, role, fork, first..log.next_id());
    }

    fn settle(&mut self, log: &mut Log<'_>) {
        self.tree.settle(log);
        if log.header().title.is_none() && !self.summaries.is_empty() {
            log.need_every_record();
            let own = self.summaries.iter().rfind(|(leaf, _)| self.tree.contains(leaf));
            log.header().title = own.map(|(_, summary)| summary.clone());
        }
    }
}

impl Branches {
    fn metadata(&mut self, record: Json<'_>, log: &mut Log<'_>) {
        match record.text("type") {
            _ if log.source.part.is_some() => {}
            "relocated" => log.move_to(record.text("relocatedCwd")),
            // It is written just before the prompt that follows a rewind, or just after it.
            "last-prompt" if record.flag("explicit") => {
                self.tree.explain_last_turn();
                self.has_rewound = true;
            }
            "custom-title" => {
                log.header().title = record.string("customTitle");
                self.has_custom_title = log.header().title.is_some();
            }
            "ai-title" if !self.has_custom_title => log.header().title = record.string("aiTitle"),
            "summary" => self.summaries.extend(record.string("leafUuid").zip(record.string("summary"))),
            _ => {}
        }
    }

    /// Any other text that the CLI gives its model unseen is not conversation.
    fn keep_command_text(&mut self, record: Json<'_>, items: &mut Vec<DecodedItem>) {
        let is = |item: &DecodedItem, kind| matches!(item.body(), Some(Body::Notice { notice, .. }) if *notice == kind);
        if record.flag("isMeta") && !record.has("batonHandoff") && !self.awaits_command_text {
            items.retain(|item| !is(item, NoticeKind::Attachment));
        }
        if !items.is_empty() {
            self.awaits_command_text = items.iter().any(|item| is(item, NoticeKind::Task));
        }
    }

    /// After a failed request the CLI can send the prompt again, hung on some older record. It counts once.
    fn drop_first_try(&mut self, uuid: Option<&str>, parent: Parent, text: u64) {
        let earlier = std::mem::replace(&mut self.unanswered, uuid.map(|uuid| (hash(uuid), text)));
        if let Some((first, _)) =
            earlier.filter(|(first, same)| *same == text && !self.tree.leads_past(parent, *first))
        {
            self.tree.remove(self.tree.events_of(first));
        }
    }

    /// Whether the record is part of the session being read, rather than of its parent or subagent.
    fn is_ours(&mut self, record: Json<'_>, log: &mut Log<'_>) -> bool {
        let source = log.source;
        let header = log.header();
        if !record.flag("isSidechain") {
            self.has_main_records = true;
            if header.id.as_deref() != record.get("sessionId").as_str() {
                header.id = record.string("sessionId");
            }
            return source.part.is_none();
        }
        if !self.has_main_records {
            if header.parent.is_none() {
                (header.id, header.parent) = (record.string("agentId"), record.string("sessionId"));
            }
            return source.part.is_none();
        }
        let uuid = record.text("uuid");
        let inherited = self.inline.get(&hash(record.text("parentUuid"))).cloned();
        let key =
            inherited.unwrap_or_else(|| uuid.chars().filter(char::is_ascii_alphanumeric).take(8).collect());
        let is_ours = source.part.as_ref() == Some(&key);
        if source.part.is_none() {
            let id = source.id.as_ref().or(header.id.as_ref()).unwrap_or(&source.key);
            header.subagents.insert(Source::embedded_id(id, &key));
        }
        self.inline.insert(hash(uuid), key);
        is_ours
    }

    fn parent(&self, record: Json<'_>, items: &[DecodedItem]) -> Parent {
        let first = items.first().and_then(DecodedItem::body);
        let is_local =
            matches!(first, Some(Body::Notice { notice: NoticeKind::Shell | NoticeKind::Info, .. }));
        match record.first_of(&["parentUuid", "logicalParentUuid"]).as_str() {
            Some(id) if is_local && self.caveats.contains(&hash(id)) => Parent::Previous,
            Some(id) if self.repeated == Some(hash(id)) => Parent::Previous,
            Some(id) => Parent::named(id),
            // A request with no parent is a rewind to the very start.
            None if record.has("parentUuid") && items.iter().any(DecodedItem::is_request) => Parent::None,
            None => Parent::Previous,
        }
    }

    fn add(&mut self, mut item: DecodedItem, log: &mut Log<'_>) {
        item.call = item.call.map(|id| self.tasks.remove(&id).unwrap_or(id));
        let call = item.call;
        match &item.value {
            ItemValue::Result(result) if !log.awaits_result(call) => {
                self.early_results.truncate(EARLY_RESULTS - 1);
                if let (Some(call), Ok(json)) = (call, serde_json::to_string(result)) {
                    self.early_results.push_front((call, item.place, json));
                }
            }
            // A local command that printed nothing.
            ItemValue::Event(Body::Notice { content, .. }) if content.is_blank() => {}
            ItemValue::Event(_) | ItemValue::Result(_) => {
                log.add(item);
                log.add_all(self.take_early_result(call));
            }
        }
    }

    fn take_early_result(&mut self, call: Option<u64>) -> Option<DecodedItem> {
        let index = self.early_results.iter().position(|(early, ..)| Some(*early) == call)?;
        let (_, place, json) = self.early_results.remove(index)?;
        Some(DecodedItem { call, place, ..DecodedItem::result("", serde_json::from_str(&json).ok()?) })
    }
}

fn role(record: Json<'_>, items: &[DecodedItem]) -> Role {
    match (record.text("type"), items.first().and_then(DecodedItem::body)) {
        ("assistant", _) | ("user", Some(Body::Compaction { .. })) => Role::Reply,
        ("user", Some(Body::Notice { notice: NoticeKind::Interrupted, .. }) | None) => Role::Aside,
        ("user", Some(_)) => Role::Turn,
        _ => Role::Aside,
    }
}

fn fork(record: Json<'_>) -> Fork {
    let version = record.text("version").split('.').map_while(|number| number.parse::<u32>().ok());
    if version.gt(LAST_WITHOUT_MARKS) { Fork::Unexplained } else { Fork::Unrecorded }
}

fn driver(record: Json<'_>) -> Driver {
    match record.text("entrypoint") {
        "sdk-cli" => Driver::Script,
        "sdk-ts" | "sdk-py" | "claude-code-github-action" => Driver::Program,
        _ => Driver::Person,
    }
}
