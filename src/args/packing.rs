//! The flags that say what goes into a bundle beside its session, for `pack` and `send`.

use std::path::PathBuf;

use baton_app::share::PackingOptions;

#[derive(Debug, clap::Args)]
pub struct PackingArgs {
    /// A few words for the receiver
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,

    /// Leave out the code, and all facts about the repository
    #[arg(long)]
    no_code: bool,

    /// Send this file even if it holds a secret; repeat it for several
    #[arg(long, value_name = "PATH", conflicts_with = "no_code")]
    include: Vec<PathBuf>,

    /// Take the code from this directory, rather than the session's own
    #[arg(long, value_name = "DIR", conflicts_with = "no_code")]
    cwd: Option<PathBuf>,
}

impl PackingArgs {
    pub fn options(&self) -> PackingOptions {
        PackingOptions {
            note: self.note.clone(),
            no_code: self.no_code,
            include: self.include.clone(),
            directory: self.cwd.clone(),
        }
    }
}
