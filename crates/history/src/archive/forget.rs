//! Removing a copy for good. A marker stays, so that only naming the session archives it again.

use baton_agents::{Agent, Source};
use baton_session::id::keep_named;
use baton_state::Env;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::find::live_slots;
use super::layout::{self, FORGOTTEN, Root, agent_of};
use super::manifest_cache::{CacheEntry, ManifestCache, SlotState, usage};
use crate::resolve::split;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Forgotten {
    pub agent: &'static str,
    pub id: String,
    /// As in [`Source::key`].
    #[serde(skip)]
    pub key: String,
    pub parent: Option<String>,
    /// Whether the agent still has the session. If not, the copy is the only one.
    pub source_exists: bool,
    pub bytes: u64,
    #[serde(skip)]
    slot: String,
}

/// What forgetting a session would remove. Nothing has changed yet.
pub struct Forgetting {
    root: Root,
    /// The session, then its subagents.
    pub sessions: Vec<Forgotten>,
    /// Whether it was named by its whole id.
    pub is_exact: bool,
}

impl Forgetting {
    /// `reference` is an id or a unique start or end of one, maybe after `AGENT:`. No copy is read,
    /// so a damaged one can be forgotten too.
    pub fn plan(env: &Env, reference: &str) -> Result<Self, Error> {
        let not_archived = || Error::NotArchived { reference: reference.to_owned() };
        let root = Root::existing(env)?.ok_or_else(not_archived)?;
        let (agent, id) = split(reference);
        let mut rest = copies(&root, agent)?;
        let is_exact = rest.iter().any(|copy| copy.id == id);
        let mut meant: Vec<String> = rest.iter().map(|copy| copy.id.clone()).collect();
        keep_named(&mut meant, id, String::as_str);
        let mut sessions: Vec<Forgotten> = rest.extract_if(.., |copy| meant.contains(&copy.id)).collect();
        if sessions.len() > 1 {
            let candidates = sessions.iter().map(|copy| format!("{}:{}", copy.agent, copy.id)).collect();
            return Err(Error::Ambiguous { reference: reference.to_owned(), candidates });
        }
        let agent = sessions.first().and_then(|copy| Agent::named(copy.agent)).ok_or_else(not_archived)?;
        let mut next = 0;
        while let Some(id) = sessions.get(next).map(|parent| parent.id.clone()) {
            sessions.extend(
                rest.extract_if(.., |copy| copy.agent == agent.name() && copy.parent.as_ref() == Some(&id)),
            );
            next += 1;
        }
        let live: Vec<Source> = agent.discover(env).sources;
        let live = live_slots(&live);
        for session in &mut sessions {
            session.source_exists = live.contains(&session.slot);
            session.bytes = usage(&root.folder(&session.slot))?.0;
        }
        Ok(Self { root, sessions, is_exact })
    }

    pub fn carry_out(self) -> Result<Vec<Forgotten>, Error> {
        let lock = self.root.lock()?;
        let mut cache = ManifestCache::load(&self.root)?;
        cache.withdraw(&self.root, &lock)?;
        // Subagents go first, and a marker before its data. If this is cut short, the session can be
        // named again, or the next writer finishes its removal.
        for Forgotten { slot, id, .. } in self.sessions.iter().rev() {
            let folder = self.root.folder(slot);
            baton_os::fs::replace(&folder.join(FORGOTTEN), format!("{id}\n").as_bytes())?;
            layout::remove_where(&folder, |name| name != FORGOTTEN)?;
            cache.entries.insert(
                slot.clone(),
                CacheEntry { state: SlotState::Forgotten { id: id.clone() }, ..CacheEntry::default() },
            );
        }
        cache.save(&self.root, &lock)?;
        Ok(self.sessions)
    }
}

/// In the order of their slots. One without a readable manifest goes by its folder's name.
fn copies(root: &Root, only: Option<Agent>) -> Result<Vec<Forgotten>, Error> {
    let ManifestCache { entries, unreadable, .. } = ManifestCache::load(root)?;
    let held = entries.iter().filter_map(|(slot, entry)| {
        entry.held().map(|held| (slot, held.id.as_str(), held.metadata.key.as_str(), held.parent.clone()))
    });
    let damaged = unreadable.iter().filter(|(_, error)| matches!(error, Error::Damaged { .. }));
    let damaged =
        damaged.filter_map(|(slot, _)| slot.split(['/', '.']).nth(1).map(|name| (slot, name, name, None)));
    let copy = |(slot, id, key, parent): (&String, &str, &str, _)| {
        let agent = agent_of(slot).filter(|agent| only.is_none_or(|only| only == *agent))?.name();
        let (id, key, slot) = (id.to_owned(), key.to_owned(), slot.clone());
        Some(Forgotten { agent, id, key, parent, source_exists: false, bytes: 0, slot })
    };
    let mut copies: Vec<Forgotten> = held.chain(damaged).filter_map(copy).collect();
    copies.sort_unstable_by(|a, b| a.slot.cmp(&b.slot));
    Ok(copies)
}
