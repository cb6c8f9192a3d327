//! A change to what another host may do.

use baton_agents::Agent;
use baton_state::hosts::Grants;
use serde::{Deserialize, Serialize};

const DEFAULT_LOOKBACK_DAYS: u32 = 30;
/// As a project, it stands for every session, those without a directory too.
const EVERYWHERE: &str = "/";

/// What is named here is given or taken, and the rest stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrantChange {
    pub projects: Vec<String>,
    pub all_projects: bool,
    pub wake: bool,
    /// Agents' names. An empty list is every agent that this baton knows.
    pub history: Option<Vec<String>>,
    /// For every agent, but those that `agent_lookbacks` names.
    pub lookback: Option<Lookback>,
    #[serde(default)]
    pub agent_lookbacks: Vec<(String, Lookback)>,
    pub full_history: bool,
    /// Everything.
    pub mine: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lookback {
    Days(u32),
    All,
}

impl Lookback {
    fn days(self) -> Option<u32> {
        if let Self::Days(days) = self { Some(days) } else { None }
    }
}

impl GrantChange {
    pub(crate) fn added_to(&self, mut grants: Grants) -> Grants {
        let had_history = !grants.history.is_empty();
        grants.projects.extend(self.projects.iter().cloned());
        if self.all_projects || self.mine || grants.projects.iter().any(|project| project == EVERYWHERE) {
            grants.projects = vec![EVERYWHERE.to_owned()];
        }
        match &self.history {
            Some(named) if !named.is_empty() && !self.mine => grants.history.extend(named.iter().cloned()),
            None if !self.mine && (had_history || !self.full_history) => {}
            _ => grants.history.extend(Agent::ALL.iter().map(|agent| agent.name().to_owned())),
        }
        for list in [&mut grants.projects, &mut grants.history] {
            list.sort();
            list.dedup();
        }
        grants.lookback_days = match self.lookback {
            Some(lookback) => lookback.days(),
            None if self.mine => None,
            None if had_history || grants.history.is_empty() => grants.lookback_days,
            None => grants.lookback_days.or(Some(DEFAULT_LOOKBACK_DAYS)),
        };
        grants.agent_lookback_days.retain(|_, _| self.lookback.is_none() && !self.mine);
        grants
            .agent_lookback_days
            .extend(self.agent_lookbacks.iter().map(|(agent, it)| (agent.clone(), it.days())));
        grants.wake |= self.wake || self.mine;
        grants.full_history |= self.full_history || self.mine;
        grants.mine |= self.mine;
        grants
    }

    /// Fails with a project that would still be visible, because a directory above it is granted.
    pub(crate) fn taken_from(&self, mut grants: Grants) -> Result<Grants, String> {
        if self.mine {
            return Ok(Grants::default());
        }
        let is_taken =
            |granted: &String| self.projects.iter().any(|it| std::path::Path::new(granted).starts_with(it));
        grants.projects.retain(|granted| !self.all_projects && !is_taken(granted));
        if let Some(covered) = self.projects.iter().find(|project| grants.covers(Some(project))) {
            return Err(covered.clone());
        }
        if let Some(named) = &self.history {
            grants.history.retain(|agent| !named.is_empty() && !named.contains(agent));
        }
        grants.agent_lookback_days.retain(|agent, _| grants.history.contains(agent));
        if grants.history.is_empty() {
            (grants.lookback_days, grants.full_history) = (None, false);
        }
        grants.wake &= !self.wake;
        grants.full_history &= !self.full_history;
        Ok(grants)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn history(agents: &[&str]) -> GrantChange {
        GrantChange {
            history: Some(agents.iter().map(|agent| agent.to_string()).collect()),
            ..GrantChange::default()
        }
    }

    #[test]
    fn history_has_thirty_days_unless_told_otherwise() {
        let first = history(&["pi"]).added_to(Grants::default());
        assert_eq!(
            first,
            Grants { history: vec!["pi".into()], lookback_days: Some(30), ..Grants::default() }
        );
        let all = GrantChange { lookback: Some(Lookback::All), full_history: true, ..GrantChange::default() }
            .added_to(first);
        let more = history(&["codex"]).added_to(all);
        assert_eq!(
            (more.history.join(" "), more.lookback_days, more.full_history),
            ("codex pi".into(), None, true)
        );
        assert_eq!(history(&[]).taken_from(more), Ok(Grants::default()));
    }

    #[test]
    fn a_project_under_a_granted_directory_cannot_be_taken_alone() {
        let project = |path: &str| GrantChange { projects: vec![path.into()], ..GrantChange::default() };
        let grants = project("/work").added_to(Grants::default());
        assert_eq!(project("/work/kiln").taken_from(grants.clone()), Err("/work/kiln".into()));
        assert_eq!(project("/").taken_from(grants), Ok(Grants::default()));
    }
}
