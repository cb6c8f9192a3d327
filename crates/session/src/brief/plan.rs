//! Replays the agent's changes to its own to-do list.

use super::load_call;
use crate::{Action, Bodies, Entry, Gist, Outcome, PlanChange, PlanItem, PlanStatus};

pub(super) fn open_items<B: Bodies>(entries: &[Entry], bodies: &mut B) -> Result<Vec<PlanItem>, B::Error> {
    let mut items: Vec<(String, PlanItem)> = Vec::new();
    for entry in
        entries.iter().filter(|entry| entry.gist == Gist::Plan && entry.outcome != Some(Outcome::Failed))
    {
        let Some(call) = load_call(entry, bodies)? else { continue };
        let Action::Plan { change } = call.action else { continue };
        match change {
            PlanChange::Set { items: all } => {
                items = all.into_iter().map(|item| (String::new(), item)).collect()
            }
            PlanChange::Add { text } => {
                let given = call.result.as_ref().and_then(|result| id_in(&result.content.text));
                let id = given.map_or_else(|| (items.len() + 1).to_string(), str::to_owned);
                items.push((id, PlanItem { text, status: PlanStatus::Pending }));
            }
            PlanChange::Update { id, text, status } => {
                if let Some((_, item)) = items.iter_mut().rfind(|(known, _)| *known == id) {
                    item.status = status.unwrap_or(item.status);
                    item.text = text.unwrap_or_else(|| std::mem::take(&mut item.text));
                }
            }
        }
    }
    let is_open = |item: &PlanItem| matches!(item.status, PlanStatus::Pending | PlanStatus::InProgress);
    Ok(items.into_iter().map(|(_, item)| item).filter(is_open).collect())
}

fn id_in(result: &str) -> Option<&str> {
    result.split_once('#')?.1.split(|c: char| !c.is_ascii_digit()).next().filter(|id| !id.is_empty())
}
