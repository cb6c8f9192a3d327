//! Reading on from a cursor gives what reading afresh does.

use std::fs;
use std::io::Write;

use baton_agents::Source;
use baton_session::{Change, OutlineBuilder};
use baton_testkit::{CLAUDE, CLAUDE_FILE, OPENCODE_DB};

use crate::Home;

#[derive(Default)]
struct Follower {
    cursor: Option<Vec<u8>>,
    outline: OutlineBuilder,
}

impl Follower {
    fn poll(&mut self, source: &Source) -> Vec<Change> {
        let mut changes = Vec::new();
        self.cursor =
            Some(source.read(self.cursor.as_deref(), &mut |change| changes.push(change)).unwrap().cursor());
        changes.iter().for_each(|change| self.outline.apply(change));
        changes
    }
}

#[test]
fn a_log_can_be_followed_through_any_partial_write() {
    let home = Home::new();
    for key in [CLAUDE, "01d0", "1e6a", "91bb3f2a", "9e31aa07", "00f1"] {
        let source = home.source(key);
        let (bytes, expected) = (fs::read(source.path()).unwrap(), source.open().unwrap().outline);
        for step in [37, 150, 401] {
            let mut file = fs::File::create(source.path()).unwrap();
            let mut follower = Follower::default();
            for chunk in bytes.chunks(step) {
                file.write_all(chunk).unwrap();
                assert!(!follower.poll(&source).contains(&Change::Truncate(0)), "{key} started again");
            }
            assert_eq!(follower.poll(&source), []);
            assert_eq!(follower.outline.finish(), expected, "{key} in steps of {step}");
        }
    }
}

#[test]
fn a_rewritten_file_is_read_again() {
    let home = Home::new();
    let source = home.source(CLAUDE);
    let mut follower = Follower::default();
    follower.poll(&source);
    let text = fs::read_to_string(home.path(CLAUDE_FILE)).unwrap();
    fs::write(home.path(CLAUDE_FILE), text.replace("overshoots", "badly overshoots")).unwrap();

    assert_eq!(follower.poll(&source)[0], Change::Truncate(0));
    assert_eq!(follower.outline.finish(), source.open().unwrap().outline);
}

#[test]
fn rows_that_change_in_place_are_replaced_and_taken_back() {
    let home = Home::new();
    let mut follower = Follower::default();
    let before = home.source("ses_one");
    follower.poll(&before);
    let database = rusqlite::Connection::open(home.path(OPENCODE_DB)).unwrap();
    database
        .execute("UPDATE part SET data = replace(data, 'Two fail', 'Both fail') WHERE id = 'p22'", [])
        .unwrap();
    database.execute("UPDATE session SET revert = '{\"messageID\":\"m3\"}'", []).unwrap();

    let after = home.source("ses_one");
    assert_ne!(after.stamp(), before.stamp());
    assert!(matches!(follower.poll(&after)[..], [Change::Replace { id: 2, .. }, Change::Truncate(3)]));
    assert_eq!(follower.outline.finish(), after.open().unwrap().outline);
}
