use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_history::shared::{
    self, Briefing, Criteria, Findings, FullEvent, OWN_PROJECT_ONLY, OwnProject, Page, SessionProfile, Start,
};
use baton_os::FileError;
use baton_session::Session;
use baton_session::text::{hash, one_line, printable};
use serde::de::DeserializeOwned;

use super::{HistoryReply, NAME, Request, SessionReading, Target};
use crate::packing::Packed;
use crate::wire::{Connection, SHORT_ANSWER_BYTES};
use crate::{Error, RemoteCode, RemoteHost, bundles};

const PAGE_BYTES: u64 = 1 << 20;
const WHOLE_PAGE_BYTES: u64 = 8 << 20;
/// A first search builds the other host's index, and a bundle takes a reading of its repository.
const TIMEOUT: Duration = Duration::from_secs(300);
const LABEL_CHARS: usize = 256;
const PATH_CHARS: usize = 4 << 10;
const MAX_WARNINGS: usize = 16;
const BUNDLES_KEPT: usize = 16;

/// A bundle that has not been verified yet.
pub struct FetchedBundle {
    pub path: PathBuf,
    pub warnings: Vec<String>,
}

impl RemoteHost<'_> {
    pub fn find(
        &self,
        criteria: &Criteria,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<HistoryReply<Findings>, Error> {
        let project = criteria.project.clone().or_else(|| self.project.as_ref().map(OwnProject::elsewhere));
        let narrowed = Criteria { project, ..criteria.clone() };
        let request = Request::Find { criteria: narrowed.into(), cursor: cursor.map(str::to_owned), limit };
        let (mut answer, connection) = self.request::<HistoryReply<Findings>>(&request, PAGE_BYTES)?;
        let Findings { rows, next_cursor, warnings } = &mut answer.content;
        let is_valid = rows.len() <= limit
            && (next_cursor.is_none() || !rows.is_empty())
            && rows.iter().all(|row| row.matches.is_empty() == criteria.query.is_none())
            && rows.iter().flat_map(|row| &row.matches).all(|each| each.snippet.is_sound());
        rows.iter_mut().for_each(|row| sanitize(&mut row.profile));
        self.prefix_warnings(warnings);
        if let Some(project) = &self.project {
            rows.retain(|row| project.holds_elsewhere(&row.profile.session));
            warnings.extend(rows.is_empty().then(|| OWN_PROJECT_ONLY.to_owned()));
        }
        if is_valid { Ok(answer) } else { Err(connection.malformed()) }
    }

    pub fn read(&self, session: Target, start: Start, limit: usize) -> Result<SessionReading<Page>, Error> {
        self.page(&Request::Read { session, start, limit }, PAGE_BYTES, limit)
    }

    /// Whole events, up to the position `last`.
    pub fn show(
        &self,
        session: Target,
        start: Start,
        last: usize,
    ) -> Result<SessionReading<Page<FullEvent>>, Error> {
        self.page(&Request::Show { session, start, last }, WHOLE_PAGE_BYTES, usize::MAX)
    }

    pub fn brief(&self, session: Target) -> Result<SessionReading<Briefing>, Error> {
        let (mut answer, _) =
            self.request::<SessionReading<Briefing>>(&Request::Brief { session }, PAGE_BYTES)?;
        sanitize(&mut answer.content.0);
        self.check_project(&answer.content.0.session)?;
        self.prefix_warnings(&mut answer.content.1.warnings);
        Ok(answer)
    }

    /// Has the host pack a session, and puts the bundle in `folder`, where only the latest few stay.
    pub fn fetch(
        &self,
        session: &Session,
        needs_code: bool,
        include: &[String],
        is_dry_run: bool,
        folder: &Path,
    ) -> Result<FetchedBundle, Error> {
        let request = Request::Pack {
            session: session.into(),
            needs_code,
            takes_over: !is_dry_run,
            include: include.to_vec(),
        };
        let (Packed { bytes, signer, mut warnings }, mut connection) =
            self.request(&request, SHORT_ANSWER_BYTES)?;
        let signer =
            bundles::check(bytes).and(signer.check(&self.host)).map_err(|_| connection.malformed())?;
        let path =
            folder.join(format!("{:016x}.baton", hash(format!("{} {}", self.host.id, session.reference()))));
        let staged = bundles::receive(&mut connection, bytes, &path)?;
        signer.store(self.env)?;
        forget_older(folder)?;
        staged.commit(baton_os::fs::Durability::None, baton_os::fs::Existing::Replace)?;
        self.prefix_warnings(&mut warnings);
        Ok(FetchedBundle { path, warnings })
    }

    fn page<T: DeserializeOwned>(
        &self,
        request: &Request,
        bytes: u64,
        events: usize,
    ) -> Result<SessionReading<Page<T>>, Error> {
        let (mut answer, connection) = self.request::<SessionReading<Page<T>>>(request, bytes)?;
        let (profile, page) = &mut answer.content;
        sanitize(profile);
        self.check_project(&profile.session)?;
        self.prefix_warnings(&mut page.warnings);
        let is_valid = page.events.len() <= events && (page.next_cursor.is_none() || !page.events.is_empty());
        if is_valid { Ok(answer) } else { Err(connection.malformed()) }
    }

    fn check_project(&self, session: &Session) -> Result<(), Error> {
        if self.project.as_ref().is_none_or(|project| project.holds_elsewhere(session)) {
            return Ok(());
        }
        Err(RemoteCode::PolicyDenied
            .refuse(shared::Error::OtherProject { id: session.reference() }.to_string()))
    }

    fn request<T: DeserializeOwned>(&self, request: &Request, max: u64) -> Result<(T, Connection), Error> {
        let mut connection = self.ask(NAME, request)?;
        connection.set_timeout(TIMEOUT)?;
        match connection.answer(max) {
            Err(error) if error.code() == Some(RemoteCode::Unsupported) => {
                Err(RemoteCode::RemoteHistoryUnsupported.refuse(error.to_string()))
            }
            answer => Ok((answer?, connection)),
        }
    }

    /// Starts each warning with the host's name, so that none can pass for this baton's own.
    pub(crate) fn prefix_warnings(&self, warnings: &mut Vec<String>) {
        if warnings.len() > MAX_WARNINGS {
            let rest = warnings.drain(MAX_WARNINGS - 1..).count();
            warnings.push(format!("{rest} more warnings are left out"));
        }
        for warning in warnings {
            *warning = format!("{}: {}", self.host.name, one_line(&printable(warning), LABEL_CHARS));
        }
    }
}

