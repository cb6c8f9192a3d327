//! What the inbox's library says, in the chosen language.

use baton_inbox::{Error, Fault, MAX_MESSAGE_BYTES, Miss, Problem, Warning};

use super::{describe, translated};

pub fn error(error: &Error) -> Option<String> {
    match error {
        Error::BadSetting { key, value, expected } => {
            translated!("bad-setting", key = key, value = value, expected = expected)
        }
        Error::OldSyntax { path, detail } => {
            Some(format!("{}: {detail}", translated!("bad-json", path = path.display())?))
        }
        Error::OldValue { path, detail } => translated!("bad-value", path = path.display(), detail = detail),
        Error::BadLogin { name } => translated!("bad-login", name = name),
        Error::BadName { name } => translated!("bad-inbox-name", name = name),
        Error::NoToken => translated!("no-token"),
        Error::Denied { detail } => translated!("github-denied", detail = detail),
        Error::Unavailable { detail } => translated!("github-unavailable", detail = detail),
        Error::NoUser { login } => translated!("no-user", login = login),
        Error::NoOwnInbox => translated!("no-own-inbox"),
        Error::NoInbox { name, tried } => translated!("no-inbox", name = name, tried = tried),
        Error::NoAccess { repository } => translated!("no-access", repository = repository),
        Error::Git { repository, detail } => {
            translated!("bad-repository", repository = repository, detail = detail)
        }
        Error::NeedsGitHub { repository } => translated!("needs-github", repository = repository),
        Error::NoKeys { login } => translated!("no-keys", login = login),
        Error::UnprovenCard { login, repository } => {
            translated!("unproven-card", login = login, repository = repository)
        }
        Error::AnothersCard { name, repository, fingerprint } => {
            translated!("anothers-card", name = name, repository = repository, fingerprint = fingerprint)
        }
        Error::NewerCard { repository } => translated!("newer-card", repository = repository),
        Error::KeyChanged { name, pinned, published, .. } => {
            translated!("key-changed", name = name, pinned = pinned, published = published)
        }
        Error::BadLink { url } => translated!("bad-link", url = url),
        Error::Forwarding => translated!("forwarding"),
        Error::LinkToHost => translated!("host-takes-no-link"),
        Error::PackedForAnother { name, to } => translated!("packed-for-another", name = name, to = to),
        Error::TooLarge => translated!("too-large-to-send", most = MAX_MESSAGE_BYTES >> 20),
        Error::CannotSign { detail } => translated!("cannot-sign-commit", detail = detail),
        Error::Refused(problem) => translated!("bundle-refused", reason = describe(problem)),
        Error::NoItem { id } => translated!("no-item", id = id),
        Error::AmbiguousItem { id } => translated!("several-items", id = id),
        Error::NotReady { id, problem, .. } => translated!("not-ready", id = id, reason = describe(problem)),
        Error::Bundle(_) | Error::Code(_) | Error::Identity(_) | Error::State(_) => None,
    }
}

pub fn warning(warning: &Warning) -> Option<String> {
    match warning {
        Warning::Public { repository } => translated!("is-public", repository = repository),
        Warning::UnsignedLink => translated!("link-will-be-unsigned"),
        Warning::UnprovenCard { repository } => translated!("own-card-unproven", repository = repository),
        Warning::Postponed { repository } => translated!("postponed", repository = repository),
    }
}

pub fn problem(problem: &Problem) -> Option<String> {
    match problem {
        Problem::Unlisted => translated!("problem-unlisted"),
        Problem::BadName => translated!("problem-bad-name"),
        Problem::BadContent => translated!("problem-bad-content"),
        Problem::UnknownCommit => translated!("problem-unknown-commit"),
        Problem::Forged { author, committer } => {
            translated!("problem-forged", author = author, committer = committer)
        }
        Problem::Unsigned { detail } => translated!("problem-unsigned", detail = detail),
        Problem::Unverifiable => translated!("problem-unverifiable"),
        Problem::NotForYou => translated!("problem-not-for-you"),
        Problem::Restored => translated!("problem-restored"),
        Problem::Expired { days } => translated!("problem-expired", days = days),
        Problem::Postdated => translated!("problem-postdated"),
        Problem::TooLarge => translated!("problem-too-large", most = MAX_MESSAGE_BYTES >> 20),
        Problem::Damaged { flaw } => translated!("tampered", detail = describe(flaw)),
        Problem::Unchecked => translated!("problem-unchecked"),
        Problem::Outage { detail } => translated!("problem-outage", detail = detail),
        Problem::NoToken => translated!("problem-no-token"),
        Problem::Gone => translated!("problem-gone"),
        Problem::Unfetched { miss } => translated!("problem-unfetched", detail = describe(miss)),
        Problem::NewerFormat => translated!("newer-bundle"),
        Problem::Unopened { detail } => translated!("problem-unopened", detail = detail),
    }
}

pub fn miss(miss: &Miss) -> Option<String> {
    match miss {
        Miss::NoSession => translated!("miss-no-session"),
        Miss::TooLarge(most) => translated!("miss-too-large", most = most >> 20),
        Miss::Redirect(origin) => translated!("miss-redirect", origin = origin),
        Miss::TooManyRedirects => translated!("miss-redirects"),
        Miss::Failed(_) => None,
    }
}

pub fn fault(fault: &Fault) -> Option<String> {
    match fault {
        Fault::Usage => translated!("fault-usage"),
        Fault::BadRepository => translated!("fault-repository"),
        Fault::BadFolder => translated!("fault-folder"),
        Fault::BadClone => translated!("fault-clone"),
        Fault::NoClone => translated!("fault-no-clone"),
        Fault::BadOrigin => translated!("fault-origin"),
        Fault::OtherOrigin => translated!("fault-other-origin"),
        Fault::OtherOwner => translated!("fault-other-owner"),
        Fault::NoTrust => translated!("fault-no-trust"),
        Fault::EmptyTrust => translated!("fault-empty-trust"),
        Fault::Trust(cause) | Fault::Identity(cause) | Fault::Git(cause) => error(cause),
    }
}
