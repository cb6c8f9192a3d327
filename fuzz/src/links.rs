//! All that another host can send. No socket but a local pair is opened.

use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use baton_link::Mode;
use baton_link::invitation::{Code, Secret};
use baton_link::roster::{Member, Roster};
use baton_link::wire::{self, Answer, Hello, Opening};
use baton_state::Database;
use baton_state::hosts::{Grants, Host, Role};
use sha2::{Digest, Sha256};

use crate::{Target, seeds};

/// As a code, and as the bytes inside one.
pub const INVITATION: Target = Target {
    name: "invitation",
    seeds: |_| {
        let (addresses, relay) =
            (vec!["192.168.1.5:7400".parse().unwrap()], Some("https://relay.example".into()));
        let code = Code {
            mode: Mode::Lan,
            host: [1; 32],
            secret: Secret([2; 16]),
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
        let Ok(code) = Code::decode(bytes).or_else(|_| Code::decode(checked.as_bytes())) else {
            return false;
        };
        assert_eq!(Code::decode(code.encode().as_bytes()), Ok(code));
        true
    },
};

pub const FRAMES: Target = Target {
    name: "frames",
    seeds: |_| {
        let hello =
            Hello { name: "desk".into(), addresses: vec!["[::1]:7400".parse().unwrap()], ..Hello::default() };
        let welcome = Answer::Welcome { hello: hello.clone(), was_known: true };
        let frames = [wire::encode(&Opening::Hello(hello)), wire::encode(&welcome)].map(Result::unwrap);
        let key = iroh::SecretKey::from_bytes(&[1; 32]);
        let founder = Member {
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
        let is_frame = |frame| wire::decode::<Opening>(frame).is_ok() | wire::decode::<Answer>(frame).is_ok();
        drop(baton_live::remote::read::<baton_live::remote::Call>(bytes, 1 << 16));
        is_frame(bytes) | is_frame(&framed) | Roster::decode(bytes).map(|roster| roster.members()).is_ok()
    },
};

/// A request to each service, from a host that may read all history.
pub const SERVICES: Target = Target {
    name: "services",
    seeds: |_| seeds(&include_str!("requests.jsonl").split_inclusive('\n').collect::<Vec<_>>()),
    run: |home, bytes| {
        let history = baton_agents::Agent::ALL.iter().map(|agent| agent.name().to_owned()).collect();
        let grants = Grants { projects: vec!["/".into()], history, full_history: true, ..Grants::default() };
        let host =
            Host { id: "ab".repeat(32), name: "desk".into(), pairing: "1".into(), grants, signer: None };
        let database = Database::open(&home.env).unwrap();
        if database.host(&host.id).unwrap().is_none() {
            database.put_host(&host).unwrap();
        }
        let answers = baton_link::services::all(&home.env, &home.settings).into_iter().map(|service| {
            let (mut ours, theirs) = UnixStream::pair().unwrap();
            std::thread::scope(|scope| {
                scope.spawn(|| drop(service.serve(&host.id, theirs)));
                // It may hang up first.
                drop(ours.write_all(bytes).and_then(|()| ours.shutdown(Shutdown::Write)));
                let mut answer = Vec::new();
                drop(io::copy(&mut ours, &mut answer));
                String::from_utf8_lossy(&answer).into_owned()
            })
        });
        let understood =
            answers.filter(|answer| !answer.is_empty() && !answer.contains("does not know this request"));
        (understood.count() > 0) | serde_json::from_slice::<baton_live::protocol::Request>(bytes).is_ok()
    },
};
