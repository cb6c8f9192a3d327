//! Checking a bundle without using it.

use std::path::Path;

use baton_bundle::{EncryptedCopy, TrustStatus, Verdict};

use crate::error::rejection;
use crate::{App, AppError, CheckedReport, Prompter, message};

impl App {
    /// The outcome is a failure unless the bundle is intact and trusted.
    pub fn verify_bundle(
        &self,
        file: &Path,
        prompter: &dyn Prompter,
    ) -> Result<CheckedReport<Verdict>, AppError> {
        let path = self.env.resolve(file);
        if !path.exists() {
            return Err(AppError::from(baton_history::Error::NoSuchFile { path }).without_hints());
        }
        let verdict = baton_bundle::verify(&self.env, &self.settings, &path, &mut |request| {
            prompter.passphrase(request)
        })?;
        let is_for_another = verdict.status == TrustStatus::NotAddressedToYou;
        let failure = rejection(&path, &verdict)
            .map(|error| if is_for_another { self.explain_if_packed_here(&path, error) } else { error });
        Ok(CheckedReport { report: verdict, failure })
    }

    /// `error` says that the file is for someone else. Its hints are for a receiver, so the sender gets another.
    pub(crate) fn explain_if_packed_here(&self, path: &Path, error: AppError) -> AppError {
        match self.packed_here_for(path) {
            Some(name) => error.without_hints().hint(message!("hint-packed-here", name = name)),
            None => error,
        }
    }

    /// The contact to whom the user encrypted this file.
    fn packed_here_for(&self, path: &Path) -> Option<String> {
        Some(EncryptedCopy::recall(&self.env, path).ok()??.label.manifest.recipient?.name)
    }
}
