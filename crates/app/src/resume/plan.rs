//! All that can be known to fail is found here, before any question and before anything is written.

use std::path::Path;

use baton_agents::{Agent, Source};
use baton_bundle::Bundle;
use baton_git::ApplyTarget;
use baton_history::Task;
use baton_os::fs::RealPath;

use super::accepted::{AcceptedBundle, SignerPolicy};
use super::incoming::{IncomingFile, IncomingSession};
use super::request::{ResumeFrom, ResumeRequest};
use crate::sessions::{Location, SessionName};
use crate::{App, AppError, Message, Prompter, usage};

pub struct ResumePlan {
    pub(super) request: ResumeRequest,
    pub(super) work: Work,
    pub(super) target: Agent,
    /// Whether there is code to apply, and applying it was asked for.
    pub(super) applies_code: bool,
    hints: Vec<Message>,
}

pub(super) enum Work {
    Local(Box<Source>),
    Incoming(Box<IncomingSession>),
}

impl ResumePlan {
    /// What came, if the session came as a file or from another host.
    pub fn incoming(&self) -> Option<&IncomingSession> {
        match &self.work {
            Work::Local(_) => None,
            Work::Incoming(incoming) => Some(incoming),
        }
    }

    /// Whether running it asks for consent. The user should have seen [`Self::incoming`] by then.
    pub fn will_ask(&self) -> bool {
        self.is_foreign() && !self.request.bundle.yes && !self.request.dry_run
    }

    pub fn hints(&self) -> &[Message] {
        &self.hints
    }

    fn is_foreign(&self) -> bool {
        self.incoming().is_some_and(|incoming| incoming.sender().is_some())
    }
}

impl App {
    /// Changes no session and no checkout. A linked host's session is fetched into baton's cache, and unless this
    /// is a dry run, that host notes where the task has gone.
    pub fn plan_resume(
        &self,
        mut request: ResumeRequest,
        prompter: &dyn Prompter,
    ) -> Result<ResumePlan, AppError> {
        self.check_worktree(&mut request)?;
        if !request.redact {
            self.refuse_inside_agent("resume --no-redact")?;
        }
        let mut hints = Vec::new();
        let work = match &request.from {
            ResumeFrom::Named(name) => self.named_work(&name.clone(), &mut request, &mut hints, prompter)?,
            ResumeFrom::Native(session) => {
                let source = session.source();
                self.agent_view()?.map(|mut view| view.admit(source, &source.key)).transpose()?;
                Work::Local(Box::new(source.clone()))
            }
        };
        let (target, applies_code) = match &work {
            Work::Local(_) if request.bundle.apply.is_some() => {
                return Err(AppError::usage(
                    "--apply and --worktree are for a bundle, and this session is not in one",
                ));
            }
            Work::Local(source) => {
                let own = source.agent().filter(|own| request.target.is_none() && !own.is_writable());
                if let Some(own) = own
                    && !self.can_reopen(source, &request)?
                {
                    request.target = Some(self.ask_for_target(own, prompter)?);
                }
                let target = self.target(&request, source.agent(), source.path())?;
                (self.mind_limit(target, &mut request, &mut hints, prompter)?, false)
            }
            Work::Incoming(incoming) => {
                if let Some(own) =
                    incoming.agent().filter(|own| request.target.is_none() && !own.is_writable())
                {
                    request.target = Some(self.ask_for_target(own, prompter)?);
                }
                let target = self.target(&request, incoming.agent(), Path::new(&incoming.session().path))?;
                (target, incoming.apply(&self.env, request.bundle.apply.as_ref(), true)?.is_some())
            }
        };
        if request.bundle.apply.is_some() && !applies_code {
            prompter.warn("this session came with no code, so there is nothing to apply".into());
        }
        let plan = ResumePlan { request, work, target, applies_code, hints };
        if plan.is_foreign() && applies_code && !plan.request.dry_run {
            self.refuse_inside_agent("resume --apply")?;
        }
        Ok(plan)
    }

    /// Makes its path absolute. In `--worktree fix.baton`, the bundle reads as the worktree's directory.
    fn check_worktree(&self, request: &mut ResumeRequest) -> Result<(), AppError> {
        let Some(ApplyTarget::Worktree(Some(dir))) = &mut request.bundle.apply else { return Ok(()) };
        let resolved = self.env.resolve(dir);
        if baton_bundle::is_bundle(&resolved) {
            return Err(AppError::usage("--worktree takes a directory, and was given a bundle")
                .hint(format!("put the file first: baton resume {} --worktree", dir.display())));
        }
        *dir = resolved;
        Ok(())
    }

