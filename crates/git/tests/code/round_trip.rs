use std::fs;

use baton_git::{ApplyTarget, Error, LeftOutReason};

use crate::support::{Repo, World, left_out};

pub fn work(repo: &Repo) {
    repo.git(&["switch", "-c", "fix/rounding"]);
    repo.write("logo.png", [0, 159, 146, 150, 0, 1]).commit("Add a logo");
    repo.git(&["mv", "b.txt", "src/moved.txt"]);
    repo.write("a.txt", "staged \r\nno newline").write("gone", "staged, then deleted\n");
    repo.git(&["add", "--all"]);
    repo.write("a.txt", "unstaged\n").write("logo.png", [0, 255, 2]).remove("gone");
    repo.remove("c.txt").write("c.txt/inner", "a directory where a file was\n");
    repo.write("intended", "soon\n").git(&["add", "--intent-to-add", "intended"]);
    repo.write("-rf", "").write("with space", "x").write("é", "y");
    if cfg!(unix) {
        repo.write("new\nline", "y").write("\"é\"*", "z").link("src/link", "../a.txt");
    }
    #[cfg(target_os = "linux")]
    repo.write(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9"), b"\xe9\n");
    repo.script("new/run.sh", "true");
}

#[test]
fn every_kind_of_change_arrives_as_it_was() {
    let world = World::new();
    work(&world.alice);
    let state = world.capture_in(&world.alice.root.join("new"));
    assert_eq!((state.parts(), left_out(&state)), (baton_git::PARTS.into(), vec![]));
    assert_eq!(state.staged, ["a.txt", "b.txt", "gone", "src/moved.txt"]);
    assert_eq!(state.unstaged, ["a.txt", "c.txt", "gone", "intended", "logo.png"]);
    assert_eq!(state.untracked.contains(&r#""new\012line""#.into()), cfg!(unix));
    let shown = world.describe(&state);
    assert!(shown.contains("    Add a logo") && shown.contains("+unstaged"), "{shown}");

    let before = world.bob.bytes();
    let planned =
        baton_git::apply(&world.env, &world.bob.root, &state, &world.parts, ApplyTarget::Here, None, true)
            .unwrap();
    assert!(before == world.bob.bytes());
    let applied = world.apply(&state);
    world.bob.assert_same(&world.alice);
    assert_eq!(planned, applied);
    assert_eq!((applied.cwd, applied.branch), (world.bob.root.join("new"), Some("fix/rounding".into())));

    let before = world.bob.bytes();
    assert!(!applied.already_there && world.apply(&state).already_there);
    assert!(before == world.bob.bytes());
}

#[test]
fn plain_git_can_use_the_parts() {
    let world = World::new();
    work(&world.alice);
    world.capture();
    world.bob.git(&["bundle", "verify", "../parts/commits.bundle"]);
    world.bob.git(&["fetch", "../parts/commits.bundle", "HEAD"]);
    world.bob.git(&["switch", "-c", "handoff", "FETCH_HEAD"]);
    world.bob.git(&["apply", "--index", "../parts/staged.patch"]);
    world.bob.git(&["apply", "../parts/unstaged.patch"]);
    world.bob.git(&["apply", "../parts/untracked.patch"]);
    world.bob.git(&["add", "--intent-to-add", "intended"]);
    world.bob.assert_same(&world.alice);
}

#[test]
fn settings_and_variables_change_nothing() {
    let mut world = World::new();
    work(&world.alice);
    let plain = (world.capture(), world.at("parts").bytes());
    let home = world.at("");
    home.script("trap", "touch \"$HOME/ran\"; exit 1");
    home.write(".config/git/attributes", "* diff=odd\n");
    let trap = home.root.join("trap").display().to_string();
    for key in ["diff.external", "diff.odd.textconv", "core.fsmonitor"] {
        home.git(&["config", "--global", key, &trap]);
    }
    for (key, value) in [
        ("diff.noprefix", "true"),
        ("color.ui", "always"),
        ("diff.context", "0"),
        ("status.showUntrackedFiles", "no"),
        ("apply.whitespace", "fix"),
    ] {
        home.git(&["config", "--global", key, value]);
    }
    for hook in ["post-checkout", "post-index-change", "reference-transaction"] {
        world.bob.script(&format!(".git/hooks/{hook}"), "touch \"$HOME/ran\"");
    }
    world.env =
        world.env.clone().with_var("GIT_DIR", home.root.join("origin")).with_var("GIT_DIFF_OPTS", "-u0");
    assert_eq!((world.capture(), world.at("parts").bytes()), plain);
    world.apply_to(&plain.0, ApplyTarget::Worktree(None)).unwrap();
    world.apply_to(&plain.0, ApplyTarget::Here).unwrap();
    assert!(!home.root.join("ran").exists());
    assert_eq!(world.bob.git(&["cat-file", "blob", ":a.txt"]), "staged \r\nno newline");
}

#[test]
fn a_setting_of_which_git_warns_is_no_failure() {
    let world = World::new();
    world.at("").git(&["config", "--global", "core.fsyncObjectFiles", "true"]);
    world.alice.git(&["switch", "--detach"]);
    world.alice.write("a.txt", "changed\n");
    world.apply(&world.capture());
    world.bob.assert_same(&world.alice);
}

#[test]
fn outside_a_repository_there_is_no_code() {
    let world = World::empty(&[]);
    let env = world.env.clone().with_var("GIT_CEILING_DIRECTORIES", world.env.home());
    world.at("plain").write("file", "");
    assert_eq!(
        baton_git::capture(&env, &world.at("plain").root, &world.parts, &[], &mut Default::default())
            .unwrap(),
        None
    );
}

#[test]
#[cfg_attr(windows, ignore = "Windows finds git on the PATH of the test's own process")]
fn without_git_the_error_says_so() {
    let world = World::empty(&[]);
    let env = world.env.clone().with_var("PATH", world.env.home());
    assert!(matches!(
        baton_git::capture(&env, &world.alice.root, &world.parts, &[], &mut Default::default()),
        Err(Error::NoGit)
    ));
}

#[test]
fn before_the_first_commit() {
    let world = World::empty(&[]);
    world.alice.write("staged", "1\n").git(&["add", "."]);
    world.alice.write("loose", "2\n");
    let state = world.capture();
    let beside = world.apply_to(&state, ApplyTarget::Worktree(None)).unwrap();
    world.at(beside.root).assert_same(&world.alice);
    world.apply(&state);
    world.bob.assert_same(&world.alice);
}

#[test]
fn a_history_with_no_remote_travels_only_if_it_is_small() {
    let world = World::empty(&["--object-format=sha256"]);
    world.alice.write("a", "1\n").commit("One");
    let state = world.capture();
    assert_eq!((&state.base, state.commits.len()), (&None, 1));
    world.bob.git(&["bundle", "verify", "../parts/commits.bundle"]);
    world.apply(&state);
    world.bob.assert_same(&world.alice);

    let head = world.alice.write("big", "0 1\n".repeat(600_000)).commit("Two");
    let state = world.capture();
    assert_eq!((state.parts(), left_out(&state)), (vec![], vec![("Two", "", LeftOutReason::History)]));
    assert_eq!(state.base, Some(head));
}

#[test]
fn a_detached_linked_worktree_of_a_shallow_clone() {
    let world = World::new();
    world.alice.write("a.txt", "2\n").commit("Pushed");
    world.alice.git(&["push"]);
    world.bob.git(&["fetch"]);
    baton_os::fs::remove_tree(&world.alice.root).unwrap();
    let url = format!("file://{}", world.at("origin").root.display());
    world.at("").git(&["clone", "--depth=1", &url, "alice"]);
    world.alice.git(&["remote", "remove", "origin"]);
    world.alice.git(&["worktree", "add", "--detach", "../linked"]);
    let linked = world.at("linked");
    let head = linked.write("a.txt", "3\n").commit("Local");
    linked.write("b.txt", "4\n");
    let state = world.capture_in(&linked.root);
    assert_eq!((&state.branch, state.commits.len()), (&None, 1));
    assert_eq!(world.apply(&state).branch, Some(format!("baton-{head:.8}")));
    world.bob.assert_same(&linked);
}

#[test]
fn a_merge_in_progress_and_then_finished() {
    let world = World::new();
    let theirs = world.bob.write("a.txt", "bob\n").write("b.txt", "bob\n").commit("Bob's");
    world.bob.git(&["push", "origin", "main"]);
    world.alice.write("a.txt", "alice\n").commit("Alice's");
    world.alice.try_git(&["pull", "--no-rebase"]).unwrap_err();
    let state = world.capture();
    assert_eq!(state.unfinished.as_deref(), Some("merge"));
    let beside = world.at(world.apply_to(&state, ApplyTarget::Worktree(None)).unwrap().root);
    assert_eq!(
        (beside.status().as_str(), beside.read("a.txt")),
        (" M a.txt\nM  b.txt", world.alice.read("a.txt"))
    );

    world.alice.write("a.txt", "both\n").commit("Merge");
    let state = world.capture();
    assert_eq!((&state.merged, state.commits.len()), (&vec![theirs], 2));
    world.apply(&state);
    world.bob.assert_same(&world.alice);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symbolic link")]
fn what_cannot_travel_is_named() {
    let world = World::new();
    let alice = &world.alice;
    for name in ["module", "nested"] {
        alice.git(&["clone", "../origin", name]);
    }
    alice.git(&["add", "module"]);
    alice.git(&["config", "filter.store.clean", "touch .git/filtered; cat"]);
    alice.write(".gitattributes", "*.psd filter=store\n").write("art.psd", "x").write("ignored.log", "x");
    alice.link("out", "../bob");
    alice.link("src/hooks", "../.git/hooks");
    fs::File::create(alice.root.join("huge")).unwrap().set_len(baton_git::MAX_FILE_BYTES + 1).unwrap();
    let state = world.capture();
    let expected = [
        ("", "art.psd", LeftOutReason::Filtered),
        ("", "huge", LeftOutReason::TooLarge),
        ("", "module", LeftOutReason::Repository),
        ("", "nested", LeftOutReason::Repository),
        ("", "out", LeftOutReason::UnsafeLink),
        ("", "src/hooks", LeftOutReason::UnsafeLink),
    ];
    assert_eq!(left_out(&state), expected);
    world.apply(&state);
    assert_eq!(world.bob.status(), "?? .gitattributes");
}

#[test]
fn line_endings_and_sparse_checkouts() {
    let world = World::new();
    world.alice.write("dos", "1\r\n").write("far/kept", "1\n").commit("DOS");
    world.alice.git(&["push"]);
    world.bob.git(&["pull", "origin", "main"]);
    for repo in [&world.alice, &world.bob] {
        repo.git(&["config", "core.autocrlf", "input"]);
        repo.git(&["sparse-checkout", "init", "--cone", "--sparse-index"]);
        repo.git(&["sparse-checkout", "set", "src"]);
    }
    world.alice.write("dos", "1\r\n2\r\n").write("src/lib.rs", "new\n").write("outside/new", "1\n");
    let state = world.capture();
    assert_eq!((state.staged.len(), &state.unstaged), (0, &vec!["dos".into(), "src/lib.rs".into()]));
    world.apply(&state);
    world.bob.assert_same(&world.alice);
}

#[test]
fn a_clone_of_a_repository_with_no_remote_catches_up() {
    let world = World::new();
    world.alice.git(&["remote", "remove", "origin"]);
    work(&world.alice);
    let state = world.capture();
    assert_eq!((&state.base, state.commits.len()), (&None, 2));
    world.apply(&state);
    world.bob.assert_same(&world.alice);
}
