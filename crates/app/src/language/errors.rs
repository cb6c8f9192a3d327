//! The libraries' errors and warnings in the user's language. A detail that git, GitHub, a parser or the system
//! supplied stays in English.

use baton_bundle::{self, BundleDefect, BundleRefusal, NoCode, handoff_json};
use baton_identity::{self, CardError};

use crate::{Message, translation};

/// An error or a warning from a library, as the user reads it.
pub trait Describe: std::error::Error {
    /// Its own message, without its cause's.
    fn translation(&self) -> Option<Message> {
        None
    }

    /// Its message, and then those of its causes.
    fn describe(&self) -> Message {
        let own = Message::with_translation(self.to_string(), self.translation());
        let causes = baton_state::causes(self);
        Message::join(std::iter::once(own).chain(causes.map(Message::from)), ": ")
    }
}

impl Describe for baton_agents::install::Error {}
impl Describe for baton_handoff::Error {}
impl Describe for baton_history::archive::Error {}
impl Describe for baton_history::shared::Error {}
impl Describe for baton_link::Error {}
impl Describe for baton_live::Error {}
impl Describe for baton_live::service::Error {}
impl Describe for baton_store::Error {}

fn io(verb: &str, path: &std::path::Path) -> Option<Message> {
    translation!("cannot", verb = verb.replace(' ', "-"), path = path.display())
}

impl Describe for baton_os::FileError {
    fn translation(&self) -> Option<Message> {
        io(self.verb, &self.path)
    }
}

impl Describe for baton_state::Error {
    fn translation(&self) -> Option<Message> {
        use baton_state::Error;
        match self {
            Error::File(error) => error.translation(),
            Error::Database { path, .. } => translation!("bad-database", path = path.display()),
            Error::NewerFormat { path, found, known } => {
                translation!("newer-file", path = path.display(), found = found, known = known)
            }
            _ => None,
        }
    }
}

impl Describe for baton_agents::Error {
    fn translation(&self) -> Option<Message> {
        use baton_agents::Error;
        match self {
            Error::Read { path, .. } => io("read", path),
            Error::Database { path, .. } => translation!("bad-database", path = path.display()),
            Error::UnknownFormat { path } => translation!("unknown-format", path = path.display()),
            Error::Changed { path } => translation!("changed-while-read", path = path.display()),
            _ => None,
        }
    }
}

impl Describe for baton_history::Error {
    fn translation(&self) -> Option<Message> {
        use baton_history::Error;
        match self {
            Error::NotFound { reference, .. } => translation!("no-session", reference = reference),
            Error::NoSuchFile { path } => translation!("no-file", path = path.display()),
            Error::NoneHere { dir, .. } => translation!("no-session-here", path = dir.display()),
            Error::Ambiguous { reference, candidates } => {
                translation!("several-sessions", reference = reference, count = candidates.len())
            }
            _ => None,
        }
    }
}

impl Describe for handoff_json::Error {
    fn translation(&self) -> Option<Message> {
        match self {
            handoff_json::Error::Read { path, .. } => io("read", path),
            handoff_json::Error::Syntax { path, .. } => translation!("bad-json", path = path.display()),
            handoff_json::Error::Invalid { path, key, problem } => {
                translation!("bad-value", path = path.display(), detail = format!("`{key}` {problem}"))
            }
        }
    }
}

impl Describe for baton_git::Error {
    fn translation(&self) -> Option<Message> {
        match self {
            baton_git::Error::NoGit => translation!("no-git"),
            baton_git::Error::Git { command, message } => {
                translation!("git-failed", command = command, detail = message)
            }
            _ => None,
        }
    }
}

impl Describe for NoCode {
    fn translation(&self) -> Option<Message> {
        match self {
            NoCode::NoDirectory => translation!("no-code-no-directory"),
            NoCode::Missing(path) => translation!("no-code-missing", path = path.display()),
            NoCode::NoRepository(path) => translation!("no-code-no-repository", path = path.display()),
            NoCode::NoGit => translation!("no-code-no-git"),
        }
    }
}

impl Describe for baton_bundle::Error {
    fn translation(&self) -> Option<Message> {
        use baton_bundle::Error;
        match self {
            Error::Refused { path, refusal } => {
                translation!("is-refused", path = path.display(), reason = refusal.describe())
            }
            Error::Empty { path } => translation!("no-conversation", path = path),
            Error::TooLarge { part, most } => translation!("part-too-large", part = part, most = most >> 20),
            Error::TooManyFiles { files, most } => {
                translation!("too-many-files", files = files, most = most >> 20)
            }
            Error::InTheWay { path } => translation!("in-the-way", path = path.display()),
            Error::Agents(_) | Error::Code(_) | Error::Identity(_) | Error::State(_) | Error::File(_) => None,
        }
    }
}

