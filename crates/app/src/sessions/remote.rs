//! A linked host whose history is being asked for.

use std::cmp::Reverse;
use std::path::PathBuf;

use baton_history::shared::{Criteria, OwnProject};
use baton_history::{Project, project_name};
use baton_live::Client;
use baton_remote::RemoteHost;
use baton_remote::history::{MAX_ROWS, keep_matching, titled};
use baton_session::Session;
use baton_session::text::count;
use baton_state::hosts::Host;
use baton_state::{Env, Settings};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

use super::all_hosts::ALL_HOSTS;
use super::tasks::{by_task, is_of_project};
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
        if name == ALL_HOSTS {
            return Err(AppError::usage("--host all is for `list`, `search` and the picker")
                .hint("name the host that `baton list --host all` shows for the task"));
        }
        self.remote_for(baton_link::find_host(&self.env, name)?).map(Some)
    }

    pub(super) fn remote_for(&self, host: Host) -> Result<Remote, AppError> {
        tracing::debug!(host = %host.id, "asking a linked host");
        Ok(Remote { host, env: self.env.clone(), daemon: self.daemon()?, project: self.agent_project() })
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

    /// For a host that cannot be reached: the bundle that this host keeps of the session, if it keeps one.
    pub fn kept_copy(
        &self,
        settings: &Settings,
        reference: Option<&str>,
        prompter: &dyn Prompter,
    ) -> Result<Option<PathBuf>, AppError> {
        let kept = self.connection().kept_tasks(settings);
        let mut sessions: Vec<Session> = kept.iter().map(|task| task.session.clone()).collect();
        let session = match reference {
            Some(reference) => {
                keep_matching(&mut sessions, reference);
                only_one(reference, sessions)?
            }
            None => newest_of(sessions, &self.project_name()),
        };
        let Some(task) = kept.into_iter().find(|task| Some(&task.session) == session.as_ref()) else {
            return Ok(None);
        };
        let (host, age) = (&self.host.name, age(self.env.now().duration_since(task.kept_at)));
        prompter.warn(
            format!("{host} cannot be reached, so this is the copy that it sent here {age} ago").into(),
        );
        task.warnings.into_iter().for_each(|warning| prompter.warn(warning.into()));
        Ok(Some(task.path))
    }

    fn named(&self, reference: &str) -> Result<Session, AppError> {
        only_one(reference, self.connection().candidates(reference)?)?
            .ok_or_else(|| no_such_session(&self.host.name, &format!("that matches {reference:?}")))
    }

    fn newest(&self) -> Result<Session, AppError> {
        let name = self.project_name();
        let criteria = Criteria { project: Some(Project::Named(name.to_lowercase())), ..Criteria::default() };
        let rows = self.connection().find_all(&criteria, Some(MAX_ROWS))?.rows;
        newest_of(rows.into_iter().map(|row| titled(row.profile)), &name)
            .ok_or_else(|| no_such_session(&self.host.name, &format!("of a project named {name}")))
    }

    fn project_name(&self) -> String {
        let cwd = self.env.cwd();
        project_name(&self.env, cwd)
            .unwrap_or_else(|| cwd.file_name().unwrap_or_default().to_string_lossy().into_owned())
    }
}

/// `condition` completes "shares no session".
pub(crate) fn no_such_session(host: &str, condition: &str) -> AppError {
    AppError::new(ErrorCode::NotFound, format!("{host} shares no session {condition}"))
        .hint(format!("`baton list --host {host}` shows what it shares"))
}

fn only_one(reference: &str, mut candidates: Vec<Session>) -> Result<Option<Session>, AppError> {
    if candidates.len() > 1 {
        return Err(baton_history::Error::Ambiguous { reference: reference.to_owned(), candidates }.into());
    }
    Ok(candidates.pop())
}

fn newest_of(sessions: impl IntoIterator<Item = Session>, project: &str) -> Option<Session> {
    let tasks =
        by_task(sessions.into_iter().filter(|session| is_of_project(session, project)), |session| session);
    let heads = tasks.into_iter().filter_map(|task| task.into_iter().next());
    heads.min_by_key(|head| (head.is_scripted, Reverse(head.updated_at)))
}

fn age(span: SignedDuration) -> String {
    let (number, unit) = match span.as_secs().max(0) as usize {
        seconds @ ..120 => (seconds, "second"),
        seconds @ ..7_200 => (seconds / 60, "minute"),
        seconds @ ..172_800 => (seconds / 3_600, "hour"),
        seconds => (seconds / 86_400, "day"),
    };
    count(number, unit)
}
