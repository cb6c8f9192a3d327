//! What another host can make this one store, and for how long.

use std::fs;

use baton_remote::RemoteCode;
use baton_remote::files::{Files, OfferRecipient, TransferState};
use baton_state::hosts::Grants;
use serde_json::{Value, json};

use super::transfers::{Offered, states};
use super::{Home, Saying, code};

fn offer(number: usize) -> Value {
    json!({ "do": "offer", "id": format!("{number:064x}"), "name": "a.txt", "size": 1, "sha256": "0".repeat(64) })
}

#[test]
fn a_malformed_offer_stores_nothing() {
    let home = Home::new();
    home.trust('1', "first", Grants::default());
    let names = ["../a", "a/b", "..", "", "a\nb", "a\u{202e}b", "c:a", &"a".repeat(201)]
        .map(|name| ("name", json!(name)));
    let others = [
        ("id", json!("../../config")),
        ("size", json!((1 << 30) + 1)),
        ("sha256", json!("beef")),
        ("sender", json!({ "agent": "pi", "id": "a\nb" })),
    ];
    for (field, value) in names.into_iter().chain(others) {
        let mut request = offer(1);
        request[field] = value;
        assert_eq!(
            home.dialled_by('1').raw("files", &request)["Err"]["code"],
            "INVALID_ARGUMENT",
            "{request}"
        );
    }
    assert!(!home.env.data_dir().exists());
}

#[test]
fn one_hosts_offers_are_bounded_and_leave_room_for_anothers() {
    let home = Home::new();
    home.trust('1', "first", Grants::default());
    home.trust('2', "first", Grants::default());
    let (flooder, other) = (home.dialled_by('1'), home.dialled_by('2'));
    (0..128).for_each(|number| assert_eq!(flooder.raw("files", &offer(number)), json!({ "Ok": false })));
    assert_eq!(flooder.raw("files", &offer(128))["Err"]["code"], "RESOURCE_LIMIT");
    assert_eq!(other.raw("files", &offer(0))["Err"]["code"], "INVALID_ARGUMENT");
    assert_eq!(other.raw("files", &offer(200)), json!({ "Ok": false }));

    flooder.raw("files", &json!({ "do": "cancel", "id": offer(0)["id"], "direction": "incoming" }));
    assert_eq!(flooder.raw("files", &offer(128)), json!({ "Ok": false }));
    assert_eq!(states(&home), [TransferState::Offered; 129]);
}

#[test]
fn a_transfer_belongs_to_one_pairing() {
    let offered = Offered::new(1000);
    let (desk, fetch) = (&offered.desk, json!({ "do": "fetch", "id": offered.id, "offset": 0 }));
    desk.trust('2', "first", Grants::default());
    assert_eq!(desk.dialled_by('2').raw("files", &fetch)["Err"]["code"], "TRANSFER_NOT_FOUND");
    desk.dialled_by('2').raw("files", &json!({ "do": "cancel", "id": offered.id, "direction": "outgoing" }));
    assert_eq!(states(desk), [TransferState::Offered]);

    desk.trust('1', "second", Grants::default());
    assert_eq!(code(offered.accept()), RemoteCode::TransferCancelled);
    assert_eq!(states(desk), [TransferState::Cancelled]);
    assert!(!offered.path(desk, "out", ".data").exists());
}

#[test]
fn an_offer_expires_and_an_accepted_file_stays() {
    let (mut open, mut accepted) = (Offered::new(1000), Offered::new(1000));
    let path = accepted.accept().unwrap().path.unwrap();
    let cancel = json!({ "do": "cancel", "id": accepted.id, "direction": "incoming" });
    accepted.laptop.dialled_by('d').raw("files", &cancel);
    accepted.laptop.trust('d', "second", Grants::default());
    let killed = open.path(&open.desk, "out", "").with_file_name("a".repeat(64) + ".data");
    fs::write(killed, "half").unwrap();
    for home in [&mut open.desk, &mut accepted.laptop] {
        home.env = home.env.clone().with_var("BATON_TEST_NOW", "2026-03-12T12:00:00Z");
    }
    assert_eq!((states(&open.desk), states(&accepted.laptop)), (vec![], vec![TransferState::Verified]));
    assert_eq!(fs::read_dir(open.desk.env.data_dir().join("files/out")).unwrap().count(), 0);
    assert!(path.exists());
}

#[test]
fn a_newer_record_is_refused_and_left_alone() {
    let offered = Offered::new(1000);
    let path = offered.path(&offered.laptop, "in", ".json");
    fs::write(&path, r#"{"format":2}"#).unwrap();
    assert!(offered.laptop.test.run("files").stderr.contains("has format 2"));
    assert_eq!(fs::read_to_string(path).unwrap(), r#"{"format":2}"#);
}

#[test]
fn the_home_is_no_project() {
    let home = Home::new();
    home.test.write(".ssh/config", "");
    let key = baton_session::SessionKey { agent: "pi".to_owned(), id: "taker".to_owned() };
    let (nobody, to) = (Saying(Vec::new()), OfferRecipient { host_id: None, session: Some(key) });
    let offered = Files::new(&home.env, &nobody, None).offer(
        "~/.ssh/config".as_ref(),
        to,
        home.test.home.to_str(),
        &mut |_| false,
    );
    assert_eq!(code(offered), RemoteCode::PolicyDenied);
}

#[test]
fn the_copies_that_wait_are_bounded_together() {
    let offered = Offered::new(1000);
    let (desk, laptop) = (&offered.desk, offered.laptop.dialled_by('d'));
    let path = offered.path(desk, "out", ".json");
    let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["size"] = json!((8_u64 << 30) - 1000);
    fs::write(path, record.to_string()).unwrap();
    let to = OfferRecipient { host_id: Some(super::host_id('1')), session: None };
    let offer =
        || Files::new(&desk.env, &laptop, None).offer("curve.bin".as_ref(), to.clone(), None, &mut |_| false);
    assert!(offer().is_ok());
    assert_eq!(code(offer()), RemoteCode::ResourceLimit);
}
