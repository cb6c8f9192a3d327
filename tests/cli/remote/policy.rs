//! What the serving host withholds, and what the asking one does not believe.

use baton_history::shared::{Criteria, Start};
use baton_remote::history::Target;
use baton_remote::{RemoteCode, RemoteHost};
use baton_state::hosts::Grants;
use baton_state::{Labels, SessionLabel};
use serde_json::{Value, json};

use super::{Home, LAST_MONTH, SECRET, Saying, TODAY, Transcript, code, sample};

fn grants(full_history: bool, lookback_days: Option<u32>) -> Grants {
    let (projects, history) = (vec!["/work/kiln".to_owned()], vec!["claude".to_owned()]);
    Grants { projects, history, full_history, lookback_days, ..Grants::default() }
}

/// Runs `test` as a host that `desk` has granted this.
fn asking<T>(desk: &Home, grants: Grants, test: impl FnOnce(&RemoteHost<'_>) -> T) -> T {
    let (laptop, wire) = (Home::new(), desk.dialled_by('1'));
    desk.trust('1', "first", grants);
    test(&RemoteHost::new(&laptop.env, &wire, laptop.link(desk, "host-d", Grants::default())))
}

fn target(id: &str) -> Target {
    Target { id: id.to_owned(), agent: None }
}

fn hits(peer: &RemoteHost<'_>, query: Option<&str>) -> Vec<String> {
    let criteria = Criteria { query: query.map(str::to_owned), subagents: true, ..Criteria::default() };
    peer.find(&criteria, None, 100)
        .unwrap()
        .content
        .rows
        .into_iter()
        .map(|row| row.profile.session.id)
        .collect()
}

/// All that can be read of a session, in every way but as a bundle.
fn everything(peer: &RemoteHost<'_>, id: &str) -> String {
    let listing = Criteria { with_previews: true, ..Criteria::default() };
    let search = Criteria { query: Some("word".to_owned()), ..listing.clone() };
    let mut answers = vec![
        json!(peer.find(&listing, None, 100).unwrap()),
        json!(peer.find(&search, None, 100).unwrap()),
        json!(peer.show(target(id), Start::Position(1), usize::MAX).unwrap()),
        json!(peer.brief(target(id)).unwrap()),
    ];
    let mut start = Some(Start::Position(1));
    while let Some(answer) = start.take().map(|start| peer.read(target(id), start, 1).unwrap()) {
        start = answer.content.1.next_cursor.clone().map(Start::Cursor);
        answers.push(json!(answer));
    }
    Value::from(answers).to_string()
}

#[test]
fn prompts_and_output_show_nowhere_without_the_opt_in() {
    let desk = Home::new();
    sample(&desk.test, "s1", "/work/kiln");
    let subagent = Transcript::new("s1", "/work/kiln").prompt(TODAY, "Look").reply(TODAY, "wordsubagent");
    let aside = |mut line: Value| {
        (line["isSidechain"], line["agentId"]) = (true.into(), "a1".into());
        format!("{line}\n")
    };
    let lines: String = subagent.lines.into_iter().map(aside).collect();
    desk.test.write(".claude/projects/-kiln/s1/subagents/agent-a1.jsonl", lines);
    let guarded = ["wordtitle", "wordprompt", "wordargument", "wordoutput", "wordsubagent"];
    for is_full in [false, true] {
        asking(&desk, grants(is_full, None), |peer| {
            let all = everything(peer, "s1");
            assert!(all.contains("wordreply") && all.contains("Bash"), "{all}");
            assert!(!all.contains(&SECRET[..12]) && !all.contains(desk.test.home.to_str().unwrap()), "{all}");
            for word in guarded {
                assert_eq!(all.contains(word), is_full, "{word} in {all}");
                assert_eq!(hits(peer, Some(word)).len(), usize::from(is_full), "{word}");
            }
            assert_eq!(hits(peer, Some("wordreply wordprompt")).len(), usize::from(is_full));
            let by_name = Criteria { name_contains: Some("wordtitle".to_owned()), ..Criteria::default() };
            assert_eq!(peer.find(&by_name, None, 9).unwrap().content.rows.len(), usize::from(is_full));
            assert_eq!(hits(peer, Some(&SECRET[..12])), [""; 0]);
        });
    }
}

#[test]
fn an_agent_can_have_a_lookback_of_its_own() {
    let (desk, laptop) = crate::link::pair("");
    Transcript::new("old", "/work/kiln").prompt(LAST_MONTH, "wordold").write(&desk.test, None);
    for (lookback, listed) in [("7", 0), ("7,claude=60", 1), ("all,claude=7", 0), ("all,codex=7", 1)] {
        desk.test.json(&format!("peers allow laptop --all-projects --history --lookback {lookback}"));
        assert_eq!(
            laptop.test.json("list --host desk")["sessions"].as_array().unwrap().len(),
            listed,
            "{lookback}"
        );
    }
}

#[test]
fn nothing_from_before_the_lookback_shows() {
    let desk = Home::new();
    Transcript::new("old", "/work/kiln").prompt(LAST_MONTH, "wordold").write(&desk.test, None);
    Transcript::new("s1", "/work/kiln")
        .prompt(LAST_MONTH, "wordold")
        .command(LAST_MONTH, "cargo test wordold", "DB_PASSWORD=Zq7Lm2Xv9Tb4")
        .reply("", "wordundated")
        .summary(TODAY, "Earlier: wordold")
        .prompt(TODAY, "wordnew")
        .reply(TODAY, "wordlast, with Zq7Lm2Xv9Tb4")
        .write(&desk.test, Some("wordold"));
    asking(&desk, grants(true, Some(7)), |peer| {
        let brief = peer.brief(target("s1")).unwrap().content;
        let folder = desk.test.home.join("fetched");
        let fetched = peer.fetch(&brief.0.session, false, &[], true, &folder).unwrap();
        let bundle = zstd::decode_all(std::fs::File::open(fetched.path).unwrap()).unwrap();
        for all in [everything(peer, "s1"), String::from_utf8_lossy(&bundle).into_owned()] {
            assert!(all.contains("wordnew") && all.contains("wordlast"), "{all}");
            assert!(["wordold", "wordundated", "Zq7Lm2"].iter().all(|word| !all.contains(word)), "{all}");
        }
        assert_eq!(
            fetched.warnings,
            ["host-d: 4 events left out: outside the lookback, or received from other sessions"]
        );
        assert_eq!((hits(peer, None), hits(peer, Some("wordnew"))), (vec!["s1".into()], vec!["s1".into()]));
        for query in ["wordold", "wordnew wordold", "wordundated", "Zq7Lm2"] {
            assert_eq!(hits(peer, Some(query)), [""; 0], "{query}");
        }
        let page = peer.read(target("s1"), Start::Position(1), 50).unwrap().content.1;
        let positions: Vec<usize> = page.events.iter().map(|event| event.position).collect();
        assert_eq!((positions, page.outside_lookback, page.undated), (vec![5, 6], 3, 1));
        assert_eq!(code(peer.brief(target("old"))), RemoteCode::SessionNotFound);
    });
    asking(&desk, grants(true, None), |peer| assert!(everything(peer, "s1").contains("wordundated")));
}

#[test]
fn the_window_moves_between_pages_and_a_cursor_ends_with_its_grants() {
    let mut desk = Home::new();
    let session = Transcript::new("s1", "/work/kiln").reply("2026-03-04T12:00:00Z", "first");
    session.reply("2026-03-04T12:00:00Z", "second").reply(TODAY, "third").write(&desk.test, None);
    let first = asking(&desk, grants(true, Some(1)), |peer| peer.read(target("s1"), Start::Position(1), 1));
    let first = first.unwrap().content.1;
    assert_eq!(first.events[0].text, "first");
    let next =
        |peer: &RemoteHost<'_>| peer.read(target("s1"), Start::Cursor(first.next_cursor.clone().unwrap()), 1);

    let later = desk.env.clone().with_var("BATON_TEST_NOW", "2026-03-05T12:00:01Z");
    desk.services = baton_remote::services(&later, &baton_state::Settings::default());
    let second = asking(&desk, grants(true, Some(1)), next).unwrap().content.1;
    assert_eq!((second.events[0].text.as_str(), second.outside_lookback), ("third", 1));
    assert_eq!(code(asking(&desk, grants(true, Some(2)), next)), RemoteCode::InvalidCursor);
}

#[test]
fn a_hidden_session_looks_like_none() {
    let desk = Home::new();
    for (id, cwd) in [("shared", "/work/kiln/src"), ("beside", "/work/kiln-2"), ("private", "/work/kiln")] {
        sample(&desk.test, id, cwd);
    }
    Labels::default()
        .set(&desk.env, "claude", "private", SessionLabel { name: None, is_private: true })
        .unwrap();
    asking(&desk, grants(true, None), |peer| {
        assert_eq!([hits(peer, None), hits(peer, Some("wordreply"))], [["shared"], ["shared"]]);
        for id in ["beside", "private", "absent"] {
            let error = peer.read(target(id), Start::Position(1), 9).unwrap_err();
            assert_eq!(error.to_string(), format!("host-d: no session has the id {id:?}"));
        }
        assert_eq!(code(peer.brief(target("codex:absent"))), RemoteCode::PolicyDenied);
    });
    let other_agent = Grants { history: vec!["codex".to_owned()], ..grants(true, None) };
    asking(&desk, other_agent, |peer| assert_eq!(hits(peer, Some("wordreply")), [""; 0]));
    let no_history = Grants { history: Vec::new(), ..grants(true, None) };
    assert_eq!(
        code(asking(&desk, no_history, |peer| peer.brief(target("shared")))),
        RemoteCode::RemoteHistoryDisabled
    );

    let (stranger, wire) = (Home::new(), desk.dialled_by('2'));
    let peer = RemoteHost::new(&stranger.env, &wire, stranger.trust('d', "first", Grants::default()));
    assert_eq!(code(peer.brief(target("shared"))), RemoteCode::PeerUnavailable);
    assert_eq!(desk.dialled_by('1').raw("history", &json!({ "do": "dream" }))["Err"]["code"], "UNSUPPORTED");
}

#[test]
fn an_answer_that_breaks_the_rules_is_refused() {
    let (desk, laptop) = (Home::new(), Home::new());
    sample(&desk.test, "s1", "/work/kiln");
    let criteria = Criteria { query: Some("wordreply".to_owned()), ..Criteria::default() };
    let honest = json!(asking(&desk, grants(true, None), |peer| peer.find(&criteria, None, 1).unwrap()));
    let host = laptop.trust('d', "first", Grants::default());
    let ask = |answer: String| {
        RemoteHost::new(&laptop.env, &Saying(answer.into()), host.clone()).find(&criteria, None, 1)
    };
    let with = |pointer: &str, value: Value| {
        let mut answer = honest.clone();
        *answer.pointer_mut(&format!("/content/{pointer}")).unwrap() = value;
        ask(format!("{}\n", json!({ "Ok": answer })))
    };
    let row = &honest["content"]["rows"][0];
    for refused in [
        with("rows", json!([row, row])),
        with("rows/0/matches", json!([])),
        with("rows/0/matches/0/snippet/highlights", json!([{ "start": 9, "end": 9000 }])),
        with("warnings", json!(["x".repeat(2 << 20)])),
        ask("[".repeat(100_000) + "\n"),
        ask(String::new()),
    ] {
        assert_eq!(code(refused), RemoteCode::PeerUnavailable);
    }
    let tidied = with("rows/0/profile/session/title", json!("a\n\x1b[2Jb")).unwrap();
    assert_eq!(tidied.content.rows[0].profile.session.title.as_deref(), Some("a b"));
    let warnings = with("warnings", json!(vec!["torn"; 20])).unwrap().content.warnings;
    assert_eq!(warnings[14..], ["host-d: torn", "host-d: 5 more warnings are left out"]);
    let newer =
        ask(format!("{}\n", json!({ "Err": { "code": "LATER", "message": "no\nerror: yes" } }))).unwrap_err();
    assert_eq!(
        (newer.code(), newer.to_string()),
        (Some(RemoteCode::Internal), "host-d: no error: yes".to_owned())
    );
}
