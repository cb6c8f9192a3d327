//! Opens a file to offer: a regular one, and for an agent one inside its project.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::RealPath;
use baton_os::fs::open_without_links;
use baton_state::Env;

use super::record::{check_name, check_size};
use crate::{Error, RemoteCode};

pub(super) struct Source {
    pub file: File,
    pub name: String,
    pub size: u64,
}

impl Source {
    pub fn open(env: &Env, path: &Path, project: Option<&Path>) -> Result<Self, Error> {
        let path = env.resolve(path);
        let irregular =
            || RemoteCode::InvalidArgument.refuse(format!("{} is not a regular file", path.display()));
        let (parent, name) = path.parent().zip(path.file_name()).ok_or_else(irregular)?;
        let name = name.to_str().unwrap_or_default();
        check_name(name)?;
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => {
                RemoteCode::InvalidArgument.refuse(format!("there is no file {}", path.display()))
            }
            _ => FileError::at("read", &path)(error).into(),
        };
        let parent = parent.real_path().map_err(unreadable)?;
        let start = project.map_or(Ok(parent.clone()), |project| root(env, project))?;
        let inside = parent.strip_prefix(&start).map_err(|_| {
            RemoteCode::PolicyDenied
                .refuse(format!("an agent can offer only files inside its project, {}", start.display()))
        })?;
        // Opening a device can have effects of its own.
        if !parent.join(name).symlink_metadata().map_err(unreadable)?.is_file() {
            return Err(irregular());
        }
        // No link is followed from here on, so none that is made in the meantime leads out.
        let file =
            open_without_links(&start, &inside.join(name)).map_err(unreadable)?.ok_or_else(irregular)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(irregular());
        }
        check_size(metadata.len())?;
        Ok(Self { file, name: name.to_owned(), size: metadata.len() })
    }
}

/// A session that was started in the home, or above it, has every key of the user's below it.
fn root(env: &Env, project: &Path) -> Result<PathBuf, Error> {
    let root = project.real_path().map_err(FileError::at("read", project))?;
    if env.home().real_path().unwrap_or_else(|_| env.home().to_owned()).starts_with(&root) {
        return Err(RemoteCode::PolicyDenied.refuse(format!(
            "this session runs in {}, which is not a project, so it can offer no file",
            root.display()
        )));
    }
    Ok(root)
}
