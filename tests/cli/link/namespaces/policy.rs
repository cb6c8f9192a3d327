//! What each mode refuses, and all that it sends.

use baton_link::invitation::InvitationCode;

use super::super::modes::with_tailscale;
use super::*;

fn on_tailnet(address: &str, name: &str) -> (Host, Machine) {
    let (host, mut test) = (Host::new(&format!("{address}/32")), TestEnv::empty());
    with_tailscale(&mut test, &format!(r#"{{"BackendState":"Running","TailscaleIPs":["{address}"]}}"#));
    let machine = host.machine(test, name, "mode = \"tailscale\"\n");
    (host, machine)
}

fn altered(code: &str, change: impl FnOnce(&mut InvitationCode)) -> String {
    let mut code = InvitationCode::decode(code.as_bytes()).unwrap();
    change(&mut code);
    format!("join {}", code.encode())
}

#[track_caller]
fn sent_only_to(host: &Host, named: &[&str]) {
    let trace = host.trace();
    assert!(trace.iter().all(|(to, _)| named.contains(&to.as_str())), "{trace:?}");
    assert!(host.has_sent_to(named[0]), "{trace:?}");
}

/// Both hosts also have an address that the mode forbids, in the subnet `forbidden`, and could use it.
fn keeps_to_its_addresses(
    hosts: [&Host; 2],
    [desk, laptop]: [&Machine; 2],
    allowed: [&str; 2],
    forbidden: &str,
) {
    let forbidden = [1, 2].map(|number| format!("{forbidden}.{number}"));
    for (host, address) in hosts.iter().zip(&forbidden) {
        host.run(&format!("ip address add {address}/24 dev eth0"));
    }
    let code = desk.invite("invite --mine");
    let elsewhere = altered(&code, |code| code.addresses[0].set_ip(forbidden[0].parse().unwrap()));
    fails(laptop.test.run(&elsewhere), 1, "mode allows");
    assert_eq!(hosts[1].trace(), [].into());

    // A right code, from an address that is not allowed, is not even answered.
    hosts[1].set_rules("leaving", &[&format!("meta l4proto udp snat ip to {}", forbidden[1])]);
    fails(laptop.test.run(&format!("join {code}")), 1, "it does not answer");
    assert_eq!((hosts[0].trace(), desk.peer(laptop)), ([].into(), Value::Null));

    // The kernel remembers the translation for as long as the port is the same.
    hosts[1].set_rules("leaving", &[]);
    laptop.configure(&format!("mode = {}\nlisten = \"0.0.0.0:7000\"\n", laptop.overview()["host"]["mode"]));
    laptop.test.json(&format!("join --mine {code}"));
    converse(desk, laptop);
    for at in [0, 1] {
        sent_only_to(hosts[at], &[allowed[1 - at], "127.0.0.1"]);
        let sockets = hosts[at].sockets();
        assert!(
            sockets.iter().all(|it| it.starts_with(allowed[at]) || it.starts_with("127.")),
            "{sockets:?}"
        );
    }
}

#[test]
#[ignore = "needs network namespaces"]
fn lan_mode_refuses_a_public_address_and_sends_only_to_its_peer() {
    isolated(|| {
        let (hosts, machines) = two(["10.0.0.1/24", "10.0.0.2/24"], LAN);
        keeps_to_its_addresses(hosts.each_ref(), machines.each_ref(), ["10.0.0.1", "10.0.0.2"], "203.0.113");
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn tailscale_mode_refuses_a_private_address_and_sends_only_to_its_peer() {
    isolated(|| {
        let addresses = ["100.64.0.1", "100.100.7.2"];
        let ((one, desk), (other, laptop)) =
            (on_tailnet(addresses[0], "desk"), on_tailnet(addresses[1], "laptop"));
        keeps_to_its_addresses([&one, &other], [&desk, &laptop], addresses, "10.0.0");
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn relay_mode_refuses_another_relay_and_sends_only_to_its_own_and_its_peer() {
    isolated(|| {
        let relay = Relay::start();
        let (hosts, [desk, laptop]) = two(["203.0.113.1/24", "192.0.2.2/24"], &relay.network());
        let code = desk.invite("invite --mine");
        let elsewhere = altered(&code, |code| code.relay = Some("http://198.51.100.9:3340/".to_owned()));
        fails(laptop.test.run(&elsewhere), 1, "which is not network.relay here");
        laptop.test.json(&format!("join --mine {code}"));
        await_path(&laptop, &desk, "203.0.113.1:");
        converse(&desk, &laptop);
        sent_only_to(&hosts[0], &[RELAY, "192.0.2.2"]);
        sent_only_to(&hosts[1], &[RELAY, "203.0.113.1"]);
    });
}

#[test]
#[ignore = "needs network namespaces"]
fn local_mode_has_no_socket_and_sends_nothing() {
    isolated(|| {
        let (hosts, [mut desk, mut laptop]) = two(["10.0.0.1/24", "10.0.0.2/24"], LAN);
        desk.pair(&laptop, "--mine", "--mine");
        let (here, there) = (desk.session(1), laptop.session(2));
        desk.await_session(&there);
        // Even if nobody answers its goodbye.
        hosts[1].set_rules("incoming", &["drop"]);
        desk.test.json("setup --yes --network local");
        until("its sockets have closed", || hosts[0].sockets().is_empty());
        laptop.kill();
        hosts[1].set_rules("incoming", &[]);

        desk.stop();
        hosts[0].run("nft flush set inet lab sent");
        desk.start();
        laptop.start();
        fails(desk.test.run(&format!("join {}", laptop.invite("invite"))), 1, "network.mode is local");
        assert!(desk.send(&here, &there, "waits").unwrap().detail.unwrap().contains("outbox"));
        assert_eq!(
            code(laptop.client.dial(&desk.id, "live")),
            baton_live::protocol::DaemonCode::PeerUnavailable
        );
        assert_eq!((hosts[0].sockets(), hosts[0].trace()), (vec![], [].into()));
    });
}

/// The tests that are not ignored all use this setting.
#[test]
#[ignore = "needs network namespaces"]
fn hosts_that_listen_on_loopback_use_nothing_else() {
    isolated(|| {
        let host = Host::new("10.0.0.1/24");
        let [desk, laptop] = ["desk", "laptop"].map(|name| host.machine(TestEnv::empty(), name, LOOPBACK));
        desk.pair(&laptop, "--mine", "--mine");
        converse(&desk, &laptop);
        sent_only_to(&host, &["127.0.0.1"]);
        let sockets = host.sockets();
        assert!(sockets.len() == 2 && sockets.iter().all(|it| it.starts_with("127.0.0.1:")), "{sockets:?}");
    });
}
