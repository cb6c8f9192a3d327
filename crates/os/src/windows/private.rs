//! Files are kept private by an ACL that they get as they are created, whatever their folder would pass on.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use tempfile::{Builder, NamedTempFile};
use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateDirectoryW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_FLAG_OPEN_REPARSE_POINT,
};

use super::files::SHARE_ALL;
use super::security::Descriptor;
use super::{check, own, wide_path};

pub fn create_dirs(dir: &Path) -> io::Result<()> {
    let missing: Vec<_> =
        dir.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.is_dir()).collect();
    for folder in missing.into_iter().rev() {
        // Another process may have been first.
        create_dir(folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

fn create_dir(dir: &Path) -> io::Result<()> {
    let (name, descriptor) = (wide_path(dir)?, Descriptor::private(true)?);
    // SAFETY: The name ends in NUL, and the descriptor outlives the call.
    check(unsafe { CreateDirectoryW(name.as_ptr(), &descriptor.attributes()) })
}

/// Creates a file for the owner alone, and opens it for reading and writing. One that exists is an error.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    let (name, descriptor) = (wide_path(path)?, Descriptor::private(false)?);
    let (access, flags) =
        (GENERIC_READ | GENERIC_WRITE, FILE_ATTRIBUTE_NORMAL | FILE_FLAG_OPEN_REPARSE_POINT);
    // SAFETY: The name ends in NUL, the descriptor outlives the call, and the handle is new.
    let handle = unsafe {
        own(CreateFileW(
            name.as_ptr(),
            access,
            SHARE_ALL,
            &descriptor.attributes(),
            CREATE_NEW,
            flags,
            null_mut(),
        ))
    };
    handle.map(File::from)
}

pub fn open_or_create(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    match options.open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => match create_private_file(path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => options.open(path),
        },
        opened => opened,
    }
}

pub fn temporary_folder(mut builder: Builder<'_, '_>, parent: &Path) -> io::Result<PathBuf> {
    Ok(builder.disable_cleanup(true).make_in(parent, create_dir)?.path().to_owned())
}

pub fn copy_access(from: &Path, to: &NamedTempFile) -> io::Result<()> {
    Descriptor::of_file(from)?.apply_to(to.path())
}

/// Whether no other ordinary user has any access to `path`.
pub fn is_private(path: &Path) -> io::Result<bool> {
    Descriptor::of_file(path)?.is_private()
}
