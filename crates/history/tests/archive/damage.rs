//! Whatever happens to a source or to its copy, nothing is lost silently.

use std::fs;

use baton_history::archive::Forgetting;
use baton_history::{Catalog, Filter};
use serde_json::Value;

use crate::{ARCHIVE, Home, NOTES, NOTES_COPY, counts, prompts, texts};

fn archived(text: &str) -> Home {
    let home = Home::empty();
    home.write(NOTES, text);
    assert_eq!(counts(&home.archive()), [1, 0, 0, 0, 0]);
    home
}

fn list_warnings(home: &Home) -> Vec<String> {
    let mut catalog = Catalog::discover(&home.env, &[]);
    catalog.list(&Filter::default(), None);
    catalog.warnings
}

#[test]
fn a_source_that_lost_something_leaves_its_copy_alone() {
    let whole = prompts(0..3, 50);
    let holed = whole.replacen("\"uuid\":\"u1\"", "\0\0\0\0\0\0\0\0\0\0\0", 1);
    for worse in ["", &prompts(0..1, 50), &whole[..whole.len() - 20], &holed, "garbage\n"] {
        let home = archived(&whole);
        let before = home.files(NOTES_COPY);
        home.write(NOTES, worse);
        let report = home.archive();
        assert_eq!((report.kept + report.failed, report.warnings.len()), (1, 1), "{worse}");
        assert_eq!(home.files(NOTES_COPY), before);
    }
}

#[test]
fn an_emptied_file_counts_as_gone() {
    let home = archived(&prompts(0..2, 0));
    home.write(NOTES, "");
    assert_eq!(texts(&home.source("notes")), ["0", "1"]);
}

#[test]
fn a_source_that_was_cut_and_went_on_keeps_both_versions() {
    let home = archived(&prompts(0..3, 0));
    home.write(NOTES, prompts([0, 7, 8], 0));
    let report = home.archive();
    assert_eq!(counts(&report), [0, 1, 0, 0, 0]);
    home.append(NOTES, prompts([9], 0));
    home.archive();
    home.remove_agents();
    assert_eq!(texts(&home.source("notes")), ["0", "7", "8", "9"]);
    assert_eq!(texts(&home.source(report.warnings[0].rsplit(' ').next().unwrap())), ["0", "1", "2"]);
}

#[test]
fn one_unreadable_session_stops_no_other() {
    let home = Home::with_sessions();
    home.write(NOTES, "garbage\n");
    let report = home.archive();
    assert_eq!(counts(&report), [13, 0, 0, 0, 1]);
    assert!(report.warnings[0].starts_with("claude:notes was not archived: "), "{report:?}");
}

#[test]
fn a_damaged_frame_costs_only_itself() {
    let home = archived(&prompts(0..2, 0));
    for numbers in [2..4, 4..6] {
        home.append(NOTES, prompts(numbers, 0));
        home.archive();
    }
    home.remove_agents();
    let mut bytes = home.files(NOTES_COPY).remove("1.zst").unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 0xff;
    home.write(&format!("{NOTES_COPY}/1.zst"), bytes);
    assert_eq!(texts(&home.source("notes")), ["0", "1", "4", "5"]);
    assert!(home.source("notes").open().unwrap().summary.warnings[0].contains("is damaged"));
}

#[test]
fn a_ruined_copy_is_repaired_or_else_reported_and_can_be_forgotten() {
    for (file, is_removed) in
        [("1.zst", false), ("1.zst", true), ("session.json", false), ("session.json", true)]
    {
        let ruin = |home: &Home| {
            let file = format!("{NOTES_COPY}/{file}");
            if is_removed { fs::remove_file(home.path(&file)).unwrap() } else { home.write(&file, "ruined") }
        };
        let home = archived(&prompts(0..2, 0));
        ruin(&home);
        assert_eq!(home.archive().warnings, [""; 0]);
        home.remove_agents();
        assert_eq!(texts(&home.source("notes")), ["0", "1"]);

        let home = archived(&prompts(0..2, 0));
        ruin(&home);
        home.remove_agents();
        assert!(list_warnings(&home)[0].contains("the archived copy"));
        home.write(&format!("{ARCHIVE}/register-1"), "ruined too");
        assert!(list_warnings(&home)[0].contains("damaged"));
        Forgetting::plan(&home.env, "notes").unwrap().carry_out().unwrap();
        assert_eq!((list_warnings(&home), home.files(NOTES_COPY).len()), (vec![], 1));
    }
}

#[test]
fn data_whose_manifest_is_lost_is_set_aside_and_not_swept() {
    let home = archived(&prompts(0..3, 0));
    let data = home.files(NOTES_COPY).remove("1.zst").unwrap();
    fs::remove_file(home.path(NOTES_COPY).join("session.json")).unwrap();
    home.write(NOTES, prompts(0..1, 0));
    home.archive();
    assert_eq!(home.files(NOTES_COPY).remove("1.zst.damaged"), Some(data));
}

fn claim_100_gib(home: &Home, manifest: &str, members: &str) {
    let mut json: Value = serde_json::from_slice(&fs::read(home.path(manifest)).unwrap()).unwrap();
    json[members][0]["frames"].as_array_mut().unwrap().push("more".into());
    let more = vec!["[50,1048576]"; 100_000].join(",");
    home.write(manifest, json.to_string().replace("\"more\"", &more));
}

#[test]
fn lengths_that_a_manifest_only_claims_cost_neither_time_nor_memory() {
    let manifest = format!("{NOTES_COPY}/session.json");
    let home = archived(&prompts(0..2, 0));
    home.remove_agents();
    claim_100_gib(&home, &manifest, "logs");
    let summary = home.source("notes").read_summary().unwrap();
    assert!(summary.has_conversation && summary.warnings[0].contains("is damaged"));

    let home = archived(&prompts(0..2, 0));
    home.remove_agents();
    fs::File::options().write(true).open(home.path(&manifest)).unwrap().set_len(4 << 30).unwrap();
    assert!(list_warnings(&home)[0].contains("it is over 128 MiB"));

    let (home, id) = (Home::with_sessions(), "3f2a9c1e-0000-4000-8000-00000000c1a0");
    home.archive();
    home.remove_agents();
    claim_100_gib(&home, &format!("{ARCHIVE}/claude/{id}/session.json"), "spills");
    assert!(home.source(id).open().unwrap().summary.warnings[0].contains("is damaged"));
}

#[test]
fn the_next_writer_finishes_a_forget_that_was_killed() {
    let home = archived(&prompts(0..2, 0));
    fs::remove_file(home.path(ARCHIVE).join("register-1")).unwrap();
    home.write(&format!("{NOTES_COPY}/forgotten"), "notes\n");
    assert_eq!(home.archive().forgotten, 1);
    assert_eq!(home.files(NOTES_COPY).into_keys().collect::<Vec<_>>(), ["forgotten"]);
}
