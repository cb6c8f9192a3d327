use baton_git::{ApplyTarget, Checkout, Error};

use crate::round_trip::work;
use crate::support::World;

#[test]
fn a_branch_that_moved_on_is_left_where_it_is() {
    let world = World::new();
    world.alice.write("a.txt", "alice\n").commit("Alice's");
    world.alice.write("b.txt", "more\n");
    let own = world.bob.write("a.txt", "bob\n").write("d/e", "bob\n").commit("Bob's");
    world.bob.git(&["branch", "baton-main"]);
    let applied = world.apply(&world.capture());
    assert_eq!((applied.branch, applied.switched_from), (Some("baton-main-2".into()), Some("main".into())));
    assert_eq!(world.bob.git(&["rev-parse", "main", "baton-main"]), format!("{own}\n{own}"));
    world.bob.assert_same(&world.alice);
}

#[test]
fn changes_alone_stay_on_the_branch_beside_untracked_files() {
    let world = World::new();
    world.alice.write("a.txt", "alice\n");
    world.bob.write("notes", "mine\n").write("a.txt", world.bob.read("a.txt"));
    let applied = world.apply(&world.capture());
    assert_eq!((applied.branch, applied.switched_from), (Some("main".into()), None));
    assert_eq!(world.bob.status(), " M a.txt\n?? notes");
}

#[test]
fn a_worktree_leaves_local_changes_alone_and_is_found_again() {
    let world = World::new();
    work(&world.alice);
    let state = world.capture();
    world.bob.write("src/lib.rs", "mine\n");
    assert!(
        matches!(world.fail(&state, ApplyTarget::Here), Error::LocalChanges { paths } if paths == ["src/lib.rs"])
    );
    let taken = ApplyTarget::Worktree(Some(world.alice.root.clone()));
    assert!(matches!(world.fail(&state, taken), Error::WorktreeExists { .. }));

    let applied = world.apply_to(&state, ApplyTarget::Worktree(None)).unwrap();
    assert_eq!(applied.root, world.at("bob-fix-rounding").root);
    world.at(&applied.root).assert_same(&world.alice);
    world.bob.git(&["fsck", "--strict"]);
    assert_eq!(world.bob.status(), " M src/lib.rs");
    let again = world.apply_to(&state, ApplyTarget::Worktree(None)).unwrap();
    assert_eq!((again.already_there, again.root), (true, applied.root));
}

#[test]
fn nothing_untracked_ignored_or_hidden_is_overwritten() {
    let world = World::new();
    world.alice.write("x.log", "1").write("dir/file", "2").write("file", "3").write("a.txt", "4");
    world.alice.git(&["add", "--force", "x.log"]);
    let state = world.capture();
    world.bob.write("x.log", "mine").write("file/y.log", "mine");
    if cfg!(unix) {
        world.bob.link("dir", "..");
    } else {
        world.bob.write("dir", "mine");
    }
    let error = world.fail(&state, ApplyTarget::Here);
    assert!(
        matches!(&error, Error::InTheWay { paths } if *paths == ["dir", "file/y.log", "x.log"]),
        "{error}"
    );
    world.bob.git(&["update-index", "--assume-unchanged", "a.txt"]);
    world.bob.write("a.txt", "mine");
    assert!(
        matches!(world.fail(&state, ApplyTarget::Here), Error::LocalChanges { paths } if paths == ["a.txt"])
    );
}

#[test]
fn a_failure_part_of_the_way_is_undone() {
    let world = World::new();
    work(&world.alice);
    let state = world.capture();
    world.bob.write(".git/HEAD.lock", "");
    assert!(
        matches!(world.fail(&state, ApplyTarget::Here), Error::Git { command, .. } if command == "symbolic-ref")
    );
    world.bob.remove(".git/HEAD.lock").write(".git/info/attributes", "*.sh filter=broken\n");
    for (key, value) in [("smudge", "false"), ("clean", "cat"), ("required", "true")] {
        world.bob.git(&["config", &format!("filter.broken.{key}"), value]);
    }
    // Deleting a branch makes git write this file.
    world.bob.git(&["pack-refs"]);
    for place in [ApplyTarget::Here, ApplyTarget::Worktree(Some("deep/er".into()))] {
        assert!(matches!(world.fail(&state, place), Error::Git { command, .. } if command == "read-tree"));
    }
    assert!(!world.at("deep").root.exists());
}

#[test]
fn a_missing_base_is_reported_until_it_is_fetched() {
    let world = World::new();
    let base = world.alice.commit("Pushed");
    world.alice.git(&["push"]);
    world.alice.git(&["remote", "set-url", "origin", "https://example.com/a/b"]);
    world.bob.git(&["remote", "add", "team", "ssh://git@Example.com:22/a/b.git"]);
    let state = world.capture();
    assert!(
        matches!(world.fail(&state, ApplyTarget::Here), Error::MissingBase { commit, .. } if commit == base)
    );
    let facts = || {
        let Checkout { has_base, at_base, same_remote, has_local_changes, .. } =
            baton_git::inspect(&world.env, &world.bob.root, &state).unwrap();
        [has_base, at_base, same_remote, has_local_changes]
    };
    assert_eq!(facts(), [false, false, true, false]);
    world.bob.git(&["pull", "origin", "main"]);
    world.bob.write("a.txt", "mine").git(&["remote", "remove", "team"]);
    assert_eq!(facts(), [true, true, false, true]);
}

#[test]
fn another_project_is_not_replaced() {
    let world = World::empty(&[]);
    world.alice.write("a", "1").commit("Alice's");
    world.bob.write("b", "2").commit("Bob's");
    assert!(matches!(world.fail(&world.capture(), ApplyTarget::Here), Error::Unrelated));
}
