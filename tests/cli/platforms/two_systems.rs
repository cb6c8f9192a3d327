//! A task between this build and the one for Windows, which `scripts/test-in-wine` names in `BATON_EXE`.

use std::fs;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::bundles::{Pair, git};
use crate::link::{LOOPBACK, Machine, until};
use crate::support::TestEnv;

/// A home that only the build for Windows uses.
struct Windows<'a>(&'a TestEnv);

impl Windows<'_> {
    fn path(&self, relative: &str) -> String {
        format!("Z:{}", self.0.home.join(relative).display())
            .replace('/', r"\")
            .trim_end_matches('\\')
            .to_owned()
    }

    /// Wine sets the home itself, so cmd has to set it again.
    fn command(&self, arguments: &str) -> Command {
        let variable = |name| std::env::var(name).unwrap();
        let mut command = self.0.command(variable("WINE"));
        command.envs(std::env::vars().filter(|(name, _)| name.starts_with("WINE"))).env("LANG", "C.UTF-8");
        // These say where wine's server is. With a second one, no process would see the files that another has open.
        for name in ["TMPDIR", "XDG_RUNTIME_DIR"] {
            command.env_remove(name).envs(std::env::var_os(name).map(|value| (name, value)));
        }
        let program = format!("Z:{}", variable("BATON_EXE")).replace('/', r"\");
        self.0.write(
            "baton.cmd",
            format!("@set USERPROFILE={}\r\n@set HOME=\r\n@\"{program}\" %*\r\n", self.path("")),
        );
        command.args(["cmd", "/c", &self.path("baton.cmd")]).args(shlex::split(arguments).unwrap());
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        let output = self.run(&format!("--json {arguments}"));
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

fn only_session(env: &TestEnv, folder: &str) -> std::path::PathBuf {
    let mut sessions = env.files().into_keys().filter(|path| path.starts_with(env.home.join(folder)));
    sessions.find(|path| path.extension().is_some_and(|ending| ending == "jsonl")).unwrap()
}

#[test]
#[ignore = "needs wine and the build for Windows"]
fn a_task_goes_to_windows_and_back_with_its_paths_and_line_endings_right() {
    let pair @ Pair { alice, bob } = &Pair::new();
    let windows = Windows(bob);
    git(bob, "config core.autocrlf true");
    git(bob, "config core.fileMode false");
    pair.send("");
    let resumed = windows.json(r"resume '..\fix.baton' --apply --yes --in claude --no-launch");
    assert_eq!(resumed["cwd"], windows.path("kiln"));
    assert_eq!(bob.read("kiln/ramp.py"), "gain = 4\r\n");
    let copy = only_session(bob, ".claude/projects");
    assert!(copy.parent().unwrap().file_name().unwrap().to_str().unwrap().starts_with("Z--"));
    let mut text = fs::read_to_string(&copy).unwrap();
    assert!(text.contains(&format!("read {}/ramp.py", windows.path("kiln").replace('\\', "/"))), "{text}");

    bob.write("kiln/src/glaze.py", "cone = 6\r\n");
    let file = windows.path("kiln/src/glaze.py");
    let mut parent = serde_json::from_str::<Value>(text.lines().rfind(|it| it.contains("\"uuid\"")).unwrap())
        .unwrap()["uuid"]
        .take();
    for (at, (role, content)) in [
        ("user", json!("Add the glaze")),
        ("assistant", json!([{ "type": "tool_use", "id": "w", "name": "Write", "input": { "file_path": file, "content": "cone = 6" } }])),
        ("user", json!([{ "type": "tool_result", "tool_use_id": "w", "content": format!("Created {file}") }])),
    ].into_iter().enumerate() {
        let (id, cwd) = (json!(format!("w{at}")), windows.path("kiln"));
        let record = json!({
            "type": role, "uuid": id, "parentUuid": parent, "cwd": cwd, "timestamp": "2026-03-05T13:00:00Z",
            "message": { "content": content },
        });
        (text, parent) = (format!("{text}{record}\n"), id);
    }
    fs::write(&copy, text).unwrap();
    windows.json(r"pack -o '..\back.baton'");
    fs::copy(bob.home.join("back.baton"), alice.home.join("back.baton")).unwrap();

    alice.json("resume ../back.baton --apply --yes --in pi --no-launch");
    assert_eq!([alice.read("kiln/ramp.py"), alice.read("kiln/src/glaze.py")], ["gain = 4\n", "cone = 6\n"]);
    let (back, project) = (fs::read_to_string(only_session(alice, ".pi")).unwrap(), alice.project.display());
    for path in [format!("read {project}/ramp.py"), format!("Created {project}/src/glaze.py")] {
        assert!(back.contains(&path), "{path} in {back}");
    }
    assert!(!back.contains(r"\\glaze.py") && !back.contains("Z:/"), "{back}");
}

#[test]
#[ignore = "needs wine and the build for Windows"]
fn names_that_windows_cannot_have_are_refused_and_a_change_of_case_arrives() {
    let pair @ Pair { alice, bob } = &Pair::new();
    git(bob, "config core.ignoreCase true");
    let apply = || {
        pair.send("");
        Windows(bob).run(r"resume '..\fix.baton' --apply --yes --in claude --no-launch")
    };
    for (name, refusal) in
        [("aux.c", "names: aux.c"), ("a:b", "names: a:b"), ("RAMP.py", "files: RAMP.py, ramp.py")]
    {
        alice.write(&format!("kiln/{name}"), "x");
        let output = apply();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(refusal), "{said}");
        assert_eq!(git(bob, "status --short"), "");
        fs::remove_file(alice.project.join(name)).unwrap();
    }
    git(alice, "mv ramp.py Ramp.py");
    let output = apply();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(bob.read("kiln/Ramp.py"), "gain = 4\n");
}

#[test]
#[ignore = "needs wine and the build for Windows"]
fn linked_hosts_of_the_two_systems_pass_a_session() {
    let Pair { alice, bob } = Pair::new();
    let (desk, windows) = (Machine::with(alice, "desk", ""), Windows(&bob));
    bob.write(".config/baton/config.toml", format!("[network]\nname = 'pc'\n{LOOPBACK}"));
    let mut daemon =
        windows.command("service run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    until("the daemon answers", || windows.json("service status")["running"] == true);
    windows.json(&format!("join --mine {}", desk.invite("invite --mine")));
    assert_eq!(
        windows.json("resume --host desk --apply --yes --in claude --no-launch")["cwd"],
        windows.path("kiln")
    );
    assert_eq!(bob.read("kiln/ramp.py"), "gain = 4\n");
    assert!(desk.test.json("list --host pc").to_string().contains(&json!(windows.path("kiln")).to_string()));
    windows.json("service stop");
    daemon.wait().unwrap();
}
