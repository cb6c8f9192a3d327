//! A child that has this process's console, as if it had been typed instead.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::job::{Control, Group, control};
use super::terminal;
use crate::process::Process;
use crate::signals::{self, Signal};
use crate::temp;

const POLL: Duration = Duration::from_millis(25);
/// How long a process has to let go of its files once it has been ended.
const TIME_TO_END: Duration = Duration::from_secs(10);

/// While there is a child: whether a signal has come since it started.
static CURRENT: Mutex<Option<bool>> = Mutex::new(None);

/// From now on, a key's signal is left to the [`Foreground`] child, which the console sends it to as well. Any other
/// signal calls `before`, removes the temporary files and ends this process.
pub fn share_signals(before: fn()) -> io::Result<()> {
    signals::watch(&Signal::ALL, move |signal| match CURRENT.lock().as_mut() {
        Some(was_signalled) if matches!(signal, Signal::Interrupt | Signal::Quit) => *was_signalled = true,
        _ => {
            before();
            signals::clean_up_and_exit(signal);
        }
    })
}

/// Ends this process with the child's code.
pub fn exit_like(status: ExitStatus) -> ! {
    let _removed = temp::remove_all();
    std::process::exit(status.code().unwrap_or(1))
}

pub struct Foreground {
    child: Child,
    /// Ends the child if this process dies.
    group: Group,
}

impl Foreground {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut current = CURRENT.lock();
        let (group, child) = Group::spawn(command)?;
        *current = Some(false);
        Ok(Self { child, group })
    }

    /// The child and all that it has started, nearest first.
    pub fn processes(&self) -> Vec<Process> {
        Process::find(self.child.id()).map(Process::with_descendants).unwrap_or_default()
    }

    /// Whether someone has interrupted this process since the child started.
    pub fn was_signalled(&self) -> bool {
        *CURRENT.lock() == Some(true)
    }

    /// `None` if the child is still running after `time`.
    pub fn wait(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        let began = Instant::now();
        loop {
            let status = self.child.try_wait()?;
            if status.is_some() || began.elapsed() >= time {
                return Ok(status);
            }
            std::thread::sleep(POLL);
        }
    }

    /// Keeps the child from drawing while `work` has the console.
    pub fn while_paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let job = self.on_console();
        control(&job, Control::Pause);
        let result = work();
        control(&job, Control::Resume);
        result
    }

    /// Ends the child, and returns once it and its `servers` have gone. Windows has no way to ask one program on a
    /// console to end.
    pub fn end(&mut self, servers: &[Process]) -> io::Result<ExitStatus> {
        let (all, began) = ([&self.on_console(), servers].concat(), Instant::now());
        control(&all, Control::End);
        while began.elapsed() < TIME_TO_END && all.iter().any(|process| process.is_alive()) {
            std::thread::sleep(POLL);
        }
        self.child.wait()
    }

    /// A program that is started through a wrapper is several processes. With no console, all of them count.
    fn on_console(&self) -> Vec<Process> {
        let (mut job, shared) = (self.processes(), terminal::processes());
        job.retain(|process| {
            process.pid == self.child.id() || shared.is_empty() || shared.contains(&process.pid)
        });
        job
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            drop(self.end(&[]));
        }
        drop(self.group.release());
        *CURRENT.lock() = None;
    }
}
