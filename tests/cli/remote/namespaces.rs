//! Transfers between hosts that have a network namespace each.

use super::large::{accept_while, is_ended_by_the_senders_revocation};
use crate::link::Machine;
use crate::link::namespaces::lab::{Host, isolated};
use crate::support::TestEnv;

/// Two hosts with an address each, on one switch.
fn in_namespaces(test: impl FnOnce(&[Host; 2], (Machine, Machine))) {
    isolated(|| {
        let hosts = ["10.0.0.1/24", "10.0.0.2/24"].map(Host::new);
        let [desk, laptop] =
            [0, 1].map(|at| hosts[at].machine(TestEnv::empty(), ["desk", "laptop"][at], "mode = 'lan'\n"));
        desk.pair(&laptop, "", "");
        test(&hosts, (desk, laptop));
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn revocation_ends_a_transfer_midway() {
    in_namespaces(|_, machines| is_ended_by_the_senders_revocation(machines));
}

#[test]
#[ignore = "needs network namespaces"]
fn a_transfer_outlasts_a_partition() {
    in_namespaces(|hosts, (mut desk, laptop)| {
        let partition = |desk: &mut Machine| {
            hosts.iter().for_each(|host| host.set_rules("incoming", &["drop"]));
            desk.await_link(&laptop, false);
            laptop.await_link(desk, false);
            hosts.iter().for_each(|host| host.set_rules("incoming", &[]));
            laptop.await_link(desk, true);
        };
        accept_while(&mut desk, &laptop, partition).unwrap();
    });
}
