use baton_state::hosts::Offer;

use super::*;
use crate::NetworkMode;
use crate::invitation::InvitationCode;
use crate::wire::{Enrolment, RefusalReason};

#[test]
fn only_so_many_invitations_can_be_open() {
    let home = tempfile::tempdir().unwrap();
    let trust = Trust::new(&Env::isolated(home.path())).unwrap();
    let invite = || trust.invite(Grants::default(), None, None, 3_600).map(|(_, invitation, _)| invitation);
    let (first, offer) = (invite().unwrap(), Offer { grants: Grants::default(), name: None, team: None });
    let add = |database: &Database, number: usize| {
        Ok(database.add_invitation(&format!("{number:064x}"), &offer, first.expires_at, trust.env.now())?)
    };
    trust.change(|database| (1..512).try_for_each(|number| add(database, number))).unwrap();
    assert_eq!(invite().unwrap_err().to_string(), "512 invitations are open; revoke one first");
    trust.revoke_invitation(&first.id).unwrap();
    assert!(invite().is_ok());
}

#[test]
fn a_host_with_as_many_links_as_it_can_take_neither_admits_nor_joins() {
    let home = tempfile::tempdir().unwrap();
    let trust = Trust::new(&Env::isolated(home.path())).unwrap();
    let add = |database: &Database, number: usize| {
        add_host(database, &new_host(&format!("{number:064x}"), "host"), true, Vec::new())
    };
    trust.change(|database| (1..256).try_for_each(|number| add(database, number))).unwrap();
    let secret = || trust.invite(Grants::default(), None, None, 3_600).unwrap().0;
    let redeem = |digit: &str| {
        trust
            .redeem(&digit.repeat(64), &Hello::default(), &Enrolment { secret: secret(), is_known: false })
            .unwrap()
    };
    assert_eq!(["a", "b"].map(redeem), [Ok(false), Err(RefusalReason::Full)]);
    let code = InvitationCode {
        mode: NetworkMode::Lan,
        host: [7; 32],
        secret: secret(),
        addresses: Vec::new(),
        relay: None,
        team: None,
        made_at: 0,
    };
    assert_eq!(
        trust.enrolment(&code).unwrap_err().to_string(),
        "this host is linked with 256 others; revoke one first"
    );
}
