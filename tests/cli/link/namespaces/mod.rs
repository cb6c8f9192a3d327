//! Hosts in network namespaces of their own. These need Linux, `ip`, `nft`, and root or user namespaces.

pub mod lab;
mod policy;

use super::teams::{enrol, members};
use super::*;
use lab::{Host, RELAY, Relay, isolated};

const LAN: &str = "mode = \"lan\"\n";

/// `desk` and `laptop`, which are not yet paired.
fn two(addresses: [&str; 2], network: &str) -> ([Host; 2], [Machine; 2]) {
    let hosts = addresses.map(Host::new);
    let machines = [0, 1].map(|at| hosts[at].machine(TestEnv::empty(), ["desk", "laptop"][at], network));
    (hosts, machines)
}

/// A message goes each way.
fn converse(desk: &Machine, laptop: &Machine) {
    let (here, there) = (desk.session(1), laptop.session(2));
    desk.await_session(&there);
    desk.send(&here, &there, "there").unwrap();
    assert_eq!(laptop.texts(&there, 1), ["there"]);
    laptop.send(&there, &here, "back").unwrap();
    assert_eq!(desk.texts(&here, 1), ["back"]);
}

#[track_caller]
fn await_path(machine: &Machine, other: &Machine, start: &str) {
    let is_there = || machine.peer(other)["path"].as_str().is_some_and(|path| path.starts_with(start));
    until(&format!("the link goes through {start}"), is_there);
}

