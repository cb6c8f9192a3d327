//! A bare copy of an inbox's repository in the cache, and the only code that fetches or pushes.

pub(crate) mod commit;
pub(crate) mod in_folder;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_git::objects::{FolderEntry, TreeFolder};
use baton_git::run::{Git, TOO_LARGE};
use baton_os::FileError;
use baton_state::Env;

use crate::names::{digest, is_folder};
use crate::{Error, MAX_MESSAGE_BYTES, remove_if_present};
use commit::Edit;

const SHA256_DIGITS: usize = 64;
/// Written last in a new copy, with the name of its hash function.
const MADE: &str = "baton.made";
const TIP: &str = "refs/baton/tip";
/// The name that the host goes by in commands.
const REMOTE: &str = "inbox";
/// Larger files stay on the host until one is wanted, so others' messages and old ones cost nothing.
const FILTER: &str = "blob:limit=64k";
/// Of one fetch, for a history made to be large, or a host that leaves nothing out.
const MAX_FETCHED_BYTES: u64 = 512 << 20;
const FETCH: [&str; 5] =
    ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
/// Enough for the largest message on a slow line.
const TIMEOUT: Duration = Duration::from_mins(30);
/// Of those who push at once, one wins each round.
const MAX_ROUNDS: u32 = 100;
/// A push may fail while another is under way, before the branch has moved.
const MAX_IDLE_ROUNDS: u32 = 3;
const MAX_PAUSE_MS: u32 = 300;

/// They are given to every command, and are in the copy's own config for whoever else runs git there.
const HARDENING: [(&str, &str); 8] = [
    ("core.symlinks", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("protocol.allow", "never"),
    ("protocol.file.allow", "never"),
    ("protocol.https.allow", "always"),
    ("protocol.ssh.allow", "always"),
    ("submodule.recurse", "false"),
];

const AUTHOR_VARIABLES: [&str; 4] =
    ["GIT_AUTHOR_EMAIL", "GIT_AUTHOR_NAME", "GIT_COMMITTER_EMAIL", "GIT_COMMITTER_NAME"];

pub(crate) struct Repository<'a> {
    pub git: Git<'a>,
    pub author: Author,
    address: Address,
    dir: PathBuf,
    branch: String,
    /// `None` while the repository is empty.
    pub tip: Option<String>,
}

pub(crate) struct Address {
    pub url: String,
    /// For messages.
    pub name: String,
    pub header: Option<String>,
    /// For the first commit.
    pub default_branch: Option<String>,
}

/// For commits, if git has not been told who the user is.
pub(crate) struct Author {
    pub name: String,
    pub address: String,
}

impl<'a> Repository<'a> {
    /// Brings the copy up to date.
    pub fn open(env: &'a Env, address: Address, author: Author) -> Result<Self, Error> {
        let dir = env.cache_dir().join("inbox").join(digest(&[address.url.as_bytes()]));
        baton_os::fs::create_private_dir(&dir)?;
        baton_git::Version::require(env)?;
        let protocols = if is_folder(&address.url) { "file" } else { "https:ssh" };
        let mut git = Git::new(env, &dir).var("GIT_DIR", &dir).connecting(protocols).within(TIMEOUT);
        if is_folder(&address.url) {
            git = git.setting(format!("remote.{REMOTE}.uploadpack"), in_folder::UPLOAD_PACK);
        }
        git = HARDENING.iter().fold(git, |git, (key, value)| git.setting(*key, *value));
        git = git.setting("http.lowSpeedLimit", "1").setting("http.lowSpeedTime", "60");
        for (name, value) in AUTHOR_VARIABLES.iter().filter_map(|name| Some((name, env.var(name)?))) {
            git = git.var(name, value);
        }
        // In a variable, since anyone can read a command line. A redirect would take the token along.
        if let Some(header) = &address.header {
            git = git.setting(format!("http.{}.extraHeader", address.url), header);
            git = git.setting(format!("http.{}.followRedirects", address.url), "false");
        }
        let mut repository = Self { git, author, address, dir, branch: String::new(), tip: None };
        repository.fetch()?;
        Ok(repository)
    }

