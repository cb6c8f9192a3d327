//! Plain files, offered to a session or a linked host.

mod session;

use std::collections::HashMap;
use std::path::PathBuf;

use baton_live::Client;
use baton_live::protocol::SessionAddress;
use baton_remote::files::{Files, OfferRecipient, Offered, Transfer};
use baton_session::SessionKey;
use schemars::JsonSchema;
use serde::Serialize;

pub use session::SessionFiles;

use super::host;
use crate::prompter::confirm_if_possible;
use crate::{App, AppError, ErrorCode, Prompter};

/// The transfers as the user manages them. A transfer is named by its id, a start of that, or its file's name.
pub struct FileTransfers<'a> {
    app: &'a App,
    daemon: Client,
    session: Option<SessionKey>,
}

pub struct OfferFile {
    pub path: PathBuf,
    /// A linked host, or a running session.
    pub to: String,
    /// Offer the file even if it holds a secret.
    pub allow_secrets: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct TransferList {
    /// Newest first, in both directions.
    pub transfers: Vec<Transfer>,
}

impl App {
    /// With `session`, the user acts as that session of this host, which has only its own transfers.
    pub fn file_transfers(&self, session: Option<&str>) -> Result<FileTransfers<'_>, AppError> {
        let mut transfers = FileTransfers { app: self, daemon: self.daemon()?, session: None };
        if let Some(named) = session {
            let address = transfers.locate(named)?;
            if address.host_id.is_some() {
                return Err(AppError::usage("--session must name a session on this host"));
            }
            transfers.session = Some(address.key);
        }
        Ok(transfers)
    }
}

impl FileTransfers<'_> {
    pub fn list(&self) -> Result<TransferList, AppError> {
        Ok(TransferList { transfers: self.files().list()? })
    }

    /// The name of each linked host, by its id.
    pub fn host_names(&self) -> Result<HashMap<String, String>, AppError> {
        Ok(host::all(self.app)?.into_iter().map(|host| (host.id, host.name)).collect())
    }

    pub fn offer(&self, request: &OfferFile, prompter: &dyn Prompter) -> Result<Offered, AppError> {
        let refusal = self.app.refuse_inside_agent("files send");
        refusal.map_err(|error| error.hint("an agent has the `send_file` tool for this"))?;
        let mut could_not_ask = false;
        let mut allows = |finding: &str| {
            request.allow_secrets || {
                let question = format!("{finding}. Send it all the same?");
                let answer =
                    confirm_if_possible(prompter, question, "--allow-secrets").unwrap_or(Some(false));
                could_not_ask = answer.is_none();
                answer == Some(true)
            }
        };
        match self.files().offer(&request.path, self.recipient(&request.to)?, None, &mut allows) {
            Err(error) if could_not_ask => Err(AppError::from(error)
                .without_hints()
                .hint("baton does not redact files; --allow-secrets sends this file as it is")),
            offered => Ok(offered?),
        }
    }

    /// `progress` gets the number of bytes that have arrived, and the file's size.
    pub fn accept(&self, named: &str, mut progress: impl FnMut(u64, u64)) -> Result<Transfer, AppError> {
        let Transfer { id, size, .. } = self.find(named)?;
        Ok(self.files().accept(&id, &mut |bytes| progress(bytes, size))?)
    }

    /// It asks before it deletes an accepted file, unless `yes`.
    pub fn cancel(&self, named: &str, yes: bool, prompter: &dyn Prompter) -> Result<Transfer, AppError> {
        let Transfer { id, name, path, .. } = self.find(named)?;
        let question = format!("{name} was accepted, and its sender may have no copy. Delete it?");
        if path.is_some_and(|path| path.exists()) && !yes && !prompter.confirm(question.into(), "--yes")? {
            return Err(AppError::declined("the file is kept"));
        }
        Ok(self.files().cancel(&id)?)
    }

    fn files(&self) -> Files<'_> {
        Files::new(&self.app.env, &self.daemon, self.session.clone())
    }

    fn locate(&self, named: &str) -> Result<SessionAddress, AppError> {
        self.app.with_live_session(&self.daemon, named, |target| self.daemon.locate(None, target))
    }

    /// A host chooses its own name, so a name that a session has too is refused as ambiguous.
    fn recipient(&self, named: &str) -> Result<OfferRecipient, AppError> {
        match (host::find(self.app, named)?, self.locate(named)) {
            (Some(host), Ok(address)) if host.id != named => {
                Err(AppError::new(ErrorCode::Ambiguous, format!("{named:?} is both a host and a session"))
                    .hint(format!("write {} or {}", host.id, address.exact_reference())))
            }
            (Some(host), _) => Ok(OfferRecipient { host_id: Some(host.id), session: None }),
            (None, Err(error)) if error.is_not_found() => Err(AppError::new(
                ErrorCode::NotFound,
                format!("no session or linked host matches {named:?}"),
            )
            .hint("`baton live` shows the running sessions, and `baton peers` shows the hosts")),
            (None, address) => {
                address.map(|address| OfferRecipient { host_id: address.host_id, session: Some(address.key) })
            }
        }
    }

    fn find(&self, named: &str) -> Result<Transfer, AppError> {
        let mut found = self.files().list()?;
        // The sender chooses a file's name, so a name never wins over an id.
        let has_id = |transfer: &Transfer| !named.is_empty() && transfer.id.starts_with(named);
        let is_id = found.iter().any(has_id);
        found.retain(|transfer| if is_id { has_id(transfer) } else { transfer.name == named });
        if found.len() > 1 {
            let error =
                AppError::new(ErrorCode::Ambiguous, format!("{named:?} matches {} transfers", found.len()));
            return Err(error.hint("give more of the id; `baton files --json` shows whole ids"));
        }
        found.pop().ok_or_else(|| {
            AppError::new(ErrorCode::NotFound, format!("no transfer matches {named:?}"))
                .hint("`baton files` shows the transfers")
        })
    }
}
