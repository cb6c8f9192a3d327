//! Every name that goes into a URL, a path or a command is checked here first.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;

pub(crate) const LINK_ENDING: &str = ".txt";
pub(crate) const BUNDLE_ENDING: &str = ".baton";
const TIME: &str = "%Y-%m-%dT%H-%M-%SZ";
const FROM: &str = "--from-";
const MAX_LOGIN_BYTES: usize = 39;
const MAX_REPOSITORY_BYTES: usize = 100;

/// A GitHub login, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Login(String);

/// `OWNER/REPO` on GitHub, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slug(String);

/// What a message's file name claims.
pub struct MessageName {
    pub sent_at: Timestamp,
    pub sender: String,
}

impl Login {
    /// Enterprise accounts that a company manages end in `_` and its short code.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let is_valid = text.len() <= MAX_LOGIN_BYTES && text.splitn(2, '_').all(is_hyphenated);
        is_valid.then(|| Self(text.to_ascii_lowercase())).ok_or_else(|| Error::BadLogin { name: text.into() })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Slug {
    pub fn parse(text: &str) -> Option<Self> {
        let (owner, name) = text.split_once('/')?;
        (Login::parse(owner).is_ok() && is_repository_name(name)).then(|| Self(text.to_ascii_lowercase()))
    }

    /// The last two parts of a git URL, whatever its host.
    pub fn in_url(url: &str) -> Option<Self> {
        let url = url.trim_end_matches('/');
        let mut parts = url.strip_suffix(".git").unwrap_or(url).rsplit(['/', ':']);
        let (name, owner) = (parts.next()?, parts.next()?);
        parts.next().and_then(|_| Self::parse(&format!("{owner}/{name}")))
    }

    pub fn parts(&self) -> (&str, &str) {
        self.0.split_once('/').unwrap_or_default()
    }
}

impl MessageName {
    /// `2026-03-02T09-00-00Z--from-alice.txt`
    pub fn of_link(file: &str) -> Option<Self> {
        Self::parse(file.strip_suffix(LINK_ENDING)?)
            .filter(|name| name.sender.len() <= MAX_LOGIN_BYTES && is_hyphenated(&name.sender))
    }

    /// `2026-03-02T09-00-00Z--from-alice--ID.baton`
    pub fn of_bundle(file: &str) -> Option<Self> {
        let (name, _id) = file.strip_suffix(BUNDLE_ENDING)?.rsplit_once("--")?;
        Self::parse(name).filter(|name| baton_identity::is_name(&name.sender))
    }

    fn parse(text: &str) -> Option<Self> {
        let (time, sender) = text.split_once(FROM)?;
        let sent_at = Offset::UTC.to_timestamp(DateTime::strptime(TIME, time).ok()?).ok()?;
        let is_exact = sent_at.strftime(TIME).to_string() == time;
        is_exact.then(|| Self { sent_at, sender: sender.to_ascii_lowercase() })
    }
}

pub(crate) fn is_repository_name(name: &str) -> bool {
    (1..=MAX_REPOSITORY_BYTES).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        && !matches!(name, "." | "..")
}

/// Whether git would reach it by HTTPS or SSH, and take no part of it for an option.
pub fn is_git_url(url: &str) -> bool {
    let is_plain = !url.contains(|c: char| c.is_whitespace() || c.is_control());
    let authority = match url.split_once("://") {
        Some(("https" | "ssh", rest)) => rest.split('/').next(),
        Some(_) => None,
        None => url.split_once(':').filter(|(_, path)| !path.starts_with([':', '-'])).map(|(host, _)| host),
    };
    let is_name = |part: &str| !part.is_empty() && !part.starts_with('-') && !part.contains('/');
    is_plain && authority.is_some_and(|authority| authority.split('@').all(is_name))
}

/// Whether it is a repository on a disk or a network share.
pub(crate) fn is_folder(url: &str) -> bool {
    std::path::Path::new(url).is_absolute()
}

/// 16 hex digits that stand for `parts`.
pub(crate) fn digest(parts: &[&[u8]]) -> String {
    let hasher = parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part).chain_update([0]));
    hex::encode(&hasher.finalize()[..8])
}

/// GitHub once allowed a login to end in a dash or to double one, and those accounts still exist.
fn is_hyphenated(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

impl fmt::Display for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The start of a file name.
impl fmt::Display for MessageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{FROM}{}", self.sent_at.strftime(TIME), self.sender)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_has_a_real_time_and_a_login() {
        let name = MessageName::of_link("2026-03-02T09-00-00Z--from-Al-ice.txt").unwrap();
        assert_eq!(name.to_string(), "2026-03-02T09-00-00Z--from-al-ice");
        for time in
            ["2026-02-30T09-00-00Z", "2026-3-2T09-00-00Z", "2026-03-02T09-00-60Z", "a/2026-03-02T09-00-00Z"]
        {
            assert!(MessageName::of_link(&format!("{time}--from-alice.txt")).is_none(), "{time}");
        }
        for old in ["a-", "a--b"] {
            let name = MessageName::of_link(&format!("2026-03-02T09-00-00Z--from-{old}.txt")).unwrap();
            assert_eq!(name.sender, Login::parse(old).unwrap().as_str());
        }
        for login in ["", "-a", "a_b", "a b", "$(id)", "é", &"a".repeat(40)] {
            assert!(
                MessageName::of_link(&format!("2026-03-02T09-00-00Z--from-{login}.txt")).is_none(),
                "{login}"
            );
        }
    }

    #[test]
    fn only_https_and_ssh_addresses_reach_git() {
        for url in ["https://git.example/a/b.git", "ssh://git@git.example:22/a", "git@git.example:a/b.git"] {
            assert!(is_git_url(url), "{url}");
        }
        let others = [
            "http://a/b",
            "file:///a",
            "/a/b",
            "./a:b",
            "ext::sh",
            "-oX=y:a",
            "ssh://-oX/a",
            "a@-b:c",
            "a:-b",
        ];
        for url in others {
            assert!(!is_git_url(url), "{url}");
        }
    }

    #[test]
    fn an_origin_is_known_by_its_owner_and_name() {
        for url in ["https://github.com/Bob/Inbox.git", "git@github.com:bob/inbox", "ssh://h:22/bob/inbox/"] {
            assert_eq!(Slug::in_url(url), Slug::parse("bob/inbox"), "{url}");
        }
        assert_eq!((Slug::in_url("inbox"), Slug::parse("bob/.."), Slug::parse("a/b/c")), (None, None, None));
    }
}
