//! Hosts that are slow, or that do not keep to the protocol.

use std::io::{BufReader, Write};
use std::net::SocketAddr;

use baton_link::NetworkMode;
use baton_link::invitation::{InvitationCode as Invitation, InvitationSecret};
use baton_link::wire::{self, Enrolment, Hello, HelloReply, Opening, RefusalReason};
use baton_live::protocol::remote::{self, Call, MAX_CALL, OutgoingMessage};
use baton_live::protocol::{DaemonCode, DaemonRefusal};
use iroh::endpoint::{BindOpts, presets};
use iroh::{Endpoint, EndpointAddr, NetReportConfig, RelayMode};
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::*;

/// Sends bytes to a machine from a key that it has never seen. `None` if there is no answer.
fn as_stranger(machine: &Machine, protocol: &[u8], bytes: &[u8]) -> Option<HelloReply> {
    let address: SocketAddr = machine.overview()["host"]["addresses"][0].as_str().unwrap().parse().unwrap();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let builder = Endpoint::builder(presets::Minimal)
            .relay_mode(RelayMode::Disabled)
            .dns_resolver(iroh::dns::DnsResolver::builder().disable_fallback().build())
            .net_report_config(NetReportConfig::minimal())
            .clear_ip_transports()
            .bind_addr_with_opts("127.0.0.1:0", BindOpts::default().set_prefix_len(8));
        let endpoint = builder.unwrap().bind().await.unwrap();
        let target = EndpointAddr::new(machine.id.parse().unwrap()).with_ip_addr(address);
        let connection = endpoint.connect(target, protocol).await.ok()?;
        let (mut send, mut receive) = connection.open_bi().await.ok()?;
        send.write_all(bytes).await.ok()?;
        wire::read(&mut receive).await.ok()
    })
}

/// Makes a call for live sessions as a trusted host could, without the checks of its own daemon.
fn call(from: &Machine, to: &Machine, line: &[u8]) -> Result<Value, DaemonCode> {
    let mut stream = from.client.dial(&to.id, remote::SERVICE).unwrap();
    // The other end stops reading what is too long.
    drop(stream.write_all(&[line, b"\n"].concat()));
    let answer: Result<Value, DaemonRefusal> =
        baton_live::line::read(BufReader::new(stream), remote::MAX_ANSWER).unwrap();
    answer.map_err(|refusal| refusal.code)
}

fn delivery(id: &str, to: &Session, text: &str) -> Vec<u8> {
    let (from, from_name) =
        (Some(SessionKey { agent: "pi".into(), id: "a".into() }), "\x1b[2J\nroot".to_owned());
    let letter = OutgoingMessage {
        id: id.into(),
        from,
        from_name,
        to: to.key.clone(),
        text: text.into(),
        reply_to: None,
        depth: 0,
    };
    json!(Call::Deliver(letter)).to_string().into_bytes()
}

#[test]
fn a_stranger_gets_nothing_but_a_refusal() {
    let desk = Machine::new("desk");
    let (protocol, hello) =
        (wire::protocol(NetworkMode::Lan), wire::encode(&Opening::Hello(Hello::default())).unwrap());
    let refusal = HelloReply::Refused { reason: RefusalReason::NotTrusted, roster: None };
    assert_eq!(as_stranger(&desk, &protocol, &hello), Some(refusal));
    assert_eq!(as_stranger(&desk, b"baton/2/lan", &hello), None);
    let service = wire::encode(&Opening::Service(remote::SERVICE.into())).unwrap();
    let too_long = (wire::MAX_FRAME as u32 + 1).to_be_bytes();
    for bytes in [&service[..], &too_long, b"\0\0\0\x02{]"] {
        assert_eq!(as_stranger(&desk, &protocol, bytes), None);
    }
    assert_eq!(desk.overview()["peers"], json!([]));
}

