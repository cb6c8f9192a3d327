//! The limits that take too many requests to reach through the socket. No thread of the daemon's runs.

use std::sync::mpsc;

use baton_agents::Agent;
use baton_session::SessionKey;
use baton_state::Database;
use baton_state::hosts::{Grants, Host};
use jiff::SignedDuration;
use serde_json::Value;
use tempfile::TempDir;

use super::lifecycle::empty_if_long;
use super::*;
use crate::mailbox::{Direct, Subscriber};
use crate::protocol::{Announcement, DaemonCode, DaemonRefusal, FeedFilter, MessageKind, Scope, new_id};
use crate::{LinkObserver, Splice};

/// Every host is offline.
struct OfflineTransport;

impl Transport for OfflineTransport {
    fn start(self: Arc<Self>, _: Arc<dyn LinkObserver>) {}

    fn is_linked(&self, _: &str) -> bool {
        false
    }

    fn open(&self, _: &str, _: &str) -> Result<Splice, DaemonRefusal> {
        Err(DaemonCode::PeerUnavailable.refuse("offline"))
    }

    fn control(&self, _: Value) -> Result<Value, DaemonRefusal> {
        Err(DaemonCode::GatewayUnavailable.refuse("offline"))
    }

    fn stop(&self) {}
}

/// It trusts one host, which may see every session.
pub(super) fn daemon() -> (Arc<Daemon>, Host, TempDir) {
    let home = tempfile::tempdir().unwrap();
    let env = Env::isolated(home.path());
    let grants = Grants { projects: vec!["/".into()], ..Grants::default() };
    let host = Host { id: "ab".repeat(32), name: "desk".into(), pairing: "1".into(), grants, signer: None };
    Database::open(&env).unwrap().put_host(&host).unwrap();
    let daemon = Daemon::new(
        &env,
        &Settings::default(),
        Path::new(""),
        mpsc::channel().0,
        Arc::new(OfflineTransport),
        false,
    )
    .unwrap();
    daemon.sync_hosts().unwrap();
    (Arc::new(daemon), host, home)
}

pub(super) fn key(number: usize) -> SessionKey {
    SessionKey { agent: Agent::messageable().next().unwrap().name().to_owned(), id: number.to_string() }
}

pub(super) fn open(daemon: &Daemon, number: usize, cwd: &str) -> Result<SessionKey, DaemonRefusal> {
    let (key, cwd) = (key(number), Some(cwd.to_owned()));
    daemon
        .announce(&Announcement {
            report: Default::default(),
            key: key.clone(),
            cwd,
            process: None,
            is_exclusive: false,
            prompt: None,
        })
        .map(|()| key)
}

pub(super) fn code<T>(result: Result<T, DaemonRefusal>) -> Option<DaemonCode> {
    result.err().map(|refusal| refusal.code)
}

/// With no check and no flush.
pub(super) fn store(daemon: &Daemon, to: &SessionKey, host: Option<&str>) {
    let (message, ..) = daemon.compose(new_id(), MessageKind::Direct, None, "hello".into(), None).unwrap();
    let (direct, state) =
        (Direct { message: &message, to, depth: 1, redactions: 0, was_cut: false }, daemon.lock());
    match host {
        Some(host) => state.mailbox.queue_outgoing(direct, host).unwrap(),
        None => state.mailbox.store(direct).unwrap(),
    }
}

#[test]
fn ids_paths_and_filters_have_a_greatest_length() {
    let (daemon, _, _home) = daemon();
    let to = open(&daemon, 1, "/kiln").unwrap();
    let outcomes = |over: usize| {
        let (id, filter) = (
            "a".repeat(128 + over),
            FeedFilter { tools: vec!["Bash".into(); 64 + over], ..FeedFilter::default() },
        );
        [
            code(daemon.leave(&SessionKey { id: id.clone(), ..key(0) })),
            code(daemon.send(new_id(), None, &to.id, "hello".into(), Some(id), false)),
            code(daemon.subscribe(&to, "2", filter)),
            code(open(&daemon, 3, &"/".repeat(4_096 + over))),
        ]
    };
    assert_eq!([outcomes(0), outcomes(1)], [[None; 4], [Some(DaemonCode::InvalidArgument); 4]]);
}

