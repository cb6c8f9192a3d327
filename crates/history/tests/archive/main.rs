#![allow(clippy::disallowed_types, reason = "the tests check Unix modes")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod copies;
mod damage;
mod format;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use baton_agents::{Source, Transcript};
use baton_history::archive::{self, ArchiveReport, Selection};
use baton_history::{Catalog, Filter};
use baton_session::{Event, EventLoader, Session};
use baton_state::Env;
use serde_json::json;
use tempfile::TempDir;

const ARCHIVE: &str = ".local/share/baton/archive";
/// A Claude Code session that tests write for themselves, and the folder of its copy.
const NOTES: &str = ".claude/projects/-work-kiln/notes.jsonl";
const NOTES_COPY: &str = ".local/share/baton/archive/claude/notes";

struct Home {
    _dir: TempDir,
    env: Env,
}

impl Home {
    fn empty() -> Self {
        let dir = tempfile::tempdir().unwrap();
        Self { env: Env::isolated(dir.path()), _dir: dir }
    }

    fn with_sessions() -> Self {
        let home = Self::empty();
        baton_testkit::install(home.env.home());
        home
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.env.home().join(relative)
    }

    fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), bytes).unwrap();
    }

    fn append(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        fs::File::options()
            .append(true)
            .open(self.path(relative))
            .unwrap()
            .write_all(bytes.as_ref())
            .unwrap();
    }

    fn archive(&self) -> ArchiveReport {
        archive::update(&self.env, &Selection::Matching(Filter::default())).unwrap()
    }

    fn source(&self, reference: &str) -> Source {
        baton_history::resolve(&self.env, reference).unwrap()
    }

    fn remove_agents(&self) {
        let folders =
            [".claude", ".codex", ".gemini", ".pi", ".local/share/opencode"].map(|name| self.path(name));
        folders
            .iter()
            .filter(|folder| folder.exists())
            .for_each(|folder| fs::remove_dir_all(folder).unwrap());
    }

    /// Each session as it is listed and as it is read, but for where it is read from.
    fn everything(&self) -> BTreeMap<String, (Session, Vec<Event>, Vec<String>)> {
        let mut catalog = Catalog::discover(&self.env, &[]);
        let listed = catalog.list(&Filter { subagents: true, ..Filter::default() }, None);
        assert_eq!(catalog.warnings, [""; 0]);
        let read = |each: baton_history::Listed| {
            let session = Session { path: String::new(), archived: false, ..each.summary.session };
            let source = self.source(&session.reference());
            (session.reference(), (session, events(&source), source.open().unwrap().summary.warnings))
        };
        listed.into_iter().map(read).collect()
    }

    /// The files below a folder, with their bytes.
    fn files(&self, relative: &str) -> BTreeMap<String, Vec<u8>> {
        fn walk(path: PathBuf) -> Vec<PathBuf> {
            match fs::read_dir(&path) {
                Ok(entries) => entries.flat_map(|entry| walk(entry.unwrap().path())).collect(),
                Err(_) => vec![path],
            }
        }
        let name = |path: &Path| {
            path.strip_prefix(self.path(relative)).unwrap().to_str().unwrap().replace('\\', "/")
        };
        walk(self.path(relative)).iter().map(|path| (name(path), fs::read(path).unwrap())).collect()
    }
}

fn events(source: &Source) -> Vec<Event> {
    let Transcript { outline, mut bodies, .. } = source.open().unwrap();
    outline.entries.iter().map(|entry| bodies.load(entry).unwrap()).collect()
}

fn texts(source: &Source) -> Vec<String> {
    events(source).iter().map(|event| event.body.text().to_owned()).collect()
}

/// Claude Code's records of prompts that each say their number, with `padding` bytes beside it.
fn prompts(numbers: impl IntoIterator<Item = usize>, padding: usize) -> String {
    let record = |number: usize| {
        let record = json!({
            "type": "user",
            "uuid": format!("u{number}"),
            "parentUuid": number.checked_sub(1).map(|before| format!("u{before}")),
            "cwd": "/work/kiln",
            "timestamp": jiff::Timestamp::from_second(1_772_000_000 + number as i64).unwrap(),
            "message": { "role": "user", "content": number.to_string() },
            "padding": "x".repeat(padding),
        });
        format!("{record}\n")
    };
    numbers.into_iter().map(record).collect()
}

/// Added, updated, unchanged, kept and failed.
fn counts(report: &ArchiveReport) -> [usize; 5] {
    [report.added, report.updated, report.unchanged, report.kept, report.failed]
}
