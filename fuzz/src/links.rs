//! All that another host can send. No socket but a local pair is opened.

use std::fs;
use std::io::{self, Write};
use std::net::Shutdown;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use baton_history::shared::{Criteria, SessionProfile, Start};
use baton_link::NetworkMode;
use baton_link::invitation::{InvitationCode, InvitationSecret};
use baton_link::roster::{Roster, RosterMember};
use baton_link::wire::{self, Hello, HelloReply, Opening};
use baton_os::ipc;
use baton_remote::files::{Files, OfferRecipient};
use baton_remote::{self, Dial, RemoteHost};
use baton_session::Session;
use baton_session::text::is_unprintable;
use baton_state::Database;
use baton_state::hosts::{Grants, Host, Role};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Home, Target, seeds};

/// As a code, and as the bytes inside one.
pub const INVITATION: Target = Target {
    name: "invitation",
    seeds: |_| {
        let (addresses, relay) =
            (vec!["192.168.1.5:7400".parse().unwrap()], Some("https://relay.example".into()));
        let code = InvitationCode {
            mode: NetworkMode::Lan,
            host: [1; 32],
            secret: InvitationSecret([2; 16]),
            addresses,
            relay,
            team: None,
            made_at: 3,
        };
        let inside = URL_SAFE_NO_PAD.decode(code.encode().split_once('_').unwrap().1).unwrap();
        vec![code.encode().into_bytes(), inside[..inside.len() - 4].to_vec()]
    },
    run: |_, bytes| {
        let checked =
            format!("baton1_{}", URL_SAFE_NO_PAD.encode([bytes, &Sha256::digest(bytes)[..4]].concat()));
        let Ok(code) = InvitationCode::decode(bytes).or_else(|_| InvitationCode::decode(checked.as_bytes()))
        else {
            return false;
        };
        assert_eq!(InvitationCode::decode(code.encode().as_bytes()), Ok(code));
        true
    },
};

pub const FRAMES: Target = Target {
    name: "frames",
    seeds: |_| {
        let hello =
            Hello { name: "desk".into(), addresses: vec!["[::1]:7400".parse().unwrap()], ..Hello::default() };
        let welcome = HelloReply::Welcome { hello: hello.clone(), was_known: true };
        let frames = [wire::encode(&Opening::Hello(hello)), wire::encode(&welcome)].map(Result::unwrap);
        let key = iroh::SecretKey::from_bytes(&[1; 32]);
        let founder = RosterMember {
            host: *key.public().as_bytes(),
            name: "desk".into(),
            role: Role::Admin,
            addresses: vec![],
        };
        let roster = Roster::found(&key, "kiln".into(), founder, [2; 16]).unwrap().encode();
        frames.into_iter().flat_map(|frame| [frame[4..].to_vec(), frame]).chain([roster]).collect()
    },
    run: |_, bytes| {
        let framed = [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
        let is_frame =
            |frame| wire::decode::<Opening>(frame).is_ok() | wire::decode::<HelloReply>(frame).is_ok();
        drop(baton_live::line::read::<baton_live::protocol::remote::Call>(bytes, 1 << 16));
        is_frame(bytes) | is_frame(&framed) | Roster::decode(bytes).map(|roster| roster.members()).is_ok()
    },
};

/// A request to each service, from a host that may read all history.
pub const SERVICES: Target = Target {
    name: "services",
    seeds: |_| seeds(&include_str!("requests.jsonl").split_inclusive('\n').collect::<Vec<_>>()),
    run: |home, bytes| {
        let answers = ["history", "bundles", "files"].map(|service| served(home, service, bytes));
        let is_understood = |answer: &Vec<u8>| {
            !answer.is_empty() && !String::from_utf8_lossy(answer).contains("does not know this request")
        };
        answers.iter().any(is_understood)
            | serde_json::from_slice::<baton_live::protocol::DaemonRequest>(bytes).is_ok()
    },
};

/// The first byte chooses a request, and the rest is what the other host says to it.
pub const ANSWERS: Target = Target {
    name: "answers",
    seeds: |home| {
        let session = json!({ "id": SESSION, "agent": "claude" });
        let of_history = [
            json!({ "do": "find", "criteria": criteria(), "limit": PAGE }),
            json!({ "do": "read", "session": session, "start": { "position": 1 }, "limit": PAGE }),
            json!({ "do": "show", "session": session, "start": { "position": 1 }, "last": PAGE }),
            json!({ "do": "brief", "session": session }),
            json!({ "do": "pack", "session": session, "needs_code": false }),
        ];
        let of_history = of_history.map(|request| served(home, "history", format!("{request}\n").as_bytes()));
        let others = seeds(&["{\"Ok\":null}\n{\"Ok\":true}\n", "{\"Ok\":true}\n", "{\"Ok\":null}\nx"]);
        (0..)
            .zip(of_history.into_iter().chain(others))
            .map(|(kind, answer)| [vec![kind], answer].concat())
            .collect()
    },
    run: |home, bytes| {
        let Some((kind, answer)) = bytes.split_first() else { return false };
        match ask(home, kind % 8, &Saying(answer)) {
            Ok(labels) => labels.iter().for_each(|label| assert_is_one_line(label)),
            Err(error) => {
                assert_is_one_line(&error.to_string());
                return false;
            }
        }
        true
    },
};

const SESSION: &str = "3f2a9c1e-0000-4000-8000-00000000c1a0";
const PAGE: usize = 6;

/// A host that says these bytes, whatever it is asked.
struct Saying<'a>(&'a [u8]);

