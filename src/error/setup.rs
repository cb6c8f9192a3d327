use baton_agents::install::{self, Refusal};
use baton_live::service;

use super::{CliError, Kind};

impl From<install::Error> for CliError {
    fn from(error: install::Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            install::Error::State(error) => error.into(),
            install::Error::Refused { reason, .. } => {
                failed.hint(format!("{}, or leave its agent out with --agents", remedy(&reason)))
            }
            install::Error::Busy { .. } => failed.hint("close the agent, and run the command again"),
            install::Error::NotUtf8 { .. } => failed,
        }
    }
}

pub fn remedy(refusal: &Refusal) -> &'static str {
    match refusal {
        Refusal::Syntax { .. } | Refusal::Shape { .. } | Refusal::Duplicate(_) => "mend the file",
        Refusal::Encoding => "save the file as UTF-8",
        Refusal::Foreign(_) => "rename or remove it",
        Refusal::ReadOnly => "make the file and its folder writable",
    }
}

impl From<service::Error> for CliError {
    fn from(error: service::Error) -> Self {
        use service::Error;
        let failed = Self::of(Kind::Failed, &error);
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
