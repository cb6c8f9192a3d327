use std::collections::HashSet;

use baton_state::Database;
use baton_state::hosts::{Grants, Host};

use super::*;

#[test]
fn racing_starters_get_one_daemon() {
    let world = World::stopped(TestEnv::empty(), "");
    let pids: HashSet<u32> = std::thread::scope(|scope| {
        let racers = [(); 6].map(|()| scope.spawn(|| world.starting_client().health().unwrap().pid));
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    assert_eq!(pids.len(), 1);
    assert!(pids.contains(&world.client.health().unwrap().pid));
}

#[test]
fn a_supervised_daemon_replaces_one_that_started_on_demand_and_no_other() {
    let mut world = World::stopped(TestEnv::empty(), "");
    // A plugin starts a daemon again as soon as its own has gone.
    let key = world.unborn(1).key;
    let mut stream = world.starting_client().listen(announcement(&key)).unwrap();
    let plugin = std::thread::spawn(move || stream.receive().unwrap().text);
    world.start();
    let pid = world.daemon.as_ref().unwrap().id();
    until("it has taken over", || world.client.health().is_ok_and(|health| health.pid == pid));

    crate::link::fails(world.test.run("service run"), 1, "another daemon is already running");
    world.client.send(None, &key.id, "hello", None).unwrap();
    assert_eq!((plugin.join().unwrap().as_str(), world.client.health().unwrap().pid), ("hello", pid));
}

#[test]
fn a_long_state_path_gets_a_private_socket_elsewhere() {
    let mut test = TestEnv::empty();
    test.vars.insert("XDG_STATE_HOME", test.home.join("long".repeat(30)).to_str().unwrap().to_owned());
    let world = World::stopped(test, "");
    let socket = PathBuf::from(world.starting_client().health().unwrap().socket);
    let folder = socket.parent().unwrap();
    let is_private = |path: &Path| baton_os::fs::is_private(path).unwrap();
    assert_eq!([&socket, folder, &Paths::new(&world.env).mailbox].map(is_private), [true; 3]);
    assert!(world.client.stop().unwrap());
    assert!(!socket.exists() && (cfg!(windows) || !folder.exists()));
    assert!(matches!(world.client.health(), Err(Error::NotRunning)));
}

#[test]
#[cfg_attr(windows, ignore = "Claude Code cannot be woken")]
fn the_log_has_no_text() {
    let world = World::new("");
    let [a, b] = world.open();
    let entry = json!({ "sessionId": b.key.id, "messagingSocketPath": world.test.home.join("gone.sock") });
    world.test.write(&format!(".claude/sessions/{}.json", std::process::id()), entry.to_string());
    world.client.set_name(&a.key, "marmalade").unwrap();
    world.subscribe(&b, &a, json!({}));
    a.reply("marmalade");
    writeln!(File::options().append(true).open(&a.path).unwrap(), "{{\"marmalade").unwrap();
    world.settle(&a);
    let id = world.send(&a, &b, "marmalade").unwrap();
    until("the push fails", || world.client.status(&b.key).unwrap().delivery_error.is_some());
    let log = fs::read_to_string(Paths::new(&world.env).log).unwrap();
    assert!(log.contains(&id) && !log.contains("marmalade"), "{log}");
}

fn with_mailbox(statements: &str) -> World {
    let world = World::stopped(TestEnv::empty(), "");
    let path = Paths::new(&world.env).mailbox;
    baton_os::fs::open_private(&path).unwrap();
    rusqlite::Connection::open(path).unwrap().execute_batch(statements).unwrap();
    world
}

#[test]
fn a_mailbox_of_format_2_is_read() {
    let mut world = with_mailbox(include_str!("mailbox-2.sql"));
    let (id, grants) = ("ab".repeat(32), Grants::default());
    let host = Host { id, name: "desk".into(), pairing: "1".into(), grants, signer: None };
    Database::open(&world.env).unwrap().put_host(&host).unwrap();
    world.start();
    let (a, b) = (world.unborn(1), world.unborn(2));
    let subscription = world.client.status(&b.key).unwrap().subscriptions.remove(0);
    assert_eq!((subscription.target, subscription.filter.window), (a.key.id.clone(), Some(5)));
    assert_eq!(world.state(&a, "bm_1"), MessageState::Unconfirmed);
    assert_eq!(world.feed(&b), "[direct] prices include tax\n[activity] Done\n");
    assert_eq!(world.state(&a, "bm_3"), MessageState::Queued);
    assert_eq!(world.client.health().unwrap().outbox, [(host.id, 1)].into());
    assert_eq!(world.texts(&a, Scope::Unseen), ["fire at noon"]);
}

/// It fails if a released migration is edited.
#[test]
fn a_mailbox_of_format_2_migrates_to_the_tables_of_a_new_one() {
    let tables = |statements| {
        let mut world = with_mailbox(statements);
        world.start();
        let columns_and_indexes = "SELECT group_concat(line) FROM (
            SELECT t.name || coalesce(c.name || c.type || c.[notnull] || c.pk || quote(c.dflt_value), t.sql, '') AS line
            FROM sqlite_master t LEFT JOIN pragma_table_info(t.name) c ORDER BY t.name, c.cid)";
        let mailbox = rusqlite::Connection::open(Paths::new(&world.env).mailbox).unwrap();
        mailbox.query_row(columns_and_indexes, [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(tables(include_str!("mailbox-2.sql")), tables(""));
}

#[test]
fn a_newer_mailbox_is_refused_and_left_as_it_is() {
    let world = with_mailbox("CREATE TABLE later (x); PRAGMA user_version = 99");
    let paths = Paths::new(&world.env);
    let before = fs::read(&paths.mailbox).unwrap();
    for said in [world.test.run("live").stderr, world.test.run("doctor").stdout] {
        assert!(said.contains("mailbox.sqlite has format 99"), "{said}");
    }
    let log = fs::read_to_string(paths.log).unwrap();
    assert!(log.contains("mailbox.sqlite") && log.contains("99"), "{log}");
    assert_eq!(fs::read(&paths.mailbox).unwrap(), before);
}

#[test]
#[cfg_attr(windows, ignore = "an open database cannot be deleted")]
fn a_fault_of_the_daemons_comes_with_its_cause() {
    let world = World::new("");
    let [a, b] = world.open();
    fs::remove_file(Paths::new(&world.env).mailbox.with_extension("sqlite-wal")).unwrap();
    let said = world.send(&a, &b, "one").unwrap_err().to_string();
    assert!(said.starts_with("cannot flush") && said.contains("No such file"), "{said}");
}
