use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use baton_git::{Applied, ApplyTarget, CodeState, Error, LeftOutReason};
use baton_os::fs::RealPath;
use baton_state::Env;
use tempfile::TempDir;

/// Alice and Bob, each with a clone of one remote.
pub struct World {
    _dir: TempDir,
    pub env: Env,
    pub parts: PathBuf,
    pub alice: Repo,
    pub bob: Repo,
}

pub struct Repo {
    env: Env,
    pub root: PathBuf,
}

impl World {
    pub fn new() -> Self {
        let world = Self::empty(&[]);
        for name in ["a.txt", "b.txt", "c.txt", "src/lib.rs"] {
            world.alice.write(name, format!("{name}\none\ntwo\n"));
        }
        world.alice.write(".gitignore", "*.log\n").commit("Start");
        world.at("").git(&["init", "--bare", "origin"]);
        world.alice.git(&["remote", "add", "origin", "../origin"]);
        world.alice.git(&["push", "-u", "origin", "main"]);
        world.bob.git(&["remote", "add", "origin", "../origin"]);
        world.bob.git(&["pull", "origin", "main"]);
        world
    }

    /// With no commits and no remote.
    pub fn empty(options: &[&str]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().real_path().unwrap();
        let env = Env::isolated(&home)
            .with_var("PATH", std::env::var_os("PATH").unwrap())
            .with_var("GIT_CONFIG_NOSYSTEM", "1")
            .with_var(baton_os::platform::TEMP_VARIABLE, std::env::temp_dir());
        let config = "[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        let [alice, bob] = ["alice", "bob"].map(|name| {
            let repo = Repo { env: env.clone(), root: home.join(name) };
            fs::create_dir(&repo.root).unwrap();
            repo.git(&[&["init"], options].concat());
            repo
        });
        Self { _dir: dir, parts: home.join("parts"), env, alice, bob }
    }

    pub fn at(&self, path: impl AsRef<Path>) -> Repo {
        Repo { env: self.env.clone(), root: self.env.home().join(path) }
    }

    /// Every capture checks that Alice's repository is untouched, and that the state survives JSON.
    pub fn capture_in(&self, dir: &Path) -> CodeState {
        let before = (self.alice.bytes(), self.alice.times());
        let state =
            baton_git::capture(&self.env, dir, &self.parts, &[], &mut Default::default()).unwrap().unwrap();
        assert!(before.0 == self.alice.bytes(), "the sender's files changed");
        assert_eq!(before.1, self.alice.times());
        serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap()
    }

    pub fn capture(&self) -> CodeState {
        self.capture_in(&self.alice.root)
    }

    pub fn apply_to(&self, state: &CodeState, place: ApplyTarget) -> Result<Applied, Error> {
        baton_git::apply(&self.env, &self.bob.root, state, &self.parts, place, None, false)
    }

    pub fn apply(&self, state: &CodeState) -> Applied {
        let applied = self.apply_to(state, ApplyTarget::Here).unwrap();
        self.bob.git(&["fsck", "--strict"]);
        applied
    }

    /// An apply that must fail, and leave every byte of Bob's as it was.
    pub fn fail(&self, state: &CodeState, place: ApplyTarget) -> Error {
        let before = self.bob.bytes();
        let error = self.apply_to(state, place).unwrap_err();
        let after = self.bob.bytes();
        let differing: Vec<_> =
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
        assert!(differing.is_empty(), "{error:?} changed {differing:?}");
        error
    }

    pub fn describe(&self, state: &CodeState) -> String {
        let mut out = Vec::new();
        baton_git::describe(&self.env, &self.alice.root, state, &self.parts, &mut out).unwrap();
        String::from_utf8_lossy(&out).into()
    }
}

impl Repo {
    pub fn try_git(&self, args: &[&str]) -> Result<String, String> {
        let output = self
            .env
            .command_in("git", &self.root)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .args(args)
            .output()
            .unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).unwrap()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        #[cfg(unix)]
        fs::set_permissions(self.root.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }

    pub fn link(&self, path: &str, target: &str) {
        baton_os::fs::symlink(target, self.root.join(path)).unwrap();
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root.join(path)).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn status(&self) -> String {
        self.git(&["status", "--short", "--untracked-files=all"])
    }

    /// The mode and content of everything, `.git` included.
    pub fn bytes(&self) -> BTreeMap<PathBuf, (fs::Permissions, Vec<u8>)> {
        self.walk(|path, found| {
            let link = path.read_link().map(|target| target.into_os_string().into_encoded_bytes());
            (found.permissions(), link.or_else(|_| fs::read(path)).unwrap_or_default())
        })
    }

    pub fn times(&self) -> BTreeMap<PathBuf, SystemTime> {
        self.walk(|_, found| found.modified().unwrap())
    }

    fn walk<T>(&self, read: impl Fn(&Path, &fs::Metadata) -> T) -> BTreeMap<PathBuf, T> {
        let (mut all, mut dirs) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(dir) = dirs.pop() {
            for path in dir.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let found = path.symlink_metadata().unwrap();
                all.insert(path.strip_prefix(&self.root).unwrap().into(), read(&path, &found));
                dirs.extend(found.is_dir().then_some(path));
            }
        }
        all
    }

    /// The same commit, index, status and files.
    pub fn assert_same(&self, other: &Repo) {
        let view = |repo: &Repo| {
            let mut files = repo.bytes();
            files.retain(|path, _| !path.starts_with(".git"));
            let head = repo.try_git(&["rev-parse", "HEAD"]).ok();
            (repo.status(), head, repo.git(&["ls-files", "--stage"]), files)
        };
        assert_eq!(view(self), view(other));
    }
}

pub fn left_out(state: &CodeState) -> Vec<(&str, &str, LeftOutReason)> {
    let all = state.left_out.iter();
    all.map(|left| {
        let subject = left.commit.as_ref().map_or("", |commit| &commit.subject);
        (subject, left.path.as_deref().unwrap_or_default(), left.reason)
    })
    .collect()
}
