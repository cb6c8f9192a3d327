use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What identifies and describes a session. This is the `session` object of baton's JSON output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Session {
    pub id: String,
    pub agent: String,
    /// The directory that the session works in. If it has moved, that is where it moved to.
    pub cwd: Option<String>,
    /// The name of its repository, or else of its directory.
    pub project: Option<String>,
    /// The agent's own title. baton never makes one up.
    pub title: Option<String>,
    /// The start of the first request, on one line.
    pub preview: Option<String>,
    #[schemars(with = "Option<String>")]
    pub started_at: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub updated_at: Option<Timestamp>,
    pub branch: Option<String>,
    /// The model of its latest reply.
    pub model: Option<String>,
    pub is_subagent: bool,
    /// The session that started this subagent, where that is recorded.
    pub parent: Option<String>,
    /// Whether a script ran it, with no person at a terminal. What `baton run` starts does not count.
    pub is_scripted: bool,
    /// The first session of its task, as `AGENT:ID`.
    pub task: String,
    /// The agents whose turns it holds, in the order of their turns.
    pub agents: Vec<String>,
    /// Whether it has its task's latest work.
    pub is_head: bool,
    /// The file that holds it.
    pub path: String,
    /// Whether it is read from baton's archive, and not from its agent's folder.
    pub archived: bool,
    /// The name of the linked host that has it. Only present in an answer from several hosts.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

impl Session {
    /// `AGENT:ID`, which names this session on a command line.
    pub fn reference(&self) -> String {
        format!("{}:{}", self.agent, self.id)
    }

    pub fn short_id(&self) -> &str {
        crate::id::short(&self.id)
    }

    /// `AGENT:ID`, with the short id.
    pub fn short_reference(&self) -> String {
        format!("{}:{}", self.agent, self.short_id())
    }

    /// The label of its task, which is its own without what a copy's title adds.
    pub fn task_label(&self) -> &str {
        let bare = self.label().strip_suffix(')').and_then(|rest| rest.rsplit_once(" (from "));
        bare.filter(|_| self.task != self.reference()).map_or(self.label(), |(bare, _)| bare)
    }

    /// The title, or failing that the start of the first request.
    pub fn label(&self) -> &str {
        self.title.as_deref().or(self.preview.as_deref()).unwrap_or("(untitled)")
    }
}
