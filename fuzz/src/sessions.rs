//! Transcripts of every format, and searches of them.

use std::fs;

use baton_agents::{Agent, Source};
use baton_handoff::ResumeOptions as Handover;
use baton_history::{Catalog, Index, Query, SearchRequest};
use baton_session::{Brief, EventLoader};

use crate::{Home, Target, files, seeds};

pub const READERS: Target = Target {
    name: "readers",
    seeds: |home| {
        let logs = files(baton_testkit::FIXTURES.as_ref()).into_iter();
        let logs = logs.filter(|path| Source::from_file(path).is_ok_and(|source| hand_off(home, &source)));
        let others = seeds(&[
            "user: Fix it\nassistant: Done\n```\nuser: quoted\n```\n",
            "{\"role\":\"user\",\"content\":\"Fix it\"}\n{\"role\":\"assistant\",\"content\":\"Done\"}\n",
            include_str!("opencode-export.json"),
        ]);
        let record = crate::bundles::parts().into_iter().filter(|(name, _)| name == "handoff.json");
        logs.map(|path| fs::read(path).unwrap()).chain(others).chain(record.map(|(_, bytes)| bytes)).collect()
    },
    run: |home, bytes| {
        Source::from_file(&home.write("log", bytes)).is_ok_and(|source| hand_off(home, &source))
    },
};

pub const QUERIES: Target = Target {
    name: "queries",
    seeds: |_| seeds(&["Celsius ramp", "\"the gain\" kiln.py", "camelCase 窑 é", "(?i)cels\\w+|ga[i]n"]),
    run: |home, bytes| {
        let text = String::from_utf8_lossy(bytes);
        let catalog = Catalog::discover(&home.env, &[]);
        let search = |query| {
            let request = SearchRequest { query: Some(query), limit: 5, ..SearchRequest::default() };
            assert_eq!(Index::new(&home.env).search(&catalog, &request, &mut |_| {}).unindexed, 0);
        };
        Query::words(&text).into_iter().chain(Query::regex(&text)).map(search).count() > 0
    },
};

/// What opens can also be loaded in full, briefed, and cut to a budget.
pub fn hand_off(home: &Home, source: &Source) -> bool {
    let Ok(mut transcript) = source.open() else { return false };
    for entry in &transcript.outline.entries {
        transcript.bodies.load(entry).unwrap();
    }
    Brief::of(&transcript.outline, Some("/work"), &[], &mut transcript.bodies).unwrap();
    let (settings, cwd) = (baton_state::Settings::default(), Some(home.env.home().to_owned()));
    let request =
        Handover { cwd, budget: 600, dry_run: true, ..Handover::new(&settings, Agent::named("pi")) };
    baton_handoff::resume(&home.env, source, &request).is_ok()
}
