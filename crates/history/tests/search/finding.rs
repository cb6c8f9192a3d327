use std::path::Path;

use baton_history::{ChangedFile, Field, Query, SearchRequest};
use baton_session::{Body, EventLoader};

use crate::home::{Home, ids, lines, request};

#[test]
fn it_finds_every_kind_of_text() {
    let home = Home::new();
    let log =
        format!("{}\n\x1b[31mfatal\x1b[0m: narwhal\n{}", "noise ".repeat(50_000), "noise ".repeat(50_000));
    home.session("a", 1)
        .prompt("请解释琥珀灯塔校验失败的原因")
        .reply("See `reconcile_wombat_offsets` and flushOcelotBuffer in src/billing/tapir_gateway.rs")
        .shell("cargo run -- --pangolin", &log)
        .prompt("it says \"ibex\" in C:\\logs at 9fceb02d0ae598e95dc970b74767f19372d61af8")
        .reply("E0502 in v1.2.3 of sha256sum, and it doesn’t")
        .title("Ledger drift");
    home.session("b", 1).prompt("the gateway of a src lamp, 塔 and 灯");
    for query in [
        "琥",
        "琥珀",
        "灯塔校验",
        "因",
        "wombat",
        "reconcile_wombat_offsets",
        "ocelot",
        "OcelotBuffer",
        "flushocelotbuffer",
        "src/billing/tapir_gateway.rs",
        "gateway.rs",
        "--pangolin",
        "\"fatal: narwhal\"",
        "\"ibex\" in C:\\logs",
        "9fceb02",
        "9fceb02d0ae598e95dc970b74767f19372d61af8",
        "drift",
        "0502",
        "1.2.3",
        "256",
        "doesn't",
        "drift narwhal wombat",
    ] {
        assert_eq!(home.ids(query), ["a"], "{query}");
    }
    for query in
        ["wombat lamp", "珀琥", "\"narwhal fatal\"", "9fceb02d0ae598e95dc970b74767f19372d61af9", "31m"]
    {
        assert_eq!(home.ids(query), [""; 0], "{query}");
    }
}

#[test]
fn every_event_of_every_format_is_found_at_its_position() {
    let home = Home::with_fixtures();
    let mut checked = 0;
    for listed in home.catalog().list(&request("").filter, None) {
        let mut transcript = listed.source.open().unwrap();
        let text = |entry| match transcript.bodies.load(entry).unwrap().body {
            Body::Tool(call) => call.result.map(|result| result.content.text).unwrap_or_default(),
            other => other.text().to_owned(),
        };
        let texts: Vec<String> = transcript.outline.entries.iter().map(text).collect();
        let is_plain = |text: &String| text.contains(char::is_alphanumeric) && !text.contains(['"', '\x1b']);
        for text in texts.iter().filter(|text| is_plain(text)) {
            let results = home.search(&request(&format!("\"{text}\"")));
            let hit = results.hits.iter().find(|hit| hit.session == listed.summary.session);
            let positions: Vec<usize> =
                hit.iter().flat_map(|hit| &hit.matches).map(|each| each.position).collect();
            // Of a text that is repeated, and of a hit that repeats another, only one place is shown.
            let is_there =
                |position: &usize| texts[position - 1].to_lowercase().contains(&text.to_lowercase());
            assert!(positions.iter().any(is_there), "{text:?} at {positions:?} in {:?}", listed.source);
            checked += 1;
        }
    }
    assert!(checked > 50, "{checked}");
}

#[test]
fn filters_narrow_the_kind_and_the_time() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln one").shell("fire kiln", "kiln hot");
    home.session("b", 20).prompt("hello").reply("kiln two");
    let kind = |name| {
        lines(&home.search(&SearchRequest { fields: Field::named(name).collect(), ..request("kiln") }))
    };
    assert_eq!(kind("prompt"), ["a 1 prompt: kiln one"]);
    assert_eq!(kind("tool"), ["a 2 call: fire kiln", "a 2 output: kiln hot"]);
    assert_eq!(kind("output"), ["a 2 output: kiln hot"]);

    let mut recent = request("kiln");
    recent.filter.since = "2026-03-10T00:00:00Z".parse().ok();
    assert_eq!(ids(&home.search(&recent)), ["b"]);
}

#[test]
fn a_file_finds_the_sessions_that_changed_it() {
    let home = Home::new();
    home.session("old", 1).prompt("glaze").write("/w/src/cart.rs", false);
    home.session("new", 2).prompt("go").write("src/cart.rs", false);
    home.session("denied", 3).prompt("go").write("/w/src/cart.rs", true);
    home.session("mention", 4).prompt("glaze src/cart.rs").write("/w/src/mycart.rs", false);
    let changed = |path: &str, query: &str| {
        let request =
            SearchRequest { file: Some(ChangedFile::new(&home.env, Path::new(path))), ..request(query) };
        assert_eq!(lines(&home.search(&request)), lines(&home.scan(&request)));
        ids(&home.search(&request))
    };
    for path in ["/w/src/cart.rs", "src/cart.rs", "cart.rs"] {
        assert_eq!(changed(path, ""), ["new", "old"], "{path}");
    }
    assert_eq!(changed("/w/src", ""), ["mention", "new", "old"]);
    assert_eq!(changed("./cart.rs", ""), [""; 0]);
    assert_eq!(changed("cart.rs", "glaze"), ["old"]);
    home.session("copy", 5).prompt("glaze").write("/w/src/cart.rs", false);
    assert_eq!(changed("cart.rs", ""), ["new", "old", "copy"]);
}

#[test]
fn regular_expressions_and_bare_punctuation_need_no_index() {
    let home = Home::new();
    home.session("a", 1).prompt("go").shell("make", "error[E0502]: x => y");
    let regex = SearchRequest { query: Query::regex(r"e0[45]\d\d").ok(), ..request("") };
    assert_eq!(lines(&home.search(&regex)), ["a 2 output: error[E0502]: x => y"]);
    assert_eq!(home.ids("=>"), ["a"]);
    assert!(!home.env.cache_dir().exists());
    assert_eq!((home.ids("make =>").len(), home.ids("make ->").len()), (1, 0));
}

#[test]
fn alternatives_exclusions_and_hashes_are_the_same_with_no_index() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln").shell("git commit", "[main 9fceb02] Glaze it");
    home.session("b", 2).prompt("oven").reply("It uses c++.");
    home.session("c", 3).prompt("an oven").title("Glazes");
    for (query, expected) in [
        ("kiln OR oven", "a b c"),
        ("kiln OR oven not:glaze", "b"),
        ("oven not:kiln OR not:glaze", "b"),
        ("kiln OR oven not:\"glaze it\" not:++", "c"),
        ("9fceb02d0ae598e95dc970b74767f19372d61af8", "a"),
    ] {
        for results in [home.search(&request(query)), home.scan(&request(query))] {
            let mut found = ids(&results);
            found.sort();
            assert_eq!(found.join(" "), expected, "{query}");
        }
    }
}