impl Describe for BundleRefusal {
    fn translation(&self) -> Option<Message> {
        match self {
            BundleRefusal::Tampered(flaw) => translation!("tampered", detail = flaw.describe()),
            BundleRefusal::Invalid(flaw) => translation!("invalid-bundle", detail = flaw.describe()),
            BundleRefusal::Newer(_) => translation!("newer-bundle"),
            BundleRefusal::NotForYou => translation!("encrypted-to-another"),
        }
    }
}

impl Describe for BundleDefect {
    fn translation(&self) -> Option<Message> {
        match self {
            BundleDefect::Encryption => translation!("damaged-encryption"),
            BundleDefect::OtherFormat => translation!("flaw-other-format"),
            BundleDefect::TooManyEntries => translation!("flaw-too-many-entries"),
            BundleDefect::TrailingData => translation!("flaw-trailing-data"),
            BundleDefect::ExtendedHeader => translation!("flaw-extended-header"),
            BundleDefect::Signature => translation!("flaw-signature"),
            BundleDefect::Link(entry) => translation!("flaw-link", entry = entry),
            BundleDefect::NotPlain(entry) => translation!("flaw-not-plain", entry = entry),
            BundleDefect::Unknown(entry) => translation!("flaw-unknown", entry = entry),
            BundleDefect::Escapes(entry) => translation!("flaw-escapes", entry = entry),
            BundleDefect::UnderGit(entry) => translation!("flaw-under-git", entry = entry),
            BundleDefect::Twice(entry) => translation!("flaw-twice", entry = entry),
            BundleDefect::Missing(entry) => translation!("flaw-missing", entry = entry),
            BundleDefect::Unlisted(entry) => translation!("flaw-unlisted", entry = entry),
            BundleDefect::Changed(entry) => translation!("flaw-changed", entry = entry),
            BundleDefect::TooLarge { entry, most } => {
                translation!("flaw-too-large", entry = entry, most = most >> 20)
            }
            BundleDefect::Unreadable(_) => None,
        }
    }
}

impl Describe for CardError {
    fn translation(&self) -> Option<Message> {
        match self {
            CardError::Unknown => translation!("card-unknown"),
            CardError::Private => translation!("card-private"),
            CardError::Damaged => translation!("card-damaged"),
            CardError::Several => translation!("card-several"),
            CardError::Unsupported => translation!("card-unsupported"),
        }
    }
}

impl Describe for baton_identity::Error {
    fn translation(&self) -> Option<Message> {
        use baton_identity::Error;
        match self {
            Error::State(_) | Error::File(_) | Error::Card(_) => None,
            Error::BadName { what } => {
                translation!("bad-name", what = what.replace('.', "-"), most = baton_identity::MAX_NAME_CHARS)
            }
            Error::Generate { reason } => translation!("cannot-make-key", detail = reason),
            Error::BadKey { path, reason } => translation!("bad-key", path = path.display(), detail = reason),
            Error::KeyLocked { path } => translation!("key-locked", path = path.display()),
            Error::WrongKeyPassphrase { path } => translation!("wrong-key-passphrase", path = path.display()),
            Error::SshAgent { path, reason } => {
                translation!("agent-did-not-sign", path = path.display(), detail = reason)
            }
            Error::BadSignature => translation!("bad-signature"),
            Error::NameTaken { name, fingerprint } => {
                translation!("name-taken", name = name, fingerprint = fingerprint)
            }
            Error::KeyTaken { name } => translation!("key-taken", name = name),
            Error::NoContact { name } => translation!("no-contact", name = name),
            Error::BadContact { name } => translation!("bad-contact", name = name),
            Error::CannotReceive { fingerprint } => translation!("cannot-receive", fingerprint = fingerprint),
            Error::EmptyPassphrase => translation!("empty-passphrase"),
            Error::Seal(_) => translation!("cannot-encrypt"),
            Error::Read(_) => translation!("cannot-read-encrypted"),
            Error::NotForYou => translation!("encrypted-to-another"),
            Error::NeedsPassphrase => translation!("needs-passphrase"),
            Error::WrongPassphrase => translation!("wrong-passphrase"),
            Error::TooCostly { found, most } => translation!("too-costly", found = found, most = most),
            Error::Damaged => translation!("damaged-encryption"),
        }
    }
}
