//! A damaged line costs that line, and nothing makes a reader panic.

use std::cell::Cell;
use std::fs;

use baton_agents::{Error, Source};
use baton_session::{Brief, EventLoader};
use baton_testkit::{CLAUDE, CLAUDE_FILE, OPENCODE_DB};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::{Home, events};

const LOGS: [&str; 4] = [CLAUDE, "1e6a", "9e31aa07", "00f1"];

#[test]
fn damage_that_removes_no_record_changes_no_event() {
    type Damage = fn(&str) -> String;
    let home = Home::new();
    let kinds: [(Damage, usize); 7] = [
        (|text| text.replace('\n', "\r\n\n"), 0),
        (|text| format!("\u{feff}{}", text.trim_end()), 0),
        (|text| text.replace('\n', "\n\0\0\0"), 0),
        (|text| text.replacen('\n', "", 3), 0),
        (|text| text.replacen('\n', "\n{\"type\":\"x\",\"da\n", 2), 2),
        (|text| text.replacen('\n', "\n{\"type\":\"x\",\"da", 1), 1),
        (|text| format!("{text}{{\"type\":\"user\",\"mess"), 1),
    ];
    for key in LOGS {
        let source = home.source(key);
        let (intact, expected) = (fs::read_to_string(source.path()).unwrap(), events(&source));
        let own_warnings = source.open().unwrap().summary.warnings.len();
        for (kind, (damage, warnings)) in kinds.iter().enumerate() {
            fs::write(source.path(), damage(&intact)).unwrap();
            assert_eq!(events(&source), expected, "{key}, kind {kind}");
            assert_eq!(
                source.open().unwrap().summary.warnings.len(),
                own_warnings + warnings,
                "{key}, kind {kind}"
            );
        }
    }
}

#[test]
fn a_lost_record_does_not_cut_the_chain() {
    let home = Home::new();
    let mut expected = events(&home.source(CLAUDE));
    expected.retain(|event| event != "reply: It is all Celsius now.");
    let text = fs::read_to_string(home.path(CLAUDE_FILE)).unwrap();
    fs::write(home.path(CLAUDE_FILE), text.replace("Celsius now.\"", "")).unwrap();

    assert_eq!(events(&home.source(CLAUDE)), expected);
    let warnings = home.source(CLAUDE).open().unwrap().summary.warnings;
    assert_eq!(warnings, [format!("{CLAUDE}.jsonl: line 26 is damaged and was skipped")]);
}

#[test]
fn a_damaged_opencode_part_costs_that_part() {
    let home = Home::new();
    let database = rusqlite::Connection::open(home.path(OPENCODE_DB)).unwrap();
    database.execute("UPDATE part SET data = '{\"type\":' WHERE id = 'p21'", []).unwrap();
    let source = home.source("ses_one");
    assert_eq!(events(&source)[1..], ["reply: Two fail.", "compaction: Shelves were measured."]);
    assert_eq!(source.open().unwrap().summary.warnings.len(), 1);
}

#[test]
fn a_foreign_file_in_an_agents_folder_is_an_unknown_format() {
    let home = Home::new();
    fs::write(home.path(CLAUDE_FILE), "{\"v\":9,\"turns\":[]}\n").unwrap();
    assert!(matches!(home.source(CLAUDE).read_summary(), Err(Error::UnknownFormat { .. })));
}

const CASES: u32 = 600;

/// Whatever reads without an error can also be loaded in full. Returns whether there were events to load.
fn read_all(source: &Source) -> bool {
    let Ok(mut transcript) = source.open() else { return false };
    for entry in &transcript.outline.entries {
        transcript.bodies.load(entry).unwrap();
    }
    Brief::of(&transcript.outline, Some("/work"), &[], &mut transcript.bodies).unwrap();
    !transcript.outline.entries.is_empty()
}

/// A reader that refused every damaged file would never panic either.
fn assert_many_were_read(read: &Cell<u32>) {
    assert!(read.get() > CASES / 2, "only {} of {CASES} damaged files had events", read.get());
}

fn runner() -> TestRunner {
    TestRunner::new(Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

fn files(home: &Home) -> Vec<(Source, Vec<u8>)> {
    let sources = home.sources().into_iter().filter(|source| source.path().extension().unwrap() != "db");
    sources.map(|source| (source.clone(), fs::read(source.path()).unwrap())).collect()
}

#[test]
fn spliced_bytes_never_panic() {
    let home = Home::new();
    let (files, read) = (files(&home), Cell::new(0));
    let filler = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..6),
        r#"(\\ud83d|\\|"|\n|\{|\}|\[|é|<|>){0,4}"#.prop_map(Vec::from)
    ];
    let splices = prop::collection::vec((any::<Index>(), 0..40_usize, filler), 1..6);
    let outcome = runner().run(&(any::<Index>(), splices), |(file, splices)| {
        let (source, intact) = file.get(&files);
        let mut bytes = intact.clone();
        for (at, len, filler) in splices {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + len), filler);
        }
        fs::write(source.path(), &bytes).unwrap();
        read.set(read.get() + u32::from(read_all(source)));
        if let Ok(detected) = Source::from_file(source.path()) {
            read_all(&detected);
        }
        fs::write(source.path(), intact).unwrap();
        Ok(())
    });
    outcome.unwrap();
    assert_many_were_read(&read);
}

#[test]
fn wrong_types_and_shuffled_records_never_panic() {
    fn leaves(value: &mut Value) -> Vec<&mut Value> {
        match value {
            Value::Object(fields) => fields.values_mut().flat_map(leaves).collect(),
            Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
            leaf => vec![leaf],
        }
    }
    let home = Home::new();
    let (files, read) = (files(&home), Cell::new(0));
    let odd = [
        json!(null),
        json!(-1),
        json!(u64::MAX),
        json!(""),
        json!("u1"),
        json!("语"),
        json!([[]]),
        json!({ "text": 1 }),
    ];
    let edits = prop::collection::vec(any::<[Index; 4]>(), 1..12);
    let outcome = runner().run(&(any::<Index>(), edits), |(file, edits)| {
        let (source, intact) = file.get(&files);
        let mut records: Vec<Value> =
            serde_json::Deserializer::from_slice(intact).into_iter().map(Result::unwrap).collect();
        for [record, other, leaf, value] in edits {
            let (record, other) = (record.index(records.len()), other.index(records.len()));
            let mut leaves = leaves(&mut records[record]);
            if !leaves.is_empty() {
                **leaf.get_mut(&mut leaves) = value.get(&odd).clone();
            }
            records.swap(record, other);
        }
        fs::write(source.path(), records.iter().map(|record| format!("{record}\n")).collect::<String>())
            .unwrap();
        read.set(read.get() + u32::from(read_all(source)));
        fs::write(source.path(), intact).unwrap();
        Ok(())
    });
    outcome.unwrap();
    assert_many_were_read(&read);
}
