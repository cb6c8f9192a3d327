//! From a session to the command that continues it.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source, Summary, Transcript};
use baton_session::handover::{self, Carried, Handover, Omitted};
use baton_session::text::fingerprint;
use baton_session::{Provenance, Session, SubagentChange, frame};
use baton_state::{Database, Env, Handoff};
use serde::Serialize;

use crate::{Error, lineage};

#[derive(Clone, Debug)]
pub struct Request {
    /// With none, the session goes on in its own agent, and is copied only if it has to be.
    pub target: Option<Agent>,
    pub cwd: Option<PathBuf>,
    pub budget: usize,
    pub redact: bool,
    pub dry_run: bool,
    /// The agent is to be started, so it must be installed before anything is written.
    pub will_launch: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Resumed {
    /// `None` in a dry run that would write a new session.
    pub id: Option<String>,
    pub agent: &'static str,
    pub cwd: String,
    /// To be run in `cwd`, without a shell. Empty when there is no id.
    pub command: Vec<String>,
    pub title: Option<String>,
    pub how: How,
    pub dry_run: bool,
    pub source: Session,
    pub carried: Carried,
    pub omitted: Omitted,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    /// The session itself goes on, and nothing is written.
    Original,
    Copied,
    /// An earlier copy is still exactly what would be written.
    Reused,
}

/// What comes with a session that arrived as a file.
pub(crate) struct Delivery<'a> {
    pub provenance: Option<&'a Provenance>,
    pub note: Option<&'a str>,
    pub subagent_changes: &'a [SubagentChange],
    pub checkpoint: Option<&'a str>,
    /// It came with changes to the code that have not been applied.
    pub lacks_code: bool,
    pub code_left_out: Vec<String>,
    pub subdirectory: &'a str,
}

pub fn resume(env: &Env, source: &Source, request: &Request) -> Result<Resumed, Error> {
    let path = || source.path().display().to_string();
    let target = request.target.or(source.agent()).ok_or_else(|| Error::NoAgent { path: path() })?;
    if request.will_launch {
        target.program(env)?;
    }
    if request.target.is_none() {
        let summary = source.skim()?;
        let own = summary.session.cwd.as_deref().map(Path::new).and_then(|dir| dir.canonicalize().ok());
        let cwd = directory(env, &summary.session, request)?;
        if summary.has_conversation && summary.is_resumable && own.is_some_and(|own| own == Path::new(&cwd)) {
            let id = Some(summary.session.id.clone());
            return Ok(report(target, id, cwd, How::Original, summary, request));
        }
    }
    hand_over(env, source, target, request, None)
}

pub(crate) fn hand_over(
    env: &Env,
    source: &Source,
    target: Agent,
    request: &Request,
    delivery: Option<&Delivery<'_>>,
) -> Result<Resumed, Error> {
    let Transcript { mut summary, outline, mut bodies } = source.open()?;
    if !summary.has_conversation {
        return Err(Error::Empty { path: summary.session.path });
    }
    let cwd = directory(env, &summary.session, request)?;
    let origins: Vec<&str> =
        Agent::ALL.iter().map(|agent| agent.label()).chain([source.format_label()]).collect();
    let subagent_changes = baton_history::subagent_changes(env, source, &mut summary);
    let options = handover::Options {
        budget: request.budget,
        redact: request.redact,
        cwd: &cwd,
        origin: Agent::named(&summary.session.agent).map_or(source.format_label(), Agent::label),
        provenance: delivery.and_then(|delivery| delivery.provenance),
        note: delivery.and_then(|delivery| delivery.note),
        lacks_code: delivery.is_some_and(|delivery| delivery.lacks_code),
        code_left_out: delivery.map_or(&[], |delivery| &delivery.code_left_out),
        subdirectory: delivery.map_or("", |delivery| delivery.subdirectory),
        origins: &origins,
        show_command: &show_command(source, &summary.session),
        subagent_changes: delivery.map_or(&subagent_changes, |delivery| delivery.subagent_changes),
    };
    let Handover { conversation, carried, omitted, .. } =
        handover::prepare(&summary.session, &outline, &mut bodies, &options)?;

    let sent = fingerprint(&conversation);
    let database = if request.dry_run { Database::open_existing(env)? } else { Some(Database::open(env)?) };
    let earlier = database
        .as_ref()
        .map(|database| lineage::unchanged_copy(database, env, &summary.session, target, sent));
    let mut warnings = Vec::new();
    let (id, how) = match (earlier.transpose()?.flatten(), database) {
        (Some(id), _) => (Some(id), How::Reused),
        (None, Some(database)) if !request.dry_run => {
            let _uninterrupted = baton_state::temporary::uninterrupted();
            let written = target.write(env, &conversation)?;
            database.record_handoff(&Handoff {
                source_agent: summary.session.agent.clone(),
                source_id: summary.session.id.clone(),
                target_agent: target.name().to_owned(),
                target_id: written.id.clone(),
                sent,
                written: lineage::state_of(env, target, &written.id)?,
                created_at: env.now(),
            })?;
            if let Some(checkpoint) = delivery.and_then(|delivery| delivery.checkpoint) {
                database.record_checkpoint(target.name(), &written.id, checkpoint)?;
            }
            warnings = written.warnings;
            (Some(written.id), How::Copied)
        }
        (None, _) => (None, How::Copied),
    };
    if carried.tokens > request.budget {
        warnings.push(format!(
            "the least that can be handed over is about {} tokens, more than the budget",
            carried.tokens
        ));
    }
    let mut resumed = report(target, id, cwd, how, summary, request);
    resumed.warnings.append(&mut warnings);
    Ok(Resumed { title: Some(conversation.title), carried, omitted, ..resumed })
}

fn report(
    target: Agent,
    id: Option<String>,
    cwd: String,
    how: How,
    source: Summary,
    request: &Request,
) -> Resumed {
    Resumed {
        command: id.as_deref().map(|id| target.resume_command(id)).unwrap_or_default(),
        id,
        agent: target.name(),
        cwd,
        title: source.session.title.clone(),
        how,
        dry_run: request.dry_run,
        source: source.session,
        carried: Carried::default(),
        omitted: Omitted::default(),
        warnings: source.warnings,
    }
}

/// Where the work continues, with links resolved as the agents resolve them. A session that records
/// no directory continues in the current one.
fn directory(env: &Env, session: &Session, request: &Request) -> Result<String, Error> {
    let named = request.cwd.as_deref().or(session.cwd.as_deref().map(Path::new));
    let path = env.resolve(named.unwrap_or(env.cwd()));
    let Some(real) = path.canonicalize().ok().filter(|real| real.is_dir()) else {
        return Err(Error::NoDirectory { path, is_recorded: request.cwd.is_none() });
    };
    real.into_os_string().into_string().map_err(|_| Error::NotUtf8 { path })
}

/// The command that the next model can run to read what was left out.
fn show_command(source: &Source, session: &Session) -> String {
    let reference = if source.is_in_store() { session.reference() } else { session.path.clone() };
    frame::show_command(&shlex::try_quote(&reference).unwrap_or_default())
}
