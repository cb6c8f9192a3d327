//! Measures how soon a message crosses a link, and how fast a file does beside a plain TLS copy.
//!
//!     cargo bench --bench link
//!     cargo bench --bench link -- 256    # a file of 256 MiB, not 1,024
//!
//! Both hosts run on loopback, in a network namespace that this makes, so it needs Linux, `unshare` and
//! `ip`. `BENCH_BATON` names the program, in place of this build's.
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "the figures are the output")]

mod host;
mod tls;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use baton_live::protocol::{Announcement, Scope};
use baton_session::SessionKey;

use host::Host;

const MESSAGES: u64 = 31;
const COPIES: usize = 5;
const SESSION: &str = "00000001-0000-4000-8000-000000000001";
/// Set once this process has a network of its own.
const INSIDE: &str = "BENCH_IN_NAMESPACE";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result<()> {
    if std::env::var_os(INSIDE).is_none() {
        let mut isolate = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/isolate"));
        isolate.arg(std::env::current_exe()?).args(std::env::args().skip(1)).env(INSIDE, "1");
        return Err(format!("cannot start scripts/isolate: {}", baton_os::process::exec(&mut isolate)).into());
    }
    let mebibytes = std::env::args().skip(1).find_map(|word| word.parse().ok()).unwrap_or(1024_u32);
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let (desk, laptop) = (Host::new(folder.path(), "desk", 7001)?, Host::new(folder.path(), "laptop", 7002)?);
    let invitation = desk.run(&["invite", "--mine"])?.0;
    laptop.run(&["join", invitation["code"].as_str().ok_or("no code")?, "--mine"])?;

    println!("| Measure | Result |\n|---|--:|");
    messages(&desk, &laptop)?;
    files(&desk, &laptop, folder.path(), mebibytes)?;
    desk.client.stop().and(laptop.client.stop())?;
    Ok(())
}

fn messages(desk: &Host, laptop: &Host) -> Result<()> {
    let who = SessionKey { agent: "claude".to_owned(), id: SESSION.to_owned() };
    let cwd = Some("/bench".to_owned());
    let announcement = Announcement {
        report: Default::default(),
        key: who.clone(),
        cwd,
        process: None,
        is_exclusive: false,
        prompt: None,
    };
    let mut listener = desk.client.listen(announcement)?;
    let began = Instant::now();
    while laptop.client.sessions(None)?.is_empty() {
        if began.elapsed() > Duration::from_secs(30) {
            return Err("the laptop does not see the desk's session".into());
        }
        sleep(Duration::from_millis(50));
    }
    let (mut near, mut far) = (Vec::new(), Vec::new());
    // In turns, because the machine's speed drifts. The pauses vary, to fall in step with no poll.
    for run in 0..MESSAGES {
        for (sender, times) in [(desk, &mut near), (laptop, &mut far)] {
            sleep(Duration::from_millis(200 + 7 * run));
            let began = Instant::now();
            let telling = sender.start(&["tell", SESSION, &format!("message {run}")])?;
            listener.receive_within(Duration::from_secs(30))?.ok_or("a message was lost")?;
            times.push(began.elapsed());
            host::finish(telling)?;
            desk.client.fetch(&who, Scope::Unseen, usize::MAX)?;
        }
    }
    println!("| From starting `baton tell` to a listener on the same host | {:.1} ms |", 1e3 * median(near));
    println!("| The same, to a listener on the other host | {:.1} ms |", 1e3 * median(far));
    Ok(())
}

fn files(desk: &Host, laptop: &Host, folder: &Path, mebibytes: u32) -> Result<()> {
    let (original, copy) = (folder.join("original.bin"), folder.join("copy.bin"));
    let (mut file, mut block) = (File::create(&original)?, vec![0; 1 << 20]);
    for _ in 0..mebibytes {
        fastrand::fill(&mut block);
        file.write_all(&block)?;
    }
    file.sync_all()?;
    let (mut plain, mut offers, mut accepts, mut peak) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for _ in 0..COPIES {
        plain.push(tls::copy(&original, &copy)?);
        fs::remove_file(&copy)?;

        let began = Instant::now();
        let (offer, sender_peak) =
            laptop.run(&["files", "send", &original.to_string_lossy(), "--to", "desk"])?;
        offers.push(began.elapsed());
        let (id, began) = (offer["id"].as_str().ok_or("no id")?, Instant::now());
        let (accepted, recipient_peak) = desk.run(&["files", "accept", id])?;
        accepts.push(began.elapsed());
        if fs::metadata(accepted["path"].as_str().ok_or("no path")?)?.len() != file.metadata()?.len() {
            return Err("the file did not arrive whole".into());
        }
        desk.run(&["files", "cancel", "--yes", id])?;
        peak = peak.max(sender_peak).max(recipient_peak);
    }
    let (plain, offer, accept) = (median(plain), median(offers), median(accepts));
    let rate = |seconds: f64| format!("{:.0} MiB/s", f64::from(mebibytes) / seconds);
    println!("| A plain TLS copy of {mebibytes} MiB | {} |", rate(plain));
    println!("| `baton files accept`: transfer, hash and flush | {} |", rate(accept));
    println!("| baton over TLS | {:.2} |", plain / accept);
    println!(
        "| The same with `baton files send`, which copies and hashes first | {:.2} |",
        plain / (offer + accept)
    );
    println!("| Most memory of either command | {} MiB |", peak >> 20);
    println!(
        "| Most memory of either daemon | {} MiB |",
        desk.daemon_peak()?.max(laptop.daemon_peak()?) >> 20
    );
    Ok(())
}

/// In seconds.
fn median(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64()
}
