//! The daemon's files. They are beside the state database, so one state has one daemon.

use std::path::PathBuf;

use baton_state::Env;

#[derive(Clone, Debug)]
pub struct Paths {
    /// Held by the daemon for as long as it runs.
    pub lock: PathBuf,
    /// Holds the socket's path, which may have to be elsewhere to be short enough.
    pub address: PathBuf,
    pub log: PathBuf,
    pub mailbox: PathBuf,
}

impl Paths {
    pub fn new(env: &Env) -> Self {
        let file = |name| env.state_dir().join(name);
        Self {
            lock: file("daemon.lock"),
            address: file("daemon.address"),
            log: file("daemon.log"),
            mailbox: file("mailbox.sqlite"),
        }
    }
}
