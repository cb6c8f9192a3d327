//! The programs that a test puts on the path.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::{ROOT, TestEnv};

/// The value of `PATH` for these folders.
pub fn path_of(folders: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    std::env::join_paths(folders).unwrap().into_string().unwrap()
}

/// The folders in which the developer's own programs are.
pub fn system_folders() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect()
}

/// A folder with stand-ins for Claude Code and OpenCode.
pub fn stand_ins() -> PathBuf {
    let shared = Path::new(ROOT).join("tests").join("cli").join("bin");
    if cfg!(unix) {
        return shared;
    }
    static MADE: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
    let make = || {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
        ["claude", "opencode"].iter().for_each(|name| put_stand_in(&folder, name));
        baton_os::fs::RealPath::real_path(&*folder).unwrap()
    };
    MADE.get_or_init(make).clone()
}

/// The folders that the stand-ins themselves need on the path.
pub fn needed_by_stand_ins() -> Vec<PathBuf> {
    static NODE: std::sync::OnceLock<Option<PathBuf>> = std::sync::OnceLock::new();
    let find =
        || system_folders().into_iter().find(|folder| cfg!(windows) && folder.join("node.exe").is_file());
    NODE.get_or_init(find).iter().cloned().collect()
}

fn put_stand_in(folder: &Path, name: &str) {
    let shared = Path::new(ROOT).join("tests/cli/bin");
    match cfg!(windows) {
        true => put_script(folder, name, &fs::read_to_string(shared.join("agent.cjs")).unwrap()),
        false => baton_os::fs::symlink(shared.join("agent"), folder.join(name)).unwrap(),
    }
}

/// Installs a script for Node as npm does on Windows.
pub fn put_script(folder: &Path, name: &str, script: &str) {
    fs::write(folder.join(format!("{name}.cjs")), format!("const NAME = {name:?};\n{script}")).unwrap();
    let launcher = [
        "@echo off",
        r"SET dp0=%~dp0",
        r#"IF EXIST "%dp0%\node.exe" (SET "_prog=%dp0%\node.exe") ELSE (SET "_prog=node")"#,
        &format!(r#""%_prog%"  "%dp0%\{name}.cjs" %*"#),
    ];
    fs::write(folder.join(format!("{name}.cmd")), launcher.join("\r\n")).unwrap();
}

impl TestEnv {
    /// Creates a folder in the home, and puts it first on the path.
    pub fn add_to_path(&mut self, relative: &str) -> PathBuf {
        let folder = self.home.join(relative);
        fs::create_dir_all(&folder).unwrap();
        let rest = std::env::split_paths(self.vars.get("PATH").map_or("", String::as_str));
        self.vars.insert("PATH", path_of([folder.clone()].into_iter().chain(rest)));
        folder
    }

    /// Puts the developer's own programs, such as git, last on the path.
    pub fn add_system_programs(&mut self) {
        let path = path_of(std::env::split_paths(&self.vars["PATH"]).chain(system_folders()));
        self.vars.insert("PATH", path);
    }

    /// Puts the stand-in for an agent on the path under this name.
    pub fn install_agent(&mut self, name: &str) {
        put_stand_in(&self.add_to_path("bin"), name);
    }

    /// Writes a shell script that can be run.
    #[cfg(unix)]
    pub fn write_program(&self, relative: &str, script: &str) {
        self.write(relative, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.home.join(relative), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }
}
