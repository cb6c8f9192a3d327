use std::collections::BTreeSet;

use baton_session::text::hash;
use baton_session::{Body, EventId, NoticeKind, Outcome};
use serde::{Deserialize, Serialize};

use super::decode;
use super::inherited::Inherited;
use super::slow::SlowCommands;
use super::usage::Meter;
use crate::read::header::Driver;
use crate::read::item::{element, texts};
use crate::read::json::Json;
use crate::read::{DecodedItem, Fold, ItemValue, Log};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Thread {
    /// The file whose header has been read. An old fork repeats its parent's header after its own.
    header_of: Option<u32>,
    /// A subagent's lines before this ordinal are copied from its parent.
    first_own_ordinal: u64,
    /// Set while the same goes on in a file without ordinals.
    inherited: Option<Inherited>,
    is_paginated: bool,
    /// The first event of each live turn, for rollbacks.
    turns: Vec<EventId>,
    /// A prompt that has been seen on one side only.
    unpaired: Option<Unpaired>,
    /// The same for a notice, which has both records if it was typed or pushed.
    unpaired_notice: Option<Unpaired>,
    /// Prompts that the model saw and the interface has not confirmed.
    unconfirmed: BTreeSet<EventId>,
    confirms_prompts: bool,
    /// The last event, if it is a reply, with a hash of its text.
    last_reply: Option<(EventId, u64)>,
    /// A code-mode script that is running.
    script: Option<Script>,
    slow_commands: SlowCommands,
    meter: Meter,
    /// A hash of the goal, which is recorded again whenever its state changes.
    goal: Option<u64>,
    /// The model is setting a goal of its own.
    is_setting_goal: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Unpaired {
    id: EventId,
    text: u64,
    is_from_model: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Script {
    id: EventId,
    call: Option<u64>,
    /// The calls inside it have taken its place.
    is_replaced: bool,
}

impl Fold for Thread {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let (envelope, payload) = decode::unwrap(record);
        if envelope == "session_meta" {
            self.meter.note(record, false, log);
            return self.header(record, payload, log);
        }
        let is_inherited = self.is_inherited(record, payload);
        self.meter.note(record, is_inherited, log);
        if is_inherited {
            return;
        }
        if envelope == "turn_context" {
            log.move_to(payload.text("cwd"));
            log.header().saw_model(payload.text("model"));
            let sandbox =
                payload.get("sandbox_policy").first_of(&["type", "mode"]).as_str().unwrap_or_default();
            log.header().saw_permissions(&[
                ("approval_policy", payload.text("approval_policy")),
                ("sandbox", sandbox),
            ]);
        }
        let header = log.header();
        header.saw_time(items.first().and_then(|item| item.at));
        if header.cwd.is_none() {
            header.cwd = texts(payload.get("content")).iter().find_map(|text| working_directory(text));
        }
        match payload.text("type") {
            "thread_rolled_back" => {
                self.roll_back(payload.count("num_turns").unwrap_or_default() as usize, log)
            }
            "task_started" => header.is_in_turn = true,
            "task_complete" | "turn_aborted" => header.is_in_turn = false,
            "thread_name_updated" => header.title = payload.string("thread_name"),
            "collab_agent_spawn_end" => header.subagents.extend(payload.string("new_thread_id")),
            "item_completed" => header.subagents.extend(payload.get("item").string("agent_thread_id")),
            "thread_goal_updated" => return self.set_goal(payload.get("goal"), items, log),
            // Codex ignores the events of the other history mode.
            "user_message" if self.is_paginated => return,
            _ => {}
        }
        for item in items {
            let ended = self.slow_commands.see(payload, &item);
            self.add(item, envelope != "event_msg", log);
            log.add_all(ended);
        }
    }

    fn settle(&mut self, log: &mut Log<'_>) {
        // The oldest layout has no interface records, so there the model's side has to be believed.
        if self.confirms_prompts {
            self.unconfirmed.iter().for_each(|&id| log.set_live(id..id + 1, false));
        }
    }
}

impl Thread {
    /// Whether a subagent's rollout copied this record from its parent's.
    fn is_inherited(&mut self, record: Json<'_>, payload: Json<'_>) -> bool {
        if record.count("ordinal").is_some_and(|ordinal| ordinal < self.first_own_ordinal) {
            return true;
        }
        let turn = payload.get("turn_id").as_str();
        self.inherited.take_if(|inherited| turn.is_some_and(|turn| !inherited.has_turn(turn)));
        self.inherited.is_some()
    }

    fn header(&mut self, record: Json<'_>, meta: Json<'_>, log: &mut Log<'_>) {
        if self.header_of.replace(log.span.file) == Some(log.span.file) {
            let is_copied = log.header().is_subagent && self.first_own_ordinal == 0 && log.next_id() == 0;
            if is_copied && self.inherited.is_none() {
                let own = log.header().id.clone().unwrap_or_default();
                self.inherited = Inherited::of(log.source, meta.text("id"), &own);
            }
            return;
        }
        if let (0, Some(base)) = (log.span.file, meta.get("history_base").string("thread_id")) {
            log.warn(format!("the earlier history is in rollout {base}, which is missing"), false);
        }
        self.first_own_ordinal = meta.count("subagent_history_start_ordinal").unwrap_or_default();
        self.is_paginated = meta.text("history_mode") == "paginated";
        let spawn = meta.get("source").get("subagent").get("thread_spawn");
        log.move_to(meta.text("cwd"));
        let header = log.header();
        header.id = meta.string("id");
        header.parent = meta.string("parent_thread_id").or(spawn.string("parent_thread_id"));
        header.forked_from = meta.string("forked_from_id");
        header.is_subagent = header.parent.is_some()
            || meta.get("source").has("subagent")
            || meta.text("thread_source") == "subagent";
        header.driver = if meta.text("source") == "exec" { Driver::Program } else { Driver::Person };
        header.branch = meta.get("git").string("branch");
        header.started_at = meta.time("timestamp").or(record.time("timestamp"));
        header.is_obsolete = decode::is_bare_header(record);
    }

    /// `/goal` makes no message, so the goal is the prompt.
    fn set_goal(&mut self, goal: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let objective = Some(hash(goal.text("objective")));
        if self.goal != objective && !self.is_setting_goal {
            log.add_all(items);
        }
        self.goal = objective.filter(|_| goal.text("status") != "complete");
    }

    fn add(&mut self, item: DecodedItem, is_from_model: bool, log: &mut Log<'_>) {
        let (id, last_reply) = (log.next_id(), self.last_reply);
        if is_from_model && item.call.is_some() {
            let sets_goal = |text: &str| text.contains("create_goal");
            self.is_setting_goal = matches!(item.body(), Some(Body::Tool(call))
                if sets_goal(&call.name) || call.input.as_str().is_some_and(sets_goal));
        }
        match &item.value {
            ItemValue::Event(
                Body::Prompt(content) | Body::Notice { notice: NoticeKind::Quoted, content },
            ) => {
                let text = hash(content.text.trim());
                return self.prompt(item, Unpaired { id, text, is_from_model }, log);
            }
            // A command that outlived its call ends in the interface's record only.
            ItemValue::Result(_) if !is_from_model && !log.is_running(item.call) => return,
            ItemValue::Result(result) => {
                let ended = self.script.take_if(|script| script.call == item.call);
                // The calls inside a script say all that its output does, unless it broke off.
                if let Some(script) =
                    ended.filter(|script| script.is_replaced && result.outcome == Outcome::Failed)
                {
                    log.set_live(script.id..script.id + 1, true);
                }
            }
            ItemValue::Event(Body::Reply { text }) => self.last_reply = Some((id, hash(text.trim()))),
            ItemValue::Event(Body::Compaction { text }) => {
                if let Some((reply, _)) = last_reply.filter(|last| last.0 + 1 == id && last.1 == hash(text)) {
                    log.set_live(reply..id, false);
                }
            }
            ItemValue::Event(Body::Tool(_)) if !is_from_model => {
                if let Some(script) = &mut self.script {
                    script.is_replaced = true;
                    log.set_live(script.id..script.id + 1, false);
                }
            }
            ItemValue::Event(Body::Tool(call)) if call.name == "exec" => {
                self.script = Some(Script { id, call: item.call, is_replaced: false });
            }
            // Only the interface's record of a prompt yields its context.
            ItemValue::Event(Body::Notice { notice: NoticeKind::Attachment, .. }) if !is_from_model => {}
            ItemValue::Event(_) => {
                if let Some(text) = item.told().map(hash) {
                    return self.notice(item, Unpaired { id, text, is_from_model }, log);
                }
            }
        }
        log.add(item);
    }

    /// Keeps one of a prompt's two records: the model's, which has the images, if their words agree.
    fn prompt(&mut self, item: DecodedItem, new: Unpaired, log: &mut Log<'_>) {
        self.confirms_prompts |= !new.is_from_model;
        let other_side = self.unpaired.take().filter(|old| old.is_from_model != new.is_from_model);
        match other_side.filter(|old| old.text == new.text) {
            Some(old) if new.is_from_model => log.replace(old.id, item),
            Some(old) => {
                self.unconfirmed.remove(&old.id);
                log.set_live(old.id..old.id + 1, true);
            }
            None => {
                let has_words = item.body().is_some_and(|body| !body.text().trim().is_empty());
                if new.is_from_model && has_words {
                    self.unconfirmed.insert(new.id);
                }
                self.turns.push(new.id);
                self.unpaired = Some(new);
                log.add(item);
            }
        }
    }

    /// Keeps one of a notice's two records: the interface's, if that shows it not to be baton's own.
    fn notice(&mut self, item: DecodedItem, new: Unpaired, log: &mut Log<'_>) {
        let is_twin = |old: &Unpaired| old.is_from_model != new.is_from_model && old.text == new.text;
        let twin = self.unpaired_notice.take().filter(is_twin);
        self.turns.extend((!new.is_from_model).then(|| twin.unwrap_or(new).id));
        match (twin, item.body()) {
            (Some(old), Some(Body::Notice { notice: NoticeKind::Message, .. })) if old.is_from_model => {
                log.replace(old.id, item);
            }
            (Some(_), _) => {}
            (None, _) => {
                self.unpaired_notice = Some(new);
                log.add(item);
            }
        }
    }

    fn roll_back(&mut self, turns: usize, log: &mut Log<'_>) {
        if self.confirms_prompts {
            self.turns.retain(|id| !self.unconfirmed.contains(id));
        }
        let dropped = self.turns.split_off(self.turns.len().saturating_sub(turns));
        if let Some(&first) = dropped.first() {
            log.set_live(first..log.next_id(), false);
        }
        (self.unpaired, self.unpaired_notice) = (None, None);
    }
}

fn working_directory(context: &str) -> Option<String> {
    let context = element(context, "environment_context")?;
    let labelled = || context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
    element(context, "cwd").or_else(labelled).map(str::to_owned)
}
