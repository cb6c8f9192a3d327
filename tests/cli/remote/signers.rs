//! Whose name a bundle shows, when hosts say what they like about themselves.

use baton_remote::{RemoteCode, RemoteHost};
use baton_state::Database;
use baton_state::hosts::Grants;
use serde_json::json;

use super::{Home, Saying, Wire, code};

fn stored_signers(home: &Home) -> Vec<String> {
    Database::open(&home.env).unwrap().hosts().unwrap().into_iter().filter_map(|host| host.signer).collect()
}

#[test]
fn a_host_cannot_claim_the_key_of_another() {
    let (desk, ada, eve) = (Home::new(), Home::new(), Home::new());
    let (bundle, copied) = (ada.pack(), ada.key_proof());
    let host = desk.link(&eve, "eve", Grants::default());
    let wire = Wire(&desk, host.id.clone());
    let delivering = RemoteHost::new(&eve.env, &wire, eve.link(&desk, "desk", Grants::default()));
    let session = serde_json::from_value(ada.test.json("list")["sessions"][0].take()).unwrap();
    for claim in [json!(copied), ada.test.json("id")["fingerprint"].take()] {
        let proof = serde_json::from_value(claim.clone()).unwrap();
        assert_eq!(code(delivering.deliver(&bundle, &proof, "first")), RemoteCode::BundleRefused);

        let answer =
            Saying(format!("{}\n", json!({ "Ok": { "bytes": 0, "signer": claim, "warnings": [] } })).into());
        let fetched = RemoteHost::new(&desk.env, &answer, host.clone()).fetch(
            &session,
            false,
            &[],
            true,
            &desk.test.home.join("fetched"),
        );
        assert_eq!(code(fetched), RemoteCode::PeerUnavailable);
    }
    assert!(stored_signers(&desk).is_empty());
    assert_eq!(desk.test.json("inbox list")["items"], json!([]));

    assert!(delivering.deliver(&eve.pack(), &eve.key_proof(), "first").unwrap());
    assert_eq!(json!(stored_signers(&desk)), json!([eve.test.json("id")["fingerprint"]]));
}

#[test]
fn a_host_that_has_the_name_of_another_is_shown_with_its_id() {
    let (desk, ada, eve) = (Home::new(), Home::new(), Home::new());
    desk.link(&ada, "ada", Grants::default());
    let wire = Wire(&desk, desk.link(&eve, "Ada", Grants::default()).id);
    let peer = RemoteHost::new(&eve.env, &wire, eve.link(&desk, "desk", Grants::default()));
    peer.deliver(&eve.pack(), &eve.key_proof(), "first").unwrap();
    assert_eq!(desk.test.json("inbox list")["items"][0]["from"], format!("host Ada ({:.12})", eve.id()));
}
