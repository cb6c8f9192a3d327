//! The archive outlives the baton that wrote it. `format-1` must never be generated again.

use std::path::Path;

use baton_history::archive::{self, Error, Forgetting, Selection};
use baton_history::{Catalog, Filter};
use baton_testkit::CLAUDE;

use crate::{ARCHIVE, Home, NOTES, NOTES_COPY, events, prompts, texts};

#[test]
fn format_1_is_read() {
    let home = Home::empty();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/archive/format-1");
    for (name, bytes) in home.files(fixture.to_str().unwrap()) {
        home.write(&format!("{ARCHIVE}/{name}"), bytes);
    }
    let all = home.everything();
    let found: Vec<_> =
        all.iter().map(|(id, (session, ..))| (&id[..id.len().min(16)], session.label())).collect();
    assert_eq!(
        found,
        [
            ("claude:3f2a9c1e-", "Tame the ramp"),
            ("claude:notes", "First"),
            ("codex:019c0000-0", "Add a cooling phase."),
            ("gemini:9e31aa07-", "Read @probe"),
            ("opencode:ses_two", "Vent timing"),
            ("pi:019c0000-0000", "Logging"),
        ]
    );
    assert!(all.values().all(|(session, _, warnings)| warnings.iter().all(|it| it.contains("live branch"))
        && session.cwd.as_deref() == Some("/work/kiln")));
    assert!(format!("{:?}", events(&home.source(CLAUDE))).contains("cone 2"));
    assert_eq!(texts(&home.source("notes")), ["First", "Third", "Fourth"]);
    assert_eq!(texts(&home.source(&format!("{NOTES_COPY}/earlier-1.json"))), ["First", "Second"]);

    home.write(".claude/projects/-work-kiln/a77c0de.jsonl", prompts(0..1, 0));
    assert_eq!(home.archive().forgotten, 1);
}

#[test]
fn a_newer_format_is_refused_and_left_as_it_is() {
    let home = Home::empty();
    home.write(NOTES, prompts(0..1, 0));
    home.write(&format!("{ARCHIVE}/format"), "2\n");
    let before = home.files(ARCHIVE);
    let errors = [
        archive::update(&home.env, &Selection::Matching(Filter::default())).err(),
        archive::list(&home.env, &Filter::default()).err(),
        Forgetting::plan(&home.env, "notes").err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(Error::State(baton_state::Error::NewerFormat { found: 2, .. }))));
    }
    let mut catalog = Catalog::discover(&home.env, &[]);
    assert_eq!((catalog.list(&Filter::default(), None).len(), catalog.warnings.len()), (1, 1));
    assert_eq!(home.files(ARCHIVE), before);
}

#[test]
fn only_the_owner_can_read_it() {
    let home = Home::with_sessions();
    home.archive();
    let root = home.path(ARCHIVE);
    for name in home.files(ARCHIVE).into_keys() {
        for path in root.join(name).ancestors().take_while(|path| path.starts_with(&root)) {
            assert!(baton_os::fs::is_private(path).unwrap(), "{path:?}");
        }
    }
}
