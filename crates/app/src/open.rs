//! From what the caller wrote for SESSION to the session itself.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source, Transcript};
use baton_bundle::{Bundle, BundleRefusal, Verdict, is_bundle};
use baton_git::CodeState;
use baton_history::{Catalog, Task, shared};
use baton_inbox::ReceivedItems;
use baton_session::{Redactor, SessionKey};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::error::none_here;
use crate::{App, AppError, Message, Prompter, language, message};

/// A session, and the bundle that it is in.
pub struct OpenSession {
    pub source: Source,
    pub bundle: Option<Bundle>,
}

/// What a reference names on this machine.
pub(crate) enum Resolved {
    Session(Box<Source>),
    Bundle(PathBuf),
}

/// The verdict on a bundle, with what else the bundle holds.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BundleDetails {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// What the sender wrote for the receiver.
    pub note: Option<String>,
    pub code: Option<CodeState>,
    /// Its `handoff.json`.
    pub handoff: Value,
}

impl OpenSession {
    pub(crate) fn plain(source: Source) -> Self {
        Self { source, bundle: None }
    }

    pub fn details(&self) -> Option<BundleDetails> {
        let Bundle { verdict, manifest, note, record, .. } = self.bundle.as_ref()?;
        let (verdict, code) = (verdict.clone(), manifest.code.clone());
        Some(BundleDetails { verdict, note: note.clone(), code, handoff: record.clone() })
    }

    /// What to tell someone who only reads a bundle that is not trusted.
    pub fn warning(&self) -> Option<Message> {
        Some(message!("doubtful-bundle", reason = language::reason(&self.bundle.as_ref()?.verdict)?))
    }
}

impl App {
    /// Like [`Self::resolve`], and it also takes a bundle, which must be intact, or a received item.
    pub fn open(&self, reference: Option<&str>, prompter: &dyn Prompter) -> Result<OpenSession, AppError> {
        match self.resolve_any(reference)? {
            Resolved::Session(source) => Ok(OpenSession::plain(*source)),
            Resolved::Bundle(path) => self.open_bundle(&path, prompter),
        }
    }

    pub fn open_bundle(&self, path: &Path, prompter: &dyn Prompter) -> Result<OpenSession, AppError> {
        let bundle = self.unpack(path, prompter)?;
        Ok(OpenSession { source: bundle.source.clone(), bundle: Some(bundle) })
    }

    pub(crate) fn resolve_any(&self, reference: Option<&str>) -> Result<Resolved, AppError> {
        let (items, text) = (ReceivedItems(&self.env), reference.unwrap_or_default());
        Ok(Resolved::Bundle(match reference.and_then(|reference| self.bundle_path(reference)) {
            Some(path) => path,
            None if text.starts_with(ReceivedItems::PREFIX) => items.bundle(&items.find(text)?)?,
            None => match self.resolve(reference) {
                Ok(source) => return Ok(Resolved::Session(Box::new(source))),
                // The prefix can be left out where no session has such an id.
                Err(error) if error.is_not_found() => items.bundle(&items.find(text).map_err(|_| error)?)?,
                Err(error) => return Err(error),
            },
        }))
    }

    /// The user's own bundle of a private session is hidden from an agent, as the session is.
    pub(crate) fn unpack(&self, path: &Path, prompter: &dyn Prompter) -> Result<Bundle, AppError> {
        let bundle =
            Bundle::open(&self.env, &self.settings, path, &mut |request| prompter.passphrase(request));
        let bundle = bundle.map_err(|error| match error {
            baton_bundle::Error::Refused { refusal: BundleRefusal::NotForYou, .. } => {
                self.explain_if_packed_here(path, error.into())
            }
            other => other.into(),
        })?;
        let is_own = bundle.verdict.signer.as_ref().is_some_and(|signer| signer.is_you);
        if is_own && let Some(mut view) = self.agent_view()? {
            let (session, name) = (bundle.source.read_summary()?.session, path.display().to_string());
            // Only the original says what it was forked from, and only the bundle outlasts the original.
            if view.hides(&SessionKey::new(&session.agent, &session.id))? {
                return Err(shared::Error::NotFound { id: name }.into());
            }
            view.admit(&bundle.source, &name)?;
        }
        Ok(bundle)
    }

    /// The file that `reference` names, if it is a bundle.
    pub fn bundle_path(&self, reference: &str) -> Option<PathBuf> {
        Some(self.env.resolve(Path::new(reference))).filter(|path| is_bundle(path))
    }

    /// The session that `reference` names, among those that the caller may see. With no reference, it is the
    /// head of this checkout's newest task.
    pub fn resolve(&self, reference: Option<&str>) -> Result<Source, AppError> {
        let (env, view) = (&self.env, self.agent_view()?);
        Ok(match (reference, view) {
            (Some(reference), Some(mut view)) => view.resolve(reference)?,
            (Some(reference), None) => baton_history::resolve(env, reference)?,
            (None, view) => {
                let head =
                    Task::newest_here(env).map_err(|error| none_here(env, error))?.head().source.clone();
                view.map(|mut view| view.admit(&head, "the newest task")).transpose()?;
                head
            }
        })
    }

    /// Looks at the history, and archives it if the user has asked for that. An empty `agents` is all.
    pub fn catalog(&self, agents: &[Agent]) -> Catalog {
        let mut catalog = Catalog::discover(&self.env, agents);
        baton_history::archive::refresh(&self.env, &self.settings, &mut catalog);
        catalog
    }

    /// Reads a session, and refuses a file that has nothing but metadata. There is a redactor if one is asked
    /// for, and always for an agent.
    pub fn read(&self, source: &Source, redact: bool) -> Result<(Transcript, Option<Redactor>), AppError> {
        let (mut transcript, redactor) =
            baton_history::open(&self.env, source, redact || self.is_inside_agent())?;
        baton_history::place_in_task(&self.env, source, &mut transcript.summary);
        if !transcript.summary.has_conversation && transcript.outline.entries.is_empty() {
            return Err(baton_handoff::Error::Empty { path: transcript.summary.session.path }.into());
        }
        Ok((transcript, redactor))
    }
}
