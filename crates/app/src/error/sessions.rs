//! Finding, reading, archiving and resuming a session.

use baton_agents::Agent;
use baton_history::{Catalog, Filter, Project};
use baton_state::Env;

use super::{AppError, CANDIDATES_SHOWN, ErrorCode};
use crate::{Message, message};

/// What to tell someone who has no session at all.
pub fn no_sessions_hint() -> Message {
    let agents: Vec<&str> = Agent::ALL.iter().map(|agent| agent.label()).collect();
    message!("hint-no-sessions", agents = Message::join(agents, message!("comma")))
}

/// For a command with no SESSION that found none: looks for what the user may have meant.
pub fn none_here(env: &Env, error: baton_history::Error) -> AppError {
    let mut catalog = Catalog::discover(env, &[]);
    let mut newest = |project| {
        catalog.list(&Filter { project, ..Filter::default() }, Some(1)).pop().map(|it| it.summary.session)
    };
    let hint = match newest(Some(Project::under(&env.project_root()))) {
        Some(session) => {
            message!(
                "hint-newest-nearby",
                reference = session.short_reference(),
                path = session.cwd.unwrap_or_default()
            )
        }
        None if newest(None).is_none() => no_sessions_hint(),
        None => return error.into(),
    };
    AppError::from(error).without_hints().hint(hint)
}

impl From<baton_agents::Error> for AppError {
    fn from(error: baton_agents::Error) -> Self {
        use baton_agents::Error;
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::NotInstalled { install_command, .. } => {
                failed.hint(format!("install it with `{install_command}`, or choose another agent with --in"))
            }
            Error::UnknownFormat { .. } => {
                failed.with_code(ErrorCode::SourceUnsupported).hint(message!("hint-formats"))
            }
            Error::Changed { .. } => {
                failed.with_code(ErrorCode::ChangedWhileRead).hint(message!("hint-again"))
            }
            Error::Read { source, .. } if source.kind() == std::io::ErrorKind::NotFound => {
                failed.with_code(ErrorCode::SourceMissing)
            }
            Error::Read { .. } | Error::Database { .. } => failed.with_code(ErrorCode::SourceUnreadable),
            Error::Command { .. } | Error::Unsupported { .. } => failed,
        }
    }
}

impl From<baton_history::Error> for AppError {
    fn from(error: baton_history::Error) -> Self {
        use baton_history::Error;
        let missing = Self::of(ErrorCode::NotFound, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::NotFound { warnings, .. } => {
                warnings.into_iter().fold(missing, Self::hint).hint(message!("hint-list"))
            }
            Error::Regex(_) => {
                missing.with_code(ErrorCode::Usage).hint("without --regex, punctuation is plain text")
            }
            Error::Index { .. } => missing
                .with_code(ErrorCode::Failed)
                .hint("search works without it, more slowly; XDG_CACHE_HOME puts it elsewhere"),
            Error::Git(error) => error.into(),
            Error::File(_) => missing.with_code(ErrorCode::Failed),
            Error::NoFileOrCommit { .. } => missing.hint(
                "write PATH, PATH:LINE or a commit; for a file that is gone, use `baton search --file PATH`",
            ),
            Error::NotTraceable { .. } => missing.with_code(ErrorCode::Usage),
            Error::NoSuchFile { .. } => missing.hint(message!("hint-path")),
            Error::NoneHere { .. } => missing.hint(message!("hint-directory")),
            Error::Ambiguous { reference, candidates } => {
                let first = candidates.first().map(|session| session.agent.as_str()).unwrap_or_default();
                let agent_settles_it =
                    candidates.iter().filter(|session| session.agent == first).count() == 1;
                let hint = match agent_settles_it {
                    true => message!("hint-scoped-id", reference = format!("{first}:{reference}")),
                    false => message!("hint-longer-id"),
                };
                Self { code: ErrorCode::Ambiguous, candidates, ..missing }.hint(hint)
            }
        }
    }
}

impl From<baton_history::archive::Error> for AppError {
    fn from(error: baton_history::archive::Error) -> Self {
        use baton_history::archive::Error;
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::NotArchived { .. } => {
                failed.with_code(ErrorCode::NotFound).hint("`baton archive list` shows the archived sessions")
            }
            Error::Ambiguous { candidates, .. } => {
                let shown = candidates[..candidates.len().min(CANDIDATES_SHOWN)].join(", ");
                failed.with_code(ErrorCode::Ambiguous).hint(format!("give more of the id, as in {shown}"))
            }
            Error::NotInStore { .. } => failed
                .with_code(ErrorCode::Usage)
                .hint("only sessions that `baton list` shows can be archived"),
            Error::Damaged { .. } => failed.hint("restore it from a backup; it was left as it is"),
        }
    }
}

impl From<baton_handoff::Error> for AppError {
    fn from(error: baton_handoff::Error) -> Self {
        use baton_handoff::Error;
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::NoAgent { .. } => failed.with_code(ErrorCode::Usage).hint("choose one with --in AGENT"),
            Error::NoDirectory { is_recorded, .. } => {
                failed.with_code(ErrorCode::NoDirectory).hint(match is_recorded {
                    true => "the session last worked there; say where to continue with --cwd DIR",
                    false => "give --cwd a directory that exists",
                })
            }
            Error::Empty { .. } | Error::NotUtf8 { .. } | Error::Vanished { .. } => failed,
        }
    }
}

impl From<baton_history::shared::Error> for AppError {
    fn from(error: baton_history::shared::Error) -> Self {
        use baton_history::shared::Error;
        let code = match error {
            Error::History(error) => return error.into(),
            Error::Agents(error) => return error.into(),
            Error::State(error @ baton_state::Error::NewerFormat { .. }) => {
                return Self::from(error).with_code(ErrorCode::NewerDatabase);
            }
            Error::State(error) => return error.into(),
            Error::File(error) => return error.into(),
            // A hidden session must read exactly as one that does not exist.
            Error::NotFound { id } => {
                let missing = baton_history::Error::NotFound { reference: id, warnings: Vec::new() };
                return Self::from(missing).with_code(ErrorCode::SessionNotFound);
            }
            Error::Ambiguous { .. } => ErrorCode::SessionAmbiguous,
            Error::OtherProject { .. } => ErrorCode::PolicyDenied,
            Error::NoSuchEvent { .. } => ErrorCode::NoSuchEvent,
            Error::InvalidCursor => ErrorCode::InvalidCursor,
            Error::CursorExpired => ErrorCode::CursorExpired,
            Error::SourceChanged => ErrorCode::SourceChanged,
        };
        Self::of(code, &error)
    }
}

impl From<baton_history::usage::PricesError> for AppError {
    fn from(error: baton_history::usage::PricesError) -> Self {
        Self::new(ErrorCode::Failed, baton_state::describe(&error))
            .hint(r#"write each model on one line, in dollars for a million tokens: "my-model" = { input = 3, output = 15 }"#)
    }
}
