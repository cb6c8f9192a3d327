//! The transfers of an agent's session, as its tools manage them.

use std::path::Path;

use baton_live::Client;
use baton_remote::files::{Files, OfferRecipient, Offered, Transfer};
use baton_session::SessionKey;

use crate::{App, AppError};

/// It takes only whole ids and asks nobody.
pub struct SessionFiles<'a> {
    app: &'a App,
    daemon: &'a Client,
    session: &'a SessionKey,
}

impl App {
    pub(crate) fn session_files<'a>(
        &'a self,
        daemon: &'a Client,
        session: &'a SessionKey,
    ) -> SessionFiles<'a> {
        SessionFiles { app: self, daemon, session }
    }
}

impl SessionFiles<'_> {
    /// The file must be inside the session's project, and hold no secret.
    pub fn offer(&self, path: &Path, to_session: &str) -> Result<Offered, AppError> {
        let address = self.daemon.locate(Some(self.session), to_session)?;
        let project = self.daemon.status(self.session)?.session.cwd;
        let project = project.unwrap_or_else(|| self.app.env.cwd().to_string_lossy().into_owned());
        let to = OfferRecipient { host_id: address.host_id, session: Some(address.key) };
        Ok(self.files().offer(path, to, Some(&project), &mut |_| false)?)
    }

    /// Newest first.
    pub fn list(&self) -> Result<Vec<Transfer>, AppError> {
        Ok(self.files().list()?)
    }

    pub fn accept(&self, id: &str) -> Result<Transfer, AppError> {
        Ok(self.files().accept(id, &mut |_| {})?)
    }

    pub fn cancel(&self, id: &str) -> Result<Transfer, AppError> {
        Ok(self.files().cancel(id)?)
    }

    fn files(&self) -> Files<'_> {
        Files::new(&self.app.env, self.daemon, Some(self.session.clone()))
    }
}
