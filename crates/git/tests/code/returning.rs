//! One person's work, between their laptop (Alice's clone) and their desk (Bob's).

use baton_git::{Applied, ApplyTarget, Arrival, Error};

use crate::support::{Repo, World};

fn try_move(world: &World, from: &Repo, to: &Repo, task: &str) -> Result<Applied, Error> {
    let parts = tempfile::tempdir().unwrap();
    let state = baton_git::capture(&world.env, &from.root, parts.path(), &[], &mut Default::default())
        .unwrap()
        .unwrap();
    let state = serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap();
    let own = Arrival { task: task.into(), packed_at: jiff::Timestamp::now(), sender: None, is_known: false };
    let before = to.bytes();
    let applied =
        baton_git::apply(&world.env, &to.root, &state, parts.path(), ApplyTarget::Here, Some(&own), false);
    assert!(applied.is_ok() || before == to.bytes(), "a refusal changed something");
    to.git(&["fsck", "--strict"]);
    applied
}

fn moves(world: &World, from: &Repo, to: &Repo) -> Applied {
    try_move(world, from, to, "claude:one").unwrap()
}

fn is_refused(world: &World, from: &Repo, to: &Repo) -> Vec<String> {
    match try_move(world, from, to, "claude:one") {
        Err(Error::LocalChanges { paths } | Error::ChangedOnBoth { paths } | Error::InTheWay { paths }) => {
            paths
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn work_goes_round_and_round_on_its_own_branch() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("a.txt", "committed\n").commit("Unpushed");
    laptop.write("b.txt", "staged\n").git(&["add", "b.txt"]);
    laptop
        .write("b.txt", "unstaged\n")
        .write("notes/new.txt", "new\n")
        .write("gone.txt", "x")
        .remove("c.txt");
    moves(&world, laptop, desk);
    for round in 0..4 {
        let (from, to) = if round % 2 == 0 { (desk, laptop) } else { (laptop, desk) };
        match round {
            0 => drop(from.remove("gone.txt").write("notes/new.txt", "newer\n").write("c.txt", "back\n")),
            1 => drop(from.commit("All of it")),
            2 => drop(from.git(&["commit", "--amend", "-m", "Reworded"])),
            _ => drop(from.git(&["checkout", "HEAD~", "--", "b.txt"])),
        }
        from.write("a.txt", format!("round {round}\n"));
        let applied = moves(&world, from, to);
        to.assert_same(from);
        assert_eq!((applied.branch.as_deref(), applied.is_new_branch), (Some("main"), false));
        assert_eq!((to.git(&["branch"]), to.git(&["stash", "list"])), ("* main".into(), String::new()));
        assert!(moves(&world, from, to).already_there);
    }
}

#[test]
fn what_was_replaced_can_be_had_again() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("new.txt", "first\n");
    moves(&world, laptop, desk);
    desk.remove("new.txt");
    assert_eq!(moves(&world, desk, laptop).replaced, ["new.txt"]);
    assert_eq!(laptop.status(), "");
    assert_eq!(laptop.git(&["show", &format!("{}:new.txt", baton_git::REPLACED)]), "first");
}

#[test]
fn a_later_edit_is_never_overwritten() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("a.txt", "sent\n").write("new.txt", "sent\n");
    moves(&world, laptop, desk);
    desk.write("a.txt", "desk\n").write("new.txt", "desk\n");

    laptop.write("a.txt", "later\n");
    assert_eq!(is_refused(&world, desk, laptop), ["a.txt"]);
    laptop.git(&["add", "a.txt"]);
    laptop.write("a.txt", "sent\n");
    assert_eq!(is_refused(&world, desk, laptop), ["a.txt"], "only the index has it");
    laptop.git(&["reset"]);
    laptop.write("new.txt", "later\n");
    assert_eq!(is_refused(&world, desk, laptop), ["new.txt"]);

    laptop.write("new.txt", "sent\n").write("b.txt", "staged\n").git(&["add", "b.txt"]);
    laptop.write("b.txt", "later\n").write("mine.txt", "later\n");
    assert_eq!(moves(&world, desk, laptop).kept, ["b.txt"]);
    assert_eq!(
        ["a.txt", "b.txt", "mine.txt"].map(|name| laptop.read(name)),
        ["desk\n", "later\n", "later\n"]
    );
    assert_eq!(laptop.git(&["show", ":b.txt"]), "staged");
}

