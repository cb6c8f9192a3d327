//! `--host`: what commands ask of a linked host.

mod events;

use baton_handoff::bundle::Bundle;
use baton_history::Project;
use baton_history::view::Criteria;
use baton_link::services::Peer;
use baton_link::services::history::titled;
use baton_live::Client;
use baton_session::Session;
use baton_state::hosts::Host;
use serde_json::{Value, json};

pub use events::RemoteEvents;

use super::daemon;
use crate::Context;
use crate::args::{Named, SessionArg};
use crate::error::{CliError, Kind};

#[derive(Debug, Default, clap::Args)]
pub struct HostArg {
    /// Ask this linked host instead, by its name or id in `baton peers`
    #[arg(long, value_name = "HOST")]
    host: Option<String>,
}

pub struct Remote<'a> {
    context: &'a Context,
    client: Client,
    pub host: Host,
}

impl HostArg {
    pub fn remote<'a>(&self, context: &'a Context) -> Result<Option<Remote<'a>>, CliError> {
        let Some(name) = &self.host else { return Ok(None) };
        let host = baton_link::find_host(&context.env, name)?;
        Ok(Some(Remote { context, client: daemon::client(context)?, host }))
    }
}

/// `None` if no linked host has this name or id.
pub fn linked_host(context: &Context, name: &str) -> Result<Option<Host>, CliError> {
    match baton_link::find_host(&context.env, name) {
        Err(baton_link::Error::NoSuchHost(_)) => Ok(None),
        found => Ok(Some(found?)),
    }
}

/// Adds to a result the host that it came from, if that is another.
pub fn with_origin(origin: Option<Value>, mut result: Value) -> Value {
    origin.into_iter().for_each(|origin| result["origin"] = origin);
    result
}

impl Remote<'_> {
    pub fn peer(&self) -> Peer<'_> {
        Peer::new(&self.context.env, &self.client, self.host.clone())
    }

    /// For JSON. It comes from the pairing, and not from anything that the host said.
    pub fn origin(&self) -> Value {
        json!({ "host_id": self.host.id, "name": self.host.name })
    }

    /// The session that was named, or else the host's newest in a project of this one's name.
    pub fn session(&self, named: &SessionArg) -> Result<Session, CliError> {
        let Some(reference) = named.reference() else { return self.newest() };
        let mut candidates = self.peer().candidates(reference)?;
        if candidates.len() > 1 {
            return Err(
                baton_history::Error::Ambiguous { reference: reference.to_owned(), candidates }.into()
            );
        }
        candidates.pop().ok_or_else(|| self.shares_none(&format!(" that matches {reference:?}")))
    }

    /// The session as a bundle, which is checked like any other.
    pub fn bundle(&self, named: &SessionArg, needs_code: bool, is_dry_run: bool) -> Result<Named, CliError> {
        let Context { env, settings, ui, .. } = self.context;
        let session = self.session(named)?;
        crate::interruption::clean_up_on_signal()?;
        // The copy's closing note tells the model to look in this file for whatever did not fit.
        let scratch = is_dry_run.then(|| env.temporary_folder("baton-fetch-")).transpose()?;
        let folder =
            scratch.as_ref().map_or_else(|| env.cache_dir().join("fetched"), |each| each.path().into());
        let fetched = self.peer().fetch(&session, needs_code, &folder)?;
        ui.warn(&fetched.warnings);
        let bundle = Bundle::open(env, settings, &fetched.path, &mut |_| None)?;
        Ok(Named { source: bundle.source.clone(), bundle: Some(bundle) })
    }

    fn newest(&self) -> Result<Session, CliError> {
        let newest = |project| {
            let found = self.peer().find_all(&Criteria { project, ..Criteria::default() }, Some(1));
            found.map(|mut found| found.rows.pop().map(|row| titled(row.profile)))
        };
        let root = self.context.env.project_root();
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        if let Some(session) = newest(Some(Project::Named(name.to_lowercase())))? {
            return Ok(session);
        }
        let session = newest(None)?.ok_or_else(|| self.shares_none(""))?;
        let (host, place) = (&self.host.name, session.cwd.as_deref().unwrap_or("an unknown directory"));
        self.context
            .ui
            .warn(&[format!("{host} shares no session of {name}; this is its newest, from {place}")]);
        Ok(session)
    }

    fn shares_none(&self, condition: &str) -> CliError {
        let name = &self.host.name;
        CliError::new(Kind::NotFound, format!("{name} shares no session{condition}"))
            .hint(format!("`baton list --host {name}` shows what it shares"))
    }
}
