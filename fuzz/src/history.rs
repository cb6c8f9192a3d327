//! The index's segments, the archive's files, and the cursors that page through history.

use std::fs;
use std::path::PathBuf;

use baton_history::archive::{self, Forgetting, Selection};
use baton_history::shared::{Criteria, Searches, Start, View};
use baton_history::{Catalog, Filter, Index, Query, SearchRequest};
use baton_session::EventLoader;
use baton_session::text::hash;
use baton_state::Env;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::{Home, Target, files, in_repository};

/// So many small segments are merged into one.
const SESSIONS: usize = 8;
const ID: &str = "3f2a9c1e-0000-4000-8000-00000000c1a0";
const ARCHIVE: &str = "archived/.local/share/baton/archive";
const CHECK_DIGITS: usize = 8;

/// The first byte chooses the row of parts that the rest replaces. The index is searched, and then
/// merged without a session that has gone.
pub const SEGMENTS: Target = Target {
    name: "index-segments",
    seeds: |home| {
        let rows = parts(&fresh_index(home).1);
        (0..).zip(rows).map(|(number, (.., data))| [vec![number], data].concat()).collect()
    },
    run: |home, bytes| {
        let Some((number, bytes)) = bytes.split_first() else { return false };
        let (env, database) = fresh_index(home);
        let rows = parts(&database);
        let (id, checksum, old) = &rows[usize::from(*number) % rows.len()];
        let checksum = checksum ^ (hash(old) ^ hash(bytes)).cast_signed();
        database.execute("REPLACE INTO parts VALUES (?, ?, ?)", (id, checksum, bytes)).unwrap();
        drop(database);

        let (index, catalog) = (Index::new(&env), Catalog::discover(&env, &[]));
        let query = Query::words("kiln g 窑");
        let request = SearchRequest { query, limit: 9, ..SearchRequest::default() };
        // An index that is found to be damaged is replaced by an empty one.
        if index.search_as_it_is(&catalog, &request).unindexed > 0 {
            return false;
        }
        index.purge(&catalog, &mut |_| {}).unwrap();
        index.search_as_it_is(&catalog, &request).hits.len() == SESSIONS - 1
    },
};

/// The first byte says what the rest is: a manifest, a log as it is stored, the content of a log's
/// frames, or the register.
pub const COPIES: Target = Target {
    name: "archive-copies",
    seeds: |home| {
        let env = fresh_archive(home);
        archive::update(&env, &Selection::Matching(Filter::default())).unwrap();
        let register = fs::read(home.env.home().join(ARCHIVE).join("register-1")).unwrap();
        let (manifest, log) = (frozen("session.json"), frozen("1.zst"));
        let plain = zstd::decode_all(&log[..]).unwrap();
        let seeds = [&manifest, &log, &plain, &register[size_of::<u64>()..]];
        (0..).zip(seeds).map(|(kind, bytes)| [&[kind], bytes].concat()).collect()
    },
    run: |home, bytes| {
        let Some((kind, bytes)) = bytes.split_first() else { return false };
        let env = fresh_archive(home);
        match kind % 4 {
            0 => write_copy(home, "session.json", bytes),
            1 => write_copy(home, "1.zst", bytes),
            2 => write_in_frames(home, bytes),
            _ => home.write(&format!("{ARCHIVE}/register-1"), &[&hash(bytes).to_le_bytes(), bytes].concat()),
        };
        drop(Forgetting::plan(&env, ID));
        let Ok(Ok(mut copy)) = baton_history::resolve(&env, ID).map(|source| source.open()) else {
            return false;
        };
        copy.outline.entries.iter().all(|entry| copy.bodies.load(entry).is_ok())
    },
};

