//! baton in a pseudo-terminal. The tests wait for what is on screen, never for a time.

use std::io::{Read, Write};
use std::process::{Child, ExitStatus};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{Command, Pts, Pty};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::termios::{LocalModes, tcgetattr};

use super::TestEnv;

/// Only so that a broken screen fails the test rather than hangs it.
const GIVE_UP: Duration = Duration::from_secs(60);
const LINES: u16 = 30;
const COLUMNS: u16 = 140;

pub struct Terminal {
    pub pty: Pty,
    pub pts: Pts,
    pub child: Child,
    pub emulator: vt100::Parser,
}

impl Terminal {
    pub fn run(env: &TestEnv, configure: impl FnOnce(Command) -> Command) -> Self {
        Self::with_columns(COLUMNS, env, configure)
    }

    pub fn with_columns(columns: u16, env: &TestEnv, configure: impl FnOnce(Command) -> Command) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(LINES, columns)).unwrap();
        let command = Command::new(env!("CARGO_BIN_EXE_baton")).env_clear().envs(&env.vars);
        let mut command = configure(command.env("TERM", "xterm").current_dir(&env.project));
        let child = command.spawn_borrowed(&pts).unwrap();
        let emulator = vt100::Parser::new(LINES.try_into().unwrap(), columns.try_into().unwrap(), 0);
        Self { pty, pts, child, emulator }
    }

    pub fn picker(env: &TestEnv) -> Self {
        let mut terminal = Self::run(env, |command| command);
        terminal.wait_for("Enter resume");
        terminal
    }

    pub fn send(&mut self, keys: &str) {
        self.pty.write_all(keys.as_bytes()).unwrap();
    }

    pub fn wait_until(&mut self, is_done: impl Fn(&vt100::Screen) -> bool) -> String {
        while !is_done(self.emulator.screen()) {
            let ready =
                poll(&mut [PollFd::new(&self.pty, PollFlags::IN)], Some(&GIVE_UP.try_into().unwrap()));
            assert_eq!(ready, Ok(1), "stuck at:\n{}", self.emulator.screen().contents());
            let mut bytes = [0; 4096];
            let length = self.pty.read(&mut bytes).unwrap();
            self.emulator.process(&bytes[..length]);
        }
        self.emulator.screen().contents()
    }

    pub fn wait_for(&mut self, text: &str) -> String {
        self.wait_until(|screen| screen.contents().contains(text))
    }

    /// Also checks that the terminal is as it was found.
    pub fn finish(mut self) -> ExitStatus {
        self.wait_until(|screen| {
            !screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste()
        });
        let status = self.child.wait().unwrap();
        let modes = tcgetattr(&self.pts).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG));
        status
    }
}
