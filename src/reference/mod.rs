//! Generates four pages of `docs/reference` from the code, and checks that the committed ones are current.
//! `UPDATE_DOCS=1 cargo test --workspace --bin baton reference` rewrites them.

mod commands;
mod json;
mod mcp_tools;
mod settings;

use std::fs;
use std::path::Path;

const NOTICE: &str = "<!-- Generated from the code. CONTRIBUTING.md says how to update it. -->\n\n";

fn assert_current(name: &str, page: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference").join(name);
    let page = format!("{NOTICE}{}\n", page.trim_end());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|old| old == page),
        "{name} is out of date; set UPDATE_DOCS=1"
    );
}

/// A Markdown table, or nothing if there are no rows.
fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    let rows: String =
        rows.into_iter().map(|row| format!("| {} |\n", row.each_ref().map(cell).join(" | "))).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("| {} |\n{}|\n{rows}\n", headings.join(" | "), "|---".repeat(N))
    }
}

#[test]
fn the_page_of_commands_is_current() {
    assert_current("commands.md", &commands::page());
}

#[test]
fn the_page_of_settings_is_current() {
    assert_current("settings.md", &settings::page());
}

#[test]
fn the_page_of_json_results_is_current() {
    assert_current("json.md", &json::page());
}

#[test]
fn the_page_of_mcp_tools_is_current() {
    assert_current("mcp-tools.md", &mcp_tools::page());
}
