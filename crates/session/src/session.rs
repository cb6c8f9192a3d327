use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What identifies and describes a session. This is the `session` object of baton's JSON output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub agent: String,
    /// The directory that the session started in.
    pub cwd: Option<String>,
    /// The agent's own title. baton never makes one up.
    pub title: Option<String>,
    /// The start of the first request, on one line.
    pub preview: Option<String>,
    pub started_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub branch: Option<String>,
    /// The session that started this one as a subagent.
    pub parent: Option<String>,
    /// The file that holds it.
    pub path: String,
    /// Whether it is read from baton's archive, and not from its agent's folder.
    pub archived: bool,
}

impl Session {
    /// `AGENT:ID`, which names this session on a command line.
    pub fn reference(&self) -> String {
        format!("{}:{}", self.agent, self.id)
    }

    pub fn short_id(&self) -> &str {
        crate::id::short(&self.id)
    }

    /// The title, or failing that the start of the first request.
    pub fn label(&self) -> &str {
        self.title.as_deref().or(self.preview.as_deref()).unwrap_or("(untitled)")
    }
}
