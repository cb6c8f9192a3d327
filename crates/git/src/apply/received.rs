//! What a checkout has received. When the work goes back, this shows the other side which of its changes the
//! work already holds, and so may replace.

use std::collections::HashSet;
use std::fs;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::branch::MADE_UP;
use super::incoming::Incoming;
use super::packed::Packed;
use crate::objects::output::{TreeChange, TreeEntry};
use crate::objects::temp_repo::TempRepo;
use crate::repo::Repo;
use crate::{CodeState, Error, paths};

const NAME: &str = "baton-received";
/// How many hosts back a state is remembered.
const GENERATIONS: usize = 3;
/// The start of a version's hash, which depends only on its name.
const NAME_DIGITS: usize = 8;

/// The bundle that some code came in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Arrival {
    pub task: String,
    pub packed_at: Timestamp,
    /// The fingerprint of the key that signed it. None if the user made it, on this host or another of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// This host has the session's work already, and may have gone on from it.
    #[serde(skip)]
    pub is_known: bool,
}

/// It is kept in `.git`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Received {
    work: Arrival,
    /// The branch that the work came on, and the one that it was put on here.
    branch: Option<String>,
    placed_on: Option<String>,
    /// The newest stash at that time.
    stash: Option<String>,
    /// The files that the work changed, as [`paths::show`] spells them.
    paths: Vec<String>,
    /// As in [`CodeState::follows`].
    versions: Vec<Vec<String>>,
}

/// The versions of files and branches that some work has grown out of.
#[derive(Default)]
pub(super) struct Superseded {
    /// Only the user's own work moves a branch, or is applied around later changes.
    pub is_own: bool,
    versions: HashSet<String>,
    names: HashSet<String>,
    /// The state that the two hosts last had in common, as each has recorded it.
    shared: Vec<HashSet<String>>,
}

impl Received {
    /// Without a record that can be read, nothing is replaced.
    fn load(repo: &Repo<'_>) -> Result<Self, Error> {
        Ok(serde_json::from_slice(&fs::read(repo.git_path(NAME)?).unwrap_or_default()).unwrap_or_default())
    }

    pub(super) fn save(repo: &Repo<'_>, incoming: &Incoming<'_>, work: &Arrival) -> Result<(), Error> {
        let (state, (changes, own)) = (incoming.state, versions_in(incoming)?);
        // What another person says of earlier states is not passed on, since the user's other hosts would believe it.
        let generations = if work.sender.is_none() { GENERATIONS } else { 1 };
        let record = Self {
            work: work.clone(),
            branch: state.branch.clone(),
            placed_on: repo.branch.clone(),
            stash: newest_stash(repo)?,
            paths: changes.iter().map(|change| paths::show(&change.path)).collect(),
            versions: std::iter::once(own).chain(state.follows.iter().cloned()).take(generations).collect(),
        };
        let earlier = Self::load(repo)?;
        if (&record.versions, &record.work.task, &record.work.sender, &record.stash)
            != (&earlier.versions, &earlier.work.task, &earlier.work.sender, &earlier.stash)
        {
            baton_os::fs::replace(&repo.git_path(NAME)?, serde_json::json!(record).to_string().as_bytes())?;
        }
        Ok(())
    }

    /// Says in `state` what it has grown out of. `sent` is the tree of the files that travel.
    pub fn describe(
        repo: &Repo<'_>,
        temp: &TempRepo<'_>,
        sent: &str,
        state: &mut CodeState,
    ) -> Result<(), Error> {
        let record = Self::load(repo)?;
        if record.versions.is_empty() || record.was_set_aside(repo)? {
            return Ok(());
        }
        let Self { paths, mut versions, branch, placed_on, work, .. } = record;
        // A name that baton made up here does not travel. Another person's name replaces no other.
        let may_rename =
            work.sender.is_none() || placed_on.as_ref().is_some_and(|name| name.starts_with(MADE_UP));
        if state.branch == placed_on && branch.is_some() && may_rename {
            state.branch = branch;
        }
        let listed = temp.git.run(&["ls-tree", "-r", "-z", "--name-only", sent], b"")?;
        let travelling: HashSet<&[u8]> = crate::objects::output::records(&listed).collect();
        // A file that git now ignores has not been deleted, although it does not travel.
        let stays =
            |path: &Vec<u8>| !travelling.contains(&path[..]) && paths::on_disk(&repo.root, path).is_file();
        let staying: HashSet<String> = paths
            .iter()
            .filter_map(|path| paths::unquote(path))
            .filter(stays)
            .map(|path| of_name(&path))
            .collect();
        let is_carried =
            |version: &String| version.get(..NAME_DIGITS).is_some_and(|name| !staying.contains(name));
        versions.iter_mut().for_each(|generation| generation.retain(is_carried));
        state.follows = versions;
        Ok(())
    }

