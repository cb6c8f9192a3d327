//! The limits of history over a link.

use baton_history::shared::Criteria;
use baton_remote::{RemoteCode, RemoteHost};
use baton_state::hosts::Grants;

use super::{Home, code, sample};

fn asking(test: impl FnOnce(&RemoteHost<'_>)) {
    let (desk, laptop) = (Home::new(), Home::new());
    ["s1", "s2"].iter().for_each(|id| sample(&desk.test, id, "/work/kiln"));
    let grants = Grants { projects: vec!["/".into()], history: vec!["claude".into()], ..Grants::default() };
    desk.trust('1', "first", grants);
    test(&RemoteHost::new(&laptop.env, &desk.dialled_by('1'), laptop.trust('d', "first", Grants::default())));
}

fn query(words: String) -> Criteria {
    Criteria { query: Some(words), ..Criteria::default() }
}

#[test]
fn a_request_that_is_too_long_is_refused_and_not_taken_for_a_broken_link() {
    asking(|peer| {
        let padded = |kibibytes: usize| query(format!("wordreply{}", " ".repeat(kibibytes << 10)));
        assert_eq!(peer.find(&padded(63), None, 9).unwrap().content.rows.len(), 2);
        assert_eq!(code(peer.find(&padded(64), None, 9)), RemoteCode::InvalidArgument);
    });
}

#[test]
fn a_ninth_search_displaces_the_oldest() {
    asking(|peer| {
        let find = |cursor: Option<&str>| peer.find(&query("wordreply".into()), cursor, 1);
        let cursors = [(); 9].map(|()| find(None).unwrap().content.next_cursor.unwrap());
        assert_eq!(code(find(Some(&cursors[0]))), RemoteCode::CursorExpired);
        assert_eq!(find(Some(&cursors[1])).unwrap().content.rows.len(), 1);
    });
}
