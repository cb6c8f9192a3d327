//! From a session to the command that continues it.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source, Summary, Transcript, Written};
use baton_history::{Listed, Task};
use baton_os::fs::RealPath;
use baton_os::shell::Shell;
use baton_session::{Conversation, Lineage, Omitted, Provenance, Session, SubagentChange, frame, path};
use baton_state::{Database, Env, LineageRow, Settings};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Error;
use crate::prepare::{Carried, CopyOptions, PreparedCopy, prepare};

#[derive(Clone, Debug)]
pub struct ResumeOptions<'a> {
    /// With none, the session's own agent. There it is copied only if it has to be.
    pub target: Option<Agent>,
    pub must_copy: bool,
    pub cwd: Option<PathBuf>,
    pub budget: usize,
    pub redact: bool,
    pub dry_run: bool,
    /// The agent is to be started, so it must be installed before anything is written.
    pub will_launch: bool,
    /// For the agent, in the place of those in the settings.
    pub arguments: Option<Vec<String>>,
    pub settings: &'a Settings,
}

impl<'a> ResumeOptions<'a> {
    /// As the settings have it, and without starting the agent.
    pub fn new(settings: &'a Settings, target: Option<Agent>) -> Self {
        Self {
            target,
            must_copy: false,
            cwd: None,
            budget: settings.budget(),
            redact: true,
            dry_run: false,
            will_launch: false,
            arguments: None,
            settings,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Resumed {
    /// `None` in a dry run that would write a new session.
    pub id: Option<String>,
    pub agent: &'static str,
    pub cwd: String,
    /// To be run in `cwd`, without a shell. Empty when there is no id.
    pub command: Vec<String>,
    pub title: Option<String>,
    pub how: ResumeKind,
    pub dry_run: bool,
    pub source: Session,
    pub carried: Carried,
    pub omitted: Omitted,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResumeKind {
    /// The session itself goes on, and nothing is written.
    Original,
    Copied,
    /// An earlier copy is still exactly what would be written.
    Reused,
}

/// What comes with a session that arrived as a file.
pub struct BundleContext<'a> {
    pub provenance: Option<&'a Provenance>,
    pub note: Option<&'a str>,
    pub subagent_changes: &'a [SubagentChange],
    pub checkpoint: Option<&'a str>,
    /// It came with changes to the code that have not been applied.
    pub lacks_code: bool,
    pub code_left_out: Vec<String>,
    pub subdirectory: &'a str,
}

pub fn resume(env: &Env, source: &Source, options: &ResumeOptions<'_>) -> Result<Resumed, Error> {
    let path = || source.path().display().to_string();
    let own_agent = source.agent().filter(|agent| agent.is_launchable());
    let target = options.target.or(own_agent).ok_or_else(|| Error::NoAgent { path: path() })?;
    if options.will_launch {
        target.program(env)?;
    }
    if own_agent == Some(target) && source.is_other_accounts {
        let mut resumed = hand_off(env, source, target, options, None)?;
        resumed.warnings.push(format!(
            "this session belongs to another account of {}, so it goes on as a copy in the current one",
            target.label()
        ));
        return Ok(resumed);
    }
    if own_agent == Some(target)
        && let Some((mut summary, cwd)) = as_it_is(env, source, options)?
    {
        Task::of(env, source, &summary).place(&mut summary);
        let id = Some(summary.session.id.clone());
        return Ok(report(target, id, cwd, ResumeKind::Original, summary, options));
    }
    hand_off(env, source, target, options, None)
}

/// Whether [`resume`] would write nothing for the session's own agent.
pub fn reopens(env: &Env, source: &Source, options: &ResumeOptions<'_>) -> Result<bool, Error> {
    Ok(as_it_is(env, source, options)?.is_some())
}

/// The session and its directory, if its own agent can go on with it there.
fn as_it_is(
    env: &Env,
    source: &Source,
    options: &ResumeOptions<'_>,
) -> Result<Option<(Summary, String)>, Error> {
    let Some(agent) = source.agent().filter(|_| !options.must_copy && !source.is_other_accounts) else {
        return Ok(None);
    };
    let summary = source.read_summary()?;
    let cwd = directory(env, &summary.session, options)?;
    let own = summary.session.cwd.as_deref().map(Path::new).and_then(|dir| dir.real_path().ok());
    // An agent that recorded no directory, and that takes no copy, opens its session from any.
    let is_there =
        own.map_or(summary.session.cwd.is_none() && !agent.is_writable(), |own| own == Path::new(&cwd));
    Ok((is_there && agent.reopens(env, &summary)).then_some((summary, cwd)))
}

pub fn hand_off(
    env: &Env,
    source: &Source,
    target: Agent,
    options: &ResumeOptions<'_>,
    bundle: Option<&BundleContext<'_>>,
) -> Result<Resumed, Error> {
    target.check_writable()?;
    let (Transcript { mut summary, outline, mut bodies, .. }, redactor) =
        baton_history::open(env, source, options.redact)?;
    if !summary.has_conversation {
        return Err(Error::Empty { path: summary.session.path });
    }
    let cwd = directory(env, &summary.session, options)?;
    let task = Task::of(env, source, &summary);
    task.place(&mut summary);
    let subagent_changes = baton_history::subagent_changes(env, source, &mut summary);
    let session = &summary.session;
    let mut labels: Vec<_> = Agent::ALL.iter().map(|agent| (agent.name(), agent.label())).collect();
    labels.push((&session.agent, source.format_label()));
    let copy_options = CopyOptions {
        budget: options.budget,
        redactor,
        cwd: &cwd,
        labels: &labels,
        authors: &Lineage::credit(summary.lineage.as_ref(), &outline.entries, &session.agent),
        lineage: task.next_lineage(&summary),
        instruction_files: &unread_instructions(env, session, target, Path::new(&cwd)),
        refused_images: target.refused_images(),
        provenance: bundle.and_then(|bundle| bundle.provenance),
        note: bundle.and_then(|bundle| bundle.note),
        lacks_code: bundle.is_some_and(|bundle| bundle.lacks_code),
        code_left_out: bundle.map_or(&[], |bundle| &bundle.code_left_out),
        subdirectory: bundle.map_or("", |bundle| bundle.subdirectory),
        show_command: &show_command(source, session),
        subagent_changes: bundle.map_or(&subagent_changes, |bundle| bundle.subagent_changes),
    };
    let PreparedCopy { conversation, carried, omitted, digest, .. } =
        prepare(session, &outline, &mut bodies, &copy_options)?;

    let is_the_same = |Listed { source, summary: copy }: &&Listed| {
        source.agent() == Some(target)
            && copy.lineage.as_ref().is_some_and(|it| it.digest == digest)
            && copy.is_resumable
            && !source.is_other_accounts
            && copy.warnings.is_empty()
    };
    let earlier = task.fresh_copies_of(&summary).rfind(is_the_same).map(|copy| &copy.summary.session);
    let (id, how, title, mut warnings) = match earlier {
        Some(copy) => (Some(copy.id.clone()), ResumeKind::Reused, copy.title.clone(), Vec::new()),
        None if options.dry_run => (None, ResumeKind::Copied, None, Vec::new()),
        None => {
            let checkpoint = bundle.and_then(|bundle| bundle.checkpoint);
            let written = write(env, session, target, &conversation, checkpoint)?;
            (Some(written.id), ResumeKind::Copied, None, written.warnings)
        }
    };
    tracing::debug!(?target, ?how, tokens = carried.tokens, "prepared a copy");
    if carried.tokens > options.budget {
        warnings.push(format!(
            "the smallest possible copy is about {} tokens, more than the budget",
            carried.tokens
        ));
    }
    let mut resumed = report(target, id, cwd, how, summary, options);
    resumed.warnings.append(&mut warnings);
    Ok(Resumed { title: title.or(Some(conversation.title)), carried, omitted, ..resumed })
}

/// Writes the copy, and notes where it came from.
fn write(
    env: &Env,
    source: &Session,
    target: Agent,
    conversation: &Conversation,
    checkpoint: Option<&str>,
) -> Result<Written, Error> {
    let database = match Database::open(env) {
        Err(error @ baton_state::Error::NewerFormat { .. }) => return Err(error.into()),
        database => database,
    };
    let _uninterrupted = baton_os::temp::uninterrupted();
    let mut written = target.write(env, conversation)?;
    if !target.discover(env).sources.iter().any(|found| found.may_have_id(&written.id)) {
        return Err(Error::Vanished { agent: target.label(), id: written.id });
    }
    let handoff = LineageRow {
        source_agent: source.agent.clone(),
        source_id: source.id.clone(),
        target_agent: target.name().to_owned(),
        target_id: written.id.clone(),
        created_at: env.now(),
    };
    let recorded = database.and_then(|database| {
        database.record_handoff(&handoff)?;
        checkpoint
            .map_or(Ok(()), |checkpoint| database.record_checkpoint(target.name(), &written.id, checkpoint))
    });
    // The copy's closing note has its lineage too.
    let unrecorded = |error| {
        format!(
            "{}; the handoff was made all the same, and `baton doctor` says more",
            baton_state::describe(&error)
        )
    };
    written.warnings.extend(recorded.err().map(unrecorded));
    Ok(written)
}

/// The project's instructions that the session's agents read, and that `target` will not.
fn unread_instructions(env: &Env, session: &Session, target: Agent, cwd: &Path) -> Vec<String> {
    let sources: Vec<Agent> = session.agents.iter().filter_map(|name| Agent::named(name)).collect();
    target.unread_instructions(env, &sources, env.checkout_of(cwd).unwrap_or(cwd), cwd)
}

fn report(
    target: Agent,
    id: Option<String>,
    cwd: String,
    how: ResumeKind,
    source: Summary,
    options: &ResumeOptions<'_>,
) -> Resumed {
    let arguments = options.arguments.clone().unwrap_or_else(|| options.settings.arguments(target.name()));
    Resumed {
        command: id.as_deref().map(|id| [target.resume_command(id), arguments].concat()).unwrap_or_default(),
        id,
        agent: target.name(),
        cwd,
        title: source.session.title.clone(),
        how,
        dry_run: options.dry_run,
        source: source.session,
        carried: Carried::default(),
        omitted: Omitted::default(),
        warnings: source.warnings,
    }
}

/// Where the work continues, with links resolved as the agents resolve them. A session that records
/// no directory continues in the current one.
fn directory(env: &Env, session: &Session, options: &ResumeOptions<'_>) -> Result<String, Error> {
    let named = options.cwd.as_deref().or(session.cwd.as_deref().map(Path::new));
    let named = named.unwrap_or(env.cwd());
    // Another system's directory is none of this one's, although Windows would look for `/home` on the current drive.
    let is_whole_there = |text: &str| text.starts_with('/') || path::is_windows(text);
    let is_foreign =
        options.cwd.is_none() && named.to_str().is_some_and(is_whole_there) && !named.is_absolute();
    let path = if is_foreign { named.to_owned() } else { env.resolve(named) };
    let Some(real) = path.real_path().ok().filter(|real| real.is_dir() && !is_foreign) else {
        return Err(Error::NoDirectory { path, is_recorded: options.cwd.is_none() });
    };
    real.into_os_string().into_string().map_err(|_| Error::NotUtf8 { path })
}

/// The command that the next model can run to read what was left out.
fn show_command(source: &Source, session: &Session) -> String {
    let reference = if source.is_in_store() { session.reference() } else { session.path.clone() };
    frame::show_command(&Shell::USERS.quote(&reference))
}
