//! Whether a choice can be carried out, asked while the user can still choose again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_agents::{Agent, Error, Source};
use baton_state::Env;

use super::rows::Row;

#[derive(Debug)]
pub struct Choice {
    /// It rises with each choice, and comes back with the verdict.
    pub serial: u64,
    pub row: Arc<Row>,
    /// `None` for the session's own.
    pub agent: Option<Agent>,
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub source: Source,
    /// `None` for the session's own agent.
    pub target: Option<Agent>,
    /// `None` for the session's own directory.
    pub cwd: Option<PathBuf>,
}

#[derive(Debug)]
pub enum Verdict {
    Ready(Launch),
    /// With what to tell the user.
    NoAgent(String),
    NoDirectory {
        directory: String,
        instead: Launch,
    },
}

pub fn check(env: &Env, Choice { row, agent, .. }: &Choice) -> Verdict {
    let (source, session) = baton_history::top_level(env, row.source.clone(), row.session.clone());
    match agent.or(source.agent()).map(|agent| agent.program(env)) {
        Some(Ok(_)) => {}
        Some(Err(Error::NotInstalled { label, package, .. })) => {
            return Verdict::NoAgent(format!(
                "{label} is not installed. To get it:\nnpm install -g {package}"
            ));
        }
        Some(Err(error)) => return Verdict::NoAgent(error.describe()),
        None => return Verdict::NoAgent("This session has no agent of its own.".to_owned()),
    }
    let launch = Launch { target: *agent, source, cwd: None };
    match session.cwd.filter(|cwd| !env.resolve(Path::new(cwd)).is_dir()) {
        Some(directory) => {
            Verdict::NoDirectory { directory, instead: Launch { cwd: Some(env.cwd().to_owned()), ..launch } }
        }
        None => Verdict::Ready(launch),
    }
}
