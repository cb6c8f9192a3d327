//! A store in which one file was edited.

use std::fs;

use baton_store::Store;

use crate::{Target, files, in_repository};

const FROZEN: &str = "tests/cli/store/format-1";

/// The first byte chooses the file that the rest replaces.
pub const STORE: Target = Target {
    name: "store",
    seeds: |_| {
        (0..)
            .zip(files(&in_repository(FROZEN)))
            .map(|(number, path)| [vec![number], fs::read(path).unwrap()].concat())
            .collect()
    },
    run: |home, bytes| {
        let Some((number, bytes)) = bytes.split_first() else { return false };
        let frozen = in_repository(FROZEN);
        let paths = files(&frozen);
        for (at, path) in paths.iter().enumerate() {
            let content = if at == usize::from(*number) % paths.len() {
                bytes.to_vec()
            } else {
                fs::read(path).unwrap()
            };
            home.write(&format!("store/{}", path.strip_prefix(&frozen).unwrap().display()), &content);
        }
        let env = home.env.clone().with_var("HANDOFFS_ROOT", home.env.home().join("store"));
        let store = Store::open(&env, &home.settings, Box::new(|_| None)).unwrap();
        drop((
            store.list(None),
            store.short_briefs(),
            store.job_status("bisque"),
            store.gate("bisque", None),
        ));
        store.verify("bisque").is_ok()
    },
};
