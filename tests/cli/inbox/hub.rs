//! A stand-in for GitHub: a mock of its API, and `git http-backend` over HTTPS. The token of an account is
//! `token-LOGIN`, and its address `LOGIN@example.com`.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::server::{Request, Response, serve};

/// With this at its end, a token cannot push to another person's repository.
pub const FINE_GRAINED: &str = ".fine";

pub struct Hub {
    _dir: TempDir,
    site: Arc<Site>,
}

pub struct Site {
    pub root: PathBuf,
    /// `127.0.0.1:PORT`
    pub address: String,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub repositories: HashMap<String, Repository>,
    /// Each account's SSH keys.
    pub keys: HashMap<String, Vec<String>>,
    /// The answer to any request whose path holds the text.
    pub canned: HashMap<String, Response>,
    /// `METHOD PATH as LOGIN`, of every request.
    pub log: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Repository {
    pub is_public: bool,
    pub description: String,
    pub writers: Vec<String>,
}

impl Hub {
    pub fn start() -> Self {
        let (dir, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
        let (root, address) = (dir.path().to_owned(), listener.local_addr().unwrap().to_string());
        let site = Arc::new(Site { root, address, state: Mutex::default() });
        let served = site.clone();
        let certificate = serve(listener, Arc::new(move |request| served.answer(request)));
        std::fs::write(site.root.join("certificate.pem"), certificate).unwrap();
        Self { _dir: dir, site }
    }
}

impl std::ops::Deref for Hub {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl Site {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn create(&self, slug: &str, writers: &[&str]) {
        assert!(self.git(&["init", "-q", "--bare", "-b", "main", &format!("{slug}.git")]).is_some());
        let writers = writers.iter().map(ToString::to_string).collect();
        self.state().repositories.insert(slug.into(), Repository { writers, ..Repository::default() });
    }

    pub fn can(&self, path: &str, response: Response) {
        self.state().canned.insert(path.into(), response);
    }

    pub fn uncan(&self, path: &str) {
        self.state().canned.remove(path).unwrap();
    }

    /// How many lines of the log hold `text`.
    pub fn requests(&self, text: &str) -> usize {
        self.state().log.iter().filter(|line| line.contains(text)).count()
    }

    /// What git prints in a repository, or `None` if it fails.
    pub fn git_in(&self, slug: &str, line: &str) -> Option<String> {
        self.git(&[vec!["-C", &format!("{slug}.git")], line.split(' ').collect()].concat())
    }

    fn git(&self, arguments: &[&str]) -> Option<String> {
        let output = self.command().args(arguments).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        git.current_dir(&self.root);
        git
    }

    fn answer(&self, request: &Request) -> Response {
        let given = request.headers.get("authorization").map_or("", String::as_str);
        let basic = given.strip_prefix("Basic ").map(|text| BASE64_STANDARD.decode(text).unwrap());
        let given = basic.map_or(given.to_owned(), |bytes| String::from_utf8(bytes).unwrap());
        let token = given.split_once("token-").map_or("", |(_, login)| login);
        let (user, is_fine_grained) = (token.trim_end_matches(FINE_GRAINED), token.ends_with(FINE_GRAINED));
        let mut state = self.state();
        state.log.push(format!("{} {} as {user}", request.method, request.path));
        if let Some((_, canned)) = state.canned.iter().find(|(part, _)| request.path.contains(*part)) {
            return canned.clone();
        }
        drop(state);
        match (request.path.strip_prefix("/api/v3/"), request.path[1..].split_once(".git/")) {
            (Some(path), _) => self.api(request, &path.split('/').collect::<Vec<_>>(), user),
            (None, Some(_)) if user.is_empty() => Response::new(401, "").with("WWW-Authenticate: Basic"),
            (None, Some((slug, _))) => {
                let is_push = format!("{}{}", request.path, request.query).contains("receive-pack");
                let is_barred = is_fine_grained && !slug.starts_with(&format!("{user}/"));
                match self.visible(slug, user) {
                    None => refusal(404, "Not Found"),
                    Some(it) if is_push && (is_barred || !it.is_written_by(user)) => refusal(403, "Denied"),
                    Some(_) => self.backend(request, user),
                }
            }
            (None, None) => refusal(404, "Not Found"),
        }
    }

    fn visible(&self, slug: &str, user: &str) -> Option<Repository> {
        self.state().repositories.get(slug).filter(|it| it.is_public || it.is_written_by(user)).cloned()
    }

