//! How the peak memory of a command grows with its input.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use wait4::Wait4;

use crate::support::TestEnv;

const FILE: &str = ".claude/projects/-kiln/fire-0001.jsonl";
const MIB: u64 = 1 << 20;
/// As JSON. It has an escape, for which a parser must make a copy.
const OUTPUT_LINE: &str = "0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 \\n";

/// A home with a session of `calls` commands, each of which printed `bytes`.
fn session(calls: usize, bytes: u64) -> TestEnv {
    let env = TestEnv::empty();
    env.write(FILE, "");
    let (mut out, mut count) = (BufWriter::new(File::create(env.home.join(FILE)).unwrap()), 0_usize);
    let mut record = |role: &str, content: Value| {
        let line = json!({
            "type": role, "uuid": format!("r{count}"), "parentUuid": count.checked_sub(1).map(|n| format!("r{n}")),
            "sessionId": "fire-0001", "cwd": env.project, "timestamp": "2026-03-05T10:00:00.000Z",
            "message": { "role": role, "id": format!("m{count}"), "content": content },
        });
        count += 1;
        // The output is never whole in memory, which would raise the peak of every command.
        let line = format!("{line}\n");
        let (before, after) = line.split_once("OUTPUT").unwrap_or((&line, ""));
        let repeats = if after.is_empty() { 0 } else { bytes as usize / OUTPUT_LINE.len() };
        let parts = [before].into_iter().chain(std::iter::repeat_n(OUTPUT_LINE, repeats)).chain([after]);
        parts.for_each(|part| out.write_all(part.as_bytes()).unwrap());
    };
    record("user", "Fire the kiln.".into());
    for call in 0..calls {
        let (id, input) = (format!("t{call}"), json!({ "command": format!("fire {call}") }));
        record("assistant", json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": input }]));
        record("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": "OUTPUT" }]));
    }
    record("assistant", json!([{ "type": "text", "text": "It is fired." }]));
    out.flush().unwrap();
    env
}

/// Runs the calling test again in a process of its own, unless this is that process. A child's peak starts at
/// its parent's, which other tests would raise.
fn has_passed_alone() -> bool {
    const IS_ALONE: &str = "BATON_TEST_IS_ALONE";
    if std::env::var_os(IS_ALONE).is_some() {
        return false;
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    let output =
        again.args(["--exact", std::thread::current().name().unwrap()]).env(IS_ALONE, "1").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
    true
}

/// The most bytes that a command had resident.
fn peak(env: &TestEnv, arguments: &str) -> u64 {
    let ended =
        env.baton(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().wait4().unwrap();
    assert!(ended.status.success(), "{arguments}: {}", env.run(arguments));
    ended.rusage.maxrss
}

#[test]
#[cfg_attr(windows, ignore = "wine reports no peak for a process that has ended")]
fn a_store_entry_is_not_held_in_memory() {
    const BUILD: &str = "store build --source fire-0001";
    if has_passed_alone() {
        return;
    }
    let [small, large] = [10, 42].map(|calls| {
        let env = session(calls, MIB / 8);
        let first = peak(&env, BUILD);
        let path = env.home.join(FILE);
        let prompt = json!({ "type": "user", "uuid": "last", "parentUuid": format!("r{}", 2 * calls + 1),
            "message": { "role": "user", "content": "Let it cool." } });
        writeln!(File::options().append(true).open(path).unwrap(), "{prompt}").unwrap();
        let peaks = [first, peak(&env, BUILD), peak(&env, "store verify fire-0001")];
        assert_eq!(env.json("store list")["handoffs"][0]["turns"], calls + 3);
        peaks
    });
    // The large session has 4 MiB more.
    assert!(small.iter().zip(large).all(|(small, large)| large < small + 2 * MIB), "{small:?} {large:?}");
}

#[test]
#[cfg_attr(windows, ignore = "its allocator copies a buffer that grows")]
fn a_long_line_is_held_twice_at_most_and_not_for_a_list() {
    const MORE: u64 = 16 * MIB;
    if has_passed_alone() {
        return;
    }
    let [small, large] = [5 * MIB, 5 * MIB + MORE].map(|bytes| session(1, bytes));
    for (arguments, copies) in [("list", 0), ("show fire-0001 --last 2", 2)] {
        let growth = peak(&large, arguments).saturating_sub(peak(&small, arguments));
        assert!(growth < copies * MORE + MORE / 2, "{arguments}: {growth}");
    }
}