#[test]
fn a_later_commit_keeps_its_branch() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("a.txt", "sent\n");
    moves(&world, laptop, desk);
    let later = laptop.commit("Later");
    desk.write("a.txt", "desk\n").commit("Meanwhile");
    assert_eq!(moves(&world, desk, laptop).branch.as_deref(), Some("baton-main"));
    assert_eq!(laptop.git(&["rev-parse", "main"]), later);
    laptop.write("b.txt", "more\n").commit("More");
    assert_eq!(
        moves(&world, laptop, desk).branch.as_deref(),
        Some("main"),
        "the made-up name does not spread"
    );
}

#[test]
fn changes_that_the_other_host_never_got_are_in_the_way() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("a.txt", "laptop\n");
    world.capture();
    desk.write("b.txt", "desk\n");
    assert_eq!(is_refused(&world, desk, laptop), ["a.txt"]);
}

#[test]
fn a_second_copy_replaces_the_first_only_for_the_same_task() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("a.txt", "first\n");
    moves(&world, laptop, desk);
    laptop.write("a.txt", "second\n");
    assert!(matches!(try_move(&world, laptop, desk, "pi:other"), Err(Error::LocalChanges { .. })));
    moves(&world, laptop, desk);
    desk.assert_same(laptop);
}

#[test]
fn a_file_that_does_not_travel_back_is_not_taken_for_deleted() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("a.txt", "sent\n").write("data.csv", "sent\n").write("key.txt", "sent\n");
    moves(&world, laptop, desk);
    let secret = format!("token = ghp_{}\n", "q7Zk4".repeat(8));
    desk.write("a.txt", &secret).write("key.txt", &secret).write(".gitignore", "*.csv\n");
    moves(&world, desk, laptop);
    assert_eq!(["a.txt", "data.csv", "key.txt"].map(|name| laptop.read(name)), ["sent\n"; 3]);
    assert_eq!(laptop.read(".gitignore"), "*.csv\n");
}

#[test]
fn work_comes_home_by_way_of_a_third_host() {
    let world = World::new();
    let (laptop, desk, server) = (&world.alice, &world.bob, &world.at("server"));
    world.at("").git(&["clone", "origin", "server"]);
    laptop.write("a.txt", "laptop\n");
    for (from, to) in [(laptop, desk), (desk, server), (server, laptop)] {
        moves(&world, from, to);
        to.assert_same(from);
        to.write("a.txt", to.root.to_string_lossy().as_bytes());
    }
}

#[test]
fn another_persons_work_replaces_nothing_and_moves_no_branch() {
    let world = World::new();
    world.bob.write("a.txt", "sent\n");
    moves(&world, &world.bob, &world.alice);
    world.alice.write("a.txt", "hers\n").commit("Hers");
    assert!(matches!(world.fail(&world.capture(), ApplyTarget::Here), Error::LocalChanges { .. }));
    world.bob.git(&["checkout", "."]);
    assert_eq!(world.apply(&world.capture()).branch.as_deref(), Some("baton-main"));
}

#[test]
fn work_that_the_other_host_set_aside_is_not_taken_for_undone() {
    let set_aside: [&[&[&str]]; 2] = [
        &[&["stash", "-u"]],
        &[&["add", "."], &["commit", "-m", "Parked"], &["switch", "-c", "fix", "HEAD~"]],
    ];
    for commands in set_aside {
        let world = World::new();
        let (laptop, desk) = (&world.alice, &world.bob);
        laptop.write("a.txt", "precious\n").write("new.txt", "precious\n");
        moves(&world, laptop, desk);
        commands.iter().for_each(|command| drop(desk.git(command)));
        desk.write("b.txt", "hot\n").commit("Hotfix");
        assert_eq!(is_refused(&world, desk, laptop), ["a.txt"]);
    }
}

#[test]
fn a_later_edit_stays_if_the_other_host_left_that_file_alone() {
    let world = World::new();
    let (laptop, desk) = (&world.alice, &world.bob);
    laptop.write("a.txt", "sent\n").write("new.txt", "sent\n");
    moves(&world, laptop, desk);
    desk.write("b.txt", "desk\n");
    laptop.write("a.txt", "later\n").write("new.txt", "later\n");
    assert_eq!(moves(&world, desk, laptop).kept, ["a.txt", "new.txt"]);
    assert_eq!(["a.txt", "b.txt", "new.txt"].map(|name| laptop.read(name)), ["later\n", "desk\n", "later\n"]);
    moves(&world, laptop, desk);
    desk.assert_same(laptop);
}
