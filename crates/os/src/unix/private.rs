//! Files are kept private by their modes.

use std::fs::{DirBuilder, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

pub fn create_dirs(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Creates a file for the owner alone, and opens it for reading and writing. One that exists is an error.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).mode(0o600).open(path)
}

pub fn open_or_create(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).mode(0o600).open(path)
}

pub fn temporary_folder(mut builder: Builder<'_, '_>, parent: &Path) -> io::Result<PathBuf> {
    builder.permissions(Permissions::from_mode(0o700)).tempdir_in(parent).map(tempfile::TempDir::keep)
}

pub fn copy_access(from: &Path, to: &NamedTempFile) -> io::Result<()> {
    let (old, new) = (from.metadata()?, to.as_file().metadata()?);
    if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
        fchown(to.as_file(), Some(old.uid()), Some(old.gid()))?;
    }
    to.as_file().set_permissions(old.permissions())
}

/// Whether no other ordinary user has any access to `path`.
pub fn is_private(path: &Path) -> io::Result<bool> {
    Ok(path.metadata()?.mode() & 0o077 == 0)
}
