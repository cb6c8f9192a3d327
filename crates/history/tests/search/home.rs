//! A home in which tests write Claude Code sessions.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use baton_history::shared::{Criteria, View};
use baton_history::{Catalog, Filter, Index, IndexReport, Query, Results, SearchRequest};
use baton_state::{Env, Settings};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Home {
    _dir: TempDir,
    pub env: Env,
}

pub struct Log {
    pub path: PathBuf,
    day: u32,
    records: usize,
    /// The record that the next one follows. Setting it back is a rewind.
    pub parent: Option<usize>,
}

impl Home {
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let env = Env::isolated(dir.path()).with_var("BATON_TEST_NOW", "2026-03-31T00:00:00Z");
        Self { _dir: dir, env }
    }

    pub fn with_fixtures() -> Self {
        let home = Self::new();
        baton_testkit::install(home.env.home());
        home
    }

    /// An empty session, of that day in March.
    pub fn session(&self, id: &str, day: u32) -> Log {
        let path = self.env.home().join(format!(".claude/projects/-w/{id}.jsonl"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        Log { path, day, records: 0, parent: None }
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::discover(&self.env, &[])
    }

    pub fn update(&self) -> IndexReport {
        Index::new(&self.env).update(&self.catalog(), &mut |_| {}).unwrap()
    }

    pub fn search(&self, request: &SearchRequest) -> Results {
        Index::new(&self.env).search(&self.catalog(), request, &mut |_| {})
    }

    /// The same search where no index can be made.
    pub fn scan(&self, request: &SearchRequest) -> Results {
        let env = self.env.clone().with_var("XDG_CACHE_HOME", std::env::current_exe().unwrap());
        let results = Index::new(&env).search(&self.catalog(), request, &mut |_| {});
        assert_eq!(results.unindexed, 0);
        results
    }

    /// The ids of the hits, from the index and with no warning.
    pub fn ids(&self, query: &str) -> Vec<String> {
        let results = self.search(&request(query));
        assert_eq!((&results.warnings, results.unindexed), (&vec![], 0));
        ids(&results)
    }

    pub fn index_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.env.cache_dir().join("index")).unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    pub fn database(&self) -> PathBuf {
        self.index_files()
            .into_iter()
            .find(|path| path.extension().is_some_and(|ending| ending == "sqlite"))
            .unwrap()
    }
}

pub fn view(home: &Home) -> View {
    let config = home.env.config_file();
    fs::create_dir_all(config.parent().unwrap()).unwrap();
    fs::write(config, "security.agent_history = 'all'").unwrap();
    View::for_agent(&home.env, &Settings::resolve(&home.env, &[]).unwrap(), &[]).unwrap()
}

pub fn asking(query: &str) -> Criteria {
    Criteria { query: Some(query.to_owned()), ..Criteria::default() }
}

pub fn request(query: &str) -> SearchRequest {
    let filter = Filter { subagents: true, ..Filter::default() };
    SearchRequest { query: Query::words(query), filter, limit: 100, ..SearchRequest::default() }
}

pub fn ids(results: &Results) -> Vec<String> {
    results.hits.iter().map(|hit| hit.session.id.clone()).collect()
}

/// Each match of each hit, on a line.
pub fn lines(results: &Results) -> Vec<String> {
    let matches = results.hits.iter().flat_map(|hit| hit.matches.iter().map(|each| (&hit.session.id, each)));
    matches
        .map(|(id, each)| format!("{id} {} {}: {}", each.position, each.field.name(), each.snippet.text))
        .collect()
}

impl Log {
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.message("user", json!(text))
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.message("assistant", json!([{ "type": "text", "text": text }]))
    }

    pub fn shell(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({ "command": command }), output, false)
    }

    pub fn write(&mut self, path: &str, is_error: bool) -> &mut Self {
        self.tool("Write", json!({ "file_path": path, "content": "x" }), "done", is_error)
    }

    pub fn title(&mut self, title: &str) -> &mut Self {
        self.append(&format!("{}\n", json!({ "type": "custom-title", "customTitle": title })))
    }

    pub fn append(&mut self, text: &str) -> &mut Self {
        OpenOptions::new().append(true).open(&self.path).unwrap().write_all(text.as_bytes()).unwrap();
        self
    }

    pub fn tool(&mut self, name: &str, input: Value, output: &str, is_error: bool) -> &mut Self {
        let id = format!("call{}", self.records);
        self.message("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]));
        self.message(
            "user",
            json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error }]),
        )
    }

    fn message(&mut self, role: &str, content: Value) -> &mut Self {
        self.records += 1;
        let record = json!({
            "type": role,
            "uuid": format!("r{}", self.records),
            "parentUuid": self.parent.replace(self.records).map(|parent| format!("r{parent}")),
            "cwd": "/w",
            "timestamp": format!("2026-03-{:02}T10:00:00Z", self.day),
            "message": { "role": role, "content": content },
        });
        self.append(&format!("{record}\n"))
    }
}
