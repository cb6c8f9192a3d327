//! Files and folders. What is created here can be read only by its owner.

mod atomic;
mod metadata;
mod path;
mod private;
mod read;
mod remove;

pub use atomic::{
    Durability, Existing, StagedFile, commit_path, rename, replace, stage, sync_dir, write_atomic, write_new,
};
pub(crate) use metadata::FileId;
pub use metadata::{FileKind, Stat, is_same_file, modified_parts};
pub use path::{RealPath, can_be_name, native, path_from_bytes, path_to_bytes};
pub use private::{create_private_dir, open_private};
pub use read::{is_absent, read_at_most, read_exact_at};
pub use remove::{remove_file, remove_once_closed, remove_tree};

pub use crate::system::files::{
    Dir, disk_full_error, free_bytes, is_writable, open_without_links, read_at, set_modified, symlink,
    truncate,
};
pub use crate::system::private::{create_private_file, is_private};
