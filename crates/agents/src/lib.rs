//! The only code that knows a vendor: where each agent keeps its sessions, how to read one, and how
//! to write one that it resumes.
//!
//! An agent is one folder, which defines an `AGENT`, and one line in [`Agent::ALL`]. The folder must supply a
//! `Reader`. Each other capability in `AgentDef` is optional, and has a module with its trait and the
//! methods that it gives to [`Agent`]. Asked of an agent that lacks the capability, such a method fails with
//! [`Error::Unsupported`] or gives an empty answer.
//!
//! This crate is internal to baton and is not a public API.

mod antigravity;
mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;
mod qwen;
mod vscode;

mod error;
mod formats;
pub mod install;
mod launch;
pub mod live;
mod read;
mod refusal;
pub mod run;
#[cfg(test)]
mod tests;
mod tools;
mod write;

use std::fmt;

pub use claude::sample;
pub use error::Error;
pub use formats::neutral;
pub use live::shell::AgentShell;
pub use read::json::lenient_json;
pub use read::{
    ArchivedLog, ArchivedSession, DirCache, Discovery, Loader, LogInventory, LogKind, ModelCall, ModelCalls,
    Privacy, Quota, RawLog, Reading, Source, SourceMetadata, Summary, Transcript, TurnLabel,
};
pub use write::Written;

/// A coding agent whose sessions baton can read.
#[derive(Clone, Copy)]
pub struct Agent(&'static AgentDef);

/// What baton can do with an agent.
struct AgentDef {
    reader: &'static dyn read::Reader,
    launcher: Option<&'static dyn launch::Launcher>,
    writer: Option<&'static dyn write::Writer>,
    runner: Option<&'static dyn run::Runner>,
    installer: Option<&'static dyn install::Installer>,
    messenger: Option<&'static dyn live::Messenger>,
}

impl AgentDef {
    /// An agent with none of the optional capabilities.
    const fn read_by(reader: &'static dyn read::Reader) -> Self {
        Self { reader, launcher: None, writer: None, runner: None, installer: None, messenger: None }
    }
}

impl Agent {
    /// Every agent that can be read.
    pub const ALL: &[Self] = &[
        claude::AGENT,
        codex::AGENT,
        opencode::AGENT,
        gemini::AGENT,
        pi::AGENT,
        copilot::AGENT,
        qwen::AGENT,
        cursor::AGENT,
        vscode::AGENT,
        cline::AGENT,
        antigravity::AGENT,
    ];

    /// The agents that a session can be copied into.
    pub fn writable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|agent| agent.is_writable())
    }

    /// The agents that `setup` can add baton to.
    pub fn installable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|agent| agent.0.installer.is_some())
    }

    /// The agents whose running sessions can take messages.
    pub fn messageable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|agent| agent.0.messenger.is_some())
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }

    /// Its name on baton's command line.
    pub fn name(self) -> &'static str {
        self.0.reader.name()
    }

    /// Its name in prose.
    pub fn label(self) -> &'static str {
        self.0.reader.label()
    }
}

/// Every format that has tools of its own. A copy can hold the calls of any of them.
fn formats_with_tools() -> impl Iterator<Item = &'static dyn read::Format> {
    let agents = Agent::ALL.iter().map(|agent| -> &'static dyn read::Format { agent.0.reader });
    agents.chain([formats::FOREIGN_HANDOFF_JSON])
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Agent {}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
