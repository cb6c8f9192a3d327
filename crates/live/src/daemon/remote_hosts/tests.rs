//! The limits on what one host is owed, and may ask.

use super::*;
use crate::daemon::tests::{code, daemon, key, open, store};
use crate::mailbox::Position;

#[test]
fn the_outbox_is_bounded_for_each_session_and_for_the_host() {
    let (daemon, host, _home) = daemon();
    let room = |number| code(daemon.lock().check_outbox(&host.id, &key(number)));
    let queue_outgoing =
        |number, count| (0..count).for_each(|_| store(&daemon, &key(number), Some(&host.id)));
    queue_outgoing(0, 256);
    queue_outgoing(1, 255);
    assert_eq!([room(0), room(1)], [Some(DaemonCode::QueueFull), None]);
    (2..16).for_each(|number| queue_outgoing(number, 256));
    assert_eq!(room(16), None);
    queue_outgoing(16, 1);
    assert_eq!(room(16), Some(DaemonCode::QueueFull));
}

#[test]
fn a_host_may_send_as_much_as_sixty_sessions() {
    let (daemon, host, _home) = daemon();
    let arrive = |id: &str| code(daemon.check_arrival_rate(&mut daemon.lock(), id));
    assert_eq!((0..1_000).filter(|_| arrive(&host.id).is_none()).count(), 600);
    assert_eq!([arrive(&host.id), arrive("other")], [Some(DaemonCode::RateLimited), None]);
}

#[test]
fn a_list_fits_in_an_answer_however_many_sessions_there_are_and_however_deep() {
    let (daemon, host, _home) = daemon();
    (0..257).for_each(|number| drop(open(&daemon, number, &format!("/{}", "🔥".repeat(1_023))).unwrap()));
    let list = daemon.list_for(&host).unwrap();
    assert_eq!(list.len(), 256);
    assert!((line::encode(&list).unwrap().len() as u64) < MAX_ANSWER);
}

#[test]
fn a_host_follows_only_so_many_sessions_at_once() {
    let (daemon, host, _home) = daemon();
    let follow = |number| {
        let feed = daemon.open_outbound_feed(&host, &open(&daemon, number, "/kiln").unwrap());
        feed.inspect(|feed| feed.set_reader(Some(Arc::default())))
    };
    let outbound_feeds: Vec<_> = (0..64).map(|number| follow(number).unwrap()).collect();
    assert_eq!(code(follow(64)), Some(DaemonCode::QueueFull));
    outbound_feeds[0].set_reader(None);
    assert_eq!(code(follow(64)), None);
}

#[test]
fn the_position_in_a_feed_is_kept_for_as_long_as_a_host_follows_it() {
    let (daemon, host, _home) = daemon();
    let (key, position) = (open(&daemon, 1, "/kiln").unwrap(), Position { event: 7, results: 1 });
    daemon.open_outbound_feed(&host, &key).unwrap();
    let mut state = daemon.lock();
    state.mailbox.set_position(&key, position).unwrap();
    let later = daemon.env.now() + jiff::SignedDuration::from_hours(24 * 31);
    state.prune(later).unwrap();
    assert_eq!(state.mailbox.position(&key).unwrap(), position);
    state.end_outbound_feeds(|_| true);
    state.prune(later).unwrap();
    assert_eq!(state.mailbox.position(&key).unwrap(), Position::default());
}

#[test]
fn a_refusal_of_a_later_release_is_still_a_refusal() {
    let refusal = line::read::<DaemonRefusal>(&b"{\"code\":\"LATER\",\"message\":\"no\"}\n"[..], MAX_ANSWER);
    assert_eq!(refusal.unwrap(), DaemonCode::Internal.refuse("no"));
}
