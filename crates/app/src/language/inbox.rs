//! What the inbox's library says, in the chosen language.

use baton_inbox::{Error, FetchError, MAX_MESSAGE_BYTES, Problem, VerifierFault, Warning};

use crate::{Describe, Message, translation};

impl Describe for Error {
    fn translation(&self) -> Option<Message> {
        match self {
            Error::BadSetting { key, value, expected } => {
                translation!("bad-setting", key = key, value = value, expected = expected)
            }
            Error::OldSyntax { path, detail } => {
                Some(Message::join([translation!("bad-json", path = path.display())?, detail.into()], ": "))
            }
            Error::OldValue { path, detail } => {
                translation!("bad-value", path = path.display(), detail = detail)
            }
            Error::BadLogin { name } => translation!("bad-login", name = name),
            Error::BadName { name } => translation!("bad-inbox-name", name = name),
            Error::NoToken => translation!("no-token"),
            Error::Denied { detail } => translation!("github-denied", detail = detail),
            Error::Unavailable { detail } => translation!("github-unavailable", detail = detail),
            Error::NoUser { login } => translation!("no-user", login = login),
            Error::NoOwnInbox => translation!("no-own-inbox"),
            Error::NoInbox { name, tried } => translation!("no-inbox", name = name, tried = tried),
            Error::NoAccess { repository } => translation!("no-access", repository = repository),
            Error::Git { repository, detail } => {
                translation!("bad-repository", repository = repository, detail = detail)
            }
            Error::NeedsGitHub { repository } => translation!("needs-github", repository = repository),
            Error::NoKeys { login } => translation!("no-keys", login = login),
            Error::UnprovenCard { login, repository } => {
                translation!("unproven-card", login = login, repository = repository)
            }
            Error::AnothersCard { name, repository, fingerprint } => {
                translation!("anothers-card", name = name, repository = repository, fingerprint = fingerprint)
            }
            Error::NewerCard { repository } => translation!("newer-card", repository = repository),
            Error::KeyChanged { name, pinned, published, .. } => {
                translation!("key-changed", name = name, pinned = pinned, published = published)
            }
            Error::BadLink { url } => translation!("bad-link", url = url),
            Error::Forwarding => translation!("forwarding"),
            Error::LinkToHost => translation!("host-takes-no-link"),
            Error::PackedForAnother { name, to } => translation!("packed-for-another", name = name, to = to),
            Error::TooLarge => translation!("too-large-to-send", most = MAX_MESSAGE_BYTES >> 20),
            Error::CannotSign { detail } => translation!("cannot-sign-commit", detail = detail),
            Error::Refused(problem) => translation!("bundle-refused", reason = problem.describe()),
            Error::NoItem { id } => translation!("no-item", id = id),
            Error::AmbiguousItem { id } => translation!("several-items", id = id),
            Error::NotReady { id, problem, .. } => {
                translation!("not-ready", id = id, reason = problem.describe())
            }
            Error::Bundle(_) | Error::Code(_) | Error::Identity(_) | Error::State(_) | Error::File(_) => None,
        }
    }
}

impl Describe for Warning {
    fn translation(&self) -> Option<Message> {
        match self {
            Warning::Public { repository } => translation!("is-public", repository = repository),
            Warning::UnsignedLink => translation!("link-will-be-unsigned"),
            Warning::UnprovenCard { repository } => {
                translation!("own-card-unproven", repository = repository)
            }
            Warning::Postponed { repository } => translation!("postponed", repository = repository),
        }
    }
}

impl Describe for Problem {
    fn translation(&self) -> Option<Message> {
        match self {
            Problem::Unlisted => translation!("problem-unlisted"),
            Problem::BadName => translation!("problem-bad-name"),
            Problem::BadContent => translation!("problem-bad-content"),
            Problem::UnknownCommit => translation!("problem-unknown-commit"),
            Problem::Forged { author, committer } => {
                translation!("problem-forged", author = author, committer = committer)
            }
            Problem::Unsigned { detail } => translation!("problem-unsigned", detail = detail),
            Problem::Unverifiable => translation!("problem-unverifiable"),
            Problem::NotForYou => translation!("problem-not-for-you"),
            Problem::Restored => translation!("problem-restored"),
            Problem::Expired { days } => translation!("problem-expired", days = days),
            Problem::Postdated => translation!("problem-postdated"),
            Problem::TooLarge => translation!("problem-too-large", most = MAX_MESSAGE_BYTES >> 20),
            Problem::Damaged { flaw } => translation!("tampered", detail = flaw.describe()),
            Problem::Unchecked => translation!("problem-unchecked"),
            Problem::Outage { detail } => translation!("problem-outage", detail = detail),
            Problem::NoToken => translation!("problem-no-token"),
            Problem::Gone => translation!("problem-gone"),
            Problem::Unfetched { miss } => translation!("problem-unfetched", detail = miss.describe()),
            Problem::NewerFormat => translation!("newer-bundle"),
            Problem::Unopened { detail } => translation!("problem-unopened", detail = detail),
        }
    }
}

impl Describe for FetchError {
    fn translation(&self) -> Option<Message> {
        match self {
            FetchError::NoSession => translation!("miss-no-session"),
            FetchError::TooLarge(most) => translation!("miss-too-large", most = most >> 20),
            FetchError::Redirect(origin) => translation!("miss-redirect", origin = origin),
            FetchError::TooManyRedirects => translation!("miss-redirects"),
            FetchError::Failed(_) => None,
        }
    }
}

impl Describe for VerifierFault {
    fn translation(&self) -> Option<Message> {
        match self {
            VerifierFault::Usage => translation!("fault-usage"),
            VerifierFault::BadRepository => translation!("fault-repository"),
            VerifierFault::BadFolder => translation!("fault-folder"),
            VerifierFault::BadClone => translation!("fault-clone"),
            VerifierFault::NoClone => translation!("fault-no-clone"),
            VerifierFault::BadOrigin => translation!("fault-origin"),
            VerifierFault::OtherOrigin => translation!("fault-other-origin"),
            VerifierFault::OtherOwner => translation!("fault-other-owner"),
            VerifierFault::NoTrust => translation!("fault-no-trust"),
            VerifierFault::EmptyTrust => translation!("fault-empty-trust"),
            VerifierFault::Trust(cause) | VerifierFault::Identity(cause) | VerifierFault::Git(cause) => {
                cause.translation()
            }
        }
    }
}
