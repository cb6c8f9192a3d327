//! Follows an agent whose own files say which sessions are open, and whose transcripts say what they are doing.

use baton_os::process::Process;
use baton_state::Env;

use super::{Activity, Invocation, Observer, SessionState, Start};

/// Every open session of the agent, with its process.
type Listing = fn(&Env) -> Vec<(String, Process)>;

pub(crate) struct OpenSessions {
    env: Env,
    list: Listing,
    /// Only ever one: an agent that this one started is another window.
    process: Option<Process>,
    ids: Vec<String>,
}

impl OpenSessions {
    /// For a command line with `--resume` and `--session-id`. `choosing` are its flags that name a session, and
    /// `prompt_flag` gives a window its first prompt.
    pub fn invocation(
        env: &Env,
        start: &Start<'_>,
        choosing: &[&str],
        prompt_flag: &str,
        list: Listing,
    ) -> Invocation {
        let new_id = start.new_headless_id(choosing);
        let own = [
            start.session.map(|id| format!("--resume={id}")),
            new_id.as_ref().map(|id| format!("--session-id={id}")),
            start.typed_prompt().map(|prompt| format!("{prompt_flag}={prompt}")),
        ];
        let arguments = own.into_iter().flatten().chain(start.arguments.iter().cloned()).collect();
        let ids = Vec::from_iter(start.session.map(str::to_owned).or(new_id));
        Invocation::new(arguments, Self { env: env.clone(), list, process: None, ids })
    }
}

impl Observer for OpenSessions {
    fn sessions(&mut self, processes: &[Process]) -> Vec<SessionState> {
        let open = (self.list)(&self.env);
        let has_session = |process: &Process| open.iter().any(|(_, its)| its == process);
        self.process = self.process.or_else(|| processes.iter().copied().find(has_session));
        if self.process.as_ref().is_some_and(has_session) {
            self.ids =
                open.into_iter().filter(|(_, its)| Some(*its) == self.process).map(|(id, _)| id).collect();
        }
        let state = |id: &String| SessionState {
            id: id.clone(),
            activity: Activity::AsRecorded,
            process: self.process,
        };
        self.ids.iter().map(state).collect()
    }
}
