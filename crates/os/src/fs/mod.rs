//! Files and folders. What is created here can be read only by its owner.

mod atomic;
mod dir;
mod links;
mod metadata;
mod path;
mod private;
mod read;
mod space;

pub use atomic::{
    Durability, Existing, StagedFile, commit_path, replace, stage, sync_dir, write_atomic, write_new,
};
pub use dir::{Dir, FileKind};
pub use links::{open_without_links, symlink};
pub(crate) use metadata::FileId;
pub use metadata::{Stat, is_same_file, is_writable, modified_parts};
pub use path::{path_from_bytes, path_to_bytes};
pub use private::{create_private_dir, open_private, private_options};
pub use read::{is_absent, read_at, read_at_most, read_exact_at};
pub use space::{disk_full_error, free_bytes, free_bytes_of};