    /// Whether the work may now be in a stash or on another branch, so that its absence is no decision.
    fn was_set_aside(&self, repo: &Repo<'_>) -> Result<bool, Error> {
        let has_stashed = newest_stash(repo)?.is_some_and(|stash| Some(stash) != self.stash);
        let left = self.placed_on.as_ref().filter(|name| repo.branch.as_ref() != Some(name));
        let tip = left
            .map(|name| repo.git.ask(&["rev-parse", "--quiet", "--verify", &format!("refs/heads/{name}")]));
        let Some(tip) = tip.transpose()?.flatten() else { return Ok(has_stashed) };
        Ok(has_stashed
            || !repo.git.ask(&["merge-base", "--is-ancestor", &tip, "HEAD"]).is_ok_and(|it| it.is_some()))
    }
}

impl Superseded {
    /// What `state` was built on, and an earlier state of the same task that baton brought here from the same
    /// sender. None if it is another person's work, and has grown out of nothing here.
    pub fn by(repo: &Repo<'_>, state: &CodeState, work: &Arrival) -> Result<Option<Self>, Error> {
        let earlier = Received::load(repo)?;
        let applied = earlier.versions.first().filter(|_| earlier.work.task == work.task);
        let is_older = earlier.work.sender == work.sender && earlier.work.packed_at <= work.packed_at;
        let here = applied.filter(|_| is_older && earlier.branch == state.branch);
        let is_own = work.sender.is_none();
        let mut versions: HashSet<String> = state.follows.iter().flatten().cloned().collect();
        if !is_own {
            // Another person's word counts only for what this checkout has packed or applied for the task.
            let packed = Packed::load(repo.git.env, &repo.root, &work.task).versions;
            let known: HashSet<&String> = packed.iter().chain(applied.into_iter().flatten()).collect();
            versions.retain(|version| known.contains(version));
        }
        versions.extend(here.into_iter().flatten().cloned());
        let shared =
            here.into_iter().chain(state.follows.first()).map(|it| it.iter().cloned().collect()).collect();
        let names =
            versions.iter().filter_map(|version| version.get(..NAME_DIGITS)).map(str::to_owned).collect();
        Ok((is_own || !versions.is_empty()).then_some(Self { is_own, versions, names, shared }))
    }

    pub fn has_path(&self, path: &[u8]) -> bool {
        self.names.contains(&of_name(path))
    }

    /// With no entry, the file's deletion.
    pub fn has_file(&self, path: &[u8], entry: Option<&TreeEntry>) -> bool {
        self.versions.contains(&of_file(path, entry))
    }

    /// Whether the other host has left the file as the two last had it.
    pub fn is_shared(&self, path: &[u8], entry: Option<&TreeEntry>) -> bool {
        self.shared.iter().any(|shared| shared.contains(&of_file(path, entry)))
    }

    /// Whether the other host has changed nothing since then.
    pub fn is_all_shared(&self, incoming: &Incoming<'_>) -> Result<bool, Error> {
        Ok(self.shared.contains(&versions_in(incoming)?.1.into_iter().collect()))
    }

    pub fn has_branch(&self, name: Option<&str>, tip: Option<&str>) -> bool {
        self.versions.contains(&of_branch(name, tip))
    }
}

fn versions_in(
    Incoming { state, temp, index, files, .. }: &Incoming<'_>,
) -> Result<(Vec<TreeChange>, Vec<String>), Error> {
    versions_of(temp, state, index, files)
}

/// The uncommitted changes of some work, and a hash for each of them and for its branch.
pub(crate) fn versions_of(
    temp: &TempRepo<'_>,
    state: &CodeState,
    index: &str,
    files: &str,
) -> Result<(Vec<TreeChange>, Vec<String>), Error> {
    let changes = [temp.diff(temp.or_empty(state.head.as_ref()), index)?, temp.diff(index, files)?].concat();
    let of_files = changes.iter().map(|TreeChange { path, new, .. }| of_file(path, new.as_ref()));
    let versions = of_files.chain([of_branch(state.branch.as_deref(), state.head.as_deref())]).collect();
    Ok((changes, versions))
}

fn newest_stash(repo: &Repo<'_>) -> Result<Option<String>, Error> {
    repo.git.ask(&["rev-parse", "--quiet", "--verify", "refs/stash"])
}

fn of_name(name: &[u8]) -> String {
    hex::encode(&Sha256::digest(name)[..NAME_DIGITS / 2])
}

fn of_version(name: &[u8], content: &str) -> String {
    of_name(name) + &hex::encode(&Sha256::digest([name, b"\0", content.as_bytes()].concat())[..8])
}

fn of_file(path: &[u8], entry: Option<&TreeEntry>) -> String {
    of_version(path, &entry.map(|TreeEntry { mode, id }| format!("{mode} {id}")).unwrap_or_default())
}

/// No file's path starts with `.git`.
fn of_branch(name: Option<&str>, tip: Option<&str>) -> String {
    of_version(format!(".git/{}", name.unwrap_or("HEAD")).as_bytes(), tip.unwrap_or_default())
}
