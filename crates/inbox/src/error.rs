use std::path::PathBuf;

use baton_os::FileError;

use crate::{ItemState, MAX_MESSAGE_BYTES, Problem};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{key} is {value:?}, but must be {expected}")]
    BadSetting { key: &'static str, value: String, expected: &'static str },
    #[error("{} is not valid JSON: {detail}", path.display())]
    OldSyntax { path: PathBuf, detail: String },
    #[error("{} has a wrong value: {detail}", path.display())]
    OldValue { path: PathBuf, detail: String },
    #[error("{name:?} is not a GitHub login")]
    BadLogin { name: String },
    #[error("{name:?} is not a name that an inbox can have")]
    BadName { name: String },

    #[error("there is no GitHub token")]
    NoToken,
    #[error("GitHub refused the request: {detail}")]
    Denied { detail: String },
    /// An outage or a rate limit.
    #[error("GitHub is not available: {detail}")]
    Unavailable { detail: String },
    #[error("GitHub has no user {login}")]
    NoUser { login: String },

    #[error("you have no inbox yet")]
    NoOwnInbox,
    #[error("{name} has no inbox that you can see; baton looked for {tried}")]
    NoInbox { name: String, tried: String },
    #[error("you may not write to {repository}")]
    NoAccess { repository: String },
    #[error("cannot use {repository}: {detail}")]
    Git { repository: String, detail: String },
    #[error("{repository} is not on GitHub, and invitations and share links work only there")]
    NeedsGitHub { repository: String },

    #[error("{login} has published neither a card nor an SSH key that baton can use")]
    NoKeys { login: String },
    #[error("{repository} holds a card for {login}, but nothing shows that they put it there")]
    UnprovenCard { login: String, repository: String },
    #[error("the card in {repository} has a newer format than this baton knows")]
    NewerCard { repository: String },
    #[error("the inbox of {name} in {repository} has the card of another key, {fingerprint}")]
    AnothersCard { name: String, repository: String, fingerprint: String },
    #[error("the keys of {name} have changed: you pinned {pinned}, and they now publish {published}")]
    KeyChanged { name: String, login: Option<String>, pinned: String, published: String },

    #[error("{url:?} is not a share link of an allowed origin")]
    BadLink { url: String },
    #[error("this was sent to you by someone else, and is not yours to pass on")]
    Forwarding,
    #[error("a share link cannot go to a linked host; send the session itself, or write gh:LOGIN")]
    LinkToHost,
    #[error(
        "this bundle is encrypted to the keys that {name} had when you packed it, and those are not the keys of {to}"
    )]
    PackedForAnother { name: String, to: String },
    #[error("the bundle is larger than the {} MiB that an inbox takes", MAX_MESSAGE_BYTES >> 20)]
    TooLarge,
    #[error("cannot sign the commit: {detail}")]
    CannotSign { detail: String },

    #[error("the bundle is refused: {0}")]
    Refused(Problem),
    #[error("nothing that was received has the id {id:?}")]
    NoItem { id: String },
    #[error("{id:?} matches several received items")]
    AmbiguousItem { id: String },
    #[error("{id} cannot be opened: {problem}")]
    NotReady { id: String, state: ItemState, problem: Problem },

    #[error(transparent)]
    Bundle(#[from] baton_bundle::Error),
    #[error(transparent)]
    Code(#[from] baton_git::Error),
    #[error(transparent)]
    Identity(#[from] baton_identity::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] FileError),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Warning {
    #[error("{repository} is public: anyone can see who writes to whom, and open the share links in it")]
    Public { repository: String },
    #[error(
        "git is not set up to sign commits, and a receiver rejects an unsigned link unless they allow that"
    )]
    UnsignedLink,
    #[error("others cannot pin your card from {repository}, since git is not set up to sign commits")]
    UnprovenCard { repository: String },
    #[error("some messages stay in {repository} for now: too many are new, or too much here is unaccepted")]
    Postponed { repository: String },
}
