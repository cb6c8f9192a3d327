//! What happens at the limits of docs/reference/limits.md.

use baton_history::shared::{self, Criteria, Searches, Start};
use baton_history::{Error, Query, resolve};
use serde_json::json;

use crate::home::{Home, asking, view};

#[test]
fn a_reference_of_any_length_is_only_not_found() {
    let reference = format!("a{}", "+".repeat(100_000));
    assert!(matches!(resolve(&Home::new().env, &reference), Err(Error::NotFound { .. })));
}

#[test]
fn words_after_the_64th_are_ignored_with_a_warning() {
    let home = Home::new();
    let words = |count: usize| (0..count).map(|number| format!("w{number}x ")).collect::<String>();
    home.session("a", 1).prompt(&words(64));
    for (count, warnings) in [(64, &[][..]), (65, &["only the first 64 words were searched for"])] {
        let found = view(&home).find(&Searches::default(), &asking(&words(count)), None, 1).unwrap();
        assert_eq!(found.rows.len(), 1);
        assert_eq!(found.warnings, warnings);
    }
}

#[test]
fn an_or_beside_an_exclusion_is_ignored_with_a_warning() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln and oven");
    for (query, warnings) in
        [("kiln OR not:glaze", 1), ("not:glaze OR kiln", 1), ("not:glaze kiln OR pot", 0)]
    {
        let found = view(&home).find(&Searches::default(), &asking(query), None, 1).unwrap();
        assert_eq!((found.rows.len(), found.warnings.len()), (1, warnings), "{query}");
    }
}

#[test]
fn a_regular_expression_has_a_depth_and_a_size() {
    let nested = |levels: usize| format!("{}a{}", "(".repeat(levels), ")".repeat(levels));
    assert!(Query::regex(&nested(250)).is_ok());
    assert!(matches!(Query::regex(&nested(251)), Err(Error::Regex(regex::Error::Syntax(_)))));
    let large = Query::regex("(?-i)(0{999}){999}");
    assert!(matches!(large, Err(Error::Regex(regex::Error::CompiledTooBig(limit))) if limit == 10 << 20));
}

#[test]
fn a_query_pages_through_the_best_300_and_says_that_there_are_more() {
    let home = Home::new();
    for number in 0..301 {
        home.session(&format!("s{number}"), 1).prompt(&format!("kiln {number}"));
    }
    let (mut view, searches) = (view(&home), Searches::default());
    let (mut cursor, mut sizes) = (None, Vec::new());
    while cursor.is_some() || sizes.is_empty() {
        let page = view.find(&searches, &asking("kiln"), cursor.as_deref(), 100).unwrap();
        assert_eq!(page.warnings, ["only the best 300 sessions are given; add a word"]);
        sizes.push(page.rows.len());
        cursor = page.next_cursor;
    }
    assert_eq!(sizes, [100; 3]);
}

#[test]
fn the_33rd_search_displaces_the_oldest() {
    let home = Home::new();
    home.session("a", 1).prompt("kiln");
    home.session("b", 2).prompt("kiln");
    let (mut view, searches) = (view(&home), Searches::default());
    let mut find = |cursor: Option<&str>| view.find(&searches, &Criteria::default(), cursor, 1);
    let cursors: Vec<_> = (0..33).map(|_| find(None).unwrap().next_cursor.unwrap()).collect();
    assert!(matches!(find(Some(&cursors[0])), Err(shared::Error::CursorExpired)));
    assert_eq!(find(Some(&cursors[1])).unwrap().rows[0].profile.session.id, "a");
}

#[test]
fn an_event_is_cut_less_when_it_has_the_page_to_itself() {
    let (home, long) = (Home::new(), "fire ".repeat(10_000));
    home.session("a", 1).prompt(&long).tool("Glaze", json!({ "recipe": long }), &long, false);
    let session = view(&home).session("a", None).unwrap();
    let kib = |position: i64, limit: usize| {
        let event = session.page(&Start::Position(position), limit, home.env.now()).unwrap().events.remove(0);
        assert!(event.is_clipped);
        let texts = [Some(event.text), event.input, event.output];
        texts.into_iter().flatten().map(|text| text.len().div_ceil(1 << 10)).max().unwrap()
    };
    assert_eq!([kib(1, 2), kib(2, 2), kib(1, 1), kib(2, 1)], [8, 1, 32, 11]);
}

#[test]
fn a_brief_keeps_the_next_steps_and_the_latest_files_and_counts_the_rest() {
    let home = Home::new();
    let mut log = home.session("a", 1);
    log.prompt(&"fire ".repeat(1_000)).reply("ok").prompt("go on");
    let step = |number| json!({ "content": format!("step {number}"), "status": "pending" });
    log.tool("TodoWrite", json!({ "todos": (0..103).map(step).collect::<Vec<_>>() }), "ok", false);
    for number in 0..102 {
        log.write(&format!("/w/{number:03}.rs"), false);
    }
    let mut view = view(&home);
    let session = view.session("a", None).unwrap();
    let shared::Briefing { brief, clipped, .. } = view.brief(&session).unwrap();
    assert_eq!((brief.objective.unwrap().len().div_ceil(1 << 10), clipped), (4, 1));
    assert_eq!(
        (brief.open_items.len(), brief.more_open_items, &*brief.open_items[0].text),
        (100, 3, "step 0")
    );
    assert_eq!((brief.files_changed.len(), brief.more_files_changed), (100, 2));
    assert!(brief.files_changed[99].ends_with("101.rs"));
}
