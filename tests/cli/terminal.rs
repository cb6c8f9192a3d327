//! What is printed differently on a terminal.

use std::io::Read;

use pty_process::Size;
use pty_process::blocking::Command;

use crate::support::TestEnv;

const BATON: &str = env!("CARGO_BIN_EXE_baton");

fn printed(env: &TestEnv, columns: u16, arguments: &str) -> String {
    let (mut pty, pts) = pty_process::blocking::open().unwrap();
    pty.resize(Size::new(24, columns)).unwrap();
    let command = Command::new(BATON).args(["--no-pager", "--color=never"]).args(arguments.split(' '));
    let mut child = command.env_clear().envs(&env.vars).current_dir(&env.project).spawn(pts).unwrap();
    let mut bytes = Vec::new();
    // Linux reports the end of a terminal as an error.
    drop(pty.read_to_end(&mut bytes));
    child.wait().unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn prose_fits_the_width() {
    let env = TestEnv::with_sessions();
    env.write("kiln/log.txt", format!("user: {0}\nassistant: {0}\n", "The kiln overshoots. ".repeat(9)));
    for arguments in ["demo", "show log.txt", "brief log.txt"] {
        let text = printed(&env, 80, arguments);
        let is_cut = |line: &&str| line.chars().count() > 80 && !line.contains(['`', '/']);
        assert_eq!((text.lines().find(is_cut), text.is_empty()), (None, false), "{arguments}");
    }
    assert!(printed(&env, 40, "show 3f2a").lines().all(|line| line.chars().count() <= 40));
    assert!(printed(&env, 80, "brief c1a0").contains("  - ramp.py\r\n"));
}

#[test]
fn ctrl_c_leaves_the_terminal_to_the_pager() {
    let mut env = crate::bundles::with_git(TestEnv::with_sessions());
    env.write("pager", "cat >/dev/null; kill -INT $PPID; sleep 0.3; echo left > ~/pager-ended");
    env.vars.insert("PAGER", format!("sh {}/pager", env.home.display()));
    let (_pty, pts) = pty_process::blocking::open().unwrap();
    let list = Command::new(BATON).arg("list");
    list.env_clear().envs(&env.vars).spawn_borrowed(&pts).unwrap().wait().unwrap();
    assert_eq!(env.read("pager-ended"), "left\n");
}
