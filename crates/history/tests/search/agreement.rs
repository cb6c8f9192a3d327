//! Whatever happens to the sessions between searches, the index answers as a scan does.

use std::collections::BTreeSet;

use baton_history::{Query, SearchRequest};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::home::{Home, ids, request};

#[derive(Clone, Debug)]
enum Step {
    Prompt(String),
    Shell(String, String),
    Title(String),
    Rewind,
    Rewrite,
    Search(String),
}

fn text(pieces: usize) -> impl Strategy<Value = String> {
    let piece = prop::sample::select(vec![
        "cart",
        "Cart",
        "CART",
        "to",
        "Total",
        "n",
        "7",
        "é",
        "É",
        "İ",
        "ß",
        "灯",
        "塔",
        "テ",
        " ",
        " ",
        "\n",
        "_",
        ".",
        "\\",
        "\"",
        "\x1b[1m",
        "unquestionablylong",
    ]);
    prop::collection::vec(piece, 1..pieces).prop_map(|pieces| pieces.concat())
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => text(9).prop_map(Step::Prompt),
        3 => (text(5), text(9)).prop_map(|(command, output)| Step::Shell(command, output)),
        1 => text(4).prop_map(Step::Title),
        1 => Just(Step::Rewind),
        1 => Just(Step::Rewrite),
        8 => text(4).prop_map(Step::Search),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_index_agrees_with_a_scan(steps in prop::collection::vec((0..3_usize, step()), 100)) {
        let home = Home::new();
        let names = ["a", "b", "c"];
        let mut logs = names.map(|name| home.session(name, 1));
        for (which, step) in steps {
            let log = &mut logs[which];
            match step {
                Step::Prompt(text) => _ = log.prompt(&text),
                Step::Shell(command, output) => _ = log.shell(&command, &output),
                Step::Title(text) => _ = log.title(&text),
                Step::Rewind => log.parent = log.parent.map(|parent| parent.div_ceil(2)),
                Step::Rewrite => *log = home.session(names[which], 1),
                Step::Search(query) if query.trim().is_empty() => {}
                Step::Search(query) => {
                    let found = |results| ids(&results).into_iter().collect::<BTreeSet<_>>();
                    let request = request(&query);
                    prop_assert_eq!(found(home.search(&request)), found(home.scan(&request)), "{:?}", query);
                    // It may start and end in the middle of a word.
                    let literal: String = query.chars().skip(1).collect();
                    let pattern = format!("{}.?", regex::escape(&literal));
                    let request = SearchRequest { query: Query::regex(&pattern).ok(), ..request };
                    prop_assert_eq!(found(home.search(&request)), found(home.scan(&request)), "{:?}", pattern);
                }
            }
        }
    }
}
