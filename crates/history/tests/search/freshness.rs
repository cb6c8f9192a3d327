use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use baton_history::{Catalog, Filter, Index};
use baton_session::text::hash;
use baton_testkit::OPENCODE_DB;

use crate::home::{Home, ids, lines, request};

#[test]
fn only_what_changed_is_read() {
    let home = Home::new();
    let mut log = home.session("a", 1);
    log.prompt("first");
    home.session("b", 1).prompt("second");
    home.session("unknown", 1).append("{\"some\":\"thing\"}\n");
    assert_eq!((home.update().read, home.update().read), (3, 0));
    log.reply("third");
    let report = home.update();
    assert_eq!((report.seen, report.indexed, report.read, report.skipped.len()), (3, 2, 1, 1));
}

#[test]
fn appends_rewinds_and_titles_are_followed() {
    let home = Home::new();
    let mut log = home.session("a", 1);
    log.prompt("start").reply("fine").prompt("wrong turn").reply("lost").title("Alpha");
    assert_eq!((home.ids("wrong").len(), home.ids("alpha").len()), (1, 1));

    log.parent = Some(2);
    log.prompt("right turn").title("Beta");
    assert_eq!(lines(&home.search(&request("turn"))), ["a 3 prompt: right turn"]);
    assert_eq!((home.ids("alpha").len(), home.ids("beta").len()), (0, 1));

    log.parent = Some(4);
    log.prompt("back again");
    // Going back and forth is what two windows do, so the other branch can still be found.
    let found = home.search(&request("turn"));
    assert_eq!(lines(&found), ["a 1 prompt: right turn", "a 3 prompt: wrong turn"]);
    assert_eq!(found.hits[0].matches.iter().map(|it| it.off_branch).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_line_that_is_still_being_written_is_found_once_it_is_whole() {
    let home = Home::new();
    let mut log = home.session("a", 1);
    log.prompt("go").append(r#"{"type":"assistant","uuid":"x","message":{"content":"hal"#);
    assert_eq!(home.ids("half"), [""; 0]);
    log.append("f done\"}}\n");
    assert_eq!(home.ids("half"), ["a"]);
}

#[test]
fn rewritten_and_deleted_files_are_noticed() {
    let home = Home::new();
    let path = home.session("a", 1).prompt("apple").path.clone();
    assert_eq!(home.ids("apple"), ["a"]);

    let modified = path.metadata().unwrap().modified().unwrap();
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("apple", "lemon")).unwrap();
    baton_os::fs::set_modified(&path, modified).unwrap();
    assert_eq!((home.ids("apple").len(), home.ids("lemon").len()), (0, 1));

    fs::remove_file(&path).unwrap();
    assert_eq!(home.ids("lemon"), [""; 0]);
    home.session("a", 1).prompt("melon");
    assert_eq!((home.ids("lemon").len(), home.ids("melon").len()), (0, 1));
}

/// A folder is remembered only once its times have settled. Returns the cache's file and what it holds.
fn wait_until_remembered(home: &Home, name: &str) -> (PathBuf, Vec<u8>) {
    let try_once = |_| {
        std::thread::sleep(Duration::from_millis(20));
        home.update();
        let cache =
            home.index_files().into_iter().find(|file| file.to_string_lossy().ends_with("folders"))?;
        let saved = fs::read(&cache).unwrap();
        String::from_utf8_lossy(&saved).contains(name).then_some((cache, saved))
    };
    (0..500).find_map(try_once).unwrap()
}

#[test]
fn remembered_folders_hide_no_change() {
    const CHECKSUM_BYTES: usize = 8;
    let home = Home::new();
    let mut log = home.session("a", 1);
    log.prompt("kiln");
    let (cache, saved) = wait_until_remembered(&home, "a.jsonl");

    // With another name in the cache the session is not found, so it is the cache that lists the folder.
    let mut altered = saved[CHECKSUM_BYTES..].to_vec();
    let at = altered.windows(7).position(|name| name == b"a.jsonl").unwrap();
    altered[at] = b'x';
    fs::write(&cache, [&hash(&altered).to_le_bytes(), &altered[..]].concat()).unwrap();
    assert!(home.catalog().list(&Filter::default(), None).is_empty());
    fs::write(&cache, saved).unwrap();

    log.prompt("glaze");
    assert_eq!(home.ids("glaze"), ["a"]);
    fs::rename(&log.path, log.path.with_file_name("b.jsonl")).unwrap();
    assert_eq!(home.ids("glaze"), ["b"]);
}

#[test]
fn rows_that_change_in_place_are_followed() {
    let home = Home::with_fixtures();
    assert_eq!(home.ids("zanzibar"), [""; 0]);
    let database = rusqlite::Connection::open(home.env.home().join(OPENCODE_DB)).unwrap();
    let change = "UPDATE part SET data = json_set(data, '$.text', 'zanzibar') WHERE data ->> 'type' = 'text';
                  UPDATE session SET time_updated = time_updated + 1";
    database.execute_batch(change).unwrap();
    let found = lines(&home.search(&request("zanzibar")));
    assert!(!found.is_empty());
    assert_eq!(found, lines(&home.scan(&request("zanzibar"))));
}

#[test]
fn an_answer_from_an_index_that_is_behind_says_so() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln");
    home.update();
    home.session("b", 2).prompt("kiln two");
    let results = Index::new(&home.env).search_as_it_is(&home.catalog(), &request("kiln"));
    assert_eq!((ids(&results), results.unindexed), (vec!["a".to_owned()], 1));
}

#[test]
fn many_small_updates_leave_a_small_index() {
    let home = Home::new();
    let mut log = home.session("a", 1);
    for number in 0..100 {
        log.prompt(&format!("word{number}x"));
        home.update();
    }
    let database = rusqlite::Connection::open(home.database()).unwrap();
    let parts: i64 = database.query_row("SELECT count(*) FROM parts", [], |row| row.get(0)).unwrap();
    assert!(parts < 40, "{parts}");
    for number in [0, 7, 50, 99] {
        let found = lines(&home.search(&request(&format!("word{number}x"))));
        assert_eq!(found, [format!("a {} prompt: word{number}x", number + 1)]);
    }
}

#[test]
fn a_purge_leaves_no_word_of_a_session_that_is_gone() {
    let home = Home::new();
    let mut kept = home.session("kept", 1);
    for _ in 0..9 {
        kept.prompt("apple");
    }
    let path = home.session("gone", 1).prompt("zanzibar").path.clone();
    let holds_it = || {
        let bytes: Vec<u8> = home.index_files().iter().flat_map(|file| fs::read(file).unwrap()).collect();
        bytes.windows(8).any(|window| window == b"zanzibar")
    };
    home.update();
    assert!(holds_it());
    fs::remove_file(path).unwrap();
    Index::new(&home.env).purge(&home.catalog(), &mut |_| {}).unwrap();
    assert!(!holds_it());
    assert_eq!((home.update().read, home.ids("apple")), (0, vec!["kept".to_owned()]));
}

#[test]
fn another_accounts_sessions_stay_indexed_until_they_are_deleted() {
    let home = Home::new();
    let path = home.session("a", 1).prompt("zanzibar").path.clone();
    home.update();
    let other =
        home.env.clone().with_var("CLAUDE_CONFIG_DIR", home.env.home().join("work").to_str().unwrap());
    let search_there =
        || Index::new(&other).search(&Catalog::discover(&other, &[]), &request("zanzibar"), &mut |_| {});
    assert!(search_there().hits.is_empty());
    assert_eq!((home.update().read, home.ids("zanzibar")), (0, vec!["a".to_owned()]));

    fs::remove_file(path).unwrap();
    search_there();
    let bytes: Vec<u8> = home.index_files().iter().flat_map(|file| fs::read(file).unwrap()).collect();
    assert!(!bytes.windows(8).any(|window| window == b"zanzibar"));
}
