//! SESSION and `--host`, as several commands take them.

use baton_app::AppError;
use baton_app::sessions::{LocatedSession, SessionName};
use clap::Args;

use crate::Context;

#[derive(Debug, Args)]
pub struct SessionArg {
    /// A session's id or its first or last few characters, AGENT:ID, inbox:ID, or the path of a transcript or
    /// bundle [default: the latest session in this checkout]
    #[arg(value_name = "SESSION")]
    reference: Option<String>,
}

#[derive(Debug, Default, Args)]
pub struct HostArg {
    /// Ask this linked host instead, by its name or id in `baton peers`; `list` and `search` also take `all`
    #[arg(long = "host", id = "host", value_name = "HOST")]
    pub name: Option<String>,
}

impl SessionArg {
    pub fn on(&self, host: &HostArg) -> SessionName {
        SessionName { reference: self.reference.clone(), host: host.name.clone() }
    }

    /// For a command that only reads, and so does not otherwise watch for signals.
    pub fn locate(&self, context: &Context, host: &HostArg) -> Result<LocatedSession, AppError> {
        let session = context.app.locate(&self.on(host), context)?;
        if session.is_bundle() {
            crate::interruption::clean_up_on_signal()?;
        }
        Ok(session)
    }

    pub fn reference(&self) -> Option<&str> {
        self.reference.as_deref()
    }
}
