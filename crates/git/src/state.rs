//! What a manifest says about the code. Bundles keep this format for ever, so fields are only added.

use std::fmt;
use std::path::{Path, PathBuf};

use baton_os::fs::path_from_bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Captured, Error, paths};

pub(crate) const COMMITS: &str = "commits.bundle";
pub(crate) const STAGED: &str = "staged.patch";
pub(crate) const UNSTAGED: &str = "unstaged.patch";
pub(crate) const UNTRACKED: &str = "untracked.patch";

/// Every name that a part can have, in the order in which they apply.
pub const PARTS: [&str; 4] = [COMMITS, STAGED, UNSTAGED, UNTRACKED];

/// Paths are relative to the repository's root. One that is not plain text is quoted as git quotes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CodeState {
    pub object_format: ObjectFormat,
    /// Without credentials.
    pub remote: Option<String>,
    pub branch: Option<String>,
    /// The commit that the receiver must have. None if the whole history travels, or there is none.
    pub base: Option<String>,
    /// Further commits that the receiver must have, because unpushed commits merged them.
    pub merged: Vec<String>,
    /// The commit that the patches apply to.
    pub head: Option<String>,
    /// The session's directory. Empty for the root.
    pub directory: String,
    /// Parents first.
    pub commits: Vec<Commit>,
    pub staged: Vec<String>,
    pub unstaged: Vec<String>,
    pub untracked: Vec<String>,
    /// The files of Git LFS whose content travels with the commits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lfs_files: Vec<LfsFile>,
    pub left_out: Vec<LeftOut>,
    /// The files that the sender chose to send, although they would have been left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub included: Vec<String>,
    /// A merge, rebase or the like that the sender had not finished. Only its files travel.
    pub unfinished: Option<String>,
    /// A hash of each file and of the branch, as baton last applied them in the sender's checkout.
    /// There is one list for each such step, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<Vec<String>>,
    /// None if the state was read from a bundle.
    #[serde(skip)]
    pub captured: Option<Captured>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ObjectFormat {
    #[default]
    Sha1,
    Sha256,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LfsFile {
    pub path: String,
    /// The id of its content in `commits.bundle`.
    pub blob: String,
}

/// A file, a commit, or a commit with the file that kept it back. With neither, the branch's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
    pub reason: LeftOutReason,
    /// The file's first line with a secret that the change adds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    Secret,
    KeyFile,
    Bundle,
    TooLarge,
    OverTotal,
    Depends,
    History,
    Repository,
    UnsafeLink,
    UnsafePath,
    Filtered,
    LfsContent,
    Unreadable,
    /// From a later version.
    #[serde(other)]
    Other,
}

impl CodeState {
    /// The files that hold this state.
    pub fn parts(&self) -> Vec<&'static str> {
        let parts = [
            (COMMITS, self.commits.len()),
            (STAGED, self.staged.len()),
            (UNSTAGED, self.unstaged.len()),
            (UNTRACKED, self.untracked.len()),
        ];
        parts.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name).collect()
    }

    /// How many files it names.
    pub fn files(&self) -> usize {
        self.staged.len() + self.unstaged.len() + self.untracked.len() + self.left_out.len()
    }

    /// Refuses a state with an id, a branch or a path that git would not have made.
    pub fn validate(&self) -> Result<(), Error> {
        let commits = self.commits.iter().map(|commit| &commit.id);
        let mut ids =
            self.required().chain(&self.head).chain(commits).chain(self.lfs_files.iter().map(|it| &it.blob));
        if let Some(id) = ids.find(|id| !self.object_format.is_id(id)) {
            return Err(Error::refused(format!("{id:?} is not a commit id")));
        }
        if self.head.as_ref() != self.commits.last().map(|commit| &commit.id).or(self.base.as_ref()) {
            return Err(Error::refused("its head is neither its last commit nor its base"));
        }
        if let Some(branch) = self.branch.as_ref().filter(|branch| !is_branch_name(branch)) {
            return Err(Error::refused(format!("{branch:?} is not a branch name")));
        }
        let directory = Some(&self.directory).filter(|directory| !directory.is_empty());
        let mut all = self.listed().chain(self.lfs_files.iter().map(|file| &file.path)).chain(directory);
        match all.find(|path| !paths::unquote(path).is_some_and(|path| paths::is_safe(&path))) {
            Some(path) => Err(Error::refused(format!("the path {path} is outside the tree or under .git"))),
            None => Ok(()),
        }
    }

    /// The paths that the patches change.
    pub(crate) fn listed(&self) -> impl Iterator<Item = &String> {
        self.staged.iter().chain(&self.unstaged).chain(&self.untracked)
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = &String> {
        self.base.iter().chain(&self.merged)
    }
}

/// The rules of `git check-ref-format --branch`.
pub(crate) fn is_branch_name(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name.split('/').all(is_part)
        && !matches!(name, "HEAD" | "@")
        && !name.starts_with('-')
        && !name.ends_with('.')
        && !name.contains("..")
        && !name.contains("@{")
        && !name.contains(|c: char| c.is_control() || " ~^:?*[\\".contains(c))
}

impl LeftOut {
    pub(crate) fn because(reason: LeftOutReason) -> Self {
        Self { path: None, commit: None, reason, line: None }
    }

    /// The file as `--include` takes it, if the user may send it all the same.
    pub fn includable(&self) -> Option<PathBuf> {
        let path = self.path.as_ref().filter(|_| {
            matches!(self.reason, LeftOutReason::Secret | LeftOutReason::KeyFile | LeftOutReason::Bundle)
        })?;
        Some(Path::new(":").join(path_from_bytes(&paths::unquote(path)?)))
    }
}

impl ObjectFormat {
    pub(crate) fn digits(self) -> usize {
        match self {
            Self::Sha1 => 40,
            Self::Sha256 => 64,
        }
    }

    fn is_id(self, id: &str) -> bool {
        id.len() == self.digits() && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    }
}

impl fmt::Display for LeftOutReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Secret => f.write_str("holds a secret"),
            Self::KeyFile => f.write_str("is a key file"),
            Self::Bundle => f.write_str("is an earlier bundle"),
            Self::TooLarge => write!(f, "is larger than {} MiB", crate::MAX_FILE_BYTES >> 20),
            Self::OverTotal => write!(f, "does not fit in the total of {} MiB", crate::MAX_TOTAL_BYTES >> 20),
            Self::Depends => f.write_str("depends on something that was left out"),
            Self::History => f.write_str("ends an unpushed history that is too large to send"),
            Self::Repository => f.write_str("is a submodule or another repository"),
            Self::UnsafeLink => f.write_str("is a link that may lead out of the tree"),
            Self::UnsafePath => f.write_str("is outside the tree or under .git"),
            Self::Filtered => f.write_str("is stored through a git filter, such as Git LFS; commit it first"),
            Self::LfsContent => {
                f.write_str("is only a pointer: Git LFS content travels with a commit, up to 10 MiB")
            }
            Self::Unreadable => f.write_str("cannot be read as a file"),
            Self::Other => f.write_str("was left out"),
        }
    }
}

/// Shows nothing unprintable, whoever wrote it.
impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let commit =
            self.commit.as_ref().map(|commit| format!("commit {:.12} ({})", commit.id, commit.subject));
        let names: Vec<_> = commit.into_iter().chain(self.path.clone()).collect();
        let what = if names.is_empty() { "the branch's name".to_owned() } else { names.join(": ") };
        let line = self.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        write!(f, "{} {}{line}", baton_session::text::one_line(&what, 400), self.reason)
    }
}
