//! Replays the agent's changes to its own to-do list.

use crate::{
    Action, Body, CarriedState, Entry, EntryKind, EventLoader, Outcome, PlanChange, PlanItem, PlanStatus,
    ToolResult,
};

/// The items, each with the id that the agent calls it by.
#[derive(Debug, Default)]
pub struct Plan(Vec<(String, PlanItem)>);

impl Plan {
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Returns the items that the change touched, as they now are.
    pub fn apply(&mut self, change: PlanChange, result: Option<&ToolResult>) -> Vec<&PlanItem> {
        let items = &mut self.0;
        match change {
            PlanChange::Set { items: all } => {
                *items = without_ids(all);
                items.iter().map(|(_, item)| item).collect()
            }
            PlanChange::Add { text } => {
                let given = result.and_then(|result| id_in(&result.content.text));
                let id = given.map_or_else(|| (items.len() + 1).to_string(), str::to_owned);
                items.push((id, PlanItem { text, status: PlanStatus::Pending }));
                items.last().map(|(_, item)| item).into_iter().collect()
            }
            PlanChange::Update { id, text, status } => {
                let Some((_, item)) = items.iter_mut().rfind(|(known, _)| *known == id) else {
                    return Vec::new();
                };
                item.status = status.unwrap_or(item.status);
                item.text = text.unwrap_or_else(|| std::mem::take(&mut item.text));
                vec![item]
            }
        }
    }
}

/// Those that are known by name, and how many more a handoff counted.
pub(super) fn open_items<B: EventLoader>(
    entries: &[Entry],
    note: Option<&(usize, CarriedState)>,
    bodies: &mut B,
) -> Result<(Vec<PlanItem>, usize), B::Error> {
    let inherited = note.and_then(|(at, state)| Some((*at, state.plan.clone()?, state.more_plan)));
    let (start, items, mut more) = inherited.unwrap_or_default();
    let mut plan = Plan(without_ids(items));
    for entry in entries[start..]
        .iter()
        .filter(|entry| entry.detail == EntryKind::Plan && entry.outcome != Some(Outcome::Failed))
    {
        let Body::Tool(call) = bodies.load(entry)?.body else { continue };
        let Action::Plan { change } = call.action else { continue };
        if matches!(change, PlanChange::Set { .. }) {
            more = 0;
        }
        plan.apply(change, call.result.as_ref());
    }
    let is_open = |item: &PlanItem| matches!(item.status, PlanStatus::Pending | PlanStatus::InProgress);
    Ok((plan.0.into_iter().map(|(_, item)| item).filter(is_open).collect(), more))
}

fn without_ids(items: Vec<PlanItem>) -> Vec<(String, PlanItem)> {
    items.into_iter().map(|item| (String::new(), item)).collect()
}

fn id_in(result: &str) -> Option<&str> {
    result.split_once('#')?.1.split(|c: char| !c.is_ascii_digit()).next().filter(|id| !id.is_empty())
}
