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

    /// The eight characters that best tell this id from its neighbours.
    ///
    /// Only a random UUID is as distinctive at its start as at its end; time-ordered ids of one
    /// period all begin alike.
    pub fn short_id(&self) -> &str {
        const LENGTH: usize = 8;
        let id = self.id.as_str();
        let is_random_uuid = id.len() == 36 && id.as_bytes()[14] == b'4';
        let part = if is_random_uuid { id.get(..LENGTH) } else { id.get(id.len().saturating_sub(LENGTH)..) };
        part.unwrap_or(id)
    }

    /// The title, or failing that the start of the first request.
    pub fn label(&self) -> &str {
        self.title.as_deref().or(self.preview.as_deref()).unwrap_or("(untitled)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_ids_keep_the_distinctive_end() {
        let short = |id: &str| Session { id: id.into(), ..Session::default() }.short_id().to_owned();
        assert_eq!(short("3f2a9c1e-0000-4000-8000-000000000001"), "3f2a9c1e");
        assert_eq!(short("01a2ab92-0000-7000-8000-000091bb3f2a"), "91bb3f2a");
        assert_eq!(short("ses_d5452b7e5ffeZAj4hszuVfybaT"), "zuVfybaT");
        assert_eq!(short("notes"), "notes");
        assert_eq!(short("会话记录"), "会话记录");
    }
}
