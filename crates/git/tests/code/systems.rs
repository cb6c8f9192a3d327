//! Checkouts that are set up in less usual ways.

use std::fs;

use baton_git::run::Git;
use baton_git::{ApplyTarget, Error, LeftOutReason};
use sha2::{Digest, Sha256};

use crate::support::{Repo, World, left_out};

#[test]
fn a_partial_clone_fetches_the_files_that_the_work_builds_on() {
    let world = World::new();
    world.at("origin").git(&["config", "uploadpack.allowFilter", "true"]);
    baton_os::fs::remove_tree(&world.bob.root).unwrap();
    world.at("").git(&["clone", "--no-local", "--filter=blob:none", "--branch=main", "origin", "bob"]);
    world.alice.write("a.txt", "pushed later\n").write("b.txt", "this too\n").commit("Later");
    world.alice.git(&["push"]);
    world.alice.write("a.txt", "pushed later\nand changed\n");
    let state = world.capture();
    world.bob.git(&["fetch"]);

    fs::rename(world.at("origin").root, world.at("away").root).unwrap();
    assert!(matches!(world.apply_to(&state, ApplyTarget::Here), Err(Error::NotFetched { .. })));
    fs::rename(world.at("away").root, world.at("origin").root).unwrap();
    world.apply_to(&state, ApplyTarget::Here).unwrap();
    world.bob.assert_same(&world.alice);
}

/// Stages a pointer and stores its content, as Git LFS does. Returns where that content is.
fn add_to_lfs(repo: &Repo, path: &str, content: &[u8]) -> String {
    let hash = hex::encode(Sha256::digest(content));
    let stored = format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {}\n", content.len());
    repo.write(&stored, content).write(path, pointer).git(&["add", path]);
    repo.write(path, content);
    stored
}

#[test]
fn lfs_content_travels_with_its_commit_and_is_screened() {
    let world = World::new();
    let alice = &world.alice;
    alice.write(".gitattributes", "*.bin filter=lfs\n").commit("Use LFS");
    let stored = add_to_lfs(alice, "model.bin", b"\0weights");
    let secret =
        add_to_lfs(alice, "env.bin", concat!("ghp_", "x7Kq2mWv9LpR4tYb8NcZ1dFh6JsA3eGu5oXi").as_bytes());
    add_to_lfs(alice, "huge.bin", &vec![0; baton_git::MAX_FILE_BYTES as usize + 1]);
    alice.git(&["commit", "-m", "Add the model"]);
    alice.git(&["config", "filter.lfs.clean", "false"]);

    let state = world.capture();
    assert_eq!(
        left_out(&state),
        [("", "env.bin", LeftOutReason::Secret), ("", "huge.bin", LeftOutReason::LfsContent)]
    );
    assert!(state.summary().contains(&"1 Git LFS file: model.bin".to_owned()));
    world.apply(&state);
    assert_eq!(fs::read(world.bob.root.join(stored)).unwrap(), b"\0weights");
    assert!(!world.bob.root.join(secret).exists());

    alice.write("model.bin", b"\0changed");
    assert!(left_out(&world.capture()).contains(&("", "model.bin", LeftOutReason::Filtered)));
}

#[test]
#[cfg(unix)]
fn an_lfs_file_whose_content_travelled_arrives_whole() {
    let world = World::new();
    world.alice.write(".gitattributes", "*.bin filter=lfs\n").commit("Use LFS");
    let stored = add_to_lfs(&world.alice, "staged.bin", b"weights");
    let pointer = world.alice.git(&["show", ":staged.bin"]);
    world.alice.git(&["config", "filter.lfs.clean", "false"]);
    // Git LFS, for this one file.
    let smudge = format!("if [ \"$GIT_LFS_SKIP_SMUDGE\" = 1 ]; then cat; else cat {stored}; fi");
    world.bob.git(&["config", "filter.lfs.smudge", &smudge]);
    world.bob.git(&["config", "filter.lfs.clean", &format!("cat >/dev/null; echo '{}'", pointer.trim_end())]);

    let state = world.capture();
    for _ in 0..2 {
        world.apply(&state);
        assert_eq!(fs::read(world.bob.root.join("staged.bin")).unwrap(), b"weights");
        assert_eq!(world.bob.git(&["status", "--porcelain"]).trim_end(), "A  staged.bin");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_differ_only_in_case_are_refused_where_the_disk_ignores_it() {
    let world = World::new();
    world.bob.git(&["config", "core.ignoreCase", "true"]);
    world.alice.write("A.txt", "another\n").write("SRC", "a file in the folder's place\n");
    let error = world.fail(&world.capture(), ApplyTarget::Here);
    assert!(
        matches!(&error, Error::SameNames { paths } if *paths == ["A.txt", "SRC", "a.txt", "src/lib.rs"]),
        "{error}"
    );
}

#[test]
fn a_rename_that_changes_only_case_arrives() {
    let world = World::new();
    // Wine takes a rename to the same name in another case as done, and does nothing.
    world.alice.git(&["mv", "a.txt", "between"]);
    world.alice.git(&["mv", "between", "A.txt"]);
    let state = world.capture();
    world.apply(&state);
    world.bob.assert_same(&world.alice);
    assert!(world.apply(&state).already_there);
}

#[test]
fn of_the_settings_in_variables_only_those_about_trust_are_kept() {
    let world = World::empty(&[]);
    let given = [
        ("COUNT", "2"),
        ("KEY_0", "safe.directory"),
        ("VALUE_0", "*"),
        ("KEY_1", "core.worktree"),
        ("VALUE_1", "/"),
    ];
    let env = given
        .iter()
        .fold(world.env.clone(), |env, (name, value)| env.with_var(&format!("GIT_CONFIG_{name}"), value));
    let value = |key| Git::new(&env, &world.bob.root).ask(&["config", key]).unwrap();
    assert_eq!((value("safe.directory").as_deref(), value("core.worktree")), (Some("*"), None));
}
