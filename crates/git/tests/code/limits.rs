use std::fs::{self, File};

use baton_git::{ApplyTarget, Error, LeftOutReason};

use crate::support::{World, left_out};

#[test]
fn over_a_thousand_unpushed_commits_stay_and_are_named() {
    let world = World::new();
    let commit = "commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 4\nMore\n";
    let script = world.env.home().join("script");
    fs::write(&script, format!("{commit}from origin/main\n\n{}", format!("{commit}\n").repeat(1_000)))
        .unwrap();
    let mut import = world.env.command_in("git", &world.alice.root);
    assert!(
        import
            .args(["fast-import", "--quiet"])
            .stdin(File::open(script).unwrap())
            .status()
            .unwrap()
            .success()
    );
    world.alice.write("new", "x");
    let state = world.capture();
    assert_eq!(
        (state.parts(), left_out(&state)),
        (vec!["untracked.patch"], vec![("More", "", LeftOutReason::History)])
    );
}

#[test]
fn a_part_past_its_limit_is_refused_unread() {
    let world = World::new();
    world.alice.write("new", "x");
    let state = world.capture();
    File::create(world.parts.join("untracked.patch")).unwrap().set_len((300 << 20) + 1).unwrap();
    let error = world.fail(&state, ApplyTarget::Here);
    assert!(matches!(&error, Error::Refused { reason } if reason.contains("300 MiB")), "{error}");
}

#[test]
fn a_receiver_refuses_more_than_a_sender_would_pack() {
    let world = World::new();
    for (files, size, expected) in
        [(1, (10 << 20) + 1, "larger than 10 MiB"), (11, 10 << 20, "total of 100 MiB")]
    {
        let mut state = world.capture();
        for name in (0..files).map(|number| format!("big-{number:02}")) {
            File::create(world.alice.root.join(&name)).unwrap().set_len(size).unwrap();
            state.staged.push(name);
        }
        world.alice.git(&["add", "--all"]);
        world.alice.git(&["diff", "--cached", "--binary", "--output=../parts/staged.patch"]);
        world.alice.git(&["reset", "--hard"]);
        let error = world.fail(&state, ApplyTarget::Here);
        assert!(matches!(&error, Error::Refused { reason } if reason.contains(expected)), "{error}");
    }
}
