use baton_agents::Agent;
use baton_agents::install::{self, EditRefusal};
use baton_live::service;

use super::{AppError, ErrorCode};

impl From<install::Error> for AppError {
    fn from(error: install::Error) -> Self {
        edit_failure(None, error)
    }
}

/// The failure to edit a file of `agent`, or with no agent a file of baton's own, which no flag can leave out.
pub(crate) fn edit_failure(agent: Option<Agent>, error: install::Error) -> AppError {
    let failed = AppError::of(ErrorCode::Failed, &error);
    match (error, agent) {
        (install::Error::File(error), _) => error.into(),
        (install::Error::Refused { reason, .. }, None) => failed.hint(remedy(&reason)),
        (install::Error::Refused { reason, .. }, Some(agent)) => {
            failed.hint(format!("{}, or leave {} out with --agents", remedy(&reason), agent.label()))
        }
        (install::Error::Busy { .. }, agent) => {
            let writer = agent.map_or("the program that is writing the file", Agent::label);
            failed.hint(format!("close {writer}, and run the command again"))
        }
        (install::Error::NotUtf8 { .. }, _) => failed,
    }
}

pub(crate) fn remedy(refusal: &EditRefusal) -> &'static str {
    match refusal {
        EditRefusal::Syntax { .. } | EditRefusal::Shape { .. } | EditRefusal::Duplicate(_) => {
            "correct the file"
        }
        EditRefusal::Encoding => "save the file as UTF-8",
        EditRefusal::Foreign(_) => "rename or remove it",
        EditRefusal::ReadOnly => "make the file and its folder writable",
    }
}

impl From<service::Error> for AppError {
    fn from(error: service::Error) -> Self {
        use baton_os::service::Error;
        let failed = Self::of(ErrorCode::Failed, &error);
        let error = match error {
            service::Error::State(error) => return error.into(),
            service::Error::Daemon(error) => return error.into(),
            service::Error::Manager(error) => error,
        };
        match error {
            Error::File(error) => error.into(),
            Error::NoManager { .. } => failed
                .hint("baton starts the daemon whenever it needs it; run `baton service start` so that other hosts can reach this one")
                .hint("another supervisor can run `baton service run`"),
            Error::BadPath { .. } => failed.hint("move it to a path without quotes or control characters"),
            Error::Foreign { .. } => failed.hint("rename or remove it; it was left as it is"),
            Error::Command { .. } => failed,
        }
    }
}
