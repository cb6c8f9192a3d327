//! opencode-handoff's five checks of a link: its name, its sender's listing, its content, its commit's
//! accounts, and that commit's signature.

use schemars::JsonSchema;
use serde::Serialize;

use super::settings::Trust;
use super::share::Origins;
use crate::github::Authorship;
use crate::names::MessageName;
use crate::{Error, Problem, ShareLink};

/// The committer of what is done on GitHub's own pages, which GitHub signs.
const WEB_FLOW: &str = "web-flow";

/// A file that claims to be a link. Nothing is asked of it before its tier is reached.
pub(crate) trait LinkFile {
    /// `None` unless it is a plain file, and small enough.
    fn content(&mut self) -> Result<Option<String>, Error>;
    /// The last that touched it. An earlier one would let anyone swap the link afterwards.
    fn commit(&mut self) -> Result<Option<String>, Error>;
    fn authorship(&mut self, commit: &str) -> Result<Result<Authorship, Problem>, Error>;
}

/// What the checks found. A field is `None` until its tier is reached.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct LinkFindings {
    pub claimed_sender: Option<String>,
    pub url: Option<String>,
    pub commit_sha: Option<String>,
    pub author_login: Option<String>,
    pub committer_login: Option<String>,
    pub signature_verified: Option<bool>,
}

pub(crate) struct LinkChecks {
    pub trust: Trust,
    pub origins: Origins,
}

impl LinkChecks {
    /// The outer error is the run's, and the inner the file's.
    pub fn run(
        &self,
        name: &str,
        file: &mut dyn LinkFile,
        found: &mut LinkFindings,
    ) -> Result<Result<ShareLink, Problem>, Error> {
        let Some(MessageName { sender, .. }) = MessageName::of_link(name) else {
            return Ok(Err(Problem::BadName));
        };
        found.claimed_sender = Some(sender.clone());
        if !self.trust.logins.contains(&sender) {
            return Ok(Err(Problem::Unlisted));
        }
        let Some(link) = file.content()?.and_then(|content| self.origins.link_in(&content)) else {
            return Ok(Err(Problem::BadContent));
        };
        (found.url, found.commit_sha) = (Some(link.url.clone()), file.commit()?);
        let Some(commit) = &found.commit_sha else { return Ok(Err(Problem::UnknownCommit)) };
        Ok(file.authorship(commit)?.and_then(|authorship| {
            (found.author_login, found.committer_login) =
                (authorship.author.clone(), authorship.committer.clone());
            authorship.check_accounts(&sender)?;
            if self.trust.requires_signature {
                found.signature_verified = Some(authorship.is_verified);
                authorship.check_signature()?;
            }
            Ok(link)
        }))
    }
}

impl Authorship {
    /// An outage, a limit or a refused token says nothing about the commit.
    pub fn of(answer: Result<Option<Self>, Error>) -> Result<Result<Self, Problem>, Error> {
        match answer {
            Err(Error::Unavailable { detail } | Error::Denied { detail }) => {
                Ok(Err(Problem::Outage { detail }))
            }
            other => Ok(other?.ok_or(Problem::UnknownCommit)),
        }
    }

    pub fn check_accounts(&self, sender: &str) -> Result<(), Problem> {
        let is = |account: &Option<String>, login| {
            account.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(login))
        };
        let is_made_on_github = is(&self.committer, WEB_FLOW) && self.is_verified;
        if is(&self.author, sender) && (is(&self.committer, sender) || is_made_on_github) {
            return Ok(());
        }
        let shown = |account: &Option<String>| account.clone().unwrap_or_else(|| "?".to_owned());
        Err(Problem::Forged { author: shown(&self.author), committer: shown(&self.committer) })
    }

    pub fn check_signature(&self) -> Result<(), Problem> {
        if self.is_verified { Ok(()) } else { Err(Problem::Unsigned { detail: self.reason.clone() }) }
    }
}

impl Problem {
    pub(super) fn tier(&self) -> Option<u8> {
        match self {
            Self::BadName => Some(1),
            Self::Unlisted => Some(2),
            Self::BadContent => Some(3),
            Self::UnknownCommit | Self::Forged { .. } => Some(4),
            Self::Unsigned { .. } => Some(5),
            _ => None,
        }
    }
}
