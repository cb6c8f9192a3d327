//! A copy reads as its session did, and keeps up with it.

use std::fs;

use baton_history::Catalog;
use baton_history::archive::{self, Forgetting, Selection};
use baton_session::Change;
use baton_state::Settings;
use baton_testkit::{CLAUDE, CLAUDE_FILE, OPENCODE_DB};
use serde_json::json;

use crate::{ARCHIVE, Home, NOTES, NOTES_COPY, counts, events, prompts, texts};

#[test]
fn every_session_reads_the_same_once_its_agent_has_deleted_it() {
    let home = Home::with_sessions();
    let live = home.everything();
    assert_eq!((counts(&home.archive()), live.len()), ([13, 0, 0, 0, 0], 14));
    assert!(!home.source(CLAUDE).is_archived());
    home.remove_agents();
    assert_eq!(home.everything(), live);
    let summary = home.source(CLAUDE).read_summary().unwrap();
    assert_eq!((summary.session.archived, summary.is_resumable), (true, false));

    let stamp = home.source(CLAUDE).stamp();
    fs::remove_file(home.path(ARCHIVE).join("register-1")).unwrap();
    assert_eq!((home.everything(), home.source(CLAUDE).stamp()), (live, stamp));
}

#[test]
fn a_large_copy_is_described_from_its_end_too() {
    let home = Home::empty();
    home.write(NOTES, prompts(0..300, 10_000) + "{\"type\":\"custom-title\",\"customTitle\":\"Late\"}\n");
    let live = home.everything();
    assert_eq!(live["claude:notes"].0.title.as_deref(), Some("Late"));
    home.archive();
    home.remove_agents();
    assert_eq!(home.everything(), live);
}

#[test]
fn an_unchanged_history_writes_nothing() {
    let home = Home::with_sessions();
    home.archive();
    let before = home.files(ARCHIVE);
    assert_eq!(counts(&home.archive()), [0, 0, 13, 0, 0]);
    assert_eq!(home.files(ARCHIVE), before);
}

#[test]
fn only_what_was_appended_is_compressed() {
    let home = Home::empty();
    let more = prompts(200..202, 10);
    // The agent is in the middle of a line, and an earlier run was killed in the middle of a frame.
    home.write(NOTES, prompts(0..200, 10_000) + &more[..40]);
    home.archive();
    home.append(&format!("{NOTES_COPY}/1.zst"), "half a frame");
    home.append(NOTES, &more[40..]);
    let report = home.archive();
    assert_eq!((counts(&report), report.source_bytes), ([0, 1, 0, 0, 0], more.len() as u64 - 40));
    let copy = zstd::decode_all(&home.files(NOTES_COPY)["1.zst"][..]).unwrap();
    assert!(copy == fs::read(home.path(NOTES)).unwrap());
}

#[test]
fn output_that_an_appended_record_points_at_is_copied() {
    let home = Home::with_sessions();
    let (live, whole) = (home.everything(), fs::read_to_string(home.path(CLAUDE_FILE)).unwrap());
    let cut = whole.find("saved to: ").unwrap();
    home.write(CLAUDE_FILE, &whole[..cut - 5]);
    for more in [&whole[cut - 5..cut], &whole[cut..]] {
        home.archive();
        home.append(CLAUDE_FILE, more);
    }
    assert_eq!(home.archive().source_bytes as usize, whole.len() - cut + "cone 1\ncone 2\ncone 3".len());
    home.remove_agents();
    assert_eq!(home.everything(), live);
}

#[test]
fn a_rewrite_of_the_same_length_is_not_taken_for_an_append() {
    let home = Home::empty();
    home.write(NOTES, prompts(0..300, 10_000));
    home.archive();
    let rewritten = prompts(0..301, 10_000).replace("\"content\":\"150\"", "\"content\":\"new\"");
    home.write(NOTES, rewritten);
    home.archive();
    home.remove_agents();
    assert_eq!(texts(&home.source("notes"))[149..152], ["149", "new", "151"]);
}

#[test]
fn many_small_appends_are_joined() {
    let home = Home::empty();
    home.write(NOTES, "");
    for number in 0..70 {
        home.append(NOTES, prompts([number], 0));
        assert_eq!(home.archive().warnings, [""; 0]);
    }
    home.remove_agents();
    assert_eq!(texts(&home.source("notes")), (0..70).map(|number| number.to_string()).collect::<Vec<_>>());
    assert_eq!(home.files(NOTES_COPY).into_keys().collect::<Vec<_>>(), ["2.zst", "session.json"]);
}

#[test]
fn side_files_that_go_first_stay_in_the_copy() {
    let home = Home::with_sessions();
    let first = ".gemini/tmp/kiln/chats/session-2026-03-03T10-00-9e31aa07.jsonl";
    let second = ".gemini/tmp/kiln/chats/session-2026-03-04T10-00-9e31aa07.jsonl";
    let header = fs::read_to_string(home.path(first)).unwrap().lines().next().unwrap().to_owned();
    home.write(second, header + "\n{\"id\":\"z\",\"type\":\"user\",\"content\":\"And again.\"}\n");
    let live = home.everything();
    home.archive();

    let base =
        ".codex/sessions/2026/03/02/rollout-2026-03-02T10-00-00-019c0000-0000-7000-8000-000091bb3f2a.jsonl";
    let spill = format!(".claude/projects/-work-kiln/{CLAUDE}/tool-results/out.txt");
    for file in [first, base, &spill, ".gemini/tmp/kiln/.project_root", ".codex/session_index.jsonl"] {
        fs::remove_file(home.path(file)).unwrap();
    }
    home.append(CLAUDE_FILE, "\n");
    home.append(&base.replace("91bb3f2a", "0000f04c"), "\n");
    let report = home.archive();
    assert_eq!((report.updated, report.warnings), (2, vec![]));
    home.remove_agents();
    assert_eq!(home.everything(), live);
}

