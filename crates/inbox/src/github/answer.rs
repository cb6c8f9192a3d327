//! What GitHub's answers mean. Nothing here asks for one.

use baton_session::text::one_line;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;
use crate::names::{Login, is_git_url};

/// One that says something about its request.
pub struct ApiResponse {
    status: u16,
    json: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct GitHubUser {
    pub login: Login,
    pub name: Option<String>,
    pub html_url: Option<String>,
}

#[derive(Clone)]
pub struct RepositoryFacts {
    pub is_public: bool,
    pub description: String,
    pub default_branch: Option<String>,
    pub clone_url: String,
}

/// What GitHub says of a commit. An account is `None` if none has the commit's address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authorship {
    pub author: Option<String>,
    pub committer: Option<String>,
    pub is_verified: bool,
    pub reason: String,
}

impl ApiResponse {
    /// An outage or a rate limit is an error. `is_limited` if the headers say so.
    pub fn new(status: u16, is_limited: bool, body: &[u8]) -> Result<Self, String> {
        let answer = Self { status, json: serde_json::from_slice(body).unwrap_or_default() };
        let is_limited = is_limited
            || answer.json["message"].as_str().is_some_and(|message| message.contains("rate limit"));
        match status {
            408 | 429 | 500.. => Err(answer.explanation()),
            403 if is_limited => Err(answer.explanation()),
            200 if answer.json.is_null() => Err("HTTP 200 without JSON".to_owned()),
            _ => Ok(answer),
        }
    }

    /// `None` if there is no such thing.
    pub fn found(self) -> Result<Option<Value>, Error> {
        if matches!(self.status, 404 | 422) { Ok(None) } else { self.accepted().map(Some) }
    }

    pub(super) fn accepted(self) -> Result<Value, Error> {
        if (200..300).contains(&self.status) {
            Ok(self.json)
        } else {
            Err(Error::Denied { detail: self.explanation() })
        }
    }

    fn explanation(&self) -> String {
        let message = text(&self.json["message"]).map(|message| format!(", {message}"));
        format!("HTTP {}{}", self.status, message.unwrap_or_default())
    }
}

impl GitHubUser {
    pub(crate) fn parse(login: &Login, json: &Value) -> Self {
        Self { login: login.clone(), name: text(&json["name"]), html_url: text(&json["html_url"]) }
    }
}

impl RepositoryFacts {
    /// `usual_url` stands in for an address that git must not be given.
    pub fn parse(json: &Value, usual_url: &str) -> Self {
        Self {
            is_public: json["private"] == false,
            description: text(&json["description"]).unwrap_or_default(),
            default_branch: text(&json["default_branch"]),
            clone_url: json["clone_url"]
                .as_str()
                .filter(|url| is_git_url(url))
                .unwrap_or(usual_url)
                .to_owned(),
        }
    }
}

impl Authorship {
    pub fn parse(commit: &str, json: &Value) -> Result<Self, Error> {
        let verification = &json["commit"]["verification"];
        let reason = text(&verification["reason"]).unwrap_or_default();
        if !json["commit"].is_object() || reason.starts_with("gpgverify_") {
            return Err(Error::Unavailable { detail: format!("no verdict on {commit:.12} {reason}") });
        }
        let (author, committer) = (text(&json["author"]["login"]), text(&json["committer"]["login"]));
        Ok(Self { author, committer, is_verified: verification["verified"] == true, reason })
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(|text| one_line(text, 400))
}
