//! SESSION, and what it turns out to name.

use std::path::{Path, PathBuf};

use baton_agents::Source;
use baton_bundle::{Bundle, is_bundle};
use baton_history::Task;
use baton_inbox::{self, Shelf};
use baton_state::Env;
use clap::Args;
use serde_json::{Value, json};

use crate::error::{CliError, none_here};
use crate::ui::ask;
use crate::{Context, language};

#[derive(Debug, Args)]
pub struct SessionArg {
    /// An id, a unique start or end of one, AGENT:ID, inbox:ID, a transcript or a bundle [default: the
    /// latest work of this checkout's newest task]
    #[arg(value_name = "SESSION")]
    reference: Option<String>,
}

/// A session, and the bundle that it is in.
pub struct Named {
    pub source: Source,
    pub bundle: Option<Bundle>,
}

impl SessionArg {
    /// Like [`Self::resolve`], and it also takes a bundle, which must be intact, or a received item.
    pub fn open(&self, context: &Context) -> Result<Named, CliError> {
        let (env, reference) = (&context.env, self.reference.as_deref().unwrap_or_default());
        let received = |item: Result<_, baton_inbox::Error>| Ok::<_, CliError>(Shelf(env).bundle(&item?)?);
        let path = match self.bundle_path(env) {
            Some(path) => path,
            None if self.is_received() => received(Shelf(env).find(reference))?,
            None => match self.resolve(context) {
                Ok(source) => return Ok(Named { source, bundle: None }),
                // The prefix can be left out where no session has such an id.
                Err(error) if error.is_not_found() => {
                    received(Ok(Shelf(env).find(reference).map_err(|_| error)?))?
                }
                Err(error) => return Err(error),
            },
        };
        crate::interruption::clean_up_on_signal()?;
        Named::bundle(context, &path)
    }

    pub fn url(&self) -> Option<&str> {
        self.reference.as_deref().filter(|text| text.starts_with("https://") || text.starts_with("http://"))
    }

    pub fn reference(&self) -> Option<&str> {
        self.reference.as_deref()
    }

    pub fn is_received(&self) -> bool {
        self.reference().is_some_and(|reference| reference.starts_with(Shelf::PREFIX))
    }

    pub fn bundle_path(&self, env: &Env) -> Option<PathBuf> {
        self.reference
            .as_ref()
            .map(|reference| env.resolve(Path::new(reference)))
            .filter(|path| is_bundle(path))
    }

    pub fn resolve(&self, context: &Context) -> Result<Source, CliError> {
        if let Some(reference) = &self.reference {
            return resolve(context, reference);
        }
        let env = &context.env;
        let head = Task::newest_here(env).map_err(|error| none_here(env, error))?.head().source.clone();
        context.agent_view()?.map(|mut view| view.admit(&head, "the newest task")).transpose()?;
        Ok(head)
    }
}

/// The session that `reference` names, among those that whoever runs the command may see.
pub fn resolve(context: &Context, reference: &str) -> Result<Source, CliError> {
    Ok(match context.agent_view()? {
        Some(mut view) => view.resolve(reference)?,
        None => baton_history::resolve(&context.env, reference)?,
    })
}

impl Named {
    pub fn bundle(Context { env, settings, .. }: &Context, path: &Path) -> Result<Self, CliError> {
        let bundle = Bundle::open(env, settings, path, &mut |wanted| ask::unlock(env, wanted))?;
        Ok(Self { source: bundle.source.clone(), bundle: Some(bundle) })
    }

    /// What to tell someone who only reads it.
    pub fn warning(&self) -> Option<String> {
        Some(language::t!("doubtful-bundle", reason = language::reason(&self.bundle.as_ref()?.verdict)?))
    }

    /// For JSON: the verdict on its bundle, with what else that holds.
    pub fn details(&self) -> Option<Value> {
        let Bundle { verdict, manifest, note, record, .. } = self.bundle.as_ref()?;
        let mut details = json!(verdict);
        (details["note"], details["code"], details["handoff"]) =
            (json!(note), json!(manifest.code), record.clone());
        Some(details)
    }
}
