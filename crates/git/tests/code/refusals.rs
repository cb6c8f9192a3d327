use std::fs;

use baton_git::{ApplyTarget, CodeState, Commit, Error};

use crate::support::World;

fn assert_refused(world: &World, state: &CodeState, expected: &str) {
    for place in [ApplyTarget::Here, ApplyTarget::Worktree(None)] {
        let error = world.fail(state, place);
        assert!(matches!(&error, Error::Refused { reason } if reason.contains(expected)), "{error}");
    }
}

#[test]
fn ids_branches_and_paths_are_validated() {
    let world = World::new();
    let good = world.capture();
    assert_refused(&world, &CodeState { base: Some("--all".into()), ..good.clone() }, "not a commit id");
    assert_refused(&world, &CodeState { head: Some("0".repeat(40)), ..good.clone() }, "its head");
    for branch in ["-f", "../../HEAD", "a b", "@{-1}", "HEAD", ""] {
        assert_refused(&world, &CodeState { branch: Some(branch.into()), ..good.clone() }, "not a branch");
    }
    for path in ["..", "/tmp", "a/.GiT/hooks", r#""\056git""#, ".g\u{200c}it"] {
        assert_refused(&world, &CodeState { directory: path.into(), ..good.clone() }, "outside the tree");
    }
}

#[test]
fn a_patch_may_do_only_what_is_listed_and_safe() {
    let world = World::new();
    world.alice.write("new", "x");
    let state = world.capture();
    for (path, mode, content, expected) in [
        ("../escape", "100644", "x", "invalid path"),
        (".GIT/hooks/post-checkout", "100755", "x", "invalid path"),
        ("unlisted", "100644", "x", "files that are listed"),
        ("new", "120000", "/etc", "lead out"),
        ("new", "120000", "src/../..", "lead out"),
        ("new", "120000", ".Git/config", "lead out"),
    ] {
        let patch = format!(
            "diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n\
             @@ -0,0 +1 @@\n+{content}\n\\ No newline at end of file\n"
        );
        fs::write(world.parts.join("untracked.patch"), patch).unwrap();
        assert_refused(&world, &state, expected);
    }
}

#[test]
fn commits_are_checked_before_they_are_stored() {
    let world = World::new();
    let alice = &world.alice;
    alice.write("a.txt", "1").commit("Good");
    let good = world.capture();
    let bundle = world.parts.join("commits.bundle");
    let bytes = fs::read(&bundle).unwrap();
    fs::write(&bundle, &bytes[..bytes.len() - 30]).unwrap();
    assert_refused(&world, &good, "commits.bundle");

    let refuse_head = |id: String, expected| {
        alice.git(&["update-ref", "HEAD", &id]);
        alice.git(&["bundle", "create", "../parts/commits.bundle", "origin/main..HEAD"]);
        let mut state = CodeState { head: Some(id.clone()), ..good.clone() };
        state.commits.push(Commit { id, subject: String::new() });
        assert_refused(&world, &state, expected);
    };
    let target = alice.write(".git/target", "..").git(&["hash-object", "-w", ".git/target"]);
    alice.git(&["update-index", "--add", "--cacheinfo", &format!("120000,{target},out")]);
    alice.git(&["commit", "-m", "Link"]);
    refuse_head(alice.git(&["rev-parse", "HEAD"]), "lead out");

    alice
        .write(".git/raw", [&b"100644 .Git\0"[..], &id_bytes(&alice.git(&["rev-parse", ":a.txt"]))].concat());
    let tree = alice.git(&["hash-object", "-w", "--literally", "-t", "tree", ".git/raw"]);
    refuse_head(alice.git(&["commit-tree", "-p", "HEAD~", "-m", "Tree", &tree]), "hasDotgit");
}

fn id_bytes(id: &str) -> Vec<u8> {
    (0..id.len()).step_by(2).map(|at| u8::from_str_radix(&id[at..at + 2], 16).unwrap()).collect()
}
