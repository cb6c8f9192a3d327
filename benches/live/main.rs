//! Measures how soon a message and a reply arrive, beside hcom, and what the idle daemon costs.
//!
//!     cargo bench --bench live
//!
//! `BENCH_BATON` and `BENCH_HCOM` name the programs, in place of this build's and the one on `PATH`.
//! It reads `/proc`, so it needs Linux. hcom looks for updates unless it is run without a network.
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "the figures are the output")]

use std::error::Error;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use baton_live::Client;
use baton_live::protocol::{Announcement, FeedFilter, Scope};
use baton_session::SessionKey;
use baton_state::Env;
use serde_json::json;

const RUNS: u64 = 31;
const SESSION: &str = "00000001-0000-4000-8000-000000000001";
const IDLE: Duration = Duration::from_secs(10);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let baton = std::env::var_os("BENCH_BATON").unwrap_or_else(|| env!("CARGO_BIN_EXE_baton").into());
    let hcom = std::env::var_os("BENCH_HCOM").unwrap_or_else(|| "hcom".into());
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let env = Env::isolated(home.path()).with_var("XDG_RUNTIME_DIR", home.path());
    let client = Client::starting(&env, Path::new(&baton));
    let measured = measure(home.path(), &client, &baton, &hcom);
    client.stop()?;
    measured
}

fn measure(home: &Path, client: &Client, baton: &OsString, hcom: &OsString) -> Result<()> {
    let start = |program: &OsString, arguments: &[&str], output: Stdio| -> Result<Child> {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(home).stdin(Stdio::null()).stdout(output);
        command.env_clear().env("HOME", home).env("PATH", std::env::var_os("PATH").unwrap_or_default());
        Ok(command.spawn().map_err(|error| format!("cannot start {}: {error}", program.display()))?)
    };
    let folder = home.join(".claude/projects/-bench");
    fs::create_dir_all(&folder)?;
    let (mut transcript, mut records) = (File::create(folder.join(format!("{SESSION}.jsonl")))?, 0_u32);
    let mut append = |role: &str, text: &str| {
        records += 1;
        let record = json!({
            "type": role, "sessionId": SESSION, "cwd": "/bench", "uuid": format!("u{records}"),
            "parentUuid": (records > 1).then(|| format!("u{}", records - 1)),
            "message": { "role": role, "content": [{ "type": "text", "text": text }] },
        });
        transcript.write_all(format!("{record}\n").as_bytes())
    };
    append("user", "Begin")?;
    let who = SessionKey { agent: "claude".to_owned(), id: SESSION.to_owned() };
    let announcement = Announcement {
        report: Default::default(),
        key: who.clone(),
        cwd: None,
        process: None,
        is_exclusive: false,
        prompt: None,
    };
    let mut listener = client.listen(announcement)?;
    succeed(start(hcom, &["start", "--as", "bob"], Stdio::null())?)?;

    let (mut ours, mut theirs, mut followed) = (Vec::new(), Vec::new(), Vec::new());
    // In turns, because the machine's speed drifts. The pauses vary, to fall in step with no poll.
    for run in 0..RUNS {
        let text = format!("message {run}");
        let mut waiting = start(hcom, &["listen", "20", "--name", "bob", "--json"], Stdio::piped())?;
        let mut heard = BufReader::new(waiting.stdout.take().ok_or("no output")?).lines();
        sleep(Duration::from_millis(400 + 7 * run));
        let began = Instant::now();
        let sender = start(hcom, &["send", "@bob", "--from", "terminal", "--", &text], Stdio::null())?;
        heard.find(|line| line.as_ref().is_ok_and(|line| line.contains(&text))).ok_or("hcom lost one")??;
        theirs.push(began.elapsed());
        succeed(sender).and(succeed(waiting))?;

        sleep(Duration::from_millis(400 + 7 * run));
        let began = Instant::now();
        let sender = start(baton, &["tell", SESSION, &text], Stdio::null())?;
        let message = listener.receive()?;
        ours.push(began.elapsed());
        succeed(sender)?;
        append("user", &message.framed())?;
    }
    if !client.fetch(&who, Scope::Unseen, usize::MAX)?.messages.is_empty() {
        return Err("a message was not confirmed from the transcript".into());
    }
    let mut follower = client.follow(SESSION, FeedFilter::default())?;
    for run in 0..RUNS {
        sleep(Duration::from_millis(100 + run));
        let began = Instant::now();
        append("assistant", "Done")?;
        follower.receive()?;
        followed.push(began.elapsed());
    }
    drop(follower);

    let pid = client.health()?.pid;
    sleep(Duration::from_secs(5));
    let before = cpu_ms(pid)?;
    sleep(IDLE);
    let (cpu, ours, theirs) = (cpu_ms(pid)? - before, median_ms(ours), median_ms(theirs));
    println!("| Measure | Result |\n|---|--:|");
    println!("| From starting `hcom send` to `hcom listen` printing it | {theirs:.1} ms |");
    println!("| From starting `baton tell` to the listener having it | {ours:.1} ms |");
    println!("| baton over hcom | {:.2} |", ours / theirs);
    println!("| From a transcript append to a follower | {:.1} ms |", median_ms(followed));
    println!("| Idle daemon, CPU in {} s | {cpu:.1} ms |", IDLE.as_secs());
    println!("| Idle daemon, resident | {:.1} MiB |", resident_mib(pid)?);
    Ok(())
}

fn succeed(mut child: Child) -> Result<()> {
    if child.wait()?.success() { Ok(()) } else { Err("a command failed".into()) }
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    1e3 * times[times.len() / 2].as_secs_f64()
}

/// Of the threads that it has now.
fn cpu_ms(pid: u32) -> Result<f64> {
    let of_thread = |thread: std::io::Result<fs::DirEntry>| -> Result<f64> {
        let times = fs::read_to_string(thread?.path().join("schedstat"))?;
        Ok(times.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e6)
    };
    fs::read_dir(format!("/proc/{pid}/task"))?.map(of_thread).sum()
}

fn resident_mib(pid: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no resident size")?;
    Ok(size.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
