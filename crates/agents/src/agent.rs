use std::fmt;
use std::path::{Path, PathBuf};

use baton_session::handover::Conversation;
use baton_session::{Action, ToolCall};
use baton_state::Env;
use jiff::SignedDuration;

use crate::install::Install;
use crate::json::Json;
use crate::live::Live;
use crate::read::Format;
use crate::write::{TAG_IN_UUID, remove_files};
use crate::{DirCache, Discovery, Error, Source, Written, claude, codex, gemini, opencode, pi};

/// What an agent's folder supplies beside its [`Format`].
pub(crate) trait Vendor: Format + Live + Install {
    /// The npm package that installs it.
    fn package(&self) -> &'static str;

    /// Variables that it sets for the commands that it runs, and that a user has no reason to set.
    fn env_markers(&self) -> &'static [&'static str];

    /// Lists its sessions from names and sizes, without opening a transcript.
    fn discover(&self, env: &Env, found: &mut Discovery);

    /// How long after its last change the agent deletes a session, if it does.
    fn retention(&self, _env: &Env) -> Option<SignedDuration> {
        None
    }

    /// The neutral form of a call, if the tool is one of its own.
    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action>;

    /// The MCP servers that a call used, by its naming. A hand-off brings other agents' calls along,
    /// so a naming that is not distinctive counts only if the call is the agent's own.
    fn mcp_servers<'a>(&self, _call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        Vec::new()
    }

    /// Writes a new session, whole or not at all.
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error>;

    /// Where the id of a copy holds its task's tag.
    fn tag_offset(&self) -> usize {
        TAG_IN_UUID
    }

    /// The media types of images that its models refuse, although other agents' take them.
    fn refused_images(&self) -> &'static [&'static str] {
        &[]
    }

    /// The files of instructions that it would read in `dirs`, which lead from a project's root down to the
    /// session's directory. They need not exist.
    fn instruction_files(&self, env: &Env, dirs: &[&Path]) -> Vec<PathBuf>;

    /// Removes a session that baton wrote.
    fn remove(&self, _env: &Env, source: &Source, _id: &str) -> Result<(), Error> {
        remove_files(source)
    }

    /// The arguments that resume a session, in its directory.
    fn resume_arguments(&self, id: &str) -> Vec<String>;

    /// The arguments that give a session one turn with no terminal, on the prompt in the standard
    /// input. None of them changes what the agent is permitted to do.
    fn headless_arguments(&self, env: &Env, id: &str) -> Result<Vec<String>, Error>;
}

/// A coding agent that baton can read from and hand over to.
#[derive(Clone, Copy)]
pub struct Agent(pub(crate) &'static dyn Vendor);

impl Agent {
    pub const ALL: &[Self] = &[
        Self(&claude::Claude),
        Self(&codex::Codex),
        Self(&opencode::OpenCode),
        Self(&gemini::Gemini),
        Self(&pi::Pi),
    ];

    /// Those that a session can be handed to.
    pub fn writable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied()
    }

    /// Those that `setup` can add baton to.
    pub fn installable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied()
    }

    /// Those whose running sessions can take messages.
    pub fn messageable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }

    /// The MCP servers that a call used. One that comes with an agent holds only if that agent made the call.
    pub fn mcp_servers(call: &ToolCall) -> Vec<(&str, Option<Self>)> {
        let named = |is_own: bool| -> Vec<_> {
            let by = |agent: &Self| {
                let caller = is_own.then_some(*agent);
                agent.0.mcp_servers(call, is_own).into_iter().map(move |server| (server, caller))
            };
            Self::ALL.iter().flat_map(by).filter(|(server, _)| !server.is_empty()).collect()
        };
        Some(named(false)).filter(|servers| !servers.is_empty()).unwrap_or_else(|| named(true))
    }

    /// Its name on baton's command line, which is also the name of its program.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Its name in prose.
    pub fn label(self) -> &'static str {
        self.0.label()
    }

    pub fn discover(self, env: &Env) -> Discovery {
        self.discover_from(env, DirCache::default())
    }

    /// The same, without reading the folders that are as they were in `listings`.
    pub fn discover_from(self, env: &Env, listings: DirCache) -> Discovery {
        let mut found = Discovery { listings, ..Discovery::default() };
        self.0.discover(env, &mut found);
        found
    }

    /// How long after its last change the agent deletes a session, if it does.
    pub fn retention(self, env: &Env) -> Option<SignedDuration> {
        self.0.retention(env)
    }

    pub fn write(self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        self.0.write(env, conversation)
    }

    /// The media types of images that must not be handed to it.
    pub fn refused_images(self) -> &'static [&'static str] {
        self.0.refused_images()
    }

    /// Removes a session that baton wrote, by the agent's own command where it has an index to keep.
    pub fn remove(self, env: &Env, source: &Source, id: &str) -> Result<(), Error> {
        self.0.remove(env, source, id)
    }

    /// The program and arguments that resume session `id`, when run in its directory.
    pub fn resume_command(self, id: &str) -> Vec<String> {
        std::iter::once(self.name().to_owned()).chain(self.0.resume_arguments(id)).collect()
    }

    /// The same for one turn with no terminal. The prompt goes to its standard input.
    pub fn headless_command(self, env: &Env, id: &str) -> Result<Vec<String>, Error> {
        Ok(std::iter::once(self.name().to_owned()).chain(self.0.headless_arguments(env, id)?).collect())
    }

    /// Finds its program on `PATH`.
    pub fn program(self, env: &Env) -> Result<PathBuf, Error> {
        let missing =
            |_| Error::NotInstalled { label: self.label(), program: self.name(), package: self.0.package() };
        which::which_in(self.name(), Some(env.var("PATH").unwrap_or_default()), env.cwd()).map_err(missing)
    }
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
