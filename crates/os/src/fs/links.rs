//! Making symbolic links, and refusing to follow them.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::{CWD, Mode, OFlags, openat};
use rustix::io::Errno;

/// Creates `link`, which leads to `target`.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Opens `relative` under `root` for reading. `None` if `root` or any part of `relative` is a link.
///
/// Each part is opened from the one before it, so a link that is made meanwhile cannot lead out of
/// `root`. The caller must make sure that `relative` is not absolute and has no `..`.
pub fn open_without_links(root: &Path, relative: &Path) -> io::Result<Option<File>> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
    let opened = openat(CWD, root, flags, Mode::empty()).and_then(|root| {
        relative.iter().try_fold(root, |folder, part| openat(folder, part, flags, Mode::empty()))
    });
    match opened {
        Ok(file) => Ok(Some(file.into())),
        Err(Errno::LOOP) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
