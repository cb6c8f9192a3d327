//! A child that has this process's terminal, signals and place in the shell's job, as if it had been typed instead.

use std::io::{self, IsTerminal};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{self as system, Pid, Signal, WaitId, WaitIdOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::emulate_default_handler;

use super::process::SHELL;
use crate::process::Process;
use crate::temp;

const POLL: Duration = Duration::from_millis(25);
/// How long a program has to end by itself once it has been asked to.
const TIME_TO_END: Duration = Duration::from_secs(10);

/// The child of the moment, and whether a signal has come since it started.
static CURRENT: Mutex<Option<(Pid, bool)>> = Mutex::new(None);

/// From now on, a signal is left to the [`Foreground`] child. With no child, it calls `before`, removes the
/// temporary files and ends this process.
pub fn share_signals(before: fn()) -> io::Result<()> {
    // A handler would undo `nohup`, which takes stderr off the terminal.
    let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
    let mut signals = SignalsInfo::<WithOrigin>::new([SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hang_up))?;
    std::thread::spawn(move || {
        for origin in signals.forever() {
            let mut current = CURRENT.lock();
            let Some((child, was_signalled)) = current.as_mut() else {
                before();
                let _removed = temp::remove_all();
                return drop(emulate_default_handler(origin.signal));
            };
            *was_signalled = true;
            // The terminal sends the signal for a key to the child too.
            let is_for_both = origin.process.is_none() && origin.signal != SIGHUP;
            if let Some(signal) = Signal::from_named_raw(origin.signal).filter(|_| !is_for_both) {
                send(*child, signal);
            }
        }
    });
    Ok(())
}

/// Ends this process as the child ended: with the same code, or by the same signal.
pub fn exit_like(status: ExitStatus) -> ! {
    let _removed = temp::remove_all();
    drop(status.signal().map(emulate_default_handler));
    std::process::exit(status.code().unwrap_or(1))
}

pub struct Foreground {
    child: Child,
    /// Asks the child to end if this process dies, even by `kill -9`.
    guard: Child,
}

impl Foreground {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut current = CURRENT.lock();
        let mut child = command.spawn()?;
        let mut guard = Command::new(SHELL);
        guard.env_clear().args(["-c", r#"read -r line; kill -s TERM "$0""#, &child.id().to_string()]);
        let guard = guard.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let guard = guard.spawn().inspect_err(|_| drop(child.kill()))?;
        *current = Some((Pid::from_child(&child), false));
        Ok(Self { child, guard })
    }

    /// The child and all that it has started, nearest first.
    pub fn processes(&self) -> Vec<Process> {
        Process::find(self.child.id()).map(Process::with_descendants).unwrap_or_default()
    }

    /// Whether someone has interrupted this process, or asked it to end, since the child started.
    pub fn was_signalled(&self) -> bool {
        CURRENT.lock().is_some_and(|(_, was_signalled)| was_signalled)
    }

    /// `None` if the child is still running after `time`. If the child suspends itself, so does this process.
    pub fn wait(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        let (began, pid) = (Instant::now(), Pid::from_child(&self.child));
        loop {
            let status = self.child.try_wait()?;
            if status.is_some() || began.elapsed() >= time {
                return Ok(status);
            }
            let stop = system::waitid(WaitId::Pid(pid), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG);
            if stop.is_ok_and(|stop| stop.is_some()) {
                send(system::getpid(), Signal::TSTP);
                std::thread::sleep(POLL);
                send(pid, Signal::CONT);
            }
            std::thread::sleep(POLL);
        }
    }

    /// Keeps the child from drawing while `work` has the terminal.
    pub fn while_paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let job = self.job();
        signal_all(&job, Signal::STOP);
        let result = work();
        signal_all(&job, Signal::CONT);
        result
    }

    /// Asks the child to end, and returns once it and its `servers` have. They are killed if they take too long.
    pub fn end(&mut self, servers: &[Process]) -> io::Result<ExitStatus> {
        let all = [&self.job(), servers].concat();
        for signal in [Signal::TERM, Signal::KILL] {
            signal_all(&all, signal);
            let began = Instant::now();
            while began.elapsed() < TIME_TO_END && all.iter().any(|process| process.is_alive()) {
                self.child.try_wait()?;
                std::thread::sleep(POLL);
            }
        }
        self.child.wait()
    }

    /// The processes that share the terminal. A program that is started through a wrapper is several.
    fn job(&self) -> Vec<Process> {
        let mut job = self.processes();
        job.retain(|process| process.pid == self.child.id() || is_in_own_group(*process));
        job
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            drop(self.end(&[]));
        }
        drop(self.guard.kill().and_then(|()| self.guard.wait()));
        *CURRENT.lock() = None;
    }
}

fn pid_of(process: Process) -> Option<Pid> {
    Pid::from_raw(process.pid.cast_signed())
}

/// A shell treats a group as one job. In a container, a group whose leader is outside it has no id.
fn is_in_own_group(process: Process) -> bool {
    crate::process::group_of(process.pid) == crate::process::group_of(std::process::id())
}

fn signal_all(processes: &[Process], signal: Signal) {
    let alive = processes.iter().copied().filter(|process| process.is_alive());
    alive.filter_map(pid_of).for_each(|pid| send(pid, signal));
}

/// It fails only for a process that has just ended.
fn send(pid: Pid, signal: Signal) {
    system::kill_process(pid, signal).unwrap_or_default();
}
