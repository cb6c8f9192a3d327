//! The libraries' errors and warnings in the chosen language. One that no translated command can meet
//! stays in English, and so does a detail that git, GitHub, a parser or the system supplied.

use std::error::Error;

use baton_bundle::{self, Flaw, NoCode, Refusal, handoff_json};
use baton_identity::{self, CardError};

use super::{inbox, translated};

type Translator = fn(&(dyn Error + 'static)) -> Option<String>;

/// The message, then its cause's.
pub fn describe(error: &(dyn Error + 'static)) -> String {
    let translators: [Translator; _] = [
        |error| agents(error.downcast_ref()?),
        |error| bundle(error.downcast_ref()?),
        |error| card(error.downcast_ref()?),
        |error| git(error.downcast_ref()?),
        |error| flaw(error.downcast_ref()?),
        |error| history(error.downcast_ref()?),
        |error| identity(error.downcast_ref()?),
        |error| no_code(error.downcast_ref()?),
        |error| handoff_json(error.downcast_ref()?),
        |error| refusal(error.downcast_ref()?),
        |error| state(error.downcast_ref()?),
        |error| inbox::error(error.downcast_ref()?),
        |error| inbox::fault(error.downcast_ref()?),
        |error| inbox::miss(error.downcast_ref()?),
        |error| inbox::problem(error.downcast_ref()?),
        |error| inbox::warning(error.downcast_ref()?),
    ];
    let message =
        translators.iter().find_map(|translate| translate(error)).unwrap_or_else(|| error.to_string());
    error.source().map_or_else(|| message.clone(), |cause| format!("{message}: {cause}"))
}

fn io(verb: &str, path: &std::path::Path) -> Option<String> {
    translated!("cannot", verb = verb.replace(' ', "-"), path = path.display())
}

fn state(error: &baton_state::Error) -> Option<String> {
    use baton_state::Error;
    match error {
        Error::Io { verb, path, .. } => io(verb, path),
        Error::Database { path, .. } => translated!("bad-database", path = path.display()),
        Error::NewerFormat { path, found, known } => {
            translated!("newer-file", path = path.display(), found = found, known = known)
        }
        _ => None,
    }
}

fn agents(error: &baton_agents::Error) -> Option<String> {
    use baton_agents::Error;
    match error {
        Error::Read { path, .. } => io("read", path),
        Error::Database { path, .. } => translated!("bad-database", path = path.display()),
        Error::UnknownFormat { path } => translated!("unknown-format", path = path.display()),
        Error::Changed { path } => translated!("changed-while-read", path = path.display()),
        _ => None,
    }
}

fn history(error: &baton_history::Error) -> Option<String> {
    use baton_history::Error;
    match error {
        Error::NotFound { reference, .. } => translated!("no-session", reference = reference),
        Error::NoSuchFile { path } => translated!("no-file", path = path.display()),
        Error::NoneHere { dir, .. } => translated!("no-session-here", path = dir.display()),
        Error::Ambiguous { reference, candidates } => {
            translated!("several-sessions", reference = reference, count = candidates.len())
        }
        _ => None,
    }
}

fn handoff_json(error: &handoff_json::Error) -> Option<String> {
    match error {
        handoff_json::Error::Read { path, .. } => io("read", path),
        handoff_json::Error::Syntax { path, .. } => translated!("bad-json", path = path.display()),
        handoff_json::Error::Invalid { path, key, problem } => {
            translated!("bad-value", path = path.display(), detail = format!("`{key}` {problem}"))
        }
    }
}

fn git(error: &baton_git::Error) -> Option<String> {
    match error {
        baton_git::Error::NoGit => translated!("no-git"),
        baton_git::Error::Git { command, message } => {
            translated!("git-failed", command = command, detail = message)
        }
        _ => None,
    }
}

fn no_code(reason: &NoCode) -> Option<String> {
    match reason {
        NoCode::NoDirectory => translated!("no-code-no-directory"),
        NoCode::Missing(path) => translated!("no-code-missing", path = path.display()),
        NoCode::NoRepository(path) => translated!("no-code-no-repository", path = path.display()),
        NoCode::NoGit => translated!("no-code-no-git"),
    }
}

fn bundle(error: &baton_bundle::Error) -> Option<String> {
    use bundle::Error;
    match error {
        Error::Refused { path, refusal } => {
            translated!("is-refused", path = path.display(), reason = describe(refusal))
        }
        Error::Empty { path } => translated!("no-conversation", path = path),
        Error::TooLarge { part, most } => translated!("part-too-large", part = part, most = most >> 20),
        Error::TooManyFiles { files, most } => {
            translated!("too-many-files", files = files, most = most >> 20)
        }
        Error::InTheWay { path } => translated!("in-the-way", path = path.display()),
        Error::Agents(_) | Error::Code(_) | Error::Identity(_) | Error::State(_) => None,
    }
}

fn refusal(refusal: &Refusal) -> Option<String> {
    match refusal {
        Refusal::Tampered(flaw) => translated!("tampered", detail = describe(flaw)),
        Refusal::Invalid(flaw) => translated!("invalid-bundle", detail = describe(flaw)),
        Refusal::Newer(_) => translated!("newer-bundle"),
        Refusal::NotForYou => translated!("encrypted-to-another"),
    }
}

fn flaw(flaw: &Flaw) -> Option<String> {
    match flaw {
        Flaw::Encryption => translated!("damaged-encryption"),
        Flaw::OtherFormat => translated!("flaw-other-format"),
        Flaw::TooManyEntries => translated!("flaw-too-many-entries"),
        Flaw::TrailingData => translated!("flaw-trailing-data"),
        Flaw::ExtendedHeader => translated!("flaw-extended-header"),
        Flaw::Signature => translated!("flaw-signature"),
        Flaw::Link(entry) => translated!("flaw-link", entry = entry),
        Flaw::NotPlain(entry) => translated!("flaw-not-plain", entry = entry),
        Flaw::Unknown(entry) => translated!("flaw-unknown", entry = entry),
        Flaw::Escapes(entry) => translated!("flaw-escapes", entry = entry),
        Flaw::UnderGit(entry) => translated!("flaw-under-git", entry = entry),
        Flaw::Twice(entry) => translated!("flaw-twice", entry = entry),
        Flaw::Missing(entry) => translated!("flaw-missing", entry = entry),
        Flaw::Unlisted(entry) => translated!("flaw-unlisted", entry = entry),
        Flaw::Changed(entry) => translated!("flaw-changed", entry = entry),
        Flaw::TooLarge { entry, most } => translated!("flaw-too-large", entry = entry, most = most >> 20),
        Flaw::Unreadable(_) => None,
    }
}

fn card(error: &CardError) -> Option<String> {
    match error {
        CardError::Unknown => translated!("card-unknown"),
        CardError::Private => translated!("card-private"),
        CardError::Damaged => translated!("card-damaged"),
        CardError::Several => translated!("card-several"),
        CardError::Unsupported => translated!("card-unsupported"),
    }
}

fn identity(error: &baton_identity::Error) -> Option<String> {
    use identity::Error;
    match error {
        Error::State(_) | Error::Card(_) => None,
        Error::BadName { what } => {
            translated!("bad-name", what = what.replace('.', "-"), most = baton_identity::LONGEST_NAME)
        }
        Error::Generate { reason } => translated!("cannot-make-key", detail = reason),
        Error::BadKey { path, reason } => translated!("bad-key", path = path.display(), detail = reason),
        Error::KeyLocked { path } => translated!("key-locked", path = path.display()),
        Error::WrongKeyPassphrase { path } => translated!("wrong-key-passphrase", path = path.display()),
        Error::SshAgent { path, reason } => {
            translated!("agent-did-not-sign", path = path.display(), detail = reason)
        }
        Error::BadSignature => translated!("bad-signature"),
        Error::NameTaken { name, fingerprint } => {
            translated!("name-taken", name = name, fingerprint = fingerprint)
        }
        Error::KeyTaken { name } => translated!("key-taken", name = name),
        Error::NoContact { name } => translated!("no-contact", name = name),
        Error::BadContact { name } => translated!("bad-contact", name = name),
        Error::CannotReceive { fingerprint } => translated!("cannot-receive", fingerprint = fingerprint),
        Error::EmptyPassphrase => translated!("empty-passphrase"),
        Error::Seal(_) => translated!("cannot-encrypt"),
        Error::Read(_) => translated!("cannot-read-encrypted"),
        Error::NotForYou => translated!("encrypted-to-another"),
        Error::NeedsPassphrase => translated!("needs-passphrase"),
        Error::WrongPassphrase => translated!("wrong-passphrase"),
        Error::TooCostly { found, most } => translated!("too-costly", found = found, most = most),
        Error::Damaged => translated!("damaged-encryption"),
    }
}
