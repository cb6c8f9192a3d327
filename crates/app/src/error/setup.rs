use baton_agents::install::{self, EditRefusal};
use baton_live::service;

use super::{AppError, ErrorCode};

impl From<install::Error> for AppError {
    fn from(error: install::Error) -> Self {
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            install::Error::State(error) => error.into(),
            install::Error::File(error) => error.into(),
            install::Error::Refused { reason, .. } => {
                failed.hint(format!("{}, or leave its agent out with --agents", remedy(&reason)))
            }
            install::Error::Busy { .. } => failed.hint("close the agent, and run the command again"),
            install::Error::NotUtf8 { .. } => failed,
        }
    }
}

pub fn remedy(refusal: &EditRefusal) -> &'static str {
    match refusal {
        EditRefusal::Syntax { .. } | EditRefusal::Shape { .. } | EditRefusal::Duplicate(_) => "mend the file",
        EditRefusal::Encoding => "save the file as UTF-8",
        EditRefusal::Foreign(_) => "rename or remove it",
        EditRefusal::ReadOnly => "make the file and its folder writable",
    }
}

impl From<service::Error> for AppError {
    fn from(error: service::Error) -> Self {
        use service::Error;
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::Daemon(error) => error.into(),
            Error::NoManager { .. } => failed
                .hint("the daemon starts whenever this machine wants it, and `baton service start` starts it for other hosts")
                .hint("another supervisor can run `baton service run`"),
            Error::BadPath { .. } => failed.hint("move it to a path without quotes or control characters"),
            Error::Foreign { .. } => failed.hint("rename or remove it; it was left as it is"),
            Error::Command { .. } => failed,
        }
    }
}
