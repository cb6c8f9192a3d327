//! Which commit each line of a file came from, and which lines a commit added.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use baton_state::Env;
use jiff::Timestamp;

use crate::repo::Repo;
use crate::{Error, paths};

/// How many earlier versions of one file are read.
const MAX_VERSIONS: usize = 16;

/// A checkout's commits. Nothing here writes to it.
pub struct CommitHistory<'a>(Repo<'a>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DatedCommit {
    pub id: String,
    pub subject: String,
    pub committed_at: Timestamp,
}

/// One version of a file, and where its lines came from.
#[derive(Clone, Debug, Default)]
pub struct TracedFile {
    /// From the root of the checkout.
    pub path: String,
    /// The files that its lines were in when they were committed.
    pub earlier_paths: BTreeSet<String>,
    pub lines: Vec<TracedLine>,
    /// Its text before the commits that the chosen lines came from.
    pub earlier_texts: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct TracedLine {
    pub text: String,
    /// `None` if it is not committed, or is older than the commit that was asked about.
    pub commit: Option<DatedCommit>,
    /// It is one of those that were asked about.
    pub is_chosen: bool,
}

impl<'a> CommitHistory<'a> {
    /// `None` outside a checkout, and before its first commit.
    pub fn find(env: &'a Env, dir: &Path) -> Result<Option<Self>, Error> {
        Ok(Repo::find(env, dir)?.filter(|repo| repo.head.is_some()).map(Self))
    }

    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// `None` if `revision` names no commit.
    pub fn commit(&self, revision: &str) -> Result<Option<DatedCommit>, Error> {
        let (git, name) = (&self.0.git, format!("{revision}^{{commit}}"));
        // Other failures, such as that of `@{upstream}` with no upstream, mean the same.
        let Ok(Some(id)) = git.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &name]) else {
            return Ok(None);
        };
        let printed = git.text(&["rev-list", "--max-count=1", "--format=%ct %s", &id, "--"], b"")?;
        let line = printed.lines().nth(1).unwrap_or_default();
        let (time, subject) = line.split_once(' ').unwrap_or((line, ""));
        let committed_at = seconds(time).ok_or_else(|| Error::unreadable("rev-list"))?;
        Ok(Some(DatedCommit { id, subject: subject.to_owned(), committed_at }))
    }

    /// The file as it is on disk. `None` if git does not track it. `is_chosen` takes a line's number.
    pub fn trace(&self, path: &str, is_chosen: impl Fn(usize) -> bool) -> Result<Option<TracedFile>, Error> {
        let git = &self.0.git;
        if git.run(&["ls-files", "--", path], b"")?.is_empty() {
            return Ok(None);
        }
        // White space does not count, and a line is followed when it moves within a file or between two.
        let printed =
            git.run(&["blame", "--line-porcelain", "--no-textconv", "-w", "-M", "-C", "--", path], b"")?;
        let (mut file, versions) = parse_blame(&String::from_utf8_lossy(&printed), is_chosen);
        for version in versions.iter().take(MAX_VERSIONS) {
            let text = git.run(&["cat-file", "blob", version], b"")?;
            file.earlier_texts.push(String::from_utf8_lossy(&text).into_owned());
        }
        Ok(Some(TracedFile { path: path.to_owned(), ..file }))
    }

    /// The text files that `commit` changed, with the lines that it added chosen. A merge is compared with its
    /// first parent.
    pub fn changed_by(&self, commit: &DatedCommit) -> Result<Vec<TracedFile>, Error> {
        let parent = self.0.git.ask(&["rev-parse", "--quiet", "--verify", &format!("{}^", commit.id)])?;
        let whole_files = ["diff-tree", "-r", "-p", "-M", "-w", "--unified=1000000", "--no-textconv"];
        let range = [parent.as_deref().unwrap_or("--root"), &commit.id, "--"];
        let printed = self.0.git.run(&[&whole_files[..], &range].concat(), b"")?;
        Ok(parse_diff(&String::from_utf8_lossy(&printed), commit))
    }
}

fn seconds(text: &str) -> Option<Timestamp> {
    Timestamp::from_second(text.parse().ok()?).ok()
}

fn unquoted(path: &str) -> String {
    let path = path.trim_end_matches('\t');
    paths::unquote(path).map_or_else(|| path.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Also returns the versions from before the chosen lines' commits, as `COMMIT:PATH`.
fn parse_blame(printed: &str, is_chosen: impl Fn(usize) -> bool) -> (TracedFile, Vec<String>) {
    let (mut file, mut versions) = (TracedFile::default(), Vec::new());
    let (mut id, mut fields) = (None, HashMap::new());
    for line in printed.split('\n') {
        let Some(text) = line.strip_prefix('\t') else {
            let (name, value) = line.split_once(' ').unwrap_or((line, ""));
            id.get_or_insert(name);
            fields.insert(name, value);
            continue;
        };
        let field = |name| fields.get(name).copied().unwrap_or_default();
        let committed = id.take().filter(|id| id.contains(|digit| digit != '0'));
        let commit = committed.zip(seconds(field("committer-time"))).map(|(id, committed_at)| DatedCommit {
            id: id.to_owned(),
            subject: field("summary").to_owned(),
            committed_at,
        });
        let is_chosen = is_chosen(file.lines.len() + 1);
        if is_chosen {
            file.earlier_paths.insert(unquoted(field("filename")));
            if let Some((id, path)) = field("previous").split_once(' ') {
                let version = format!("{id}:{}", unquoted(path));
                file.earlier_paths.insert(unquoted(path));
                versions.extend(
                    (versions.len() < MAX_VERSIONS && !versions.contains(&version)).then_some(version),
                );
            }
        }
        file.lines.push(TracedLine { text: text.to_owned(), commit, is_chosen });
        fields.clear();
    }
    (file, versions)
}

fn parse_diff(printed: &str, commit: &DatedCommit) -> Vec<TracedFile> {
    let one_file = |diff: &str| {
        let (heading, body) = diff.split_once("\n@@")?;
        let path = |sign: &str, prefix: &str| {
            let path = unquoted(heading.lines().find_map(|line| line.strip_prefix(sign))?);
            path.strip_prefix(prefix).map(str::to_owned)
        };
        let (old_path, new_path) = (path("--- ", "a/"), path("+++ ", "b/"));
        let mut file = TracedFile { path: new_path.or(old_path.clone())?, ..TracedFile::default() };
        let mut earlier = String::new();
        for (sign, text) in body.lines().skip(1).filter_map(|line| line.split_at_checked(1)) {
            if matches!(sign, " " | "-") {
                earlier.extend([text, "\n"]);
            }
            if matches!(sign, " " | "+") {
                let commit = (sign == "+").then(|| commit.clone());
                file.lines.push(TracedLine { text: text.to_owned(), is_chosen: commit.is_some(), commit });
            }
        }
        file.earlier_paths.extend(old_path);
        file.earlier_texts.push(earlier);
        Some(file)
    };
    printed.split("\ndiff --git ").filter_map(one_file).collect()
}
