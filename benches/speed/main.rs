//! Measures baton beside `rg`, `ccusage` and `jq` on a generated history, in CPU time.
//!
//!     cargo bench --bench speed [-- MEGABYTES]
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "the figures are the output")]

mod history;
mod opencode;
mod words;

use std::error::Error;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use wait4::Wait4;

const BATON: &str = env!("CARGO_BIN_EXE_baton");
const RUNS: usize = 15;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Run {
    seconds: f64,
    peak_mib: u64,
    output: Vec<u8>,
}

fn main() -> Result<()> {
    let megabytes = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(500);
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    println!("| Measure | CPU ms | Peak MiB | Over the baseline |\n|---|--:|--:|--:|");
    search(&folder.path().join("search"), megabytes)?;
    hand_off(&folder.path().join("hand-off"))
}

fn search(home: &Path, megabytes: usize) -> Result<()> {
    let (planted, history_bytes) = history::generate(home, 2 * megabytes, megabytes * 1_000_000)?;
    let scan = [
        "rg",
        "--files-with-matches",
        "--text",
        "-F",
        &planted[0].query,
        ".claude",
        ".codex",
        opencode::FILE,
    ];
    let baseline = median(home, &scan, RUNS)?;
    row("`rg` over the history", &baseline, &baseline);
    let index = median(home, &[BATON, "index", "--rebuild", "--json"], 3)?;
    row("First `index`", &index, &baseline);
    for (name, command) in [
        ("`search`, rare word", &[BATON, "search", "--json", &planted[0].query][..]),
        ("`search`, very common word", &[BATON, "search", "--json", "error"]),
        ("`search`, common phrase", &[BATON, "search", "--json", "\"the test\""]),
        ("`list --limit 20`", &[BATON, "list", "--json", "--limit", "20"]),
    ] {
        // The machine's speed drifts, so each figure gets a baseline from just before it.
        let baseline = median(home, &scan, RUNS)?;
        row(name, &median(home, command, RUNS)?, &baseline);
    }
    for (name, pattern) in [("`search --regex`, with a literal", r"planted\d+x"), ("With none", r"\d{12}")] {
        let baseline = median(home, &scan, RUNS)?;
        row(name, &median(home, &[BATON, "search", "--json", "--regex", pattern], 3)?, &baseline);
    }
    let ccusage = median(home, &["ccusage", "daily", "--json", "--offline"], 3)?;
    row("`ccusage daily`", &ccusage, &ccusage);
    row("`usage`", &median(home, &[BATON, "usage", "--json"], RUNS)?, &ccusage);

    let mut found = 0;
    for each in &planted {
        let answer: Value =
            serde_json::from_slice(&run(home, &[BATON, "search", "--json", "--", &each.query])?.output)?;
        found += usize::from(answer["hits"][0]["session"]["id"] == each.session.as_str());
    }
    let report: Value = serde_json::from_slice(&index.output)?;
    let (size, history) =
        (report["index_bytes"].as_f64().unwrap_or_default() / 1e6, history_bytes as f64 / 1e6);
    eprintln!(
        "{} sessions, {history:.0} MB; the index has {size:.0} MB, or {:.2} of that",
        report["indexed"],
        size / history
    );
    eprintln!("found {found} of {} planted strings", planted.len());
    if found == planted.len() { Ok(()) } else { Err("a planted string was missed".into()) }
}

fn hand_off(home: &Path) -> Result<()> {
    for (agent, path) in history::one_of_each(home, 50_000_000)? {
        let path = path.to_string_lossy();
        let baseline = median(home, &["jq", "empty", &path], 3)?;
        row(&format!("`jq empty`, 50 MB from {agent}"), &baseline, &baseline);
        let resume = [BATON, "resume", &path, "--in", "pi", "--cwd", ".", "--no-launch"];
        for (name, flags) in
            [("Its handoff to Pi", &[][..]), ("The same with `--no-redact`", &["--no-redact"])]
        {
            // With an earlier copy in place, nothing would be written.
            let first_copy = || {
                std::fs::create_dir_all(home.join(".pi"))?;
                std::fs::remove_dir_all(home.join(".pi"))?;
                run(home, &[&resume, flags].concat())
            };
            row(name, &median_of(5, first_copy)?, &baseline);
        }
    }
    Ok(())
}

fn row(name: &str, run: &Run, baseline: &Run) {
    println!(
        "| {name} | {:.0} | {} | {:.3} |",
        1e3 * run.seconds,
        run.peak_mib,
        run.seconds / baseline.seconds
    );
}

fn median(home: &Path, command: &[&str], runs: usize) -> Result<Run> {
    median_of(runs, || run(home, command))
}

fn median_of(runs: usize, run: impl Fn() -> Result<Run>) -> Result<Run> {
    let mut runs = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(runs.swap_remove(runs.len() / 2))
}

fn run(home: &Path, words: &[&str]) -> Result<Run> {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(home).stdin(Stdio::null()).stdout(Stdio::piped());
    command.env_clear().env("HOME", home).env("PATH", std::env::var_os("PATH").unwrap_or_default());
    // `list` warns of the generated sessions' age.
    command.stderr(Stdio::null());
    let mut child = command.spawn().map_err(|error| format!("cannot start {}: {error}", words[0]))?;
    let mut output = Vec::new();
    child.stdout.take().ok_or("no output")?.read_to_end(&mut output)?;
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(format!("`{}` failed", words.join(" ")).into());
    }
    Ok(Run {
        seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        peak_mib: ended.rusage.maxrss >> 20,
        output,
    })
}
