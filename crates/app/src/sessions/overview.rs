//! What a page shows above a session's events.

use baton_agents::{Summary, Transcript};
use baton_history::Task;
use baton_session::{Brief, SessionKey};
use baton_state::Database;

use crate::{App, AppError, OpenSession};

#[derive(Clone, Debug)]
pub struct SessionOverview {
    pub brief: Brief,
    /// Where its task has been, oldest first. Empty if the task has never left the session.
    pub path: Vec<TaskStop>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaskStop {
    /// A session on this machine.
    Here { key: SessionKey, is_head: bool },
    /// A session that a later one was made from, and that is gone or on another machine.
    Absent(SessionKey),
    /// Another of the user's machines, by name, to which the session before it went.
    Host(String),
}

impl App {
    pub(super) fn overview_of(
        &self,
        opened: &OpenSession,
        transcript: &mut Transcript,
    ) -> Result<SessionOverview, AppError> {
        let brief = self.read_brief(opened, transcript)?;
        let summary = &transcript.summary;
        // The task's other sessions may be hidden from an agent.
        let sessions: Vec<Summary> = match opened.source.is_in_store() && !self.is_inside_agent() {
            true => Task::of(&self.env, &opened.source, summary)
                .sessions
                .into_iter()
                .map(|it| it.summary)
                .collect(),
            false => vec![summary.clone()],
        };
        let database = Database::open_existing(&self.env).ok().flatten();
        let mut path = Vec::new();
        for Summary { session, lineage, .. } in &sessions {
            for reference in lineage.iter().flat_map(|lineage| [&lineage.task, &lineage.from]) {
                let is_here = sessions.iter().any(|each| each.session.reference() == *reference);
                let stop =
                    reference.split_once(':').map(|(agent, id)| TaskStop::Absent(SessionKey::new(agent, id)));
                path.extend(stop.filter(|stop| !is_here && !path.contains(stop)));
            }
            path.push(TaskStop::Here {
                key: SessionKey::new(&session.agent, &session.id),
                is_head: session.is_head,
            });
            let departure =
                database.as_ref().and_then(|it| it.departure(&session.agent, &session.id).ok()?);
            path.extend(departure.map(|(_, host)| TaskStop::Host(host)));
        }
        Ok(SessionOverview { brief, path: if path.len() > 1 { path } else { Vec::new() } })
    }
}
