//! The five tiers on a clone as it stands, reported as opencode-handoff's verifier does. Nothing is changed.

use std::path::Path;
use std::time::Duration;

use baton_git::objects::{FolderEntry, TreeFolder};
use baton_git::run::Git;
use baton_state::{Env, Settings};
use schemars::JsonSchema;
use serde::Serialize;

use super::link_checks::{LinkChecks, LinkFile, LinkFindings};
use super::settings::Trust;
use super::share::{MAX_LINK_BYTES, Origins};
use crate::github::{Authorship, GitHub};
use crate::layout::SHARED_FOLDER;
use crate::names::{LINK_ENDING, Login, Slug};
use crate::{Error, Problem};

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Serialize, JsonSchema)]
pub struct VerifierReport {
    ok: bool,
    skill_status: &'static str,
    skill_status_detail: String,
    me: Option<Login>,
    require_signed_commits: Option<bool>,
    files: Vec<FileOutcome>,
}

#[derive(Serialize, JsonSchema)]
struct FileOutcome {
    filename: String,
    tier_failed: Option<u8>,
    tier_failed_reason: Option<String>,
    action: &'static str,
    #[serde(flatten)]
    findings: LinkFindings,
    #[serde(skip)]
    problem: Option<Problem>,
}

/// Why no file could be checked.
#[derive(Debug, thiserror::Error)]
pub enum VerifierFault {
    #[error("the arguments are CLONE OWNER/REPO [FOLDER]")]
    Usage,
    #[error("the repository is not given as OWNER/REPO")]
    BadRepository,
    #[error("the folder is neither . nor inboxes/LOGIN")]
    BadFolder,
    #[error("the clone is not given as a path")]
    BadClone,
    #[error("there is no git clone at that path")]
    NoClone,
    #[error("the clone has no origin with an owner and a name")]
    BadOrigin,
    #[error("the clone's origin is another repository")]
    OtherOrigin,
    #[error("the repository is someone else's")]
    OtherOwner,
    #[error("there is no trust.json, and no contact has a GitHub account")]
    NoTrust,
    #[error("no sender is trusted")]
    EmptyTrust,
    #[error(transparent)]
    Trust(Error),
    #[error(transparent)]
    Identity(Error),
    #[error(transparent)]
    Git(Error),
}

struct TrackedFile<'a> {
    folder: &'a TreeFolder<'a>,
    entry: &'a FolderEntry,
    github: &'a GitHub,
    slug: &'a Slug,
}

/// `arguments` are the clone, `OWNER/REPO` and, for a shared repository, the inbox's folder.
pub fn verify(env: &Env, settings: &Settings, arguments: &[String]) -> Result<VerifierReport, VerifierFault> {
    let (clone, slug, folder) = match arguments {
        [clone, slug] => (clone, slug, "."),
        [clone, slug, folder] => (clone, slug, folder.as_str()),
        _ => return Err(VerifierFault::Usage),
    };
    let slug = Slug::parse(slug).ok_or(VerifierFault::BadRepository)?;
    let path = match folder.split_once('/') {
        None if folder == "." => String::new(),
        Some((SHARED_FOLDER, login)) if Login::parse(login).is_ok() => folder.to_owned(),
        _ => return Err(VerifierFault::BadFolder),
    };
    let git = open(env, clone)?;
    let github = GitHub::new(env, settings).map_err(VerifierFault::Identity)?;
    let me = github.me().map_err(VerifierFault::Identity)?.clone();
    if path.is_empty() && slug.parts().0 != me.as_str() {
        return Err(VerifierFault::OtherOwner);
    }
    let origin = git
        .ask(&["config", "--local", "remote.origin.url"])
        .map_err(|error| VerifierFault::Git(error.into()))?;
    if origin.as_deref().and_then(Slug::in_url).ok_or(VerifierFault::BadOrigin)? != slug {
        return Err(VerifierFault::OtherOrigin);
    }
    let trust = Trust::load(env).map_err(VerifierFault::Trust)?;
    if trust.logins.is_empty() {
        return Err(if trust.has_file { VerifierFault::EmptyTrust } else { VerifierFault::NoTrust });
    }
    let link_checks = LinkChecks { trust, origins: Origins::load(settings).map_err(VerifierFault::Trust)? };
    Ok(VerifierReport {
        ok: true,
        skill_status: "ok",
        skill_status_detail: String::new(),
        me: Some(me),
        require_signed_commits: Some(link_checks.trust.requires_signature),
        files: outcomes(&TreeFolder { git: &git, path }, &link_checks, &github, &slug)
            .map_err(VerifierFault::Git)?,
    })
}

