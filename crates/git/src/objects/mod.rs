//! Git's trees and files, read and built without a working tree.

mod folder;
pub(crate) mod output;
pub(crate) mod temp_repo;

pub use folder::{FILE_MODE, FOLDER_MODE, FolderChange, FolderEntry, TreeFolder};
