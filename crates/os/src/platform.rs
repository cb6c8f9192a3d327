//! Which system this is, for callers that choose a path by it, and the system's own paths and variables.

use std::borrow::Cow;
use std::ffi::OsStr;

pub const IS_LINUX: bool = cfg!(target_os = "linux");
pub const IS_MACOS: bool = cfg!(target_os = "macos");
pub const IS_WINDOWS: bool = cfg!(windows);

/// A file that is always empty, and that can never be a folder.
pub const NULL_DEVICE: &str = if IS_WINDOWS { "NUL" } else { "/dev/null" };
/// The variable that names the home. Git Bash sets `HOME` on Windows too, but the agents do not read it there.
pub const HOME_VARIABLE: &str = if IS_WINDOWS { "USERPROFILE" } else { "HOME" };
/// The variable that names the folder for temporary files.
pub const TEMP_VARIABLE: &str = if IS_WINDOWS { "TEMP" } else { "TMPDIR" };
/// The folder for temporary files when no variable names one.
pub const TEMP_DIR: &str = if IS_WINDOWS { r"C:\Windows\Temp" } else { "/tmp" };
/// The variables that programs need in order to run at all. None holds a secret.
pub const BASIC_VARIABLES: &[&str] = if IS_WINDOWS {
    &[
        "APPDATA",
        "COMSPEC",
        "HOME",
        "LOCALAPPDATA",
        "PATH",
        "PATHEXT",
        "PROGRAMDATA",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "TMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "PATH", "TMPDIR"]
};

/// One spelling for all that mean the same variable. Windows takes `Path` for `PATH`.
pub fn variable_key(name: &OsStr) -> Cow<'_, OsStr> {
    if IS_WINDOWS { name.to_ascii_uppercase().into() } else { name.into() }
}

/// Chooses between three values by the system.
pub const fn pick<T: Copy>(linux: T, macos: T, windows: T) -> T {
    match (IS_MACOS, IS_WINDOWS) {
        (true, _) => macos,
        (_, true) => windows,
        _ => linux,
    }
}
