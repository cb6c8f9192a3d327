//! The index stores each copy's lineage in a format that has no field names.

use baton_agents::{Agent, Source};
use baton_handoff::{ResumeOptions, resume};
use baton_history::{Catalog, Filter, Index, Query, SearchRequest};
use baton_state::{Env, Settings};

#[test]
fn an_index_that_holds_copies_can_be_read_back() {
    let home = tempfile::tempdir().unwrap();
    let env = Env::isolated(home.path());
    let settings = Settings::resolve(&env, &[]).unwrap();
    let log = home.path().join("log.txt");
    std::fs::write(&log, "User: Slow the kiln.\nAI: Done.\n").unwrap();
    // The second copy is made from the first, so more of its lineage is filled in.
    let mut source = Source::from_file(&log).unwrap();
    for agent in ["claude", "pi"].map(|name| Agent::named(name).unwrap()) {
        let options =
            ResumeOptions { cwd: Some(home.path().into()), ..ResumeOptions::new(&settings, Some(agent)) };
        resume(&env, &source, &options).unwrap();
        source = agent.discover(&env).sources.remove(0);
    }
    let (index, catalog) = (Index::new(&env), || Catalog::discover(&env, &[]));
    let summaries = || -> Vec<_> {
        catalog().list(&Filter::default(), None).into_iter().map(|listed| listed.summary).collect()
    };
    let from_files = summaries();
    assert_eq!(from_files.iter().filter(|summary| summary.lineage.is_some()).count(), 2);

    let sessions_read = || index.update(&catalog(), &mut |_| {}).unwrap().read;
    assert_eq!([sessions_read(), sessions_read()], [2, 0]);

    assert_eq!(summaries(), from_files);
    let (query, filter) = (Query::words("kiln"), Filter::default());
    let request = SearchRequest { query, filter, limit: 10, ..SearchRequest::default() };
    let results = index.search_as_it_is(&catalog(), &request);
    assert_eq!((results.warnings, results.unindexed), (vec![], 0));
    assert!(!results.hits.is_empty());
}
