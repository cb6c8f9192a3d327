//! Everything that differs between operating systems. No other crate names a platform.
//!
//! - [`fs`]: private files, the atomic write, file metadata, fast folder scans and paths as bytes.
//! - [`temp`]: temporary files and folders that are removed even after a signal or a crash.
//! - [`lock`]: shared and exclusive file locks.
//! - [`ipc`]: local sockets. The `tokio` feature adds an asynchronous stream.
//! - [`process`]: running a child with a time limit, looking up processes, and changing this one.
//! - [`signals`]: cleaning up before a signal ends the process, and noticing a closed terminal.
//! - [`terminal`]: putting the terminal back as it was before a child had it.
//! - [`service`]: a program that systemd or launchd keeps running for the user.
//! - [`platform`]: which system this is, and its fixed paths.
//!
//! Only Linux and macOS are implemented. The API has no Unix types, so a port changes no caller.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this crate wraps them")]

mod error;
pub mod fs;
pub mod ipc;
pub mod lock;
pub mod platform;
pub mod process;
pub mod service;
pub mod signals;
pub mod temp;
pub mod terminal;

pub use error::FileError;