#[test]
fn rows_that_change_in_place_replace_their_copy() {
    let home = Home::with_sessions();
    let run = |sql| rusqlite::Connection::open(home.path(OPENCODE_DB)).unwrap().execute_batch(sql).unwrap();
    // A reply that is still streaming is known by its time, which the fixture leaves out.
    run("UPDATE message SET data = json_set(data, '$.time.created', 2) WHERE id = 'm2'");
    home.archive();
    let edit = "UPDATE session SET title = 'Shelf', revert = NULL WHERE id = 'ses_one';
                UPDATE part SET data = '{\"type\":\"text\",\"text\":\"Two fail, as before.\"}' WHERE id = 'p22';
                INSERT INTO part VALUES ('p23', 'm2', 2, '{\"torn')";
    run(edit);
    let live = events(&home.source("ses_one"));
    let report = home.archive();
    assert_eq!((report.updated, report.warnings), (1, vec![]));
    home.remove_agents();
    let copy = home.source("ses_one");
    assert_eq!(events(&copy), live);
    let summary = copy.open().unwrap().summary;
    assert_eq!((summary.session.title.as_deref(), summary.warnings.len()), (Some("Shelf"), 1));
}

#[test]
fn a_cursor_does_not_carry_over_between_a_database_and_its_copy() {
    let home = Home::with_sessions();
    home.archive();
    let live = home.source("ses_two");
    let copy = home.source(&archive::list(&home.env, &Default::default()).unwrap().sessions[0].session.path);
    assert_eq!((copy.key.as_str(), copy.is_archived()), ("ses_two", true));
    for (from, to) in [(&live, &copy), (&copy, &live)] {
        let (cursor, mut changes) = (from.read(None, &mut |_| {}).unwrap().cursor(), Vec::new());
        to.read(Some(&cursor), &mut |change| changes.push(change)).unwrap();
        assert!(matches!(changes[..2], [Change::Truncate(0), Change::Add { id: 0, .. }]));
    }
}

#[test]
fn writers_take_turns() {
    let home = Home::with_sessions();
    let live = home.everything();
    let added: usize = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| home.archive().added))
            .map(|thread| thread.join().unwrap())
            .iter()
            .sum()
    });
    home.remove_agents();
    assert_eq!((added, home.everything()), (13, live));
}

#[test]
fn a_forgotten_session_comes_back_only_by_name() {
    let home = Home::with_sessions();
    let env = home.env.clone().with_var("BATON_ARCHIVE_ENABLED", "true");
    let refresh =
        || archive::refresh(&env, &Settings::resolve(&env, &[]).unwrap(), &mut Catalog::discover(&env, &[]));
    refresh();
    let forgotten = Forgetting::plan(&env, "claude:3f2a").unwrap().carry_out().unwrap();
    assert_eq!(forgotten.iter().map(|each| each.id.as_str()).collect::<Vec<_>>(), [CLAUDE, "a77c0de"]);

    home.append(CLAUDE_FILE, "\n");
    home.write(&format!(".claude/projects/-work-kiln/{CLAUDE}/subagents/agent-late.jsonl"), prompts(0..1, 0));
    refresh();
    assert_eq!(home.archive().forgotten, 3);
    let mut left = home.files(&format!("{ARCHIVE}/claude"));
    left.retain(|name, _| !name.starts_with("5b7d"));
    assert_eq!(
        left.into_keys().collect::<Vec<_>>(),
        [format!("{CLAUDE}/forgotten"), "a77c0de/forgotten".into()]
    );

    let report = archive::update(&env, &Selection::Named(vec![home.source(CLAUDE)])).unwrap();
    assert_eq!(counts(&report), [3, 0, 0, 0, 0]);
    home.remove_agents();
    assert!(home.source("late").is_archived());
}

#[test]
fn what_a_forgotten_session_starts_later_is_not_archived_at_any_depth() {
    let home = Home::empty();
    let id = |number: usize| format!("019c0000-0000-7000-8000-{number:012}");
    let start = |number: usize, parent: Option<usize>| {
        let meta = json!({ "id": id(number), "cwd": "/work/kiln", "parent_thread_id": parent.map(id) });
        let said =
            json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": "go" }] });
        let records = [("session_meta", meta), ("response_item", said)]
            .map(|(kind, payload)| format!("{}\n", json!({ "type": kind, "payload": payload })));
        let name = format!("rollout-2026-03-02T10-00-00-{}.jsonl", id(number));
        home.write(&format!(".codex/sessions/2026/03/02/{name}"), records.concat());
    };
    start(1, None);
    assert_eq!(home.archive().added, 1);
    Forgetting::plan(&home.env, &id(1)).unwrap().carry_out().unwrap();
    start(2, Some(1));
    start(3, Some(2));
    start(4, None);
    let report = home.archive();
    assert_eq!((report.added, report.forgotten), (1, 3));
}
