use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::sync::Arc;

use baton_agents::Agent;
use baton_history::shared::{self, Searches, SharedSession, SharingPolicy, View};
use baton_live::Service;
use baton_os::{FileError, ipc};
use baton_state::hosts::Host;
use baton_state::{Env, Settings};
use parking_lot::Mutex;
use serde_json::json;

use super::{HistoryReply, MAX_EVENTS, MAX_ROWS, NAME, Request, SharingTerms, Target};
use crate::host::trusted;
use crate::limiter::RequestLimiter;
use crate::packing::{Purpose, pack};
use crate::wire::Connection;
use crate::{Error, RemoteCode};

const MAX_REQUESTS: usize = 4;
const MAX_REQUESTS_PER_HOST: usize = 2;
const MAX_SEARCHES_PER_HOST: usize = 8;

pub struct HistoryServer {
    env: Env,
    settings: Settings,
    limiter: RequestLimiter,
    /// A bundle is on disk until it has been sent, however slowly, so each host has one at a time.
    packing: RequestLimiter,
    /// By host.
    searches: Mutex<HashMap<String, Arc<Searches>>>,
}

impl Service for HistoryServer {
    fn name(&self) -> &'static str {
        NAME
    }

    fn serve(&self, host_id: &str, stream: ipc::Stream) -> io::Result<()> {
        Connection::serve(stream, |request, connection| self.answer(host_id, request, connection))
    }
}

impl HistoryServer {
    pub fn new(env: &Env, settings: &Settings) -> Self {
        Self {
            env: env.clone(),
            settings: settings.clone(),
            limiter: RequestLimiter::new(MAX_REQUESTS, MAX_REQUESTS_PER_HOST),
            packing: RequestLimiter::new(usize::MAX, 1),
            searches: Mutex::default(),
        }
    }

    fn answer(&self, host_id: &str, request: Request, connection: &mut Connection) -> Result<(), Error> {
        let _packing =
            matches!(request, Request::Pack { .. }).then(|| self.packing.enter(host_id)).transpose()?;
        let permit = self.limiter.enter(host_id)?;
        let (host, now) = (trusted(&self.env, host_id)?, self.env.now());
        if host.grants.history.is_empty() {
            return Err(RemoteCode::RemoteHistoryDisabled
                .refuse("the other host does not share its history with this host"));
        }
        let policy = SharingPolicy::of(&host, now);
        let terms = SharingTerms {
            evaluated_at: now,
            agents: host.grants.history.clone(),
            lookback_days: host.grants.lookback_days,
            agent_lookback_days: host.grants.agent_lookback_days.clone(),
            is_full: host.grants.full_history,
        };
        let mut view = View::for_host(&self.env, &self.settings, policy)?;
        let content = match request {
            Request::Find { criteria, cursor, limit } => {
                let limit = limit.clamp(1, MAX_ROWS);
                json!(view.find(&self.searches_of(host_id), &criteria, cursor.as_deref(), limit)?)
            }
            Request::Read { session, start, limit } => {
                let shared = find(&mut view, &host, &session)?;
                json!((&shared.profile, shared.page(&start, limit.clamp(1, MAX_EVENTS), now)?))
            }
            Request::Show { session, start, last } => {
                let shared = find(&mut view, &host, &session)?;
                json!((&shared.profile, shared.whole_page(&start, last, now)?))
            }
            Request::Brief { session } => {
                let shared = find(&mut view, &host, &session)?;
                json!((&shared.profile, view.brief(&shared)?))
            }
            Request::Pack { session, needs_code, takes_over, include } => {
                may_pack(&host, needs_code)?;
                let folder = self.env.temporary_folder("baton-serve-")?;
                let path = folder.path().join("session.baton");
                let purpose = Purpose::Fetch { needs_code, include: &include };
                let shared = find(&mut view, &host, &session)?;
                let (packed, draft) = pack(&self.env, &self.settings, &host, &shared, purpose, &path)?;
                drop((view, permit));
                self.check_unchanged(&host)?;
                let file = File::open(&path).map_err(FileError::at("read", &path))?;
                connection.reply(&packed)?;
                connection.send_bytes(file, || Ok(()))?;
                if takes_over {
                    draft.record_departure(&self.env, &host)?;
                }
                return Ok(());
            }
        };
        // A host that is slow to read keeps no other waiting.
        drop((view, permit));
        self.check_unchanged(&host)?;
        connection.reply(&HistoryReply { terms, content })
    }

    /// The work may have taken a while.
    fn check_unchanged(&self, host: &Host) -> Result<(), Error> {
        let now = trusted(&self.env, &host.id)?;
        if now.pairing == host.pairing && now.grants == host.grants {
            return Ok(());
        }
        Err(RemoteCode::PolicyDenied.refuse("the other host has just changed what it shares; try again"))
    }

    fn searches_of(&self, host_id: &str) -> Arc<Searches> {
        let mut searches = self.searches.lock();
        let fresh = || Arc::new(Searches::keeping(MAX_SEARCHES_PER_HOST));
        Arc::clone(searches.entry(host_id.to_owned()).or_insert_with(fresh))
    }
}

fn may_pack(host: &Host, needs_code: bool) -> Result<(), Error> {
    if !host.grants.full_history {
        return Err(RemoteCode::PolicyDenied.refuse(
            "the other host does not share prompts and tool output (--full-history) with this host",
        ));
    }
    // To be shown a project's sessions is not to be given its working tree.
    if needs_code && !host.grants.mine {
        return Err(RemoteCode::PolicyDenied
            .refuse("a session's code can be fetched only by a host that was granted --mine"));
    }
    Ok(())
}

fn find(view: &mut View, host: &Host, Target { id, agent }: &Target) -> Result<SharedSession, Error> {
    let named = agent.as_deref().or(id.split_once(':').map(|(agent, _)| agent)).and_then(Agent::named);
    if let Some(agent) = named.filter(|agent| !host.grants.history.iter().any(|name| name == agent.name())) {
        return Err(RemoteCode::PolicyDenied
            .refuse(format!("the other host does not share {}'s history", agent.label())));
    }
    Ok(view.session(id, named)?)
}

impl From<shared::Error> for Error {
    fn from(error: shared::Error) -> Self {
        let code = match error {
            shared::Error::State(error) => return error.into(),
            shared::Error::File(error) => return error.into(),
            shared::Error::Agents(_) | shared::Error::History(_) => {
                return RemoteCode::HistoryUnavailable.refuse("the session cannot be read");
            }
            shared::Error::NotFound { .. } => RemoteCode::SessionNotFound,
            shared::Error::OtherProject { .. } => RemoteCode::PolicyDenied,
            shared::Error::Ambiguous { .. } => RemoteCode::SessionAmbiguous,
            shared::Error::NoSuchEvent { .. } => RemoteCode::InvalidArgument,
            shared::Error::InvalidCursor => RemoteCode::InvalidCursor,
            shared::Error::CursorExpired => RemoteCode::CursorExpired,
            shared::Error::SourceChanged => RemoteCode::SourceChanged,
        };
        code.refuse(error.to_string())
    }
}
