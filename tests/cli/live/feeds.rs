use baton_live::protocol::MessageKind;
use insta::assert_snapshot;

use super::*;

#[test]
fn each_filter_gets_its_part_and_none_gets_prompts_reasoning_or_output() {
    let world = World::new("");
    let filters = [
        json!({}),
        json!({ "mode": "markers" }),
        json!({ "mode": "tools" }),
        json!({ "mode": "text" }),
        json!({ "mode": "digest" }),
        json!({ "kinds": ["tool"], "tools": ["shell"] }),
        json!({ "mode": "text", "include_text": false }),
        json!({ "max_per_minute": 2, "window": 0 }),
    ];
    let [a, others @ ..] = world.open::<9>();
    a.reply("history");
    others.iter().zip(&filters).for_each(|(each, filter)| world.subscribe(each, &a, filter.clone()));
    a.prompt("a prompt");
    a.append([("assistant", json!([{ "type": "thinking", "thinking": "reasoning", "signature": "s" }]))]);
    a.reply(&format!("The key is {SECRET}"));
    ["Bash", "Read", "mcp__baton__send"].iter().for_each(|name| a.tool(name));
    a.reply("Done");
    world.client.publish(&a.key, "Tests pass", None).unwrap();
    world.client.leave(&a.key).unwrap();
    let feeds = others.iter().zip(&filters).map(|(each, filter)| format!("{filter}\n{}\n", world.feed(each)));
    assert_snapshot!(feeds.collect::<String>());
}

#[test]
fn a_feed_goes_on_after_a_kill_with_nothing_missed_or_repeated() {
    let mut world = World::new("");
    let [a, b] = world.open();
    world.subscribe(&b, &a, json!({}));
    a.tool("Bash");
    world.settle(&a);
    assert_eq!(world.feed(&b), "[tool] Tool started: Bash\n[tool] Tool completed: Bash\n");
    world.kill();
    a.reply("meanwhile");
    world.start();
    until("it is queued", || world.client.status(&b.key).unwrap().queue_depth > 0);
    assert_eq!(world.feed(&b), "[activity] meanwhile\n");
}

#[test]
fn an_absent_target_is_waited_for() {
    let world = World::new("");
    let ([b], late) = (world.open(), world.unborn(7));
    world.subscribe(&b, &late, json!({}));
    assert!(!world.client.status(&b.key).unwrap().subscriptions[0].is_following);
    late.append([("user", json!("begin")), reply("first words")]);
    until("it is queued", || world.client.status(&b.key).unwrap().queue_depth > 0);
    assert!(world.client.status(&b.key).unwrap().subscriptions[0].is_following);
    assert_eq!(world.feed(&b), "[activity] first words\n");
}

#[test]
fn a_rewritten_record_and_a_flood_are_gaps() {
    let world = World::new("");
    let [a, b] = world.open();
    a.reply("history");
    world.subscribe(&b, &a, json!({ "mode": "markers" }));
    fs::remove_file(&a.path).unwrap();
    a.prompt("shorter");
    world.settle(&a);
    world.settle(&a);
    assert_eq!(world.feed(&b), "[gap] The session's record was rewritten, so events may be missing.\n");
    let flood = a.path.with_extension("new");
    fs::copy(&a.path, &flood).unwrap();
    Session { key: a.key.clone(), path: flood.clone() }.append((0..300).map(|n| reply(&n.to_string())));
    fs::rename(flood, &a.path).unwrap();
    world.settle(&a);
    assert_eq!(world.feed(&b), "[gap] Too many events came at once, so the earlier ones were dropped.\n");
    assert_eq!(world.client.status(&b.key).unwrap().subscriptions[0].gaps, 2);
}

#[test]
fn a_busy_feed_is_bounded_wakes_nobody_and_blocks_no_direct_message() {
    let world = World::new("");
    let [a, b] = world.open();
    world.subscribe(&b, &a, json!({ "window": 0 }));
    let mut stream = world.client.listen(announcement(&b.key)).unwrap();
    for _ in 0..3 {
        a.append((0..200).map(|n| reply(&n.to_string())));
        world.settle(&a);
    }
    world.send(&a, &b, "urgent").unwrap();
    assert_eq!(stream.receive().unwrap().text, "urgent");
    let all = world.fetch(&b, Scope::Unseen);
    assert_eq!((all.len(), all[0].kind, all[257].kind), (258, MessageKind::Direct, MessageKind::Gap));
    assert!(all[257].text.starts_with("344 events dropped"), "{}", all[257].text);
}

#[test]
fn unsubscribing_drops_the_feed_and_keeps_direct_messages() {
    let world = World::new("");
    let [a, b] = world.open();
    assert_eq!(
        code(world.client.subscribe(&a.key, &a.key.id, FeedFilter::default())),
        DaemonCode::InvalidArgument
    );
    world.subscribe(&b, &a, json!({}));
    assert_eq!(world.client.publish(&a.key, "news", None).unwrap(), 1);
    world.send(&a, &b, "for you").unwrap();
    assert_eq!(world.client.unsubscribe(&b.key, &a.key.id).unwrap().subscriptions, []);
    assert_eq!(world.feed(&b), "[direct] for you\n");
}

#[test]
fn received_text_is_never_republished() {
    const HEARD: &str = "The discount is applied before the tax";
    let world = World::new("");
    let [a, b, c] = world.open();
    world.subscribe(&b, &a, json!({}));
    world.subscribe(&c, &b, json!({}));
    a.append([reply("First"), reply(HEARD)]);
    world.settle(&a);
    b.prompt(&world.fetch(&b, Scope::Unseen)[0].framed());
    b.reply(&format!("I hear: {HEARD}"));
    assert_eq!(code(world.client.publish(&b.key, HEARD, None)), DaemonCode::InvalidArgument);
    assert_eq!(world.feed(&c), "[activity] I hear: [received text]\n");
}

#[test]
fn a_secret_that_a_reply_repeats_bare_is_redacted() {
    let [old, new, typed] = ["Xq9Lm2vRt7Kp4Wz", "Hn5Bc8yUd3Fg6Js", "Ve2Ta7kQo4Mi9Rx"];
    let world = World::new("");
    let [a, b] = world.open();
    let read = |id: &str, password: &str| {
        let call = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "env" } }]);
        let output = format!("DB_PASSWORD={password}");
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
        a.append([("assistant", call), ("user", result)]);
    };
    read("before", old);
    world.subscribe(&b, &a, json!({ "mode": "text" }));
    read("after", new);
    a.prompt(&format!("try API_TOKEN={typed}"));
    a.reply(&format!("I tried {old} and {new} and {typed}"));
    world.settle(&a);
    assert_eq!(
        world.feed(&b),
        "[activity] I tried [REDACTED:secret] and [REDACTED:secret] and [REDACTED:secret]\n"
    );
}
