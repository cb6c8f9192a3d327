//! Creating files and folders that only their owner can read.

use std::fs::File;
use std::path::Path;

use super::path::parent;
use crate::FileError;
use crate::system::private;

/// Creates `dir` and any missing parents, for the owner alone.
pub fn create_private_dir(dir: &Path) -> Result<(), FileError> {
    private::create_dirs(dir).map_err(FileError::at("create", dir))
}

/// Opens `path` for reading and appending, and creates it for the owner alone if it is missing.
///
/// Closing any descriptor of a file drops the process's POSIX locks on it, so this must not be
/// called on a database that is open.
pub fn open_private(path: &Path) -> Result<File, FileError> {
    create_private_dir(parent(path))?;
    private::open_or_create(path, File::options().read(true).append(true))
        .map_err(FileError::at("write", path))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::fs::{create_private_file, is_private, truncate, write_new};

    #[test]
    fn each_way_to_create_a_file_or_a_folder_makes_it_private() {
        let dir = tempfile::tempdir().unwrap();
        let at = |name: &str| dir.path().join(name);
        open_private(&at("a/b/log")).unwrap();
        create_private_file(&at("new")).unwrap();
        write_new(&at("whole"), b"").unwrap();
        let folder = crate::temp::folder(dir.path(), "t").unwrap();
        for path in [at("a"), at("a/b"), at("a/b/log"), at("new"), at("whole"), folder.path().to_owned()] {
            assert!(is_private(&path).unwrap(), "{}", path.display());
        }
        assert!(!is_private(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap());
    }

    #[test]
    fn a_file_that_is_open_for_appending_can_be_cut() {
        let dir = tempfile::tempdir().unwrap();
        let mut log = open_private(&dir.path().join("log")).unwrap();
        log.write_all(b"abcd").unwrap();
        truncate(&log, 2).unwrap();
        log.write_all(b"e").unwrap();
        assert_eq!(std::fs::read(dir.path().join("log")).unwrap(), b"abe");
    }
}
