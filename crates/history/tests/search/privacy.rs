//! What another session or host must not learn through a view.

use baton_history::shared::Searches;

use crate::home::{Home, asking, view};

const PASSWORD: &str = "Zq8vKw3xTr7mLp2dYh5n";

fn snippets(home: &Home, query: &str) -> Vec<String> {
    let rows = view(home).find(&Searches::default(), &asking(query), None, 1).unwrap().rows;
    rows.into_iter().flat_map(|row| row.matches).map(|each| each.snippet.text).collect()
}

#[test]
fn a_secret_stays_out_of_an_early_snippet_when_another_match_is_far_later() {
    let home = Home::new();
    let mut log = home.session("a", 1);
    log.prompt(&format!("DB_PASSWORD={PASSWORD}")).reply(&format!("typed {PASSWORD}"));
    log.shell("make", &" ".repeat(2 << 20)).reply("typed again");
    assert_eq!(snippets(&home, "typed"), ["typed again", "typed [REDACTED:secret]"]);
}

#[test]
fn a_secret_is_learned_from_the_end_of_an_event_of_any_size() {
    let home = Home::new();
    let output = format!("{}DB_PASSWORD={PASSWORD}", "\n".repeat(2 << 20));
    home.session("a", 1).prompt("go").shell("env", &output).reply(&format!("typed {PASSWORD}"));
    assert_eq!(snippets(&home, "typed"), ["typed [REDACTED:secret]"]);
}

#[test]
fn a_secret_stays_out_of_what_a_brief_quotes_from_early_in_a_long_session() {
    let home = Home::new();
    let mut log = home.session("a", 1);
    log.prompt("go").shell("env", &format!("DB_PASSWORD={PASSWORD}")).prompt(&format!("try {PASSWORD}"));
    log.shell("make", &" ".repeat(9 << 20)).reply("done");
    let mut view = view(&home);
    let session = view.session("a", None).unwrap();
    assert_eq!(view.brief(&session).unwrap().brief.latest_request.unwrap(), "try [REDACTED:secret]");
}

#[test]
fn a_cursor_does_not_tell_that_a_guess_matched_a_secret() {
    let home = Home::new();
    home.session("a", 1).prompt("go").shell("make", "Zq8v Zq8w one");
    home.session("b", 2).prompt("go").shell("make", "Zq8v Zq8w two");
    home.session("secret", 3).prompt(&format!("DB_PASSWORD={PASSWORD}"));
    let (mut view, searches) = (view(&home), Searches::default());
    let [right, wrong] = ["Zq8v", "Zq8w"].map(|guess| {
        let cursor = view.find(&searches, &asking(guess), None, 1).unwrap().next_cursor.unwrap();
        let rest = view.find(&searches, &asking(guess), Some(&cursor), 1).unwrap();
        assert_eq!((rest.rows[0].profile.session.id.as_str(), rest.next_cursor), ("a", None));
        // The search's id comes before it, and the check after.
        cursor.split('.').nth(1).unwrap().to_owned()
    });
    assert_eq!(right, wrong);
}

#[test]
fn only_a_word_that_may_be_seen_excludes_a_session() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln").shell("cat .env", "DB_PASSWORD=zq7Lm2Xv9Tb4Kd8Rw3");
    let count = |query| view(&home).find(&Searches::default(), &asking(query), None, 9).unwrap().rows.len();
    assert_eq!((count("kiln not:zq7"), count("kiln not:zq8"), count("kiln not:env")), (1, 1, 0));
}