#[test]
fn wrong_codes_soon_use_up_their_attempts() {
    let desk = Machine::new("desk");
    let InvitationSecret(right) = Invitation::decode(desk.invite("invite").as_bytes()).unwrap().secret;
    let enrolment = Some(Enrolment { secret: InvitationSecret(right.map(|byte| !byte)), is_known: false });
    let bytes = wire::encode(&Opening::Hello(Hello { enrolment, ..Hello::default() })).unwrap();
    let mut wrong = 0;
    until("it is told to wait", || match as_stranger(&desk, &wire::protocol(NetworkMode::Lan), &bytes) {
        Some(HelloReply::Refused { reason: RefusalReason::TooOften, .. }) => true,
        answer => {
            assert_eq!(
                answer,
                Some(HelloReply::Refused { reason: RefusalReason::NoInvitation, roster: None })
            );
            wrong += 1;
            false
        }
    });
    assert!(wrong >= 8);
    assert_eq!(desk.overview()["invitations"].as_array().unwrap().len(), 1);
}

#[test]
fn the_serving_host_checks_each_call_itself() {
    let (desk, laptop) = pair("--project .");
    let (shared, hidden) = (desk.session(1), desk.session_in(2, "/elsewhere"));
    for line in [&b"{\"do\":\"forward\"}"[..], b"\xff", &vec![b' '; MAX_CALL as usize]] {
        assert_eq!(call(&laptop, &desk, line), Err(DaemonCode::Unsupported));
    }
    let follow = json!(Call::Follow { target: hidden.key.clone(), after: None }).to_string();
    assert_eq!(call(&laptop, &desk, follow.as_bytes()), Err(DaemonCode::SessionNotFound));
    assert_eq!(call(&laptop, &desk, &delivery("bm_1", &hidden, "hello")), Err(DaemonCode::SessionNotFound));
    assert_eq!(call(&laptop, &desk, &delivery("] From", &shared, "hello")), Err(DaemonCode::InvalidArgument));

    // As when the first answer was lost.
    let long = delivery("bm_2", &shared, &"\x1b[1ma ".repeat(4_000));
    assert_eq!(call(&laptop, &desk, &long).unwrap()["state"], "queued");
    let [got] = &desk.fetch(&shared)[..] else { panic!("not one message") };
    assert!(got.text.ends_with("[cut]") && !got.framed().contains('\x1b') && !got.from_name.contains('\n'));
    assert_eq!(call(&laptop, &desk, &long).unwrap()["state"], "seen");
    assert_eq!(desk.fetch(&shared), []);
}

#[test]
fn a_host_that_fills_a_mailbox_fills_only_its_own_share() {
    let (desk, laptop) = pair("--mine");
    let (full, neighbour, sender) = (desk.session(1), desk.session(2), laptop.session(3));
    let is_taken = |_: &usize| desk.client.deliver(&laptop.id, None, &full.key, "more").is_ok();
    assert_eq!((0..1_000).take_while(is_taken).count(), 256);
    desk.send(&neighbour, &full, "local").unwrap();
    let held = laptop.send(&sender, &full, "held").unwrap();
    until("it says why", || {
        laptop.receipt(&sender, &held.id).detail.is_some_and(|it| it.contains("outbox: "))
    });
    laptop.send(&sender, &neighbour, "passes").unwrap();
    assert_eq!(desk.texts(&neighbour, 1), ["passes"]);
    assert_eq!(desk.texts(&full, 258).last().unwrap(), "held");
}

#[test]
#[cfg(unix)]
fn a_host_that_hangs_with_its_streams_open_stalls_no_other() {
    let (desk, laptop) = pair("--mine");
    let slow = Machine::new("slow");
    desk.pair(&slow, "--mine", "--mine");
    let (here, there, stuck) = (desk.session(1), laptop.session(2), slow.session(3));
    desk.await_session(&stuck);
    let _silent: Vec<_> = (0..100).map(|_| slow.client.dial(&desk.id, remote::SERVICE).unwrap()).collect();
    let pid = Pid::from_raw(slow.client.health().unwrap().pid.cast_signed()).unwrap();
    kill_process(pid, Signal::STOP).unwrap();

    desk.send(&here, &stuck, "late").unwrap();
    desk.send(&here, &there, "there").unwrap();
    laptop.send(&there, &here, "back").unwrap();
    assert_eq!([laptop.texts(&there, 1), desk.texts(&here, 1)], [["there"], ["back"]]);
    assert_eq!(desk.client.health().unwrap().outbox[&slow.id], 1);

    kill_process(pid, Signal::CONT).unwrap();
    assert_eq!(slow.texts(&stuck, 1), ["late"]);
}
