//! Takes the terminal, and gives it back however the program ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, process, thread};

use baton_os::signals::{self, Signal};
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute, style};
use ratatui::layout::Rect;
use ratatui::{Frame, Terminal, TerminalOptions, Viewport};

/// How long a signal waits for a terminal that takes no output.
const STALLED: Duration = Duration::from_secs(2);
/// What a Rust program exits with after a panic.
const PANICKED: i32 = 101;
/// Enough for a frame to reach the terminal in one piece.
const FRAME_BYTES: usize = 64 << 10;
/// For a terminal that reports no size, such as a serial console.
const UNSIZED: Rect = Rect::new(0, 0, 80, 24);

/// Whoever changes or draws on the terminal holds the lock of stdout.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    /// Dropping it would print, and so panic if the terminal is gone.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
}

impl Screen {
    /// From now on, keys and changes of size go to `take`, until that returns false.
    pub fn open(take: impl Fn(io::Result<Event>) -> bool + Send + 'static) -> io::Result<Self> {
        // The handlers outlast the picker, so that Ctrl-C still stops the handoff that follows it.
        signals::watch(&Signal::ALL, restore_and_exit)?;
        restore_on_panic();
        end_with_terminal();
        // The theme has dealt with NO_COLOR. Crossterm's way would reset bold and reverse too.
        style::force_color_output(true);
        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let viewport =
            terminal_size::terminal_size().map_or(Viewport::Fixed(UNSIZED), |_| Viewport::Fullscreen);
        let screen = Self {
            terminal: ManuallyDrop::new(Terminal::with_options(backend, TerminalOptions { viewport })?),
        };
        let mut out = io::stdout().lock();
        IS_TAKEN.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode()?;
        execute!(out, EnterAlternateScreen, terminal::Clear(terminal::ClearType::All), EnableBracketedPaste)?;
        thread::spawn(move || while take(event::read()) {});
        Ok(screen)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        let _lock = io::stdout().lock();
        self.terminal.draw(render).map(drop)
    }

    /// Makes the next frame draw every cell.
    pub fn forget(&mut self) -> io::Result<()> {
        let _lock = io::stdout().lock();
        let area = self.terminal.get_frame().area();
        self.terminal.resize(area)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Returns whether there was anything to restore. It fails only on a terminal that is gone.
fn restore() -> bool {
    let mut out = io::stdout().lock();
    let was_taken = IS_TAKEN.swap(false, Ordering::SeqCst);
    if was_taken {
        drop(terminal::disable_raw_mode());
        drop(execute!(out, DisableBracketedPaste, style::ResetColor, LeaveAlternateScreen, cursor::Show));
    }
    was_taken
}

/// As in `baton resume`, a copy that is being written is finished, and temporary files are removed.
fn restore_and_exit(signal: Signal) {
    static IS_RESTORED: AtomicBool = AtomicBool::new(false);
    thread::spawn(move || {
        thread::sleep(STALLED);
        if !IS_RESTORED.load(Ordering::SeqCst) {
            signals::exit(signal);
        }
    });
    let _lock = io::stdout().lock();
    restore();
    IS_RESTORED.store(true, Ordering::SeqCst);
    signals::clean_up_and_exit(signal);
}

/// A panic on any thread ends the program, which would otherwise wait for that thread's answer.
fn restore_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let _lock = io::stdout().lock();
        let was_taken = restore();
        report(panic);
        if was_taken {
            process::exit(PANICKED);
        }
    }));
}

/// Not every process is sent SIGHUP when its terminal closes, and crossterm would read on for ever.
fn end_with_terminal() {
    thread::spawn(|| {
        if signals::wait_for_hang_up() {
            restore_and_exit(Signal::HangUp);
        }
    });
}
