//! The man page, and the guards of a release.

use std::process::Output;

use crate::bundles::with_git;
use crate::support::{ROOT, TestEnv};

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));

fn script(env: &TestEnv, name: &str, arguments: &[&str]) -> Output {
    env.command(format!("{ROOT}/scripts/{name}")).args(arguments).output().unwrap()
}

fn refusal(output: &Output) -> String {
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn the_man_page_knows_nested_commands_and_their_flags() {
    let text = TestEnv::empty().run("completions man").stdout;
    assert!(["forget", "budget", "revoke"].iter().all(|word| text.contains(word)));
}

#[test]
fn a_tag_is_semver_and_the_packages_version() {
    let env = with_git(TestEnv::empty());
    assert!(script(&env, "check-tag", &[TAG]).status.success());
    for tag in [&TAG[1..], "v1.2", "v01.2.3", "v1.2.3-01", "v1.2.3; true", ""] {
        assert!(refusal(&script(&env, "check-tag", &[tag])).contains("is not v and a SemVer"), "{tag}");
    }
    assert!(refusal(&script(&env, "check-tag", &["v99.0.0-rc.1"])).contains("Cargo.toml has the version"));
}

#[test]
fn a_macos_binary_goes_unsigned_only_where_that_is_asked_for() {
    let mut env = with_git(TestEnv::empty());
    assert!(refusal(&script(&env, "sign-macos", &["baton"])).contains("without MACOS_CERTIFICATE "));
    env.vars.insert("ALLOW_UNSIGNED", "true".into());
    assert!(script(&env, "sign-macos", &["baton"]).status.success());
    env.vars.insert("MACOS_CERTIFICATE", "half set up".into());
    assert!(refusal(&script(&env, "sign-macos", &["baton"])).contains("NOTARY_KEY"));
}

#[test]
fn a_published_release_is_never_replaced() {
    let mut env = with_git(TestEnv::empty());
    env.add_to_path("bin");
    env.write_program("bin/gh", "if [ $1 = api ]; then cat ~/releases; else echo $2 >> ~/done; fi");
    env.write("kiln/a.tar.gz", "archive");
    env.write(
        "kiln/SHA256SUMS",
        env.command("shasum").args(["-a", "256", "a.tar.gz"]).output().unwrap().stdout,
    );
    let publish = || {
        env.write("done", "");
        (script(&env, "publish", &[TAG, "."]).status.success(), env.read("done").replace('\n', " "))
    };

    assert_eq!(publish(), (false, String::new()), "GitHub does not answer");
    for (releases, outcome) in [
        (format!("{TAG} false\n"), (false, "")),
        (format!("{TAG} true\n"), (true, "delete create edit ")),
        ("v0.0.1 false\n".to_owned(), (true, "create edit ")),
    ] {
        env.write("releases", &releases);
        assert_eq!(publish(), (outcome.0, outcome.1.to_owned()), "{releases}");
    }
    env.write("kiln/a.tar.gz", "damaged");
    assert_eq!(publish(), (false, String::new()));
}