/// A cursor without its check. One for a search also lacks that search's id, which is new each time.
pub const CURSORS: Target = Target {
    name: "cursors",
    seeds: |home| {
        let session = view(home).session(ID, None).unwrap();
        let cursor = session.page(&Start::Position(1), 2, home.env.now()).unwrap().next_cursor.unwrap();
        crate::seeds(&[&cursor[..cursor.len() - CHECK_DIGITS], "0."])
    },
    run: |home, bytes| {
        let (body, mut view) = (String::from_utf8_lossy(bytes), view(home));
        let checked = |subject: String, body: &str| {
            format!("{body}{:01$x}", hash(format!("{subject} None\n{body}")) as u32, CHECK_DIGITS)
        };
        let start = Start::Cursor(checked(format!("claude:{ID}"), &body));
        let page = view.session(ID, None).unwrap().page(&start, 2, home.env.now());

        let (searches, criteria) = (Searches::default(), Criteria::default());
        let first = view.find(&searches, &criteria, None, 1).unwrap().next_cursor.unwrap();
        let search = first.split_inclusive('.').next().unwrap();
        let cursor = checked(format!("{criteria:?}"), &format!("{search}{body}"));
        view.find(&searches, &criteria, Some(&cursor), 1).is_ok() || page.is_ok()
    },
};

fn view(home: &Home) -> View {
    let variables = [(baton_os::platform::HOME_VARIABLE, home.env.home())];
    View::for_agent(&Env::new(variables, "/work/kiln".into()).unwrap(), &home.settings, &[]).unwrap()
}

/// A home whose index is one segment, and one of whose sessions has gone since. It is built once.
fn fresh_index(home: &Home) -> (Env, Connection) {
    let env = Env::isolated(&home.env.home().join("indexed"));
    let (index, kept) = (Index::new(&env), env.home().join("kept"));
    let database_in = |dir: PathBuf| {
        files(&dir).into_iter().find(|path| path.extension().is_some_and(|ending| ending == "sqlite"))
    };
    if !kept.exists() {
        let write = |number: usize| {
            let message = json!({ "role": "user", "content": format!("kiln{number} setGain 窑炉") });
            let record = json!({ "type": "user", "uuid": "a", "parentUuid": null, "message": message });
            let path = format!("indexed/.claude/projects/-w/{number}.jsonl");
            let path = home.write(&path, format!("{record}\n").as_bytes());
            index.update(&Catalog::discover(&env, &[]), &mut |_| {}).unwrap();
            path
        };
        let sessions: Vec<PathBuf> = (0..SESSIONS).map(write).collect();
        fs::remove_file(&sessions[0]).unwrap();
        fs::rename(env.cache_dir().join("index"), &kept).unwrap();
    }
    index.clear().unwrap();
    let whole = database_in(kept).unwrap();
    let path = format!("indexed/.cache/baton/index/{}", whole.file_name().unwrap().display());
    let database = Connection::open(home.write(&path, &fs::read(whole).unwrap())).unwrap();
    database.execute_batch("PRAGMA synchronous = OFF").unwrap();
    (env, database)
}

/// Each row's id, checksum and data.
fn parts(database: &Connection) -> Vec<(i64, i64, Vec<u8>)> {
    let mut query = database.prepare("SELECT id, checksum, data FROM parts ORDER BY id").unwrap();
    query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
}

/// A home with nothing but an archive of one session, which has a log and spilled output.
fn fresh_archive(home: &Home) -> Env {
    for name in ["session.json", "1.zst", "2.zst"] {
        write_copy(home, name, &frozen(name));
    }
    home.write(&format!("{ARCHIVE}/register-1"), b"");
    Env::isolated(&home.env.home().join("archived"))
}

fn frozen(name: &str) -> Vec<u8> {
    fs::read(in_repository("crates/history/tests/archive/format-1/claude").join(ID).join(name)).unwrap()
}

fn write_copy(home: &Home, name: &str, bytes: &[u8]) -> PathBuf {
    home.write(&format!("{ARCHIVE}/claude/{ID}/{name}"), bytes)
}

/// The frames are small, so that records lie across them.
fn write_in_frames(home: &Home, content: &[u8]) -> PathBuf {
    let (mut stored, mut frames) = (Vec::new(), Vec::new());
    for plain in content.chunks(700) {
        let packed = zstd::bulk::compress(plain, 1).unwrap();
        frames.push([packed.len(), plain.len()]);
        stored.extend(packed);
    }
    let mut manifest: Value = serde_json::from_slice(&frozen("session.json")).unwrap();
    manifest["logs"][0]["frames"] = json!(frames);
    write_copy(home, "session.json", manifest.to_string().as_bytes());
    write_copy(home, "1.zst", &stored)
}
