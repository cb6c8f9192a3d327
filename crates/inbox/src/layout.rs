//! Where people's inboxes are, by the settings or else by opencode-handoff's.

use std::fmt;
use std::path::Path;

use baton_os::fs::RealPath;
use baton_state::{Env, Settings};

use crate::Error;
use crate::names::{Slug, is_folder, is_git_url, is_repository_name};
use crate::opencode_handoff::settings::OldConfig;

/// That of opencode-handoff, so that its users and baton's find each other.
const DEFAULT_NAME: &str = "opencode-handoff-inbox";
const PERSONAL: &str = "inbox.personal";
const SHARED: &str = "inbox.shared";
const USER: &str = "{user}";
pub(crate) const SHARED_FOLDER: &str = "inboxes";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remote {
    GitHub(Slug),
    Url(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// With the name that each person's repository has.
    PersonalOnGitHub(String),
    /// With a URL that has `{user}` in it.
    PersonalElsewhere(String),
    Shared(Remote),
}

/// One person's inbox, which may not exist.
#[derive(Clone, Debug)]
pub(crate) struct InboxPlace {
    pub remote: Remote,
    pub owner: String,
    pub is_shared: bool,
}

pub(crate) struct Layout {
    /// In the order in which a sender tries them.
    pub modes: Vec<Mode>,
    /// The personal mode is tried beside a shared repository, although no setting asks for it.
    pub is_personal_implied: bool,
    pub is_private: bool,
}

impl Layout {
    pub fn load(env: &Env, settings: &Settings) -> Result<Self, Error> {
        let old = OldConfig::load(env)?;
        let given = settings.shared_inbox().map(|value| (SHARED, value));
        let given = given.or(old.shared_repo.as_deref().map(|value| ("config.json: shared_repo", value)));
        let shared = given.map(shared).transpose()?;
        let chosen = settings.personal_inbox().map(|value| (PERSONAL, value));
        let chosen = chosen.or(old.repo_name.as_deref().map(|value| ("config.json: repo_name", value)));
        // A team on another host may have nothing to do with GitHub.
        let default = Some((PERSONAL, DEFAULT_NAME)).filter(|_| !matches!(shared, Some(Remote::Url(_))));
        let personal = chosen.or(default).map(personal).transpose()?;
        Ok(Self {
            is_personal_implied: chosen.is_none() && shared.is_some(),
            modes: personal.into_iter().chain(shared.map(Mode::Shared)).collect(),
            is_private: old.private != Some(false),
        })
    }
}

/// The setting that names `repository`, as a user typed it, and the value to give it.
pub fn setting_for(env: &Env, repository: &str) -> (&'static str, String) {
    let path = Path::new(repository.strip_prefix("file://").unwrap_or(repository));
    let resolved = env.resolve(path);
    let is_path = path.is_absolute() || repository.starts_with(['.', '~']) || resolved.join("HEAD").exists();
    if is_path {
        (
            SHARED,
            resolved
                .real_path()
                .unwrap_or_else(|_| resolved.components().collect())
                .to_string_lossy()
                .into_owned(),
        )
    } else if repository.contains(USER) || is_repository_name(repository) {
        (PERSONAL, repository.to_owned())
    } else {
        (SHARED, repository.to_owned())
    }
}

fn shared((key, value): (&'static str, &str)) -> Result<Remote, Error> {
    let url = || (is_git_url(value) || is_folder(value)).then(|| Remote::Url(value.to_owned()));
    Slug::parse(value).map(Remote::GitHub).or_else(url).ok_or_else(|| Error::BadSetting {
        key,
        value: value.to_owned(),
        expected: "OWNER/REPO | https://HOST/PATH | git@HOST:PATH | /PATH",
    })
}

fn personal((key, value): (&'static str, &str)) -> Result<Mode, Error> {
    match value.to_owned() {
        name if is_repository_name(&name) => Ok(Mode::PersonalOnGitHub(name)),
        url if is_git_url(&url) && url.contains(USER) => Ok(Mode::PersonalElsewhere(url)),
        value => Err(Error::BadSetting {
            key,
            value,
            expected: "REPO | https://HOST/{user}/REPO | git@HOST:{user}/REPO",
        }),
    }
}

impl Mode {
    pub fn is_on_github(&self) -> bool {
        matches!(self, Self::PersonalOnGitHub(_) | Self::Shared(Remote::GitHub(_)))
    }

    pub fn place_of(&self, person: &str) -> Result<InboxPlace, Error> {
        let (owner, bad_name) = (person.to_lowercase(), || Error::BadName { name: person.to_owned() });
        // An `@` could make the start of the name a user, and its end a host.
        if !baton_identity::is_name(&owner) || owner.contains('@') {
            return Err(bad_name());
        }
        let remote = match self {
            Self::PersonalOnGitHub(name) => {
                Remote::GitHub(Slug::parse(&format!("{owner}/{name}")).ok_or_else(bad_name)?)
            }
            Self::PersonalElsewhere(url) => Remote::Url(url.replace(USER, &owner)),
            Self::Shared(remote) => remote.clone(),
        };
        Ok(InboxPlace { remote, owner, is_shared: matches!(self, Self::Shared(_)) })
    }
}

impl InboxPlace {
    /// Empty for the root.
    pub fn folder(&self) -> String {
        if self.is_shared { format!("{SHARED_FOLDER}/{}", self.owner) } else { String::new() }
    }

    /// Set if the repository is on a disk or a network share.
    pub fn local_folder(&self) -> Option<&Path> {
        match &self.remote {
            Remote::Url(url) if is_folder(url) => Some(Path::new(url)),
            _ => None,
        }
    }

    pub fn slug(&self) -> Option<&Slug> {
        match &self.remote {
            Remote::GitHub(slug) => Some(slug),
            Remote::Url(_) => None,
        }
    }
}

/// Without the credentials that a URL may hold.
impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GitHub(slug) => slug.fmt(f),
            Self::Url(url) => match url.strip_prefix("https://").and_then(|rest| rest.rsplit_once('@')) {
                Some((_, rest)) => write!(f, "https://{rest}"),
                None => f.write_str(url),
            },
        }
    }
}

impl fmt::Display for InboxPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.remote.fmt(f)?;
        if self.is_shared { write!(f, " ({})", self.folder()) } else { Ok(()) }
    }
}