    fn named_work(
        &self,
        name: &SessionName,
        request: &mut ResumeRequest,
        hints: &mut Vec<Message>,
        prompter: &dyn Prompter,
    ) -> Result<Work, AppError> {
        let location = match (name.reference.as_deref(), &name.host) {
            (Some("inbox"), None) => Location::Bundle(self.newest_received(request.dry_run, prompter)?),
            _ => self.locate(name, prompter).map_err(|error| explain_slip(error, name))?.0,
        };
        let file = match location {
            Location::Remote(remote, session) => {
                let (bundle, hint) = self.fetch(&remote, &session, request, prompter)?;
                hints.extend(hint);
                accept(bundle, request)?
            }
            Location::Bundle(path) => match &name.host {
                Some(host) if !request.bundle.include.is_empty() => {
                    return Err(AppError::usage(format!("--include works only while {host} can be reached")));
                }
                Some(host) => accept(self.unpack_from(host, &path, request)?, request)?,
                None => accept(self.unpack(&path, prompter)?, request)?,
            },
            Location::Local(source) if source.is_unsigned_brief() => IncomingFile::UnsignedBrief(source),
            Location::Local(head) if request.wants_latest() => {
                self.check_checkout(&head, request, prompter)?;
                return Ok(Work::Local(head));
            }
            Location::Local(named) => {
                let head = if request.will_launch { self.suggest_head(&named, prompter)? } else { None };
                return Ok(Work::Local(head.map_or(named, Box::new)));
            }
        };
        Ok(Work::Incoming(Box::new(IncomingSession::new(self, file, request)?)))
    }

    /// A command from the shell's history may name a session that the work has since left.
    fn suggest_head(&self, named: &Source, prompter: &dyn Prompter) -> Result<Option<Source>, AppError> {
        let summary = named.read_summary()?;
        let task = Task::of(&self.env, named, &summary);
        let Some(head) = task.later_than(&summary) else { return Ok(None) };
        let name = head.summary.session.short_reference();
        if self.agent_view()?.is_some_and(|mut view| view.admit(&head.source, &name).is_err()) {
            return Ok(None);
        }
        let question = format!("This task has later work in {name}. Go on from there instead?");
        Ok((prompter.suggest(question.into())? == Some(true)).then(|| head.source.clone()))
    }

    /// The head of this checkout's task may have last worked in another worktree.
    fn check_checkout(
        &self,
        head: &Source,
        request: &mut ResumeRequest,
        prompter: &dyn Prompter,
    ) -> Result<(), AppError> {
        let Some(cwd) = head.read_summary()?.session.cwd.filter(|_| request.cwd.is_none()) else {
            return Ok(());
        };
        let (env, cwd) = (&self.env, Path::new(&cwd));
        let shown = self.tilde(cwd);
        if !cwd.is_dir() {
            prompter.warn(format!("{shown} is gone, so the task goes on in this directory").into());
            request.cwd = Some(env.cwd().to_owned());
        } else if cwd.real_path().is_ok_and(|cwd| env.checkout_of(&cwd) != env.checkout_of(env.cwd())) {
            prompter.warn(
                format!("the task goes on in {shown}, where it last worked; `--cwd .` brings it here").into(),
            );
        }
        Ok(())
    }

    /// Suggests an agent that has room, if `target` has none. One that the user named is never replaced.
    fn mind_limit(
        &self,
        target: Agent,
        request: &mut ResumeRequest,
        hints: &mut Vec<Message>,
        prompter: &dyn Prompter,
    ) -> Result<Agent, AppError> {
        let Some(limit) = usage::current_limit(&self.env, target) else { return Ok(target) };
        let spent = usage::describe_limit(target, &limit, self.env.now());
        let Some(other) = usage::agent_with_room(&self.env, &[target]) else {
            hints.push(spent.into());
            return Ok(target);
        };
        let may_ask = request.will_launch && request.target.is_none() && request.arguments.is_none();
        let question = format!("{spent}. Go on in {} instead?", other.label());
        match may_ask.then(|| prompter.suggest(question.into())).transpose()?.flatten() {
            Some(true) => request.target = Some(other),
            Some(false) => {}
            None => {
                hints.push(format!("{spent}; `--in {}` goes on in {}", other.name(), other.label()).into())
            }
        }
        Ok(request.target.unwrap_or(target))
    }

    /// The agent that was asked for, or else the `own` agent of the session at `path`.
    fn target(&self, request: &ResumeRequest, own: Option<Agent>, path: &Path) -> Result<Agent, AppError> {
        let no_agent = || baton_handoff::Error::NoAgent { path: path.display().to_string() };
        let target = request.target.or(own).ok_or_else(no_agent)?;
        if request.will_launch {
            target.program(&self.env)?;
        }
        Ok(target)
    }
}

fn accept(bundle: Bundle, request: &ResumeRequest) -> Result<IncomingFile, AppError> {
    let policy = if request.bundle.allow_unknown_signer {
        SignerPolicy::AllowUnknown
    } else {
        SignerPolicy::KnownOnly
    };
    Ok(IncomingFile::Bundle(Box::new(AcceptedBundle::accept(bundle, policy)?)))
}

/// For `resume codex`, which names no session.
fn explain_slip(error: AppError, name: &SessionName) -> AppError {
    let word = name.reference.as_deref().filter(|_| error.is_not_found() && name.host.is_none());
    let Some(agent) = word.and_then(Agent::named) else { return error };
    error.without_hints().hint(format!(
        "to continue in {}, write `baton resume --in {}`",
        agent.label(),
        agent.name()
    ))
}
