//! The few calls of GitHub's API that an inbox needs.

mod answer;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use baton_session::text::one_line;
use baton_state::{Env, Settings};
use serde_json::{Value, json};
use ureq::http::{Method, Request};
use url::Url;

use crate::names::{Login, Slug};
use crate::{Error, http};

pub use answer::{ApiResponse, Authorship, GitHubUser, RepositoryFacts};

const DOTCOM_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
const TIMEOUT: Duration = Duration::from_secs(30);
/// A renamed repository answers with one.
const REDIRECTS: u32 = 3;
/// The answer about a commit holds its patches.
const MAX_BYTES: u64 = 32 << 20;

pub(crate) struct GitHub {
    agent: ureq::Agent,
    api: String,
    /// Where its repositories are.
    site: Url,
    token: Option<String>,
    me: OnceCell<Login>,
    commits: RefCell<HashMap<String, Option<Authorship>>>,
    /// After one, nothing more is asked.
    outage: OnceCell<String>,
}

impl GitHub {
    pub fn new(env: &Env, settings: &Settings) -> Result<Self, Error> {
        let api = http::setting("github.api_url", settings.github_api_url())?;
        let origin = api.origin().ascii_serialization().replacen("://api.", "://", 1);
        let site = http::setting("github.api_url", &origin)?;
        // A program on this machine may stand for either, and an Enterprise server's API has a path.
        let is_dotcom =
            api.host_str() == Some("api.github.com") || (api.scheme() == "http" && api.path() == "/");
        let names = if is_dotcom { DOTCOM_TOKENS } else { ENTERPRISE_TOKENS };
        let given = names.iter().find_map(|name| env.var(name)).map(str::to_owned);
        let token = given.or_else(|| token_of_gh(env, site.host_str()?));
        Ok(Self {
            agent: http::agent(env, &api, TIMEOUT, REDIRECTS)?,
            api: api.as_str().trim_end_matches('/').to_owned(),
            site,
            token: token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty()),
            me: OnceCell::new(),
            commits: RefCell::default(),
            outage: OnceCell::new(),
        })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn me(&self) -> Result<&Login, Error> {
        if let Some(me) = self.me.get() {
            return Ok(me);
        }
        self.token.as_ref().ok_or(Error::NoToken)?;
        let user = self.require(Method::GET, "/user", None)?;
        let login = Login::parse(user["login"].as_str().unwrap_or_default())?;
        Ok(self.me.get_or_init(|| login))
    }

    pub fn profile(&self, login: &Login) -> Result<GitHubUser, Error> {
        let user = self.get(&format!("/users/{login}"))?.ok_or(Error::NoUser { login: login.to_string() })?;
        Ok(GitHubUser::parse(login, &user))
    }

    /// Those for signing first.
    pub fn ssh_keys(&self, login: &Login) -> Result<Vec<String>, Error> {
        let mut keys = Vec::new();
        for kind in ["ssh_signing_keys", "keys"] {
            let list = self.get(&format!("/users/{login}/{kind}?per_page=100"))?.unwrap_or_default();
            keys.extend(
                list.as_array().into_iter().flatten().filter_map(|key| key["key"].as_str()).map(Into::into),
            );
        }
        Ok(keys)
    }

    /// `None` also for a private one that the user may not see.
    pub fn repository(&self, slug: &Slug) -> Result<Option<RepositoryFacts>, Error> {
        Ok(self.get(&format!("/repos/{slug}"))?.map(|json| self.facts(slug, &json)))
    }

    pub fn may_write(&self, slug: &Slug) -> Result<bool, Error> {
        match self.get(&format!("/repos/{slug}/collaborators/{}/permission", self.me()?)) {
            // Only those who may write may ask.
            Err(Error::Denied { .. }) => Ok(false),
            answer => {
                Ok(matches!(answer?.unwrap_or_default()["permission"].as_str(), Some("admin" | "write")))
            }
        }
    }

