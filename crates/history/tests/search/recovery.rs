use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::home::{Home, lines, request};

#[test]
fn it_is_for_its_owner_alone() {
    let home = Home::with_fixtures();
    home.update();
    for path in home.index_files().into_iter().chain([home.env.cache_dir()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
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
fn where_no_index_can_be_written_it_reads_everything_and_says_so() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln");
    let results = home.scan(&request("kiln"));
    assert_eq!(lines(&results), ["a 1 prompt: kiln"]);
    assert!(results.warnings[0].starts_with("every session was read, because the index cannot be used"));
}
