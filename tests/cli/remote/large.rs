//! Files that take a while to cross a real link.

use std::fs;

use baton_remote::RemoteCode;
use baton_remote::files::Files;

use super::code;
use super::files::copies;
use super::transfers::noise;
use crate::link::{Machine, pair, until};
use crate::support::column;

/// The file is far larger than all the buffers between the two ends. `meanwhile` runs once the first
/// bytes have arrived.
pub fn accept_while(
    desk: &mut Machine,
    laptop: &Machine,
    meanwhile: impl FnOnce(&mut Machine),
) -> Result<(), baton_remote::Error> {
    let bytes = noise(48 << 20);
    desk.test.write("kiln/big.bin", &bytes);
    let id = desk.test.json("files send big.bin --to laptop")["id"].as_str().unwrap().to_owned();
    let (mut meanwhile, mut most) = (Some(meanwhile), 0);
    let accepted = Files::new(&laptop.env, &laptop.client, None).accept(&id, &mut |received| {
        assert!(received > most, "it started again");
        most = received;
        meanwhile.take().into_iter().for_each(|act| act(desk));
    });
    assert_eq!(most == bytes.len() as u64, accepted.is_ok());
    accepted.map(|accepted| assert!(fs::read(accepted.path.unwrap()).unwrap() == bytes))
}

#[test]
fn revocation_by_the_sender_ends_a_transfer_midway() {
    is_ended_by_the_senders_revocation(pair(""));
}

pub fn is_ended_by_the_senders_revocation((mut desk, laptop): (Machine, Machine)) {
    accept_while(&mut desk, &laptop, |desk| drop(desk.test.json("peers revoke laptop"))).unwrap_err();
    assert_eq!(
        (column(&desk.test.json("files")["transfers"], "state"), copies(&desk.test)),
        (vec!["cancelled".into()], vec![])
    );
    let transfer = &laptop.test.json("files")["transfers"][0];
    assert!(transfer["state"] != "verified" && transfer["path"].is_null(), "{transfer}");
}

#[test]
fn revocation_by_the_recipient_ends_a_transfer_midway() {
    let (mut desk, laptop) = pair("");
    let accepted = accept_while(&mut desk, &laptop, |_| drop(laptop.test.json("peers revoke desk")));
    assert_eq!(code(accepted), RemoteCode::TransferCancelled);
    assert_eq!(
        (column(&laptop.test.json("files")["transfers"], "state"), copies(&laptop.test)),
        (vec!["cancelled".into()], vec![])
    );
}

#[test]
fn a_transfer_goes_on_when_the_senders_daemon_is_back() {
    let (mut desk, laptop) = pair("");
    let restart = |desk: &mut Machine| {
        desk.kill();
        desk.start();
        until("the link is back", || desk.client.dial(&laptop.id, "files").is_ok());
    };
    accept_while(&mut desk, &laptop, restart).unwrap();
}

/// Only Linux bounds all of a process's data, and says how much a daemon has held.
#[cfg(target_os = "linux")]
#[test]
fn no_process_holds_the_file_in_memory() {
    const MEBIBYTES: usize = 96;
    let (desk, laptop) = pair("");
    let confined = |machine: &Machine, arguments: &str| {
        let script = format!("ulimit -d {} && exec \"$0\" --json files {arguments}", (MEBIBYTES / 3) << 10);
        let mut shell = machine.test.command("/bin/sh");
        let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_baton")]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let peak = |machine: &Machine| {
        let status =
            fs::read_to_string(format!("/proc/{}/status", machine.client.health().unwrap().pid)).unwrap();
        let size = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        size.trim_end_matches("kB").trim().parse::<usize>().unwrap() >> 10
    };
    let peaks_after = |mebibytes: usize| {
        let bytes = noise(mebibytes << 20);
        desk.test.write("kiln/big.bin", &bytes);
        let id = confined(&desk, "send big.bin --to laptop")["id"].clone();
        let accepted = confined(&laptop, &format!("accept {id}"));
        assert!(fs::read(accepted["path"].as_str().unwrap()).unwrap() == bytes);
        [peak(&desk), peak(&laptop)]
    };
    let (small, large) = (peaks_after(1), peaks_after(MEBIBYTES));
    assert!(
        small.iter().zip(large).all(|(small, large)| large < small + MEBIBYTES / 3),
        "{small:?} {large:?}"
    );
}
