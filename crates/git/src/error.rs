use std::path::PathBuf;

use baton_os::FileError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("git is not installed, or is not on PATH")]
    NoGit,
    #[error("baton needs git {} or later, and this is git {found}", crate::Version::OLDEST)]
    OldGit { found: crate::Version },
    #[error("git {command} failed: {message}")]
    Git { command: String, message: String },
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} is not in a git repository", dir.display())]
    NotARepository { dir: PathBuf },
    #[error("the code in the bundle is refused: {reason}")]
    Refused { reason: String },
    #[error("this repository does not have commit {commit}, which the work builds on; fetch it first")]
    MissingBase { commit: String, remote: Option<String> },
    #[error("the work shares no history with this checkout")]
    Unrelated,
    #[error("this checkout has local changes: {}", first_few(paths))]
    LocalChanges { paths: Vec<String> },
    #[error("these files have been changed on both hosts since the work was sent: {}", first_few(paths))]
    ChangedOnBoth { paths: Vec<String> },
    #[error("files that git does not track are in the way: {}", first_few(paths))]
    InTheWay { paths: Vec<String> },
    #[error("this system cannot have files with these names: {}", first_few(paths))]
    BadNames { paths: Vec<String> },
    #[error("this disk ignores case, so it cannot have all of these files: {}", first_few(paths))]
    SameNames { paths: Vec<String> },
    #[error("this is a partial clone, and git could not fetch the files that the work builds on: {message}")]
    NotFetched { message: String },
    #[error("a {operation} is in progress in this checkout")]
    Busy { operation: &'static str },
    #[error("{} already exists, so it cannot be a new worktree", path.display())]
    WorktreeExists { path: PathBuf },
    #[error("{cause}; and the checkout could not be put back as it was")]
    NotRestored { cause: Box<Error>, source: Box<Error> },
}

impl Error {
    pub(crate) fn refused(reason: impl AsRef<str>) -> Self {
        Self::Refused { reason: baton_session::text::one_line(reason.as_ref(), 400) }
    }

    pub(crate) fn unreadable(command: &str) -> Self {
        Self::Git { command: command.into(), message: "its output cannot be read".into() }
    }

    /// For `map_err`: if git cannot use a part, the fault is the part's.
    pub(crate) fn blame(part: &str) -> impl FnOnce(Self) -> Self {
        move |error| match error {
            Self::Git { message, .. } => Self::refused(format!("{part}: {message}")),
            other => other,
        }
    }
}

fn first_few(paths: &[String]) -> String {
    const SHOWN: usize = 5;
    match paths.split_at_checked(SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}
