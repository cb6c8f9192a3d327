use std::path::{Path, PathBuf};

use baton_agents::Agent;
use baton_session::Session;
use baton_state::Env;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Which sessions are wanted. The default is every top-level one.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Empty for all.
    pub agents: Vec<Agent>,
    pub project: Option<Project>,
    /// A session matches if it was going on at some time between the two.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub subagents: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Project {
    /// Started in one of these spellings of a directory.
    At(Vec<PathBuf>),
    /// Started there or below.
    Under(Vec<PathBuf>),
    /// Started in or below any directory of this name.
    Named(String),
}

impl Project {
    /// A path, or a bare word for a directory of that name anywhere.
    pub fn parse(env: &Env, text: &str) -> Self {
        if text.contains('/') || [".", "..", "~"].contains(&text) {
            Self::Under(spellings(&env.resolve(Path::new(text))))
        } else {
            Self::Named(text.to_lowercase())
        }
    }

    pub fn at(dir: &Path) -> Self {
        Self::At(spellings(dir))
    }

    pub fn holds(&self, session: &Session) -> bool {
        let Some(cwd) = session.cwd.as_deref().map(Path::new) else { return false };
        match self {
            Self::At(dirs) => dirs.iter().any(|dir| cwd == dir),
            Self::Under(dirs) => dirs.iter().any(|dir| cwd.starts_with(dir)),
            Self::Named(name) => cwd.iter().any(|part| part.to_string_lossy().to_lowercase() == *name),
        }
    }
}

/// Most agents record a directory with its links resolved, but it may be gone by now.
pub(crate) fn spellings(dir: &Path) -> Vec<PathBuf> {
    std::iter::once(dir.to_owned()).chain(dir.canonicalize()).collect()
}

impl Filter {
    pub fn matches(&self, session: &Session) -> bool {
        (self.agents.is_empty() || self.agents.iter().any(|agent| agent.name() == session.agent))
            && (self.subagents || session.parent.is_none())
            && self.project.as_ref().is_none_or(|project| project.holds(session))
            && self.since.is_none_or(|since| session.updated_at >= Some(since))
            && self.until.is_none_or(|until| session.started_at <= Some(until))
    }
}
