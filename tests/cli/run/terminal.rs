use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::sync::{Arc, Mutex};

use baton_os::process::Process;
use baton_session::CARRY_ON;
use pty_process::blocking::{Command, Pts, Pty};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};

use super::with_acts;
use crate::live::until;
use crate::support::TestEnv;

const COUNTDOWN: &str = "Press any key to stop.";
/// Several times as long as baton takes to act on a limit.
const PATIENCE: &str = "sleep 5";

struct Terminal {
    pty: Arc<Pty>,
    pts: Pts,
    printed: Arc<Mutex<Vec<u8>>>,
    baton: Child,
}

impl Terminal {
    fn run(env: &TestEnv, arguments: &str) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(24, 200)).unwrap();
        let command = Command::new(env!("CARGO_BIN_EXE_baton")).args(shlex::split(arguments).unwrap());
        let mut command = command.env_clear().envs(&env.vars).env("NO_COLOR", "1").current_dir(&env.project);
        let terminal = Self {
            baton: command.spawn_borrowed(&pts).unwrap(),
            pty: pty.into(),
            pts,
            printed: Arc::default(),
        };
        let (pty, printed) = (terminal.pty.clone(), terminal.printed.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 1024];
            while let Ok(length @ 1..) = (&*pty).read(&mut bytes) {
                printed.lock().unwrap().extend(&bytes[..length]);
            }
        });
        terminal
    }

    fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed.lock().unwrap()).into_owned()
    }

    fn shows(&self, text: &str) {
        until(text, || self.printed().contains(text));
    }

    fn press(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    /// The stand-in's process, once it has done its act.
    fn agent(&self) -> Process {
        self.shows("ready as ");
        let printed = self.printed();
        Process::find(printed.split("ready as ").nth(1).unwrap().lines().next().unwrap().parse().unwrap())
            .unwrap()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.baton), signal).unwrap();
    }

    fn ends(&mut self) -> ExitStatus {
        self.baton.wait().unwrap()
    }
}

#[test]
fn the_agents_exit_code_and_signals_are_batons() {
    let env = with_acts(&["exit 42", "kill -USR1 $$", "trap 'exit 9' INT; stay", "stay"]);
    assert_eq!(Terminal::run(&env, "run claude").ends().code(), Some(42));
    assert_eq!(Terminal::run(&env, "run claude").ends().signal(), Some(Signal::USR1.as_raw()));

    let mut interrupted = Terminal::run(&env, "run claude");
    interrupted.agent();
    interrupted.press("\x03");
    assert_eq!(interrupted.ends().code(), Some(9));

    let mut terminated = Terminal::run(&env, "run claude");
    terminated.agent();
    terminated.signal(Signal::TERM);
    assert_eq!((terminated.ends().code(), env.read("ended")), (Some(0), "ended\n".to_owned()));
}

#[test]
fn at_a_limit_the_agent_ends_and_the_next_is_told_to_carry_on() {
    let env = with_acts(&["stty raw -echo; session=2$session; status idle; prompt fix; limit 7200; stay"]);
    let mut terminal = Terminal::run(&env, "run claude --then pi");
    let claude = terminal.agent();
    terminal.shows(COUNTDOWN);
    assert!(!claude.is_alive());
    assert_eq!((terminal.ends().code(), env.read("ended")), (Some(7), "ended\n".to_owned()));
    terminal.shows(&format!("argument: {CARRY_ON}"));
    terminal.shows("from      claude:211111111");
    assert!(tcgetattr(&terminal.pts).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON));
}

#[test]
fn the_wait_for_a_background_command_is_shown() {
    let env = with_acts(&["status shell; prompt fix; limit 7200; until_told done; status idle; stay"]);
    let mut terminal = Terminal::run(&env, "run claude --then pi");
    terminal.shows("The task moves on once nothing is running here.");
    env.write("done", "");
    assert_eq!(terminal.ends().code(), Some(7));
}

#[test]
fn a_key_stops_the_countdown() {
    let env = with_acts(&["prompt fix; limit 7200; stay"]);
    let mut terminal = Terminal::run(&env, "run claude --then pi");
    terminal.shows(COUNTDOWN);
    terminal.press("x");
    assert_eq!(terminal.ends().code(), Some(1));
    terminal.shows("`baton run --resume 11111111 --then claude,pi`");
    assert_eq!(env.json("list")["sessions"].as_array().unwrap().len(), 1);
}

#[test]
fn with_no_agent_named_the_user_is_asked() {
    for (answer, next) in [("y\n", "pi started"), ("n\n", "No agent has room")] {
        let env = with_acts(&["prompt fix; limit 7200; stay"]);
        let mut terminal = Terminal::run(&env, "run claude");
        terminal.shows("Go on in Pi? [Y/n]");
        terminal.press(answer);
        terminal.shows(next);
        terminal.signal(Signal::TERM);
        terminal.ends();
    }
}

#[test]
fn an_agent_is_left_alone_unless_its_own_session_has_just_stopped_at_a_limit() {
    let acts = [
        "(session=other; prompt fix; limit 7200)",
        "prompt fix; throttle",
        "status busy; prompt fix; limit 7200",
        "status shell; prompt fix; limit 7200",
        "prompt fix; limit 7200; prompt 'with another model'",
        // The window resumes a session that met its limit earlier.
        "(session=old; prompt fix; limit 7200); sleep 7; session=old; status idle",
    ];
    let envs = acts.map(|act| with_acts(&[&format!("{act}; {PATIENCE}")]));
    let terminals = envs.each_ref().map(|env| Terminal::run(env, "run claude --then pi"));
    for (act, mut terminal) in acts.into_iter().zip(terminals) {
        assert_eq!(terminal.ends().code(), Some(0), "{act}: {}", terminal.printed());
    }
}

#[test]
fn killing_baton_ends_the_agent_and_loses_nothing() {
    let env = with_acts(&["trap '' HUP; prompt fix; reply; stay"]);
    let mut terminal = Terminal::run(&env, "run claude");
    let claude = terminal.agent();
    let second_window = env.run("run --resume --headless --prompt more");
    assert!(second_window.stderr.contains("open in another window"), "{second_window}");
    terminal.signal(Signal::KILL);
    terminal.ends();
    until("the agent to end", || !claude.is_alive());
    assert_eq!(env.json("resume")["id"], "11111111-0000-4000-8000-000000000001");
}
