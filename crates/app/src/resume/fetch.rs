//! A linked host's session comes as a bundle, which is checked like any other.

use std::path::{Path, PathBuf};

use baton_bundle::Bundle;
use baton_session::Session;

use super::request::ResumeRequest;
use crate::sessions::{Remote, no_such_session};
use crate::{App, AppError, Message, NoPrompts, Prompter};

impl App {
    /// Also returns a hint, if files were left out that the user could ask for.
    pub(super) fn fetch(
        &self,
        remote: &Remote,
        session: &Session,
        request: &ResumeRequest,
        prompter: &dyn Prompter,
    ) -> Result<(Bundle, Option<Message>), AppError> {
        let options = &request.bundle;
        if !options.include.is_empty() {
            self.refuse_inside_agent("resume --include")?;
        }
        let may_ask = options.apply.is_some() && !request.dry_run && !options.yes;
        let fetch = |include: Vec<PathBuf>| self.fetch_with(remote, session, request, &include, prompter);
        self.pack_including(&options.include, may_ask, prompter, fetch, |bundle| {
            bundle.manifest.code.as_ref()
        })
    }

    fn fetch_with(
        &self,
        remote: &Remote,
        session: &Session,
        request: &ResumeRequest,
        include: &[PathBuf],
        prompter: &dyn Prompter,
    ) -> Result<Bundle, AppError> {
        let env = &self.env;
        let from_root = |path: &PathBuf| {
            String::from_utf8_lossy(&baton_git::in_repository(env, &env.project_root(), path)).into_owned()
        };
        let include: Vec<String> = include.iter().map(from_root).collect();
        // Outside a dry run the file stays: the copy's closing note sends the model there for what did not fit.
        let temporary = request.dry_run.then(|| env.temporary_folder("baton-fetch-")).transpose()?;
        let folder =
            temporary.as_ref().map_or_else(|| env.cache_dir().join("fetched"), |it| it.path().into());
        let needs_code = request.bundle.apply.is_some();
        let fetched = remote.connection().fetch(session, needs_code, &include, request.dry_run, &folder)?;
        fetched.warnings.into_iter().for_each(|warning| prompter.warn(warning.into()));
        self.unpack_from(&remote.host.name, &fetched.path, request)
    }

    pub(super) fn unpack_from(
        &self,
        host: &str,
        path: &Path,
        request: &ResumeRequest,
    ) -> Result<Bundle, AppError> {
        let (env, bundle) = (&self.env, self.unpack(path, &NoPrompts)?);
        // The host's latest session was chosen by its project's name alone.
        if let Some(code) = bundle.manifest.code.as_ref().filter(|_| request.wants_latest())
            && baton_git::inspect(env, env.cwd(), code)
                .is_ok_and(|checkout| checkout.is_of_another_project(code))
        {
            return Err(no_such_session(host, "of this repository, only of another with the same name"));
        }
        Ok(bundle)
    }
}
