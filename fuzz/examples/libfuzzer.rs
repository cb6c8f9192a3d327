//! Runs the target that `FUZZ_TARGET` names, after writing its seeds to `FUZZ_CORPUS`. See `scripts/fuzz`.
#![no_main]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a fuzzer fails by panicking")]

use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs};

use baton_fuzz::{Home, TARGETS, Target};

static CHOSEN: OnceLock<(&Target, Home)> = OnceLock::new();

fn choose() -> (&'static Target, Home) {
    let name = env::var("FUZZ_TARGET").unwrap();
    let target =
        TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| panic!("no target {name}"));
    let (home, corpus) = (Home::default(), PathBuf::from(env::var_os("FUZZ_CORPUS").unwrap()));
    for (number, seed) in (target.seeds)(&home).iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
    (target, home)
}

libfuzzer_sys::fuzz_target!(init: { CHOSEN.get_or_init(choose); }, |bytes: &[u8]| {
    let (target, home) = CHOSEN.get_or_init(choose);
    (target.run)(home, bytes);
});