    fn api(&self, request: &Request, path: &[&str], user: &str) -> Response {
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let description = body["description"].as_str().unwrap_or_default().to_owned();
        let found = |json: Value| Response::new(200, json);
        match (request.method.as_str(), path) {
            (_, ["user", ..]) if user.is_empty() => refusal(401, "Bad credentials"),
            ("GET", ["user"]) => found(json!({ "login": user })),
            ("GET", ["users", "nobody", ..]) => refusal(404, "Not Found"),
            ("GET", ["users", login]) => found(json!({
                "login": login, "name": format!("Dr {login}"), "html_url": format!("https://hub.example/{login}"),
            })),
            ("GET", ["users", login, "keys" | "ssh_signing_keys"]) => {
                let keys = self.state().keys.get(*login).cloned().unwrap_or_default();
                found(keys.iter().map(|key| json!({ "key": key })).collect())
            }
            ("POST", ["user", "repos"] | ["orgs", _, "repos"]) => {
                let owner = if path[0] == "orgs" { path[1] } else { user };
                let slug = format!("{owner}/{}", body["name"].as_str().unwrap());
                self.create(&slug, &[]);
                let (is_public, writers) = (body["private"] != true, vec![user.to_owned()]);
                self.state()
                    .repositories
                    .insert(slug.clone(), Repository { is_public, description, writers });
                Response::new(201, self.facts(&slug))
            }
            (method, ["repos", owner, name, rest @ ..]) => {
                let slug = format!("{owner}/{name}");
                let Some(mut repository) = self.visible(&slug, user) else {
                    return refusal(404, "Not Found");
                };
                match (method, rest) {
                    ("GET", []) => return found(self.facts(&slug)),
                    ("GET", ["commits", id]) => return self.commit(&slug, id),
                    _ if !repository.is_written_by(user) => return refusal(403, "Must have push access"),
                    ("GET", ["collaborators", _, "permission"]) => {
                        return found(json!({ "permission": "write" }));
                    }
                    ("PUT", ["collaborators", login]) => repository.writers.push(login.to_string()),
                    ("PATCH", []) => repository.description = description,
                    _ => return refusal(404, "Not Found"),
                }
                self.state().repositories.insert(slug, repository);
                found(json!({}))
            }
            _ => refusal(404, "Not Found"),
        }
    }

    fn facts(&self, slug: &str) -> Value {
        let Repository { is_public, description, .. } = self.state().repositories[slug].clone();
        let url = format!("https://{}/{slug}.git", self.address);
        json!({ "private": !is_public, "description": description, "default_branch": "main", "clone_url": url })
    }

    /// Accounts are matched by address, and a signature is checked against the committer.
    fn commit(&self, slug: &str, id: &str) -> Response {
        let Some(text) = self.git_in(slug, &format!("cat-file commit {id}")) else {
            return refusal(422, "No commit found");
        };
        let account = |role: &str| {
            let line = text.lines().find(|line| line.starts_with(role))?;
            Some(line.split_once('<')?.1.split_once("@example.com>")?.0)
        };
        let reason = match text.lines().find_map(|line| line.strip_prefix(" key of ")) {
            None => "unsigned",
            key if key == account("committer") => "valid",
            Some(_) => "unknown_key",
        };
        let [author, committer] =
            ["author", "committer"].map(|role| account(role).map(|login| json!({ "login": login })));
        let commit = json!({ "verification": { "verified": reason == "valid", "reason": reason } });
        Response::new(200, json!({ "author": author, "committer": committer, "commit": commit }))
    }

    fn backend(&self, request: &Request, user: &str) -> Response {
        let header = |name: &str| request.headers.get(name).map_or("", String::as_str);
        let mut body = tempfile::tempfile().unwrap();
        body.write_all(&request.body).and_then(|()| body.rewind()).unwrap();
        let mut git = self.command();
        git.arg("http-backend").env("GIT_PROJECT_ROOT", &self.root).stdin(body).envs([
            ("CONTENT_TYPE", header("content-type")),
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("GIT_PROTOCOL", header("git-protocol")),
            ("HTTP_CONTENT_ENCODING", header("content-encoding")),
            ("PATH_INFO", &request.path),
            ("QUERY_STRING", &request.query),
            ("REMOTE_USER", user),
            ("REQUEST_METHOD", &request.method),
        ]);
        let output = git.output().unwrap().stdout;
        let (head, body) = output.split_at(output.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
        let headers = String::from_utf8_lossy(head).trim().lines().map(str::to_owned).collect();
        Response { status: 200, headers, body: body.to_vec() }
    }
}

impl Repository {
    fn is_written_by(&self, user: &str) -> bool {
        self.writers.iter().any(|writer| writer == user)
    }
}

pub fn refusal(status: u16, message: &str) -> Response {
    Response::new(status, json!({ "message": message }))
}
