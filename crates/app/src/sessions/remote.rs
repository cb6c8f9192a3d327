//! A linked host whose history is being asked for.

use std::cmp::Reverse;

use baton_history::shared::{Criteria, OwnProject};
use baton_history::{Project, project_name};
use baton_live::Client;
use baton_remote::RemoteHost;
use baton_remote::history::{MAX_ROWS, titled};
use baton_session::Session;
use baton_state::Env;
use baton_state::hosts::Host;
use schemars::JsonSchema;
use serde::Serialize;

use super::tasks::{by_task, project_of};
use crate::{App, AppError, ErrorCode, Prompter};

pub(crate) struct Remote {
    pub host: Host,
    env: Env,
    daemon: Client,
    /// Set if an agent asks, and it may read only this project.
    project: Option<OwnProject>,
}

/// It comes from the pairing, and not from anything that the host said.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HostOrigin {
    pub host_id: String,
    pub name: String,
}

impl App {
    /// The linked host with this name or id. `None` stands for this machine.
    pub(super) fn remote(&self, name: Option<&str>) -> Result<Option<Remote>, AppError> {
        let Some(name) = name else { return Ok(None) };
        let host = baton_link::find_host(&self.env, name)?;
        tracing::debug!(host = %host.id, "asking a linked host");
        Ok(Some(Remote {
            host,
            env: self.env.clone(),
            daemon: self.daemon()?,
            project: self.agent_project(),
        }))
    }
}

impl Remote {
    pub fn connection(&self) -> RemoteHost<'_> {
        let mut connection = RemoteHost::new(&self.env, &self.daemon, self.host.clone());
        connection.project = self.project.clone();
        connection
    }

    pub fn origin(&self) -> HostOrigin {
        HostOrigin { host_id: self.host.id.clone(), name: self.host.name.clone() }
    }

    /// The session that was named, or else the host's newest in a project with the same name as this one.
    pub fn session(&self, reference: Option<&str>, prompter: &dyn Prompter) -> Result<Session, AppError> {
        let session = reference.map_or_else(|| self.newest(), |reference| self.named(reference))?;
        if !session.is_head && !session.is_subagent && !session.task.is_empty() {
            let host = &self.host.name;
            prompter.warn(format!("on {host}, another session of this task has later work").into());
        }
        Ok(session)
    }

    /// `condition` completes "shares no session".
    pub fn no_such_session(&self, condition: &str) -> AppError {
        let name = &self.host.name;
        AppError::new(ErrorCode::NotFound, format!("{name} shares no session {condition}"))
            .hint(format!("`baton list --host {name}` shows what it shares"))
    }

    fn named(&self, reference: &str) -> Result<Session, AppError> {
        let mut candidates = self.connection().candidates(reference)?;
        if candidates.len() > 1 {
            return Err(
                baton_history::Error::Ambiguous { reference: reference.to_owned(), candidates }.into()
            );
        }
        candidates.pop().ok_or_else(|| self.no_such_session(&format!("that matches {reference:?}")))
    }

    fn newest(&self) -> Result<Session, AppError> {
        let cwd = self.env.cwd();
        let folder = || cwd.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = project_name(&self.env, cwd).unwrap_or_else(folder);
        let lowercase = name.to_lowercase();
        let criteria = Criteria { project: Some(Project::Named(lowercase.clone())), ..Criteria::default() };
        let rows = self.connection().find_all(&criteria, Some(MAX_ROWS))?.rows;
        let is_of_project =
            |session: &Session| project_of(session).is_some_and(|it| it.to_lowercase() == lowercase);
        let sessions = rows.into_iter().map(|row| titled(row.profile)).filter(is_of_project);
        let heads =
            by_task(sessions, |session| session).into_iter().filter_map(|task| task.into_iter().next());
        let newest = heads.min_by_key(|head| (head.is_scripted, Reverse(head.updated_at)));
        newest.ok_or_else(|| self.no_such_session(&format!("of a project named {name}")))
    }
}