    pub fn folder(&self, path: String) -> TreeFolder<'_> {
        TreeFolder { git: &self.git, path }
    }

    /// Those of a folder, as it now stands.
    pub fn entries(&self, folder: String) -> Result<Vec<FolderEntry>, Error> {
        let folder = self.folder(folder);
        Ok(self.tip.as_ref().map(|tip| folder.entries(tip)).transpose()?.unwrap_or_default())
    }

    /// Of the files and folders at the root.
    pub fn top_names(&self) -> Result<Vec<String>, Error> {
        let Some(tip) = &self.tip else { return Ok(Vec::new()) };
        let names = self.git.run(&["ls-tree", "-z", "--name-only", tip], b"")?;
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn has_commit(&self, commit: &str) -> Result<bool, Error> {
        Ok(self.git.ask(&["rev-parse", "--verify", "--quiet", &format!("{commit}^{{commit}}")])?.is_some())
    }

    /// Asks the host for a push, and sends nothing.
    pub fn check_access(&self) -> Result<(), Error> {
        let Some(tip) = &self.tip else { return Ok(()) };
        let probe = format!("{tip}:refs/heads/baton-access-check");
        self.remote(&["push", "--quiet", "--dry-run", "--no-signed"], &[&probe]).map(drop)
    }

    /// Pushes the edit that `decide` gives for the newest commit, and starts again if someone else was
    /// first. `decide` gives none once the work is done, so a push whose answer is lost is not repeated.
    pub fn publish(
        &mut self,
        mut decide: impl FnMut(&Self) -> Result<Option<Edit>, Error>,
    ) -> Result<(), Error> {
        let (mut rounds, mut idle_rounds, mut refusal) = (0, 0, None);
        while let Some(edit) = decide(self)? {
            if let Some(refusal) = refusal.filter(|_| rounds == MAX_ROUNDS || idle_rounds == MAX_IDLE_ROUNDS)
            {
                return Err(refusal);
            }
            let (parent, commit) = (self.tip.clone(), self.commit(self.tip.as_deref(), &edit)?);
            let push = [
                "push",
                "--quiet",
                "--no-signed",
                "--no-thin",
                "--no-follow-tags",
                "--recurse-submodules=no",
            ];
            refusal = self.remote(&push, &[&format!("{commit}:{}", self.branch)]).err();
            if refusal.is_none() {
                self.tip = Some(commit);
                break;
            }
            tracing::debug!(repository = self.address.name, rounds, "the push was refused; fetching again");
            let pause = uuid::Uuid::new_v4().as_fields().0 % MAX_PAUSE_MS;
            std::thread::sleep(Duration::from_millis(pause.into()));
            self.fetch()?;
            (rounds, idle_rounds) = (rounds + 1, if self.tip == parent { idle_rounds + 1 } else { 0 });
        }
        Ok(())
    }

    fn fetch(&mut self) -> Result<(), Error> {
        let _lock = baton_os::lock::exclusive(&self.dir.with_extension("lock"))?;
        let hash = self.repair()?;
        let listing = self.remote(&["ls-remote", "--symref"], &["HEAD", "refs/heads/*"])?;
        let default = self.address.default_branch.as_ref().map(|name| format!("refs/heads/{name}"));
        let default = default.filter(|name| is_branch(name)).unwrap_or_else(|| "refs/heads/main".to_owned());
        let Some((newest, branch)) = main_branch(&listing, &default) else {
            (self.branch, self.tip) = (default, None);
            return Ok(());
        };
        self.branch = branch.to_owned();
        let hosts_hash = if newest.len() == SHA256_DIGITS { "sha256" } else { "sha1" };
        if hash != hosts_hash {
            self.make(hosts_hash)?;
        }
        let tip = || self.git.ask(&["rev-parse", "--verify", "--quiet", TIP]);
        if tip()?.as_deref() != Some(newest) {
            self.fetch_into(
                self.git.clone(),
                &self.dir.join("objects"),
                MAX_FETCHED_BYTES,
                &format!("+{branch}:{TIP}"),
            )?;
        }
        self.tip = tip()?;
        Ok(())
    }

    /// Lends `read` a folder in which a large file can be read too. `None` if it is larger than a message may be.
    pub fn with_file<T>(
        &self,
        path: String,
        entry: &FolderEntry,
        read: impl FnOnce(&TreeFolder<'_>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        if !entry.is_file() || self.git.ask(&["cat-file", "-e", &entry.object])?.is_some() {
            return read(&self.folder(path)).map(Some);
        }
        let objects = self.git.env.temporary_folder("baton-objects-")?;
        let git = self.git.clone().var("GIT_OBJECT_DIRECTORY", objects.path());
        let git = git.var(
            "GIT_ALTERNATE_OBJECT_DIRECTORIES",
            baton_git::quote(&baton_os::fs::path_to_bytes(&self.dir.join("objects"))),
        );
        let alone = git.clone().setting("fetch.negotiationAlgorithm", "noop");
        match self.fetch_into(alone, objects.path(), MAX_MESSAGE_BYTES + (1 << 20), &entry.object) {
            Err(Error::Git { detail, .. }) if detail == TOO_LARGE => Ok(None),
            fetched => fetched.and_then(|()| read(&TreeFolder { git: &git, path })).map(Some),
        }
    }

    /// Only these commands know that the copy is partial, so no other fetches a file by itself.
    fn fetch_into(&self, git: Git<'_>, objects: &Path, most_bytes: u64, what: &str) -> Result<(), Error> {
        let settings =
            [("url", self.address.url.as_str()), ("promisor", "true"), ("partialCloneFilter", FILTER)];
        let git = settings
            .iter()
            .fold(git, |git, (key, value)| git.setting(format!("remote.{REMOTE}.{key}"), *value));
        let (git, packs) = (git.setting("fetch.unpackLimit", "1"), objects.join("pack"));
        let fetched = git
            .adding_at_most(most_bytes, packs.clone())
            .call(&[&FETCH[..], &["--", REMOTE, what]].concat(), b"");
        for file in packs.read_dir().into_iter().flatten().flatten() {
            if file.file_name().as_encoded_bytes().starts_with(b"tmp_") {
                remove_if_present(&file.path())?;
            }
        }
        fetched.map_err(|error| self.blame(error))
    }

    /// Makes the copy anew if it is missing, half made or partly deleted, and removes the lock of a git that
    /// was killed. Returns its hash function.
    fn repair(&self) -> Result<String, Error> {
        remove_if_present(&self.dir.join(format!("{TIP}.lock")))?;
        let is_whole = |_: &String| {
            self.git.call(&["rev-list", "--objects", "--filter=blob:none", "--quiet", "--all"], b"").is_ok()
        };
        match fs::read_to_string(self.dir.join(MADE)).ok().filter(is_whole) {
            Some(hash) => Ok(hash),
            None => self.make("sha1").map(|()| "sha1".to_owned()),
        }
    }

    fn make(&self, hash: &str) -> Result<(), Error> {
        tracing::debug!(dir = %self.dir.display(), hash, "making a new copy of an inbox");
        remove_if_present(&self.dir.join(MADE))?;
        baton_os::fs::remove_tree(&self.dir).map_err(FileError::at("remove", &self.dir))?;
        baton_os::fs::create_private_dir(&self.dir)?;
        let git = self.git.clone().var("GIT_DEFAULT_REF_FORMAT", "files");
        git.call(&["init", "--quiet", "--bare", "--template=", &format!("--object-format={hash}")], b"")?;
        HARDENING.iter().try_for_each(|(key, value)| git.call(&["config", key, value], b""))?;
        Ok(baton_os::fs::write_new(&self.dir.join(MADE), hash.as_bytes())?)
    }

    fn remote(&self, command: &[&str], refs: &[&str]) -> Result<String, Error> {
        let is_local_push = command.first() == Some(&"push") && is_folder(&self.address.url);
        let other_end = is_local_push.then_some(in_folder::RECEIVE_PACK);
        let arguments = [command, other_end.as_slice(), &["--", &self.address.url], refs].concat();
        self.git.text(&arguments, b"").map_err(|error| self.blame(error))
    }

    fn blame(&self, error: baton_git::Error) -> Error {
        match error {
            baton_git::Error::Git { message, .. } => {
                Error::Git { repository: self.address.name.clone(), detail: message }
            }
            other => other.into(),
        }
    }
}

/// Of `ls-remote --symref`: the tip and the ref of HEAD's branch, or else of `default`, or else of any.
pub fn main_branch<'l>(listing: &'l str, default: &str) -> Option<(&'l str, &'l str)> {
    let heads =
        || listing.lines().filter_map(|line| line.split_once('\t')).filter(|(_, name)| is_branch(name));
    let named = listing.lines().find_map(|line| line.strip_prefix("ref: ")?.strip_suffix("\tHEAD"));
    let find = |wanted: &str| heads().find(|(_, name)| *name == wanted);
    named.and_then(find).or_else(|| find(default)).or_else(|| heads().next())
}

fn is_branch(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    name.strip_prefix("refs/heads/").is_some_and(|name| !name.is_empty() && name.chars().all(is_plain))
}
