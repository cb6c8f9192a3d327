use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};

use windows_sys::Win32::System::Console::{
    CONSOLE_MODE, CONSOLE_SCREEN_BUFFER_INFO, ENABLE_VIRTUAL_TERMINAL_PROCESSING, FlushConsoleInputBuffer,
    GetConsoleMode, GetConsoleProcessList, GetConsoleScreenBufferInfo, INPUT_RECORD, SetConsoleMode,
    WINDOW_BUFFER_SIZE_EVENT, WriteConsoleInputW,
};

use super::check;

const MAX_PROCESSES: usize = 1_024;

pub struct Settings {
    input: CONSOLE_MODE,
    output: CONSOLE_MODE,
}

impl Settings {
    pub fn current() -> io::Result<Self> {
        Ok(Self { input: mode(input())?, output: mode(output())? })
    }

    pub fn restore(&self) -> io::Result<()> {
        set_mode(input(), self.input).and_then(|()| set_mode(output(), self.output))?;
        // SAFETY: The call checks the handle.
        check(unsafe { FlushConsoleInputBuffer(input()) })
    }
}

/// Makes the terminal obey colours and other escape codes, which a console does only when it is asked to.
pub fn enable_escape_codes() {
    for stream in [io::stdout().as_raw_handle(), output()] {
        drop(mode(stream).and_then(|old| set_mode(stream, old | ENABLE_VIRTUAL_TERMINAL_PROCESSING)));
    }
}

/// Tells the program that the size has changed.
pub fn ask_for_redraw() -> io::Result<()> {
    let mut screen = CONSOLE_SCREEN_BUFFER_INFO::default();
    let mut record = INPUT_RECORD { EventType: WINDOW_BUFFER_SIZE_EVENT as u16, ..INPUT_RECORD::default() };
    // SAFETY: The calls check the handles, and there is one record.
    unsafe {
        check(GetConsoleScreenBufferInfo(output(), &mut screen))?;
        record.Event.WindowBufferSizeEvent.dwSize = screen.dwSize;
        check(WriteConsoleInputW(input(), &record, 1, &mut 0))
    }
}

/// The ids of the processes that share this console.
pub(super) fn processes() -> Vec<u32> {
    let mut ids = vec![0; MAX_PROCESSES];
    // SAFETY: The list has the given length.
    let count = unsafe { GetConsoleProcessList(ids.as_mut_ptr(), MAX_PROCESSES as u32) };
    ids.truncate(count as usize);
    ids
}

fn input() -> RawHandle {
    io::stdin().as_raw_handle()
}

fn output() -> RawHandle {
    io::stderr().as_raw_handle()
}

fn mode(stream: RawHandle) -> io::Result<CONSOLE_MODE> {
    let mut mode = 0;
    // SAFETY: The call checks the handle.
    check(unsafe { GetConsoleMode(stream, &mut mode) }).map(|()| mode)
}

fn set_mode(stream: RawHandle, mode: CONSOLE_MODE) -> io::Result<()> {
    // SAFETY: The call checks the handle.
    check(unsafe { SetConsoleMode(stream, mode) })
}
