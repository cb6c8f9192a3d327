//! SESSION, as several commands take it.

use std::path::PathBuf;

use baton_agents::Source;
use baton_app::{AppError, OpenSession};
use baton_inbox::ReceivedItems;
use clap::Args;

use crate::Context;

#[derive(Debug, Args)]
pub struct SessionArg {
    /// An id, a unique start or end of one, AGENT:ID, inbox:ID, a transcript or a bundle [default: the
    /// latest work of this checkout's newest task]
    #[arg(value_name = "SESSION")]
    reference: Option<String>,
}

impl SessionArg {
    pub fn open(&self, context: &Context) -> Result<OpenSession, AppError> {
        // A bundle is unpacked in a temporary folder.
        crate::interruption::clean_up_on_signal()?;
        context.app.open(self.reference(), context)
    }

    pub fn url(&self) -> Option<&str> {
        self.reference().filter(|text| text.starts_with("https://") || text.starts_with("http://"))
    }

    pub fn reference(&self) -> Option<&str> {
        self.reference.as_deref()
    }

    pub fn is_received(&self) -> bool {
        self.reference().is_some_and(|reference| reference.starts_with(ReceivedItems::PREFIX))
    }

    pub fn bundle_path(&self, context: &Context) -> Option<PathBuf> {
        context.app.bundle_path(self.reference()?)
    }

    pub fn resolve(&self, context: &Context) -> Result<Source, AppError> {
        context.app.resolve(self.reference())
    }
}
