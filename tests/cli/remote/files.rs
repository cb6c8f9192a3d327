//! The file tools and `baton files`, with real daemons.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::SECRET;
use crate::link::{Machine, fails, pair, until};
use crate::mcp::Client;
use crate::support::{TestEnv, column};

/// A Pi session that is open in the machine's project.
fn agent(machine: &Machine, id: &str) -> Client {
    let mut agent = Client::pi(&machine.test, id);
    agent.call("list_sessions", json!({}));
    agent
}

/// The names of the copies that wait to be accepted, or have partly arrived.
pub fn copies(env: &TestEnv) -> Vec<String> {
    let folders =
        ["in", "out"].map(|name| fs::read_dir(env.home.join(".local/share/baton/files").join(name)));
    let names = folders
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".data")).collect()
}

fn passes_a_file(from: &Machine, sender: &mut Client, recipient: &mut Client) -> Value {
    from.test.write("kiln/notes/plan.txt", "hold at 900");
    let offer = json!({ "session_id": "taker", "path": from.test.project.join("notes/plan.txt") });
    let offered = sender.call("send_file", offer);
    from.test.write("kiln/notes/plan.txt", "changed since");
    let (id, transfer) = (offered["id"].as_str().unwrap(), json!({ "transfer_id": offered["id"] }));
    assert_eq!(
        (&offered["state"], &offered["size"], offered.get("warnings")),
        (&json!("offered"), &json!(11), None)
    );

    let message = recipient.call("read_messages", json!({}))["messages"][0]["text"].to_string();
    assert!(
        message.contains("plan.txt") && message.contains(id) && !message.contains("hold at"),
        "{message}"
    );
    assert_eq!(column(&recipient.call("list_files", json!({}))["transfers"], "sender"), ["giver"]);
    assert_eq!(sender.refusal("accept_file", transfer.clone()), "INVALID_ARGUMENT");

    let accepted = recipient.call("accept_file", transfer.clone());
    let path = accepted["path"].as_str().unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "hold at 900");
    assert!(baton_os::fs::is_private(path.as_ref()).unwrap(), "{path:?}");
    assert_eq!(recipient.call("accept_file", transfer), accepted);
    let sent = &sender.call("list_files", json!({}))["transfers"][0];
    assert_eq!((&sent["state"], &sent["receipt_confirmed"]), (&json!("verified"), &json!(true)));
    assert_eq!(copies(&from.test), [""; 0]);
    accepted
}

#[test]
fn a_file_passes_between_two_local_sessions() {
    let desk = Machine::new("desk");
    let [mut giver, mut taker, mut third] = ["giver", "taker", "third"].map(|id| agent(&desk, id));
    let accepted = passes_a_file(&desk, &mut giver, &mut taker);
    let transfer = json!({ "transfer_id": accepted["id"] });
    assert_eq!(third.call("list_files", json!({}))["transfers"], json!([]));
    assert_eq!(third.refusal("cancel_file", transfer.clone()), "TRANSFER_NOT_FOUND");
    assert_eq!(giver.refusal("cancel_file", transfer.clone()), "INVALID_ARGUMENT");
    assert_eq!(desk.test.json("files")["transfers"].as_array().unwrap().len(), 1);

    assert_eq!(taker.call("cancel_file", transfer.clone())["state"], "cancelled");
    assert!(!fs::exists(accepted["path"].as_str().unwrap()).unwrap());
    assert_eq!(taker.refusal("accept_file", transfer), "TRANSFER_CANCELLED");
}

#[test]
fn a_file_passes_between_sessions_of_two_hosts_while_its_project_is_shared() {
    let (desk, laptop) = pair("--all-projects");
    let (mut giver, mut taker) = (agent(&desk, "giver"), agent(&laptop, "taker"));
    until("the desk sees the laptop's session", || desk.client.locate(None, "taker").is_ok());
    assert_eq!(passes_a_file(&desk, &mut giver, &mut taker)["host_id"], desk.id);

    let offer = json!({ "session_id": "taker", "path": desk.test.project.join("notes/plan.txt") });
    let transfer = json!({ "transfer_id": giver.call("send_file", offer.clone())["id"] });
    desk.test.json("peers deny laptop --all-projects");
    assert_eq!(taker.refusal("accept_file", transfer), "POLICY_DENIED");
    assert_eq!(giver.refusal("send_file", offer), "POLICY_DENIED");
}

