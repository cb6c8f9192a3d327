use std::path::PathBuf;

use baton_live::protocol::{DaemonCode, DaemonRefusal};
use baton_state::describe;
use baton_state::hosts::Host;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no linked host is called {0:?}")]
    NoSuchHost(String),
    #[error("{named:?} matches {} hosts", candidates.len())]
    AmbiguousHost { named: String, candidates: Vec<Host> },
    #[error("{} is not a host key", path.display())]
    DamagedKey { path: PathBuf },
    #[error(transparent)]
    Code(#[from] crate::invitation::Error),
    #[error(transparent)]
    Roster(#[from] crate::roster::Error),
    #[error(transparent)]
    Live(#[from] baton_live::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}

impl Error {
    pub(crate) fn refused(code: DaemonCode, message: impl Into<String>) -> Self {
        code.refuse(message).into()
    }
}

impl From<DaemonRefusal> for Error {
    fn from(refusal: DaemonRefusal) -> Self {
        Self::Live(refusal.into())
    }
}

impl From<Error> for DaemonRefusal {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Live(baton_live::Error::Refused(refusal)) => return refusal,
            Error::NoSuchHost(_) => DaemonCode::PeerUnavailable,
            Error::AmbiguousHost { .. } | Error::Code(_) => DaemonCode::InvalidArgument,
            Error::Roster(_) => DaemonCode::PolicyDenied,
            Error::DamagedKey { .. } | Error::Live(_) | Error::State(_) | Error::File(_) => {
                DaemonCode::Internal
            }
        };
        code.refuse(describe(&error))
    }
}