#[test]
fn messages_that_wait_for_other_sessions_leave_room() {
    let (daemon, _, _home) = daemon();
    (0..1_100).for_each(|number| store(&daemon, &key(number), None));
    assert_eq!(code(daemon.lock().check_room(&key(1_100), None)), None);
}

#[test]
fn subscriptions_are_bounded_for_each_session_and_in_all() {
    let (daemon, _, _home) = daemon();
    let subscribe =
        |from, to: usize| code(daemon.subscribe(&key(from), &format!("t{to}"), FeedFilter::default()));
    let add = |from, to: usize| {
        let subscriber = Subscriber {
            key: key(from),
            target_agent: None,
            target_id: format!("t{to}"),
            target_host: None,
            filter: FeedFilter::default(),
            gaps: 0,
        };
        daemon.lock().mailbox.subscribe(&subscriber, daemon.env.now()).unwrap();
    };
    (1..64).for_each(|to| add(0, to));
    assert_eq!(
        [subscribe(0, 64), subscribe(0, 65), subscribe(0, 1)],
        [None, Some(DaemonCode::QueueFull), None]
    );
    (65..1_024).for_each(|from| add(from, 1));
    assert_eq!([subscribe(1, 1), subscribe(2, 1)], [None, Some(DaemonCode::QueueFull)]);
}

#[test]
fn a_push_gives_up_its_place_in_the_window_after_thirty_seconds() {
    let (daemon, _, _home) = daemon();
    (0..5).for_each(|_| store(&daemon, &key(1), None));
    let now = daemon.env.now();
    let claims = |seconds| {
        let at = now + SignedDuration::from_secs(seconds);
        std::iter::from_fn(|| daemon.lock().mailbox.claim(&key(1), "1@1", 2, at).unwrap()).count()
    };
    assert_eq!([0, 29, 30].map(claims), [2, 0, 2]);
}

#[test]
fn what_is_old_is_forgotten_unless_it_is_a_message_that_has_not_been_seen() {
    let (daemon, _, _home) = daemon();
    let (author, reader) = (open(&daemon, 1, "/kiln").unwrap(), open(&daemon, 2, "/kiln").unwrap());
    store(&daemon, &reader, None);
    let first = daemon.fetch(&reader, "token", Scope::Unseen, usize::MAX).unwrap().messages.remove(0);
    daemon.lock().mailbox.acknowledge(&reader, &[first.id], daemon.env.now()).unwrap();
    store(&daemon, &reader, None);
    daemon.subscribe(&reader, &author.id, FeedFilter::default()).unwrap();
    daemon.publish(new_id(), author, "news".into(), None).unwrap();
    let left_after = |days: i64| {
        let (mailbox, then) =
            (&daemon.lock().mailbox, daemon.env.now() + SignedDuration::from_hours(24 * days));
        mailbox.prune(then + SignedDuration::from_hours(1), &[]).unwrap();
        (
            mailbox.receipts(None, None, then).unwrap().len(),
            mailbox.waiting(&reader).unwrap(),
            mailbox.subscribers().unwrap().len(),
        )
    };
    assert_eq!(
        [6, 7, 29, 30].map(left_after),
        [(2, (1, 1), 1), (1, (1, 1), 1), (1, (1, 1), 1), (1, (1, 0), 0)]
    );
}

#[test]
fn the_log_is_emptied_past_a_mebibyte() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let left_of = |bytes| {
        log.as_file().set_len(bytes).and_then(|()| empty_if_long(log.path())).unwrap();
        log.as_file().metadata().unwrap().len()
    };
    assert_eq!([1 << 20, (1 << 20) + 1].map(left_of), [1 << 20, 0]);
}