    /// `None` if GitHub does not have the commit. Each is asked about once.
    pub fn authorship(&self, slug: &Slug, commit: &str) -> Result<Option<Authorship>, Error> {
        let path = format!("/repos/{slug}/commits/{commit}");
        if let Some(known) = self.commits.borrow().get(&path) {
            return Ok(known.clone());
        }
        let authorship = self.get(&path)?.map(|json| Authorship::parse(commit, &json)).transpose()?;
        self.commits.borrow_mut().insert(path, authorship.clone());
        Ok(authorship)
    }

    pub fn create(&self, slug: &Slug, is_private: bool, description: &str) -> Result<RepositoryFacts, Error> {
        let (owner, name) = slug.parts();
        let path =
            if owner == self.me()?.as_str() { "/user/repos".into() } else { format!("/orgs/{owner}/repos") };
        let body = json!({ "name": name, "private": is_private, "description": description });
        Ok(self.facts(slug, &self.require(Method::POST, &path, Some(body))?))
    }

    pub fn describe(&self, slug: &Slug, description: &str) -> Result<(), Error> {
        self.require(Method::PATCH, &format!("/repos/{slug}"), Some(json!({ "description": description })))
            .map(drop)
    }

    pub fn invite(&self, slug: &Slug, login: &Login) -> Result<(), Error> {
        let path = format!("/repos/{slug}/collaborators/{login}");
        self.require(Method::PUT, &path, Some(json!({ "permission": "push" }))).map(drop)
    }

    /// The header that gives git the token, if `url` is on the API's own host.
    pub fn git_header(&self, url: &str) -> Option<String> {
        Url::parse(url).ok().filter(|url| url.scheme() == "https" && url.host() == self.site.host())?;
        let credentials = BASE64_STANDARD.encode(format!("x-access-token:{}", self.token.as_ref()?));
        Some(format!("Authorization: Basic {credentials}"))
    }

    fn facts(&self, slug: &Slug, json: &Value) -> RepositoryFacts {
        RepositoryFacts::parse(json, &format!("{}{slug}.git", self.site))
    }

    fn get(&self, path: &str) -> Result<Option<Value>, Error> {
        self.call(Method::GET, path, None)?.found()
    }

    fn require(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, Error> {
        self.call(method, path, body)?.accepted()
    }

    /// Whatever says nothing about the request itself is [`Error::Unavailable`].
    fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<ApiResponse, Error> {
        let answer = self.outage.get().cloned().map_or_else(|| self.exchange(method, path, body), Err);
        answer.map_err(|detail| Error::Unavailable { detail: self.outage.get_or_init(|| detail).clone() })
    }

    fn exchange(&self, method: Method, path: &str, body: Option<Value>) -> Result<ApiResponse, String> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.api));
        request = request.header("Accept", "application/vnd.github+json");
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let send = || match body {
            Some(body) => {
                self.agent.run(request.header("Content-Type", "application/json").body(body.to_string())?)
            }
            None => self.agent.run(request.body(())?),
        };
        let route =
            self.agent.config().proxy().map(|it| format!("through the proxy {}:{}: ", it.host(), it.port()));
        let failed =
            |error: ureq::Error| one_line(&format!("{}{error}", route.as_deref().unwrap_or_default()), 200);
        let (head, body) = send().map_err(failed)?.into_parts();
        let bytes = body.into_with_config().limit(MAX_BYTES).read_to_vec().map_err(failed)?;
        tracing::debug!(path, status = head.status.as_u16(), "GitHub answered");
        let is_limited = head.headers.contains_key("retry-after")
            || head.headers.get("x-ratelimit-remaining").is_some_and(|left| left == "0");
        ApiResponse::new(head.status.as_u16(), is_limited, &bytes)
    }
}

/// Without those variables, gh gives only the token that it has for this host.
fn token_of_gh(env: &Env, host: &str) -> Option<String> {
    let mut gh = env.command("gh");
    DOTCOM_TOKENS.iter().for_each(|name| _ = gh.env_remove(name));
    let output = gh.args(["auth", "token", "--hostname", host]).stdin(Stdio::null()).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}
