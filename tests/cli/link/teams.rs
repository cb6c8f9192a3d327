use baton_live::protocol::DaemonCode;

use super::*;
use crate::support::column;

pub fn members(machine: &Machine) -> Vec<String> {
    let team = &machine.overview()["team"];
    if team.is_null() { Vec::new() } else { column(&team["members"], "name") }
}

pub fn enrol(admin: &Machine, newcomer: &Machine, flags: &str) {
    newcomer.test.json(&format!("join {}", admin.invite(&format!("team invite {flags}"))));
}

/// The first is its admin.
fn team<const N: usize>(names: [&str; N]) -> [Machine; N] {
    let machines = names.map(Machine::new);
    machines[0].test.json("team create kiln");
    machines[1..].iter().for_each(|machine| enrol(&machines[0], machine, ""));
    machines.iter().for_each(|machine| until("the roster has come", || members(machine) == names));
    machines
}

#[test]
fn members_link_with_each_other_and_see_nothing_until_allowed() {
    let [ada, bo, cy] = team(["ada", "bo", "cy"]);
    bo.await_link(&cy, true);
    let (here, there) = (bo.session(1), cy.session(2));
    assert_eq!(code(bo.send(&here, &there, "hello")), DaemonCode::SessionNotFound);
    assert_eq!(cy.test.json("peers allow --team --project .")["peers"].as_array().unwrap().len(), 2);
    bo.await_session(&there);
    bo.send(&here, &there, "hello").unwrap();
    assert_eq!(cy.texts(&there, 1), ["hello"]);

    fails(bo.test.run("team invite"), 1, "only an admin");
    fails(bo.test.run("team remove cy"), 1, "only an admin");
    fails(bo.test.run("team create other"), 1, "leave it first");
    fails(ada.test.run("team leave"), 1, "only admin");
    assert_eq!(bo.test.json("team")["team"]["version"], 3);
}

#[test]
fn a_removal_reaches_a_member_that_was_offline_through_any_other() {
    let [mut ada, bo, mut cy, mut di] = team(["ada", "bo", "cy", "di"]);
    let old_code = ada.invite("team invite");
    cy.stop();
    di.stop();
    ada.test.json("team remove di");
    until("it is told", || members(&bo) == ["ada", "bo", "cy"]);
    ada.stop();

    cy.start();
    until("it is told", || members(&cy) == ["ada", "bo", "cy"]);
    assert_eq!((cy.peer(&di), &cy.overview()["team"]["version"]), (Value::Null, &5.into()));
    di.start();
    until("it is told", || members(&di).is_empty());
    assert_eq!(di.overview()["peers"], serde_json::json!([]));

    ada.start();
    fails(di.test.run(&format!("join {old_code}")), 1, "revoked this host");
    enrol(&ada, &di, "");
    cy.await_link(&di, true);
}

#[test]
fn an_admin_can_hand_over_and_leave_and_a_pairing_outlasts_that() {
    let [ada, bo, cy] = team(["ada", "bo", "cy"]);
    ada.pair(&cy, "", "");
    enrol(&ada, &bo, "--admin");
    ada.test.json("team leave");
    [&bo, &cy].iter().for_each(|machine| until("it is told", || members(machine) == ["bo", "cy"]));
    assert_eq!([bo.peer(&ada), ada.peer(&bo)], [Value::Null, Value::Null]);
    cy.await_link(&ada, true);
    bo.test.json("team remove cy");
    until("it is told", || members(&cy).is_empty());
}

#[test]
fn a_revoked_teammate_stays_revoked_when_the_roster_changes() {
    let [ada, bo, cy] = team(["ada", "bo", "cy"]);
    assert!(bo.test.run("peers revoke cy").stderr.contains("the rest of the team still trusts it"));
    enrol(&ada, &cy, "--admin");
    until("the roster has come", || bo.overview()["team"]["version"] == 4);
    assert_eq!(bo.peer(&cy), Value::Null);
}

#[test]
fn a_host_that_is_admitted_again_has_no_grants_on_a_member_that_was_offline() {
    let [ada, mut bo, cy] = team(["ada", "bo", "cy"]);
    bo.test.json("peers allow cy --mine");
    bo.stop();
    ada.test.json("team remove cy");
    until("it is told", || members(&cy).is_empty());
    enrol(&ada, &cy, "");
    bo.start();
    until("the roster has come", || bo.overview()["team"]["version"] == ada.overview()["team"]["version"]);
    until("it is a peer again", || bo.peer(&cy)["grants"]["mine"] == false);
}

#[test]
fn an_admin_who_was_offline_removes_only_whom_it_names() {
    let [mut ada, mut bo, mut cy] = team(["ada", "bo", "cy"]);
    enrol(&ada, &bo, "--admin");
    bo.stop();
    let di = Machine::new("di");
    enrol(&ada, &di, "");
    until("the roster has come", || members(&cy).len() == 4);
    ada.stop();
    cy.stop();
    drop(di);

    bo.start();
    fails(bo.test.run("team remove ada"), 1, "--force");
    cy.start();
    bo.await_link(&cy, true);
    bo.test.json("team remove ada");
    assert_eq!(members(&bo), ["bo", "cy", "di"]);
}

#[test]
fn the_last_admin_cannot_leave_on_an_old_roster() {
    let [ada, mut bo, cy] = team(["ada", "bo", "cy"]);
    enrol(&ada, &bo, "--admin");
    bo.stop();
    ada.test.json("team leave");
    until("it is told", || members(&cy) == ["bo", "cy"]);
    bo.start();
    assert_ne!(bo.test.run("team leave").code, Some(0));
    assert_eq!(members(&cy), ["bo", "cy"]);
}
