//! Everything that differs between operating systems. No other crate names a platform.
//!
//! - [`fs`]: private files, the atomic write, file metadata, fast folder scans and paths as bytes.
//! - [`temp`]: temporary files and folders that are removed even after a signal or a crash.
//! - [`lock`]: shared and exclusive file locks.
//! - [`ipc`]: local connections. The `tokio` feature adds an asynchronous stream.
//! - [`process`]: finding and running programs, looking up processes, and changing this one.
//! - [`shell`]: quoting for a POSIX shell or for PowerShell.
//! - [`signals`]: cleaning up before a signal ends the process, and noticing a closed terminal.
//! - [`terminal`]: putting the terminal back as it was before a child had it.
//! - [`service`]: a program that starts when the user logs in.
//! - [`platform`]: which system this is, and its fixed paths and variables.
//!
//! These modules hold what the systems share. `unix` and `windows` supply the rest, under the same names.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this crate wraps them")]

mod error;
pub mod fs;
pub mod ipc;
pub mod lock;
pub mod platform;
pub mod process;
pub mod service;
pub mod shell;
pub mod signals;
pub mod temp;
pub mod terminal;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
use windows as system;

pub use error::FileError;