#[test]
#[ignore = "needs network namespaces"]
fn hosts_in_two_subnets_of_a_lan_pair() {
    isolated(|| {
        let (_hosts, [desk, laptop]) = two(["10.0.0.1/24", "192.168.7.2/24"], LAN);
        desk.pair(&laptop, "--mine", "--mine");
        await_path(&laptop, &desk, "10.0.0.1:");
        await_path(&desk, &laptop, "192.168.7.2:");
        converse(&desk, &laptop);
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn a_partition_heals_with_nothing_lost_or_repeated() {
    isolated(|| {
        let (hosts, [desk, laptop]) = two(["10.0.0.1/24", "10.0.0.2/24"], LAN);
        desk.pair(&laptop, "--mine", "--mine");
        let (here, there, reader) = (desk.session(1), laptop.session(2), laptop.session(3));
        desk.await_session(&there);
        feeds::subscribe(&laptop, &reader, &here);

        // This one is stored, and its sender never hears so.
        hosts[0].set_rules("incoming", &["drop"]);
        desk.send(&here, &there, "one").unwrap();
        assert_eq!(laptop.texts(&there, 1), ["one"]);
        hosts[1].set_rules("incoming", &["drop"]);
        desk.send(&here, &there, "two").unwrap();
        laptop.send(&there, &here, "back").unwrap();
        desk.client.publish(&here.key, "early", None).unwrap();
        desk.await_link(&laptop, false);
        laptop.await_link(&desk, false);
        desk.send(&here, &there, "three").unwrap();
        desk.client.publish(&here.key, "late", None).unwrap();
        assert_eq!(desk.client.health().unwrap().outbox[&laptop.id], 3);

        hosts.iter().for_each(|host| host.set_rules("incoming", &[]));
        for machine in [&desk, &laptop] {
            until("the outbox is empty", || machine.client.health().unwrap().outbox.is_empty());
        }
        assert_eq!(laptop.texts(&there, 2), ["two", "three"]);
        assert_eq!(desk.texts(&here, 1), ["back"]);
        desk.client.publish(&here.key, "healed", None).unwrap();
        assert_eq!(laptop.texts(&reader, 3), ["early", "late", "healed"]);
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn a_host_is_found_again_after_its_address_changes() {
    isolated(|| {
        let (hosts, [mut desk, laptop]) = two(["10.0.0.1/24", "10.0.0.2/24"], LAN);
        desk.pair(&laptop, "--mine", "--mine");
        let before = laptop.overview()["host"]["addresses"][0].as_str().unwrap().to_owned();
        hosts[1].move_to("192.168.7.2/24");
        await_path(&desk, &laptop, &before.replace("10.0.0.2", "192.168.7.2"));
        until("its old sockets have closed", || hosts[1].sockets().len() == 2);
        converse(&desk, &laptop);

        // Only the address that it learnt can lead the desk there now.
        desk.stop();
        hosts[0].move_to("10.0.9.1/24");
        desk.start();
        await_path(&laptop, &desk, "10.0.9.1:");
        converse(&desk, &laptop);
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn mdns_finds_hosts_that_have_both_moved() {
    isolated(|| {
        let (hosts, mut machines) = two(["10.0.0.1/24", "10.0.0.2/24"], LAN);
        machines[0].pair(&machines[1], "--mine", "--mine");
        machines.iter_mut().for_each(Machine::stop);
        hosts[0].move_to("10.0.5.1/24");
        hosts[1].move_to("10.0.5.2/24");
        machines.iter_mut().for_each(Machine::start);
        let [desk, laptop] = &machines;
        until("it has given up", || desk.peer(laptop)["problem"].is_string());
        assert!(!hosts[0].has_sent_to("224.0.0.251"));

        machines.iter().for_each(|machine| machine.configure("mode = \"lan\"\nmdns = true\n"));
        await_path(desk, laptop, "10.0.5.2:");
        converse(desk, laptop);
        let named = ["10.0.0.2", "10.0.5.2", "127.0.0.1", "224.0.0.251", "ff02::fb"];
        assert!(
            hosts[0].trace().iter().all(|(to, _)| named.contains(&to.as_str())),
            "{:?}",
            hosts[0].trace()
        );
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn hosts_that_reach_only_a_relay_link_through_it() {
    isolated(|| {
        let relay = Relay::start();
        let (hosts, [desk, laptop]) = two(["203.0.113.1/24", "192.0.2.2/24"], "");
        for host in &hosts {
            host.set_rules("incoming", &[&format!("ip saddr {RELAY} tcp sport 3340 accept"), "drop"]);
        }
        for machine in [&desk, &laptop] {
            let run = machine.test.run(&format!("setup --yes --relay {}", relay.url));
            assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
        }
        desk.pair(&laptop, "--mine", "--mine");
        converse(&desk, &laptop);
        assert_eq!([&desk.peer(&laptop)["path"], &laptop.peer(&desk)["path"]], [&relay.url; 2]);
        assert!(hosts[0].has_sent_to(RELAY));

        drop(relay);
        until("it says so", || {
            desk.overview()["host"]["problem"].as_str().is_some_and(|it| it.contains(RELAY))
        });
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn a_team_of_twenty_loses_one() {
    isolated(|| {
        let hosts: Vec<Host> = (1..=20).map(|number| Host::new(&format!("10.0.0.{number}/24"))).collect();
        let names: Vec<String> = (1..=20).map(|number| format!("host{number:02}")).collect();
        let start = |(host, name): (&Host, &String)| host.machine(TestEnv::empty(), name, LAN);
        let mut team: Vec<Machine> = hosts.iter().zip(&names).map(start).collect();
        team[0].test.json("team create");
        team[1..].iter().for_each(|machine| enrol(&team[0], machine, ""));
        let await_links = |machine: &Machine, count: usize| {
            until(&format!("{} has {count} hosts, all connected", machine.name), || {
                let overview = machine.overview();
                let peers = overview["peers"].as_array().unwrap();
                peers.len() == count && peers.iter().all(|peer| peer["connected"] == true)
            });
        };
        team.iter().for_each(|machine| await_links(machine, 19));

        let removed = team.pop().unwrap();
        for machine in [&team[5], &team[18], &removed] {
            machine.test.json("peers allow --team --all-projects");
        }
        converse(&team[5], &removed);
        team[18].stop();
        team[0].test.json("team remove host20");
        team.remove(0).stop();
        team[17].start();
        for machine in &team {
            until("the removal has come", || members(machine) == names[..19]);
            assert_eq!(machine.peer(&removed), Value::Null);
        }
        await_links(&removed, 0);
        converse(&team[4], &team[17]);
    });
}
