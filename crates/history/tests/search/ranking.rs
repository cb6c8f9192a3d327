use baton_history::SearchRequest;

use crate::home::{Home, ids, lines, request};

#[test]
fn old_conversation_is_above_new_output() {
    let home = Home::new();
    let mut noisy = home.session("output", 30);
    noisy.prompt("go");
    for number in 0..100 {
        noisy.shell("make", &format!("deadlock {number}"));
    }
    home.session("call", 29).prompt("go").shell("rg deadlock", "");
    home.session("old", 1).prompt("go").reply(&format!("Deadlocks. {}", "words ".repeat(9_000)));
    home.session("new", 28).prompt("go").reply("A deadlock.");
    assert_eq!(home.ids("deadlock"), ["new", "old", "call", "output"]);
}

#[test]
fn words_in_order_are_above_words_together_and_those_above_words_apart() {
    let home = Home::new();
    home.session("apart", 9).prompt("the pool").reply("a timeout");
    home.session("together", 9).prompt("timeout of the pool");
    home.session("in-order", 8).prompt("the pool timeout");
    assert_eq!(
        lines(&home.search(&request("pool timeout"))),
        [
            "in-order 1 prompt: the pool timeout",
            "together 1 prompt: timeout of the pool",
            "apart 1 prompt: the pool",
            "apart 2 reply: a timeout",
        ]
    );
}

#[test]
fn forks_do_not_crowd_the_results() {
    let home = Home::new();
    for day in 10..30 {
        let mut fork = home.session(&format!("fork{day}"), day);
        for number in 0..9 {
            fork.prompt(&format!("kiln {number}"));
        }
        if day == 10 {
            fork.reply("only this fork mended the kiln");
        }
    }
    home.session("other", 1).prompt("go").shell("make", "kiln failed");
    let results = home.search(&SearchRequest { limit: 4, ..request("kiln") });
    assert_eq!(ids(&results), ["fork29", "fork10", "other", "fork28"]);
    assert_eq!(lines(&results)[3], "fork10 10 reply: only this fork mended the kiln");
    let repeats: Vec<_> = results.hits.iter().map(|hit| hit.repeats.as_deref()).collect();
    assert_eq!((repeats, results.has_more), (vec![None, None, None, Some("claude:fork29")], true));
}

#[test]
fn a_text_whose_digest_is_zero_does_not_keep_a_title_waiting_for_ever() {
    let (home, text) = (Home::new(), "kiln no qnnmcngb");
    assert_eq!(baton_session::text::hash(text) as u32, 0);
    home.session("said", 30).prompt(text);
    home.session("titled", 1).prompt("go").title("Kilns");
    assert_eq!(home.ids("kiln"), ["said", "titled"]);
}
