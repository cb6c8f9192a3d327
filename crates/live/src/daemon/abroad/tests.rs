//! The limits on what one host is owed, and may ask.

use super::super::tests::{code, hub, open, store, who};
use super::*;
use crate::mailbox::Position;

#[test]
fn the_outbox_is_bounded_for_each_session_and_for_the_host() {
    let (hub, host, _home) = hub();
    let room = |number| code(hub.lock().check_outbox(&host.id, &who(number)));
    let post = |number, count| (0..count).for_each(|_| store(&hub, &who(number), Some(&host.id)));
    post(0, 256);
    post(1, 255);
    assert_eq!([room(0), room(1)], [Some(DaemonCode::QueueFull), None]);
    (2..16).for_each(|number| post(number, 256));
    assert_eq!(room(16), None);
    post(16, 1);
    assert_eq!(room(16), Some(DaemonCode::QueueFull));
}

#[test]
fn a_host_may_send_as_much_as_sixty_sessions() {
    let (hub, host, _home) = hub();
    let arrive = |id: &str| code(hub.count_arrival(&mut hub.lock(), id));
    assert_eq!((0..1_000).filter(|_| arrive(&host.id).is_none()).count(), 600);
    assert_eq!([arrive(&host.id), arrive("other")], [Some(DaemonCode::RateLimited), None]);
}

#[test]
fn a_list_fits_in_an_answer_however_many_sessions_there_are_and_however_deep() {
    let (hub, host, _home) = hub();
    (0..257).for_each(|number| drop(open(&hub, number, &format!("/{}", "🔥".repeat(1_023))).unwrap()));
    let list = hub.list_for(&host).unwrap();
    assert_eq!(list.len(), 256);
    assert!((line::encode(&list).unwrap().len() as u64) < MAX_ANSWER);
}

#[test]
fn a_host_follows_only_so_many_sessions_at_once() {
    let (hub, host, _home) = hub();
    let follow = |number| {
        let export = hub.find_export(&host, &open(&hub, number, "/kiln").unwrap());
        export.inspect(|export| export.set_reader(Some(Arc::default())))
    };
    let exports: Vec<_> = (0..64).map(|number| follow(number).unwrap()).collect();
    assert_eq!(code(follow(64)), Some(DaemonCode::QueueFull));
    exports[0].set_reader(None);
    assert_eq!(code(follow(64)), None);
}

#[test]
fn the_place_in_a_feed_is_kept_for_as_long_as_a_host_follows_it() {
    let (hub, host, _home) = hub();
    let (who, place) = (open(&hub, 1, "/kiln").unwrap(), Position { event: 7, results: 1 });
    hub.find_export(&host, &who).unwrap();
    let mut core = hub.lock();
    core.mailbox.set_position(&who, place).unwrap();
    let later = hub.env.now() + jiff::SignedDuration::from_hours(24 * 31);
    core.prune(later).unwrap();
    assert_eq!(core.mailbox.position(&who).unwrap(), place);
    core.end_exports(|_| true);
    core.prune(later).unwrap();
    assert_eq!(core.mailbox.position(&who).unwrap(), Position::default());
}

#[test]
fn a_refusal_of_a_later_release_is_still_a_refusal() {
    let refusal = line::read::<DaemonRefusal>(&b"{\"code\":\"LATER\",\"message\":\"no\"}\n"[..], MAX_ANSWER);
    assert_eq!(refusal.unwrap(), DaemonRefusal::new(DaemonCode::Internal, "no"));
}
