//! Rules about the source that clippy cannot check.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::ROOT;

/// The product's source files under `path`, each without its tests and comments.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.ends_with("tests") || path.ends_with("tests.rs") {
        return Vec::new();
    }
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    let text = path.extension().filter(|ending| *ending == "rs").map(|_| fs::read_to_string(path).unwrap());
    let code = |text: String| {
        let product = text.split("\nmod tests {").next().unwrap();
        product.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    };
    text.map(|text| (path.to_owned(), code(text))).into_iter().collect()
}

fn files_matching(pattern: &str, folders: &[&str]) -> Vec<PathBuf> {
    let pattern = Regex::new(pattern).unwrap();
    let files = folders.iter().flat_map(|folder| sources(&Path::new(ROOT).join(folder)));
    files.filter(|(_, code)| pattern.is_match(code)).map(|(path, _)| path).collect()
}

#[test]
fn only_the_os_crate_names_a_platform() {
    let platform =
        r"std::os::|rustix|signal_hook|cfg(_attr)?!?\([^)]*\b(unix|windows|target_os|target_family)\b";
    let (inside, outside): (Vec<_>, Vec<_>) = files_matching(platform, &["src", "crates"])
        .into_iter()
        .partition(|path| path.starts_with(Path::new(ROOT).join("crates/os")));
    assert!(!inside.is_empty());
    assert_eq!(outside, [] as [PathBuf; 0]);
}

#[test]
fn no_front_end_can_reach_the_code_that_writes_a_copy_or_applies_a_bundle() {
    let writers = r"baton_(handoff|git)::";
    assert!(!files_matching(writers, &["crates/app"]).is_empty());
    assert_eq!(files_matching(writers, &["src", "crates/mcp", "crates/web"]), [] as [PathBuf; 0]);
}
