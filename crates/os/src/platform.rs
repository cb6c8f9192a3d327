//! Which system this is, for callers that choose a path by it, and the system's own fixed paths.

pub const IS_LINUX: bool = cfg!(target_os = "linux");
pub const IS_MACOS: bool = cfg!(target_os = "macos");

/// A file that is always empty.
pub const NULL_DEVICE: &str = "/dev/null";
/// The shell that is always installed.
pub const SHELL: &str = "/bin/sh";
/// The folder for temporary files when no variable names one.
pub const TEMP_DIR: &str = "/tmp";
