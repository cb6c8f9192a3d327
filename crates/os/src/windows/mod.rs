//! Windows. The standard library has no ACLs, named pipes, jobs or console modes, so this calls the system itself.

#![allow(unsafe_code, reason = "every call of the system is unsafe")]
#![warn(clippy::undocumented_unsafe_blocks)]

#[cfg(feature = "tokio")]
pub(crate) mod async_stream;
mod detached;
pub(crate) mod files;
pub(crate) mod foreground;
mod job;
mod launcher;
pub(crate) mod lock_table;
mod pipe;
pub(crate) mod private;
pub(crate) mod process;
mod security;
pub(crate) mod signals;
pub(crate) mod socket;
pub(crate) mod terminal;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::path::Path;

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, WIN32_ERROR};
use windows_sys::core::BOOL;

/// For a call that returns zero when it fails.
fn check(result: BOOL) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// For a call that returns its error.
fn check_code(code: WIN32_ERROR) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}

fn is(error: &io::Error, code: WIN32_ERROR) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

/// For a call that returns a new handle.
///
/// # Safety
///
/// Nothing else may close `handle`.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: It is open, and the caller has given it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Text as the system takes it, with a NUL at its end.
fn wide(text: impl AsRef<OsStr>) -> io::Result<Vec<u16>> {
    let units: Vec<u16> = text.as_ref().encode_wide().chain([0]).collect();
    match units[..units.len() - 1].contains(&0) {
        true => Err(io::Error::new(io::ErrorKind::InvalidInput, "it holds a NUL character")),
        false => Ok(units),
    }
}

/// The same for a path, in the form that can be longer than 260 characters.
fn wide_path(path: &Path) -> io::Result<Vec<u16>> {
    let whole = std::path::absolute(path)?;
    match whole.to_str().filter(|text| !text.starts_with(r"\\?\") && !text.starts_with(r"\\.\")) {
        Some(text) => {
            wide(text.strip_prefix(r"\\").map_or(format!(r"\\?\{text}"), |it| format!(r"\\?\UNC\{it}")))
        }
        None => wide(whole),
    }
}