impl From<&Session> for Target {
    fn from(session: &Session) -> Self {
        Self { id: session.id.clone(), agent: Some(session.agent.clone()) }
    }
}

/// Makes each label one short line. The path of the transcript would be taken for one of this machine's.
pub(crate) fn sanitize(SessionProfile { session, folder, name, .. }: &mut SessionProfile) {
    let Session {
        id, agent, cwd, project, title, preview, branch, model, parent, task, agents, path, ..
    } = session;
    let optional = [project, title, preview, branch, model, parent].into_iter().flatten().chain(agents);
    for label in [id, agent, task, folder, name].into_iter().chain(optional) {
        *label = one_line(&printable(label), LABEL_CHARS);
    }
    cwd.iter_mut()
        .for_each(|cwd| *cwd = printable(cwd).replace('\n', " ").chars().take(PATH_CHARS).collect());
    path.clear();
}

/// The bundle that is being staged there counts as the newest.
fn forget_older(folder: &Path) -> Result<(), FileError> {
    let entries = fs::read_dir(folder).map_err(FileError::at("read", folder))?.flatten();
    let mut kept: Vec<_> =
        entries.filter_map(|each| Some((each.metadata().ok()?.modified().ok()?, each.path()))).collect();
    kept.sort_unstable();
    for (_, path) in kept.iter().rev().skip(BUNDLES_KEPT) {
        crate::remove(path)?;
    }
    Ok(())
}