fn open<'a>(env: &'a Env, clone: &str) -> Result<Git<'a>, VerifierFault> {
    if clone.is_empty() || clone.starts_with('-') || clone.contains(char::is_control) {
        return Err(VerifierFault::BadClone);
    }
    let dir = env.resolve(Path::new(clone));
    dir.join(".git").exists().then(|| Git::new(env, &dir).within(TIMEOUT)).ok_or(VerifierFault::NoClone)
}

fn outcomes(
    folder: &TreeFolder<'_>,
    link_checks: &LinkChecks,
    github: &GitHub,
    slug: &Slug,
) -> Result<Vec<FileOutcome>, Error> {
    let has_commits = folder.git.ask(&["rev-parse", "--verify", "--quiet", "HEAD"])?.is_some();
    let mut entries = if has_commits { folder.all_files("HEAD")? } else { Vec::new() };
    entries.retain(|entry| entry.name.ends_with(LINK_ENDING.as_bytes()));
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    let outcome = |entry: &FolderEntry| {
        let mut findings = LinkFindings::default();
        let problem = link_checks
            .run(&entry.name(), &mut TrackedFile { folder, entry, github, slug }, &mut findings)?
            .err();
        let tier_failed = problem.as_ref().and_then(Problem::tier);
        Ok(FileOutcome {
            filename: folder.path_of(&entry.name()),
            tier_failed,
            tier_failed_reason: tier_failed.and(problem.as_ref()).map(ToString::to_string),
            action: match problem {
                None => "consume",
                Some(Problem::Unlisted) => "delete",
                Some(_) => "keep",
            },
            findings,
            problem,
        })
    };
    entries.iter().map(outcome).collect()
}

impl LinkFile for TrackedFile<'_> {
    fn content(&mut self) -> Result<Option<String>, Error> {
        Ok(self.folder.text(self.entry, MAX_LINK_BYTES)?)
    }

    fn commit(&mut self) -> Result<Option<String>, Error> {
        Ok(self.folder.last_commit("HEAD", &self.entry.name())?.map(|commit| commit.id))
    }

    fn authorship(&mut self, commit: &str) -> Result<Result<Authorship, Problem>, Error> {
        Authorship::of(self.github.authorship(self.slug, commit))
    }
}

impl VerifierReport {
    /// The files that are kept although they failed no tier, which the JSON has no field to explain.
    pub fn undecided(&self) -> impl Iterator<Item = (&str, &Problem)> {
        let files = self.files.iter().filter(|file| file.tier_failed.is_none());
        files.filter_map(|file| Some((file.filename.as_str(), file.problem.as_ref()?)))
    }
}

impl From<&VerifierFault> for VerifierReport {
    fn from(fault: &VerifierFault) -> Self {
        let skill_status = match fault {
            VerifierFault::Usage => "usage",
            VerifierFault::BadRepository => "bad_repo_arg",
            VerifierFault::BadFolder => "bad_subdir_arg",
            VerifierFault::BadClone => "bad_clone_arg",
            VerifierFault::NoClone => "clone_not_found",
            VerifierFault::BadOrigin => "origin_invalid",
            VerifierFault::OtherOrigin => "origin_mismatch",
            VerifierFault::OtherOwner => "repo_owner_mismatch",
            VerifierFault::NoTrust => "trust_missing",
            VerifierFault::EmptyTrust => "trust_empty",
            VerifierFault::Trust(Error::OldValue { .. }) => "trust_schema_fail",
            VerifierFault::Trust(_) => "trust_parse_fail",
            VerifierFault::Identity(_) => "identity_fail",
            VerifierFault::Git(_) => "git_list_fail",
        };
        let skill_status_detail = fault.to_string();
        Self {
            ok: false,
            skill_status,
            skill_status_detail,
            me: None,
            require_signed_commits: None,
            files: Vec::new(),
        }
    }
}
