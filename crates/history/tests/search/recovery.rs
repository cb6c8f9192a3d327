use std::fs;
use std::time::{Duration, SystemTime};

use baton_history::Index;
use baton_session::text::hash;

use crate::home::{Home, lines, request};

#[test]
fn it_is_for_its_owner_alone() {
    let home = Home::with_fixtures();
    home.update();
    for path in home.index_files().into_iter().chain([home.env.cache_dir()]) {
        assert!(baton_os::fs::is_private(path.as_ref()).unwrap(), "{path:?}");
    }
}

#[test]
fn damage_anywhere_gives_the_same_answer_from_an_index() {
    let home = Home::with_fixtures();
    let answer = || {
        let results = home.search(&request("the"));
        (lines(&results), results.warnings)
    };
    let expected = answer();
    assert!(expected.0.len() > 10);
    let whole = fs::read(home.database()).unwrap();
    let flipped = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x55;
        bytes
    };
    let zeroed = |page: usize| [&whole[..page], &[0; 4096], &whole[page + 4096..]].concat();
    let page_starts = || (0..whole.len()).step_by(4096);
    let damaged = (16..60)
        .chain(page_starts().flat_map(|page| [page + 4, page + 9, page + 4000]))
        .map(flipped)
        .chain(page_starts().map(zeroed))
        .chain([Vec::new(), whole[..whole.len() / 2].to_vec(), b"not a database".repeat(999)]);
    for (case, bytes) in damaged.enumerate() {
        fs::write(home.database(), bytes).unwrap();
        assert_eq!(answer(), expected, "case {case}");
    }
}

#[test]
fn parts_that_pass_their_checksums_and_disagree_are_damage_too() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln").reply("the kiln is hot");
    let expected = lines(&home.search(&request("kiln")));
    let (path, whole) = (home.database(), fs::read(home.database()).unwrap());
    // The manifest, then the segment's terms, locations and traits.
    let huge_run = [&[1, 2, 1, 1, 9, 1, 0, 0][..], &[0xff, 0xff, 0xff, 0xff, 0x0f, 8]].concat();
    for (id, data) in [(0, &huge_run[..]), (1, b"\x03kiln\x01\x7f"), (2, &[0]), (3, &[])] {
        Index::new(&home.env).clear().unwrap();
        fs::write(&path, &whole).unwrap();
        let database = rusqlite::Connection::open(&path).unwrap();
        let old = "SELECT checksum, data FROM parts WHERE id = ?";
        let (sum, old): (i64, Vec<u8>) = database.query_row(old, [id], |row| row.try_into()).unwrap();
        let sum = sum ^ (hash(old) ^ hash(data)).cast_signed();
        database.execute("REPLACE INTO parts VALUES (?, ?, ?)", (id, sum, data)).unwrap();
        drop(database);
        assert_eq!(lines(&home.search(&request("kiln"))), expected, "part {id}");
        assert_ne!(home.database(), path, "part {id}");
    }
}

#[test]
fn where_no_index_can_be_written_it_reads_everything_and_says_so() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln");
    let results = home.scan(&request("kiln"));
    assert_eq!(lines(&results), ["a 1 prompt: kiln"]);
    assert!(results.warnings[0].starts_with("every session was read, because the index cannot be used"));
}

#[test]
fn the_index_of_another_version_stays_while_it_is_in_use() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln");
    let folder = home.env.cache_dir().join("index");
    fs::create_dir_all(&folder).unwrap();
    let files = [("1-a.sqlite", 30), ("1-a.sqlite-wal", 0), ("2-a.sqlite", 30)];
    for (name, days) in files {
        let written_at = SystemTime::now() - Duration::from_hours(24 * days);
        fs::File::create(folder.join(name)).unwrap().set_modified(written_at).unwrap();
    }
    let remaining = || files.map(|(name, _)| folder.join(name).exists());

    assert_eq!(home.ids("kiln"), ["a"]);
    assert_eq!(remaining(), [true, true, false]);

    Index::new(&home.env).purge(&home.catalog(), &mut |_| {}).unwrap();
    assert_eq!(remaining(), [false; 3]);
}
