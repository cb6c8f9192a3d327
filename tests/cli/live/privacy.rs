use super::*;

#[test]
fn a_private_session_looks_like_one_that_does_not_exist() {
    let mut world = World::new("");
    let [hidden, b] = world.open();
    world.subscribe(&hidden, &b, json!({}));
    let twin = SessionKey { agent: "pi".into(), id: hidden.key.id.clone() };
    world.client.announce(announcement(&twin)).unwrap();
    [&hidden.key, &twin].iter().for_each(|key| drop(world.client.set_private(key, true).unwrap()));
    world.restart_at("12:00:01");
    let looks = |target: &Session| {
        let sent = world.send(&b, target, "hello");
        let subscribed = world.client.subscribe(&b.key, &target.key.id, FeedFilter::default());
        world.client.unsubscribe(&b.key, &target.key.id).unwrap();
        format!("{sent:?} {subscribed:?}").replace(&target.key.id, "ID")
    };
    assert_eq!(looks(&hidden), looks(&world.unborn(9)));
    let listed = |caller| world.client.sessions(caller).unwrap().len();
    assert_eq!([listed(Some(&b.key)), listed(Some(&hidden.key)), listed(None)], [1, 2, 3]);
    assert_eq!(world.client.publish(&b.key, "news", None).unwrap(), 0);
    assert_eq!(world.feed(&hidden), "[announcement] news\n");
}

#[test]
fn what_was_said_in_private_stays_so_and_leaves_a_gap() {
    let mut world = World::new("");
    let [a, b] = world.open();
    world.subscribe(&b, &a, json!({}));
    a.reply("not fetched in time");
    world.client.set_private(&a.key, true).unwrap();
    a.reply("in private");
    assert_eq!(code(world.client.publish(&a.key, "news", None)), DaemonCode::InvalidArgument);
    assert_eq!(world.feed(&b), "");
    world.kill();
    a.reply("in private, with no daemon");
    world.start();
    world.client.set_private(&a.key, false).unwrap();
    a.reply("in public");
    world.settle(&a);
    assert_eq!(
        world.feed(&b),
        "[gap] Some of this session's events were not shared.\n[activity] in public\n"
    );
}

#[test]
fn what_was_said_in_private_stays_so_if_the_transcript_is_away_when_that_ends() {
    let world = World::new("");
    let [a, b] = world.open();
    world.subscribe(&b, &a, json!({}));
    world.client.set_private(&a.key, true).unwrap();
    let away = Session { key: a.key.clone(), path: world.test.home.join("away") };
    fs::rename(&a.path, &away.path).unwrap();
    away.reply("in private");
    world.client.set_private(&a.key, false).unwrap();
    fs::rename(&away.path, &a.path).unwrap();
    world.settle(&a);
    a.reply("in public");
    world.settle(&a);
    assert_eq!(
        world.feed(&b),
        "[gap] Some of this session's events were not shared.\n[activity] in public\n"
    );
}

#[test]
fn a_subscriber_gets_no_history_if_the_transcript_is_away_when_it_subscribes() {
    let world = World::new("");
    let [a, b] = world.open();
    world.settle(&a);
    let away = Session { key: a.key.clone(), path: world.test.home.join("away") };
    fs::rename(&a.path, &away.path).unwrap();
    away.reply("history");
    world.subscribe(&b, &a, json!({}));
    fs::rename(&away.path, &a.path).unwrap();
    world.settle(&a);
    a.reply("news");
    world.settle(&a);
    assert_eq!(world.feed(&b), "[activity] news\n");
}
