use std::io::Read;

use super::*;

/// Each acknowledges what it hears until one is refused. Returns how many messages were accepted.
fn acknowledge(world: &World, pair: [&Session; 2], mut hear: impl FnMut(usize)) -> usize {
    let is_refused = |turn: &usize| match world.send(pair[turn % 2], pair[1 - turn % 2], "Thanks!") {
        Ok(_) => {
            hear(1 - turn % 2);
            false
        }
        refused => code(refused) == DaemonCode::ReplyDepth,
    };
    (0..50).find(is_refused).unwrap()
}

#[test]
fn two_agents_that_acknowledge_everything_come_to_rest_until_a_person_speaks() {
    let mut world = World::new(NO_RATE_CAP);
    let [a, b] = world.open();
    let exchange =
        |world: &World| acknowledge(world, [&a, &b], |to| drop(world.fetch([&a, &b][to], Scope::Unseen)));
    assert_eq!(exchange(&world), 8);
    world.restart_at("12:00:00");
    assert_eq!(exchange(&world), 0);
    world.client.announce(Announcement { prompt: Some("go on".into()), ..announcement(&a.key) }).unwrap();
    assert_eq!(exchange(&world), 8);
    a.prompt("go on, with no hook to say so");
    assert!(world.send(&a, &b, "more").is_ok());
}

#[test]
fn they_come_to_rest_even_if_no_push_is_confirmed() {
    let world = World::new(NO_RATE_CAP);
    let [a, b] = world.open();
    let mut streams = [&a, &b].map(|each| world.client.listen(announcement(&each.key)).unwrap());
    assert_eq!(acknowledge(&world, [&a, &b], |to| drop(streams[to].receive().unwrap())), 8);
}

#[test]
fn sending_and_publishing_share_a_rate_for_each_session() {
    let world = World::new("");
    let [a, b] = world.open();
    for _ in 0..5 {
        world.send(&a, &b, "one").unwrap();
        world.client.publish(&a.key, "two", None).unwrap();
    }
    assert_eq!(code(world.send(&a, &b, "more")), DaemonCode::RateLimited);
    assert_eq!(code(world.client.publish(&a.key, "more", None)), DaemonCode::RateLimited);
    assert!(world.send(&b, &a, "mine").is_ok());
}

#[test]
fn a_full_queue_refuses_and_drops_nothing() {
    let world = World::new(NO_RATE_CAP);
    let [a, b] = world.open();
    let texts: Vec<String> = (0..256).map(|n| n.to_string()).collect();
    texts.iter().for_each(|text| drop(world.send(&a, &b, text).unwrap()));
    assert_eq!(code(world.send(&a, &b, "more")), DaemonCode::QueueFull);
    assert_eq!(world.texts(&b, Scope::Unseen), texts);
    assert!(world.send(&a, &b, "more").is_ok());
}

#[test]
fn a_daemon_with_no_room_for_a_connection_is_not_taken_for_absent() {
    let world = World::new("");
    let (socket, mut held) = (world.client.health().unwrap().socket, Vec::new());
    let hasty = world.client.clone().with_timeout(Duration::from_millis(50));
    // The daemon drops a silent connection after a while, and never a stream.
    let listen = format!(
        "{}\n",
        json!(baton_live::protocol::DaemonRequest::Listen(announcement(&world.unborn(1).key)))
    );
    until("400 are let in", || {
        let mut connection = baton_os::ipc::Stream::connect_to_own(socket.as_ref()).unwrap();
        if connection.read_exact(&mut [0]).is_ok() {
            connection.write_all(listen.as_bytes()).unwrap();
            held.push(connection);
        }
        held.len() == 400
    });
    assert!(matches!(hasty.health(), Err(Error::Connection(_))));
    assert!(matches!(hasty.stop(), Err(Error::Connection(_))));
    held.pop();
    assert!(world.client.health().is_ok());
}

#[test]
fn a_request_that_is_too_long_is_refused_and_not_repeated() {
    let world = World::new("");
    let [a, b] = world.open();
    assert_eq!(code(world.send(&a, &b, &"a".repeat(9 << 20))), DaemonCode::InvalidArgument);
}
