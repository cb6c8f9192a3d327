//! Measures how the web view's first page grows with a session, and how `blame` grows with the history.
//!
//!     cargo bench --bench view
#![allow(clippy::print_stdout, reason = "the figures are the output")]

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use baton_testkit::ClaudeLog;

const RUNS: usize = 15;
const LINE: &str = "rate = min(rate, MAX_SAFE_RATE)\n";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    println!("| Measure | ms | Over the first |\n|---|--:|--:|");
    let home = folder.path().join("web");
    write_session(&home, "short", 50);
    write_session(&home, "long", 50_000);
    run(&home, &["index"])?;
    let mut first = None;
    for (name, page) in
        [("50 events", "short"), ("50,000 events", "long"), ("The last of them", "long?at=50000")]
    {
        row(&format!("web: {name}"), median(|| open(&home, page))?, &mut first);
    }
    let mut first = None;
    for sessions in [1_000, 10_000] {
        let home = folder.path().join(sessions.to_string());
        (0..sessions).for_each(|number| write_session(&home, &format!("s{number}"), 200));
        ClaudeLog::new(&home, "writer", 1).prompt("Cap the rate").write("ramp.py", LINE);
        std::fs::write(home.join("ramp.py"), LINE)?;
        run(&home, &["index"])?;
        row(
            &format!("`list -n 1` of {sessions} sessions"),
            median(|| run(&home, &["list", "-n", "1"]))?,
            &mut first,
        );
        row("`blame`", median(|| run(&home, &["blame", "ramp.py:1"]))?, &mut first);
    }
    Ok(())
}

fn write_session(home: &Path, id: &str, events: usize) {
    let mut log = ClaudeLog::new(home, id, 0);
    for position in 0..events {
        match position % 10 {
            0 => log.prompt(&format!("Mend case {position}")),
            2 | 4 | 6 => {
                log.shell(&format!("cargo test case_{position}"), &"test cart::total ... ok\n".repeat(60))
            }
            8 => log.edit(&format!("src/case_{position}.rs"), "let rate = 1;\n", "let rate = 2;\n"),
            _ => log.reply(&"The **total** is wrong. ".repeat(12)),
        };
    }
}

fn baton(home: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_baton"));
    command
        .args(arguments)
        .current_dir(home)
        .env_clear()
        .env("HOME", home)
        .env("GIT_CEILING_DIRECTORIES", home.join(".."));
    command
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command
}

fn run(home: &Path, arguments: &[&str]) -> Result<f64> {
    let began = Instant::now();
    let is_done = baton(home, arguments).output()?.status.success();
    if is_done { Ok(began.elapsed().as_secs_f64()) } else { Err(format!("{arguments:?} failed").into()) }
}

/// The time that a new server takes to answer with a session's page, after it has shown the list of tasks.
fn open(home: &Path, page: &str) -> Result<f64> {
    let (mut server, mut url) = (baton(home, &["web", "--no-open"]).spawn()?, String::new());
    BufReader::new(server.stdout.take().ok_or("no output")?).read_line(&mut url)?;
    let (host, root) = url.trim().trim_start_matches("http://").split_once('/').ok_or("no address")?;
    let get = |path: &str| -> Result<(f64, String)> {
        let (began, mut stream, mut answer) = (Instant::now(), TcpStream::connect(host)?, String::new());
        stream.write_all(format!("GET /{root}{path} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes())?;
        stream.read_to_string(&mut answer)?;
        Ok((began.elapsed().as_secs_f64(), answer))
    };
    let answered = get("").and_then(|_| get(&format!("session/claude/{page}")));
    server.kill()?;
    server.wait()?;
    let (seconds, answer) = answered?;
    if answer.contains("Mend case") { Ok(seconds) } else { Err("the page has no events".into()) }
}

fn median(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut runs = (0..RUNS).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    runs.sort_by(f64::total_cmp);
    Ok(runs[RUNS / 2])
}

fn row(name: &str, seconds: f64, first: &mut Option<f64>) {
    println!("| {name} | {:.0} | {:.2} |", 1e3 * seconds, seconds / *first.get_or_insert(seconds));
}
