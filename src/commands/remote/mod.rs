//! `--host`: what commands ask of a linked host.

mod events;

use std::cmp::Reverse;
use std::path::PathBuf;

use baton_app::App;
use baton_bundle::Bundle;
use baton_history::shared::Criteria;
use baton_history::{Project, project_name};
use baton_live::Client;
use baton_remote::RemoteHost;
use baton_remote::history::{MAX_ROWS, titled};
use baton_session::Session;
use baton_state::hosts::Host;
use serde_json::{Value, json};

pub use events::RemoteEvents;

use super::daemon;
use super::receive::ReceiveArgs;
use crate::Context;
use crate::args::SessionArg;
use crate::ui::sessions;
use baton_app::OpenSession;
use baton_app::{AppError, ErrorCode};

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
    pub fn remote<'a>(&self, context: &'a Context) -> Result<Option<Remote<'a>>, AppError> {
        let Some(name) = &self.host else { return Ok(None) };
        let host = baton_link::find_host(&context.app.env, name)?;
        Ok(Some(Remote { context, client: daemon::client(context)?, host }))
    }
}

/// `None` if no linked host has this name or id.
pub fn linked_host(context: &Context, name: &str) -> Result<Option<Host>, AppError> {
    match baton_link::find_host(&context.app.env, name) {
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
    pub fn peer(&self) -> RemoteHost<'_> {
        let mut peer = RemoteHost::new(&self.context.app.env, &self.client, self.host.clone());
        peer.project = self.context.app.agent_project();
        peer
    }

    /// For JSON. It comes from the pairing, and not from anything that the host said.
    pub fn origin(&self) -> Value {
        json!({ "host_id": self.host.id, "name": self.host.name })
    }

    /// The session that was named, or else the host's newest in a project of this one's name.
    pub fn session(&self, named: &SessionArg) -> Result<Session, AppError> {
        let session = named.reference().map_or_else(|| self.newest(), |reference| self.named(reference))?;
        if !session.is_head && !session.is_subagent && !session.task.is_empty() {
            self.context
                .ui
                .warn(&[format!("another session of this task has its latest work on {}", self.host.name)]);
        }
        Ok(session)
    }

    fn named(&self, reference: &str) -> Result<Session, AppError> {
        let mut candidates = self.peer().candidates(reference)?;
        if candidates.len() > 1 {
            return Err(
                baton_history::Error::Ambiguous { reference: reference.to_owned(), candidates }.into()
            );
        }
        candidates.pop().ok_or_else(|| self.shares_none(&format!(" that matches {reference:?}")))
    }

    /// The session as a bundle, which is checked like any other.
    pub fn bundle(
        &self,
        named: &SessionArg,
        receive: &ReceiveArgs,
        is_dry_run: bool,
    ) -> Result<OpenSession, AppError> {
        let Context { app: App { env, .. }, .. } = self.context;
        let (session, needs_code) = (self.session(named)?, receive.wants_code());
        if !receive.include.is_empty() {
            self.context.app.refuse_inside_agent("resume --include")?;
        }
        crate::interruption::clean_up_on_signal()?;
        let fetch = |include: Vec<PathBuf>| {
            let from_root = |path: &PathBuf| {
                String::from_utf8_lossy(&baton_git::in_repository(env, &env.project_root(), path))
                    .into_owned()
            };
            let include: Vec<String> = include.iter().map(from_root).collect();
            self.fetch(&session, needs_code, &include, is_dry_run, named.reference().is_none())
        };
        let may_ask = needs_code && !is_dry_run && !receive.yes;
        let bundle = super::including::pack(self.context, &receive.include, may_ask, fetch, |it| {
            it.manifest.code.as_ref()
        })?;
        Ok(OpenSession { source: bundle.source.clone(), bundle: Some(bundle) })
    }

    /// `is_by_name` if the session was chosen for its project's name.
    fn fetch(
        &self,
        session: &Session,
        needs_code: bool,
        include: &[String],
        is_dry_run: bool,
        is_by_name: bool,
    ) -> Result<Bundle, AppError> {
        let Context { app: App { env, settings, .. }, ui, .. } = self.context;
        // The copy's closing note tells the model to look in this file for whatever did not fit.
        let scratch = is_dry_run.then(|| env.temporary_folder("baton-fetch-")).transpose()?;
        let folder =
            scratch.as_ref().map_or_else(|| env.cache_dir().join("fetched"), |each| each.path().into());
        let fetched = self.peer().fetch(session, needs_code, include, is_dry_run, &folder)?;
        ui.warn(&fetched.warnings);
        let bundle = Bundle::open(env, settings, &fetched.path, &mut |_| None)?;
        if let Some(code) = bundle.manifest.code.as_ref().filter(|_| is_by_name)
            && baton_git::inspect(env, env.cwd(), code)
                .is_ok_and(|checkout| checkout.is_of_another_project(code))
        {
            return Err(self.shares_none(" of this repository, only of another with the same name"));
        }
        Ok(bundle)
    }

    /// The head of the newest task in the host's project of this one's name.
    fn newest(&self) -> Result<Session, AppError> {
        let env = &self.context.app.env;
        let folder = || env.cwd().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = project_name(env, env.cwd()).unwrap_or_else(folder);
        let criteria = Criteria { project: Some(Project::Named(name.to_lowercase())), ..Criteria::default() };
        let rows = self.peer().find_all(&criteria, Some(MAX_ROWS))?.rows;
        let mut found: Vec<Session> = rows.into_iter().map(|row| titled(row.profile)).collect();
        found.retain(|session| sessions::project(session).to_lowercase() == name.to_lowercase());
        let heads = sessions::by_task(found, |session| session)
            .into_iter()
            .filter_map(|task| task.into_iter().next());
        let newest = heads.min_by_key(|head| (head.is_scripted, Reverse(head.updated_at)));
        newest.ok_or_else(|| self.shares_none(&format!(" of a project named {name}")))
    }

    fn shares_none(&self, condition: &str) -> AppError {
        let name = &self.host.name;
        AppError::new(ErrorCode::NotFound, format!("{name} shares no session{condition}"))
            .hint(format!("`baton list --host {name}` shows what it shares"))
    }
}
