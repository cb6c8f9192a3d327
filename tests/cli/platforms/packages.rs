//! The files of a release, made from this build, and installed outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::checked;
use crate::bundles::with_git;
use crate::support::{ROOT, TestEnv};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// `install` puts baton in place, and is then run again as an upgrade would be. `command` is what the user types.
fn assert_installs(env: &mut TestEnv, command: PathBuf, upgrade: &str, install: impl Fn(&TestEnv)) {
    install(env);
    env.program = command;
    assert!(env.run("demo").stdout.contains("Codex"));
    env.json("setup --yes --agents claude");
    env.json("service start");
    install(env);
    env.json("service restart");
    env.json("service stop");
    assert_eq!(env.json("doctor --agents claude")["ok"], true);
    assert!(checked(env, "version")["detail"].as_str().unwrap().ends_with(upgrade));

    let server =
        serde_json::from_str::<Value>(&env.read(".claude.json")).unwrap()["mcpServers"]["baton"].take();
    let program = Path::new(server["command"].as_str().unwrap());
    assert!(program.starts_with(&env.home) && !program.to_str().unwrap().contains(VERSION), "{server}");
    assert_eq!(succeed(env.command(program).arg("--version")), format!("baton {VERSION}\n"));
}

#[test]
#[ignore = "needs npm and jq, and takes a minute"]
fn each_route_installs_a_baton_that_runs_the_demo_and_outlasts_an_upgrade() {
    let work = tempfile::tempdir().unwrap();
    let (release, program) = (work.path().join("release"), work.path().join("baton"));
    succeed(Command::new("strip").arg(env!("CARGO_BIN_EXE_baton")).arg("-o").arg(&program));
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let package = || Command::new(format!("{ROOT}/scripts/package"));
    succeed(package().arg(&release).arg(&target).arg(&program));
    succeed(package().arg(&release).arg(format!("file://{}", release.display())));

    let mut env = with_git(TestEnv::empty());
    let command = env.add_to_path(".local/bin").join("baton");
    let piped =
        |env: &TestEnv| env.command("sh").stdin(fs::File::open(release.join("install.sh")).unwrap()).output();
    assert_installs(&mut env, command, "the installer of the new release", |env| {
        assert!(piped(env).unwrap().status.success());
    });

    let mut by_npm = with_git(TestEnv::empty());
    let command = by_npm.add_to_path("npm/bin").join("baton");
    let packages = fs::read_dir(&release).unwrap().map(|entry| entry.unwrap().path());
    let packages: Vec<_> =
        packages.filter(|path| path.extension().is_some_and(|ending| ending == "tgz")).collect();
    assert_installs(&mut by_npm, command, "`npm install -g agent-baton@latest`", |env| {
        let flags = ["install", "--global", "--offline", "--ignore-scripts", "--no-audit", "--prefix"];
        succeed(env.command("npm").args(flags).arg(env.home.join("npm")).args(&packages));
    });
    assert_eq!(by_npm.run("show nothing").code, Some(4));

    // cargo-binstall fills in the same templates.
    let manifest = fs::read_to_string(format!("{ROOT}/Cargo.toml")).unwrap();
    let fill = |key: &str| {
        let template = manifest.lines().find_map(|line| line.strip_prefix(&format!("{key} = "))).unwrap();
        let values = [
            ("version", VERSION),
            ("target", &target),
            ("bin", "baton"),
            ("binary-ext", ""),
            ("archive-suffix", ".tar.gz"),
        ];
        values.iter().fold(template.replace('"', ""), |text, (name, value)| {
            text.replace(&format!("{{ {name} }}"), value)
        })
    };
    let archive = release.join(fill("pkg-url").rsplit('/').next().unwrap());
    succeed(Command::new("tar").arg("-tzf").arg(&archive).arg(fill("bin-dir")));

    let installed = fs::read(&env.program).unwrap();
    fs::write(archive, "damaged").unwrap();
    assert!(String::from_utf8(piped(&env).unwrap().stderr).unwrap().contains("does not match its checksum"));
    assert!(fs::read(&env.program).unwrap() == installed);
}
