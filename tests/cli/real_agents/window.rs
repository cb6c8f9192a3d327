//! An agent's own interface, in tmux. The tests wait for what they expect, never for a time.

use std::time::{Duration, Instant};

use super::TIME_LIMIT;
use crate::support::TestEnv;

pub struct Window<'a> {
    env: &'a TestEnv,
    name: &'static str,
}

impl<'a> Window<'a> {
    pub fn open(env: &'a TestEnv, command: &[&'static str]) -> Self {
        Self::sized(env, command, (200, 70))
    }

    pub fn sized(env: &'a TestEnv, command: &[&'static str], (columns, rows): (u16, u16)) -> Self {
        let window = Self { env, name: command[0] };
        let (columns, rows) = (columns.to_string(), rows.to_string());
        window.tmux(&[&["new-session", "-d", "-x", &columns, "-y", &rows, "env"], command].concat());
        window
    }

    fn output(&self, arguments: &[&str]) -> std::process::Output {
        let mut tmux = self.env.command("tmux");
        tmux.env("LANG", "C.UTF-8").args(["-u", "-f", "/dev/null", "-S"]);
        tmux.arg(self.env.home.join(format!("{}.tmux", self.name))).args(arguments).output().unwrap()
    }

    pub fn tmux(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        assert!(output.status.success(), "{}: {}", self.name, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    pub fn in_colour(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-e"])
    }

    /// Fails with the screen if `find` never gives anything.
    pub fn until<T>(&self, what: &str, mut find: impl FnMut() -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = find() {
                return found;
            }
            assert!(started.elapsed() < TIME_LIMIT, "waited in vain for {what}:\n{}", self.screen());
            std::thread::sleep(Duration::from_millis(150));
        }
    }

    pub fn shows(&self, text: &str) {
        self.until(text, || self.screen().contains(text).then_some(()));
    }

    /// Codex drops a key that comes just as its dialog opens, so it is pressed again if it did nothing.
    pub fn answer(&self, key: &str, is_taken: impl Fn(&str) -> bool) {
        self.press(key);
        let mut pressed = Instant::now();
        self.until(&format!("{key} to be taken"), || {
            is_taken(&self.screen()).then_some(()).or_else(|| {
                if pressed.elapsed() > Duration::from_secs(5) {
                    self.press(key);
                    pressed = Instant::now();
                }
                None
            })
        });
    }

    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// An agent may take an Enter that closely follows a paste for part of it, so that is repeated.
    pub fn submit(&self, prompt: &str, is_taken: impl Fn() -> bool) {
        self.tmux(&["set-buffer", prompt, ";", "paste-buffer", "-p"]);
        self.shows(prompt);
        self.until("the prompt to be taken", || {
            is_taken().then_some(()).or_else(|| {
                self.press("Enter");
                None
            })
        });
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        // It has ended already if the agent has.
        self.output(&["kill-server"]);
    }
}