#[test]
#[cfg(unix)]
fn an_agent_offers_only_plain_files_of_its_project() {
    let desk = Machine::new("desk");
    let (mut giver, _taker, project) = (agent(&desk, "giver"), agent(&desk, "taker"), &desk.test.project);
    desk.test.write("kiln-2/key", "outside");
    desk.test.write("kiln/.env", format!("TOKEN={SECRET}\n"));
    desk.test.write("kiln/a:b", "");
    fs::File::create(project.join("huge")).unwrap().set_len((1 << 30) + 1).unwrap();
    std::os::unix::fs::symlink("../kiln-2", project.join("door")).unwrap();
    std::os::unix::fs::symlink("../kiln-2/key", project.join("link")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(project.join("socket")).unwrap();
    let mut offer =
        |path: &str| giver.refusal("send_file", json!({ "session_id": "taker", "path": project.join(path) }));
    for path in ["../kiln-2/key", "door/key", ".env"] {
        assert_eq!(offer(path), "POLICY_DENIED", "{path}");
    }
    for path in ["link", "door", "socket", "absent", "a:b", "huge", ".."] {
        assert_eq!(offer(path), "INVALID_ARGUMENT", "{path}");
    }
    assert_eq!((copies(&desk.test), &desk.test.json("files")["transfers"]), (Vec::new(), &json!([])));

    let mut in_agent = desk.test.baton("files send ../kiln-2/key --to taker");
    let refused = in_agent.env("CLAUDECODE", "1").output().unwrap();
    assert!(String::from_utf8(refused.stderr).unwrap().contains("does not run inside"));
}

#[test]
fn a_person_sends_to_a_host_and_the_offer_outlives_both_daemons() {
    let (mut desk, mut laptop) = pair("");
    desk.test.write("kiln/.env", format!("TOKEN={SECRET}\n"));
    let mut shown = desk.test.run("files send .env --to laptop").to_string();
    assert_eq!(desk.test.json("files")["transfers"], json!([]));
    shown += &desk.test.run("files send .env --to laptop --allow-secrets").to_string();
    let id = desk.test.json("files")["transfers"][0]["id"].as_str().unwrap().to_owned();
    for machine in [&mut desk, &mut laptop] {
        machine.kill();
        machine.start();
    }
    shown += &laptop.test.run("files").to_string();
    until("the link is back", || laptop.client.dial(&desk.id, "files").is_ok());
    shown += &laptop.test.run(&format!("files accept {}", &id[..6])).to_string();
    shown += &format!("{}{}", desk.test.run("files list"), laptop.test.run("files accept zz"));
    fails(desk.test.run("files send .env --to lapto"), 4, "no session or linked host matches");
    assert_snapshot!(shown.replace(&id, "ID").replace(&id[..12], "ID"));
}

#[test]
fn a_fault_is_explained_on_its_own_machine_and_to_no_other() {
    let (desk, laptop) = pair("");
    let taker = laptop.session(1).key.id;
    for machine in [&desk, &laptop] {
        machine.test.write("kiln/plan.txt", "hold at 900");
    }
    laptop.test.write(".local/share/baton/files/in", "not a folder");
    let folder = format!("files{}in", std::path::MAIN_SEPARATOR);
    let told = desk.test.run("files send plan.txt --to laptop");
    assert!(told.code == Some(1) && !told.stderr.contains(&folder), "{told}");
    let log = baton_live::Paths::new(&laptop.env).log;
    until("the log says why", || fs::read_to_string(&log).unwrap().contains(&folder));
    fails(laptop.test.run(&format!("files send plan.txt --to {taker}")), 1, &folder);
}
