//! What is asked about, with all that git knows of it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use baton_git::{CommitHistory, DatedCommit, TracedFile, TracedLine};
use baton_os::FileError;
use baton_os::fs::RealPath;
use baton_session::{path, text};
use baton_state::Env;
use jiff::Timestamp;

use crate::Error;
use crate::shared::OwnProject;

/// The largest file whose lines are traced.
const MAX_FILE_BYTES: u64 = 10 << 20;
const MIN_HASH_DIGITS: usize = 7;

#[derive(Debug)]
pub struct BlameSubject {
    /// Of the checkout, or else of the project's folder.
    pub(super) root: PathBuf,
    /// One file, or those of a commit.
    pub files: Vec<TracedFile>,
    /// Set if a commit was asked about, and the repository has it.
    pub commit: Option<DatedCommit>,
    /// A hash that was asked about, and that the repository does not have.
    unknown_hash: Option<String>,
    commit_ids: OnceLock<BTreeSet<String>>,
}

impl BlameSubject {
    /// Takes `PATH`, `PATH:LINE`, `PATH:FIRST-LAST` or a commit. A file comes before a commit of the same name.
    pub fn parse(env: &Env, text: &str) -> Result<Self, Error> {
        let is_there = |name: &str| env.resolve(Path::new(name)).exists();
        let (name, lines) = split_lines(text).filter(|_| !is_there(text)).unzip();
        let name = name.unwrap_or(text);
        if is_there(name) {
            return Self::of_file(env, &env.resolve(Path::new(name)), lines);
        }
        let repository = CommitHistory::find(env, env.cwd())?;
        let root = repository.as_ref().map_or_else(|| env.project_root(), |it| it.root().to_owned());
        let subject =
            Self { root, files: Vec::new(), commit: None, unknown_hash: None, commit_ids: OnceLock::new() };
        let is_hash = text.len() >= MIN_HASH_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let commit = repository.as_ref().map(|it| it.commit(text)).transpose()?.flatten();
        match repository.zip(commit) {
            Some((repository, commit)) => {
                Ok(Self { files: repository.changed_by(&commit)?, commit: Some(commit), ..subject })
            }
            None if is_hash => Ok(Self { unknown_hash: Some(text.to_ascii_lowercase()), ..subject }),
            None => Err(Error::NoFileOrCommit { name: name.to_owned() }),
        }
    }

    fn of_file(env: &Env, given: &Path, lines: Option<RangeInclusive<usize>>) -> Result<Self, Error> {
        let refuse = |reason: String| Error::NotTraceable { path: given.to_owned(), reason };
        let real = given.real_path().map_err(FileError::at("read", given))?;
        let metadata = real.metadata().map_err(FileError::at("read", given))?;
        if !metadata.is_file() {
            return Err(refuse("it is not a file".to_owned()));
        } else if metadata.len() > MAX_FILE_BYTES {
            return Err(refuse(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let folder = real.parent().unwrap_or(&real);
        let repository = CommitHistory::find(env, folder)?;
        let here = env.cwd().real_path().ok().filter(|cwd| real.starts_with(cwd));
        let root = env.checkout_of(folder).or(here.as_deref()).unwrap_or(folder).to_owned();
        let path = path::inside(&root.to_string_lossy(), &real.to_string_lossy()).unwrap_or_default();
        let is_chosen = |number: usize| lines.as_ref().is_none_or(|lines| lines.contains(&number));
        let file = match repository.map(|it| it.trace(&path, is_chosen)).transpose()?.flatten() {
            Some(file) => file,
            None => {
                let bytes = std::fs::read(&real).map_err(FileError::at("read", given))?;
                let line = |(number, text): (usize, &str)| TracedLine {
                    text: text.to_owned(),
                    commit: None,
                    is_chosen: is_chosen(number),
                };
                let lines = (1..).zip(text::decode(&bytes).lines()).map(line).collect();
                TracedFile { path, lines, ..TracedFile::default() }
            }
        };
        if file.lines.iter().any(|line| line.text.contains('\0')) {
            return Err(refuse("it is not text".to_owned()));
        } else if lines.is_some() && !file.lines.iter().any(|line| line.is_chosen) {
            return Err(refuse(format!("it has {}, counted from 1", text::count(file.lines.len(), "line"))));
        }
        Ok(Self { root, files: vec![file], commit: None, unknown_hash: None, commit_ids: OnceLock::new() })
    }

    /// Whether an agent that reads only `own` may ask about it.
    pub fn is_within(&self, own: &OwnProject) -> bool {
        own.project.holds_directory(&self.root.to_string_lossy())
    }

    pub fn is_commit(&self) -> bool {
        self.commit.is_some() || self.unknown_hash.is_some()
    }

    /// Each with its number.
    pub fn chosen_lines(&self) -> impl Iterator<Item = (usize, &TracedLine)> {
        self.files.iter().flat_map(|file| (1..).zip(&file.lines)).filter(|(_, line)| line.is_chosen)
    }

    /// Those that the lines came with.
    pub(super) fn commit_ids(&self) -> &BTreeSet<String> {
        self.commit_ids.get_or_init(|| {
            let commits =
                self.chosen_lines().filter_map(|(_, line)| line.commit.as_ref()).chain(&self.commit);
            commits.map(|commit| &commit.id).chain(&self.unknown_hash).cloned().collect()
        })
    }

    /// Whether one of those has this hash, of any length.
    pub(super) fn came_with(&self, hash: &str) -> bool {
        self.commit_ids().iter().any(|id| id.starts_with(hash) || hash.starts_with(id))
    }

    /// When the last of the lines was committed. `None` if one of them is not committed yet.
    pub(super) fn deadline(&self) -> Option<Timestamp> {
        let of_lines = self.chosen_lines().map(|(_, line)| line.commit.as_ref());
        let commits: Vec<&DatedCommit> =
            of_lines.chain(self.commit.iter().map(Some)).collect::<Option<_>>()?;
        commits.iter().map(|commit| commit.committed_at).max()
    }
}

/// Also takes `PATH:LINE:COLUMN`, as compilers print it, and the `PATH#L7-L9` of a link.
fn split_lines(text: &str) -> Option<(&str, RangeInclusive<usize>)> {
    let once = |text| {
        let (path, lines): (&str, &str) = str::rsplit_once(text, [':', '#'])?;
        let (first, last) = lines.split_once("..").or(lines.split_once(['-', ','])).unwrap_or((lines, lines));
        let number = |text: &str| text.trim_start_matches('L').parse::<usize>().ok();
        let (first, last) = (number(first)?, number(last)?);
        Some((path, first.min(last)..=first.max(last)))
    };
    let (path, lines) = once(text.trim_end_matches(':'))?;
    Some(once(path).unwrap_or((path, lines)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_taken_as_people_and_programs_write_them() {
        for text in ["a.rs:7-9", "a.rs:7..9", "a.rs:7,9", "a.rs:9-7", "a.rs#L7-L9"] {
            assert_eq!(split_lines(text), Some(("a.rs", 7..=9)), "{text}");
        }
        assert_eq!(split_lines(r"C:\a.rs:7:15:"), Some((r"C:\a.rs", 7..=7)));
        assert_eq!(split_lines(r"C:\a.rs"), None);
    }
}
