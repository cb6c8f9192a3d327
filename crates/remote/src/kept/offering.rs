//! The end whose tasks they are. While no session changes, it only looks at the sizes and times of files.

use std::collections::HashMap;
use std::fs::File;
use std::time::{Duration, Instant};

use baton_agents::Summary;
use baton_history::shared::{SharedSession, SharingPolicy, View};
use baton_history::{Catalog, Filter};
use baton_os::FileError;
use baton_session::name::NameSource;
use baton_session::text::hash;
use baton_state::{Labels, Settings, describe};
use jiff::Timestamp;

use super::{MAX_AGE, MAX_BYTES, MAX_TASKS, NAME, Request, SessionMark, is_wanted};
use crate::host::trusted;
use crate::packing::{Purpose, pack};
use crate::wire::SHORT_ANSWER_BYTES;
use crate::{Error, RemoteCode, RemoteHost};

/// A session is packed at the end of each turn, and this often during one.
const DURING_A_TURN: Duration = Duration::from_secs(300);

/// What one host has been given.
#[derive(Default)]
pub struct Offering {
    /// The state of this host when the holder last had all of it.
    given: Option<u64>,
    /// The holder has said that it keeps nothing.
    is_declined: bool,
    /// When each session was last packed.
    packed: HashMap<String, Instant>,
}

impl Offering {
    /// Brings the holder up to date.
    pub fn update(&mut self, holder: &RemoteHost<'_>, settings: &Settings) -> Result<(), Error> {
        let (env, host) = (holder.env, &holder.host);
        if !is_wanted(settings, host) {
            if self.given != Some(0) {
                keep(holder, Vec::new())?;
            }
            *self = Self { given: Some(0), ..Self::default() };
            return Ok(());
        }
        let since = env.now().checked_sub(MAX_AGE).unwrap_or(Timestamp::MIN);
        let state = state_of(holder, since)?;
        if self.given == Some(state) || (self.is_declined && keep(holder, Vec::new())?.is_none()) {
            return Ok(());
        }
        let mut view = View::for_host(env, settings, SharingPolicy::of(host, env.now()))?;
        let heads = view.heads(&Filter { since: Some(since), ..Filter::default() }, MAX_TASKS)?;
        drop(view);
        let mark = |(_, summary): &(SharedSession, Summary)| SessionMark {
            session: summary.session.reference(),
            mark: format!("{:016x}", hash(format!("{} {:?}", summary.work_mark(), host.grants))),
        };
        let marks: Vec<SessionMark> = heads.iter().map(mark).collect();
        self.packed.retain(|session, _| marks.iter().any(|each| each.session == *session));
        let lacking = keep(holder, marks.clone())?;
        self.is_declined = lacking.is_none();
        let mut is_whole = !self.is_declined;
        for ((shared, summary), SessionMark { session, mark }) in heads.iter().zip(marks) {
            let before = self.packed.get(&session).filter(|at| at.elapsed() < DURING_A_TURN);
            if !lacking.iter().flatten().any(|each| *each == mark) {
                continue;
            } else if before.is_some() && summary.seems_to_work() {
                is_whole = false;
                continue;
            }
            match store(holder, settings, shared, &mark) {
                Err(error) if error.is_unreachable() => return Err(error),
                Err(error) => {
                    tracing::warn!("cannot give a copy of {session} to {}: {}", host.name, describe(&error))
                }
                Ok(()) => {}
            }
            self.packed.insert(session, Instant::now());
        }
        self.given = is_whole.then_some(state);
        Ok(())
    }
}

/// It changes with all that decides what the holder is to have.
fn state_of(holder: &RemoteHost<'_>, since: Timestamp) -> Result<u64, Error> {
    let labels = Labels::load(holder.env)?;
    let mut private: Vec<String> = labels.private().map(|key| key.reference()).collect();
    private.sort();
    let sessions = Catalog::discover(holder.env, &[]).stamp_since(since);
    Ok(hash(format!("{sessions} {private:?} {:?}", holder.host.grants)))
}

fn keep(holder: &RemoteHost<'_>, sessions: Vec<SessionMark>) -> Result<Option<Vec<String>>, Error> {
    match holder.ask(NAME, &Request::Keep { sessions }) {
        Err(Error::Daemon(baton_live::Error::Refused(refusal)))
            if refusal.code == baton_live::protocol::DaemonCode::Unsupported =>
        {
            Ok(None)
        }
        asked => asked?.answer(SHORT_ANSWER_BYTES),
    }
}

fn store(
    holder: &RemoteHost<'_>,
    settings: &Settings,
    shared: &SharedSession,
    mark: &str,
) -> Result<(), Error> {
    let (env, host) = (holder.env, &holder.host);
    let folder = env.temporary_folder("baton-keep-")?;
    let mut path = folder.path().join("with-code.baton");
    let (mut packed, draft) = pack(env, settings, host, shared, Purpose::Keep { with_code: true }, &path)?;
    if packed.bytes > MAX_BYTES {
        path.set_file_name("without-code.baton");
        packed = pack(env, settings, host, shared, Purpose::Keep { with_code: false }, &path)?.0;
        packed
            .warnings
            .push(format!("no code is included: with it, the copy had over {} MiB", MAX_BYTES >> 20));
    }
    // Packing may have taken a while.
    let is_private = Labels::load(env)?.is_private(&shared.profile.session.agent, &shared.profile.session.id);
    if is_private || trusted(env, &host.id)?.grants != host.grants {
        return Err(RemoteCode::PolicyDenied.refuse("it is no longer shared"));
    }
    let mut profile = Box::new(shared.profile.clone());
    // These have also lost the secrets that only the code gives away.
    (profile.session.title, profile.session.preview) = (draft.session.title, draft.session.preview);
    if profile.name_source != NameSource::Explicit {
        profile.name.clear();
    }
    let request = Request::Store { profile, mark: mark.to_owned(), packed };
    let mut connection = holder.ask(NAME, &request)?;
    connection.answer::<()>(SHORT_ANSWER_BYTES)?;
    connection.send_bytes(File::open(&path).map_err(FileError::at("read", &path))?, || Ok(()))?;
    connection.answer(SHORT_ANSWER_BYTES)
}
