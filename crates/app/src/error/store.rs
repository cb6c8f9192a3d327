//! `store` keeps the exit codes of agents-handoff.

use baton_store::{Error, PolicyVerdict};

use super::{AppError, ErrorCode};

/// A held lock, and a policy's refusal.
const BUSY_OR_DENIED: u8 = 3;
/// A name that is taken, and a missing approval.
const TAKEN_OR_UNAPPROVED: u8 = 4;
/// Bad lines, and a broken seal.
const CORRUPT: u8 = 5;

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::Handoff(error) => error.into(),
            Error::History(error) => error.into(),
            Error::Identity(error) => error.into(),
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::BadFile { .. } | Error::BadName { .. } | Error::SameHandoff { .. } => {
                Self { code: ErrorCode::Usage, ..failed }
            }
            Error::NotAStore { .. } => {
                Self { code: ErrorCode::Usage, ..failed }.hint("give the folder that holds its projects/")
            }
            Error::NoSource { .. } => Self { code: ErrorCode::Usage, ..failed }
                .hint("give a transcript, a log, or a session's id from `baton list`"),
            Error::NotAgreed { .. } => Self { code: ErrorCode::Usage, ..failed }
                .hint("give --project-store to write there from now on, or --own-store to use baton's own store for this project"),
            Error::OutsideProject { .. } => failed.hint("--own-store uses baton's own store here, and HANDOFFS_ROOT names any other"),
            Error::NotPlain { .. } => failed.hint("remove it, or put a plain file or folder in its place"),
            Error::TooLarge { .. } => failed.hint("nothing was changed"),
            Error::Edited { .. } => failed.hint("the edit was kept; run this again"),
            Error::Locked { .. } => {
                failed.with_exit_code(BUSY_OR_DENIED).hint("run this again when it has finished")
            }
            Error::NoMatch { .. } => {
                Self { code: ErrorCode::NotFound, ..failed }.hint("`baton store list` shows the store entries")
            }
            Error::Ambiguous { .. } => Self { code: ErrorCode::Ambiguous, ..failed }
                .hint("give more of the name, or write PROJECT/ID; a build takes --project"),
            Error::Taken { .. } => failed.with_exit_code(TAKEN_OR_UNAPPROVED),
            Error::Damaged { .. } => failed.hint(
                "it was left as it is; restore it, or move its folder out of the store and build it again",
            ),
            Error::NoTurns { .. } => Self { code: ErrorCode::NotFound, ..failed }.hint(
                "a source is an agent's session, JSON lines with roles, or `user:` / `assistant:` text",
            ),
            Error::BadLines { .. } => {
                failed.with_exit_code(CORRUPT).hint("--allow-bad-lines builds from the rest")
            }
            Error::Refused(decision) => match (decision.verdict, decision.policy) {
                (PolicyVerdict::NeedsAuth, _) => failed.with_exit_code(TAKEN_OR_UNAPPROVED),
                (PolicyVerdict::Denied | PolicyVerdict::Allowed, file) => failed.with_exit_code(BUSY_OR_DENIED).hint(format!(
                    "the policy is {}",
                    file.as_deref().unwrap_or("the default, which `baton store policy` prints")
                )),
            },
            Error::NoSteps { .. } => {
                failed.hint("put the commands in backticks after VALIDATION: in its HANDOFF.md")
            }
            Error::NoCheckpoint { .. } => {
                Self { code: ErrorCode::NotFound, ..failed }.hint("`baton store job` starts a job")
            }
            Error::BrokenSeal { .. } => {
                failed.with_exit_code(CORRUPT).hint("`baton store job` starts again from the first step")
            }
            Error::StaleCheckpoint { .. } => {
                failed.hint("`baton store job` starts again from the first step")
            }
            Error::NoRegistry => Self { code: ErrorCode::Usage, ..failed }
                .hint("name a registry with --registry, or a store entry with --handoff"),
            Error::NoCapability { .. } => {
                Self { code: ErrorCode::NotFound, ..failed }.hint("`baton store capabilities list` shows the capabilities")
            }
        }
    }
}
