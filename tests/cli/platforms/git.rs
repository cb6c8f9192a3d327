use super::checked;
use crate::bundles::Pair;
use crate::link::fails;
use crate::support::{TestEnv, write_session};

fn with_git_that(env: &mut TestEnv, script: &str) {
    env.add_to_path("other");
    env.write_program("other/git", script);
}

#[test]
fn a_git_that_is_too_old_is_asked_for_nothing_but_its_version() {
    let mut pair = Pair::new();
    pair.send("");
    for env in [&mut pair.alice, &mut pair.bob] {
        with_git_that(env, "echo \"$@\" >>~/asked; echo git version 2.30.2");
    }
    let refusal = "baton needs git 2.34 or later, and this is git 2.30";
    fails(pair.alice.run("pack -o ../again.baton"), 1, refusal);
    fails(pair.bob.run("resume ../fix.baton --apply --yes --in pi --no-launch"), 1, refusal);
    assert_eq!(checked(&pair.bob, "git")["detail"], refusal);
    pair.alice.json("pack --no-code -o ../again.baton");
    pair.bob.json("resume ../fix.baton --yes --in pi --no-launch");
    assert!(
        [&pair.alice, &pair.bob].iter().all(|env| env.read("asked").lines().all(|line| line == "--version"))
    );
}

#[test]
fn the_placeholder_for_git_on_macos_counts_as_no_git() {
    let mut env = TestEnv::empty();
    with_git_that(
        &mut env,
        "echo >>~/asked; echo 'xcode-select: note: No developer tools were found' >&2; exit 1",
    );
    write_session(&env, "The kiln overshoots");
    env.json("pack -o ../outside.baton");
    assert!(!env.home.join("asked").exists());
    env.write("kiln/.git/HEAD", "");
    let run = env.run("pack -o ../inside.baton");
    assert!(run.code == Some(0) && run.to_string().contains("git is not installed"), "{run}");
}