impl Dial for Saying<'_> {
    fn dial(&self, _: &str, _: &str) -> Result<ipc::Stream, baton_live::Error> {
        let ((ours, mut theirs), bytes) = (ipc::Stream::pair().unwrap(), self.0.to_vec());
        std::thread::spawn(move || {
            theirs.write_all(&bytes).and_then(|()| theirs.shutdown(Shutdown::Write))?;
            io::copy(&mut theirs, &mut io::sink())
        });
        Ok(ours)
    }
}

/// Returns those of the host's words that are printed as labels.
fn ask(home: &Home, kind: u8, dial: &Saying<'_>) -> Result<Vec<String>, baton_remote::Error> {
    let peer = RemoteHost::new(&home.env, dial, linked_host(home));
    let session = Session { id: SESSION.into(), agent: "claude".into(), ..Session::default() };
    let (target, start) = ((&session).into(), Start::Position(1));
    let labels = |SessionProfile { session, folder, name, .. }, warnings: Vec<String>| {
        [session.id, session.agent, folder, name]
            .into_iter()
            .chain(session.title)
            .chain(session.cwd)
            .chain(warnings)
            .collect::<Vec<_>>()
    };
    let (files, file) = (Files::new(&home.env, dial, None), home.write("one-byte", b"x"));
    // No transfer is left of the run before.
    drop(fs::remove_dir_all(home.env.data_dir().join("files")));
    match kind {
        0 => peer.find(&criteria(), None, PAGE).map(|answer| answer.content).map(|content| {
            content
                .rows
                .into_iter()
                .flat_map(|row| labels(row.profile, Vec::new()))
                .chain(content.warnings)
                .collect()
        }),
        1 => peer.read(target, start, PAGE).map(|it| labels(it.content.0, it.content.1.warnings)),
        2 => peer.show(target, start, PAGE).map(|it| labels(it.content.0, it.content.1.warnings)),
        3 => peer.brief(target).map(|it| labels(it.content.0, it.content.1.warnings)),
        4 => peer
            .fetch(&session, false, &[], true, &home.env.cache_dir().join("fetched"))
            .map(|it| it.warnings),
        5 => peer.deliver(&file, &serde_json::from_value(json!("")).unwrap(), "first").map(|_| Vec::new()),
        6 => files
            .offer(&file, OfferRecipient { host_id: Some(peer.host.id), session: None }, None, &mut |_| false)
            .map(|it| it.warnings),
        _ => {
            // A longer file could break off midway, and the download would then wait for the link.
            let (id, sha256) = ("cd".repeat(32), hex::encode(Sha256::digest("x")));
            let offer = json!({ "do": "offer", "id": id, "name": "one-byte", "size": 1, "sha256": sha256 });
            served(home, "files", format!("{offer}\n").as_bytes());
            let accepted = files.accept(&id, &mut |_| {})?;
            assert_eq!(fs::read(accepted.path.unwrap()).unwrap(), b"x");
            Ok(Vec::new())
        }
    }
}

fn criteria() -> Criteria {
    Criteria { query: Some("Celsius".into()), ..Criteria::default() }
}

fn assert_is_one_line(text: &str) {
    assert!(!text.contains(|c| c == '\n' || is_unprintable(c)), "{text:?}");
}

/// It may read all history. It has this home's own id, so that this home's answers can pass for its.
fn linked_host(home: &Home) -> Host {
    let (id, database) = (baton_link::own_id(&home.env).unwrap(), Database::open(&home.env).unwrap());
    database.host(&id).unwrap().unwrap_or_else(|| {
        let history = baton_agents::Agent::ALL.iter().map(|agent| agent.name().to_owned()).collect();
        let grants = Grants { projects: vec!["/".into()], history, full_history: true, ..Grants::default() };
        let host = Host { id, name: "desk".into(), pairing: "1".into(), grants, signer: None };
        database.put_host(&host).unwrap();
        host
    })
}

/// All that a service says to a request of the linked host's.
fn served(home: &Home, name: &str, request: &[u8]) -> Vec<u8> {
    let service =
        baton_remote::services(&home.env, &home.settings).into_iter().find(|it| it.name() == name).unwrap();
    let (host, (mut ours, theirs)) = (linked_host(home), ipc::Stream::pair().unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| drop(service.serve(&host.id, theirs)));
        // It may hang up first.
        drop(ours.write_all(request).and_then(|()| ours.shutdown(Shutdown::Write)));
        let mut answer = Vec::new();
        drop(io::copy(&mut ours, &mut answer));
        answer
    })
}
