//! One end of a named pipe, whose reads and writes can be given up.
//!
//! The pipe carries messages and not bytes, so that an empty message can say that the writer has finished.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::ptr::null;
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_BROKEN_PIPE, ERROR_IO_PENDING, ERROR_MORE_DATA, ERROR_NO_DATA, ERROR_OPERATION_ABORTED,
    ERROR_PIPE_BUSY, ERROR_PIPE_CONNECTED, ERROR_PIPE_NOT_CONNECTED, HANDLE, WAIT_OBJECT_0, WAIT_TIMEOUT,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile,
    SECURITY_IDENTIFICATION, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, PIPE_READMODE_MESSAGE, PIPE_REJECT_REMOTE_CLIENTS, PIPE_TYPE_MESSAGE,
    PIPE_UNLIMITED_INSTANCES, SetNamedPipeHandleState, WaitNamedPipeW,
};
use windows_sys::Win32::System::Threading::{
    CreateEventW, INFINITE, SetEvent, WaitForMultipleObjects, WaitForSingleObject,
};
use windows_sys::core::BOOL;

use super::security::{self, Descriptor};
use super::{check, is, own, wide};

const BUFFER_BYTES: u32 = 256 << 10;
/// A message must fit in the buffer, or writing it waits for the reader.
const MAX_MESSAGE: usize = 64 << 10;
const BUSY_MILLISECONDS: u32 = 5_000;

#[derive(Debug)]
pub(super) struct Pipe(OwnedHandle);

/// A flag that can be waited for. Once set, it stays so.
#[derive(Debug)]
pub(super) struct Event(OwnedHandle);

impl Event {
    pub fn new() -> io::Result<Self> {
        // SAFETY: The attributes and the name are optional, and the handle is new.
        unsafe { own(CreateEventW(null(), 1, 0, null())) }.map(Self)
    }

    pub fn set(&self) {
        // SAFETY: The handle is open.
        unsafe { SetEvent(self.0.as_raw_handle()) };
    }

    pub fn is_set(&self) -> bool {
        // SAFETY: The handle is open.
        unsafe { WaitForSingleObject(self.0.as_raw_handle(), 0) == WAIT_OBJECT_0 }
    }
}

impl Pipe {
    /// An end that one client of this user's, on this machine, can connect to. The first fails if the name is taken.
    pub fn create(name: &str, is_first: bool) -> io::Result<Self> {
        let (name, descriptor) = (wide(name)?, Descriptor::private(false)?);
        let flags = PIPE_ACCESS_DUPLEX
            | FILE_FLAG_OVERLAPPED
            | if is_first { FILE_FLAG_FIRST_PIPE_INSTANCE } else { 0 };
        let mode = PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS;
        // SAFETY: The name ends in NUL, the descriptor outlives the call, and the handle is new.
        let handle = unsafe {
            own(CreateNamedPipeW(
                name.as_ptr(),
                flags,
                mode,
                PIPE_UNLIMITED_INSTANCES,
                BUFFER_BYTES,
                BUFFER_BYTES,
                0,
                &descriptor.attributes(),
            ))
        };
        handle.map(Self)
    }

    /// Connects only if the pipe is this user's. Anyone can take the name of one that has closed.
    pub fn connect(name: &str) -> io::Result<Self> {
        let mut options = File::options();
        options
            .read(true)
            .write(true)
            .custom_flags(FILE_FLAG_OVERLAPPED)
            .security_qos_flags(SECURITY_IDENTIFICATION);
        let pipe = loop {
            match options.open(name) {
                Err(error) if is(&error, ERROR_PIPE_BUSY) => {
                    let name = wide(name)?;
                    // SAFETY: The name ends in NUL.
                    check(unsafe { WaitNamedPipeW(name.as_ptr(), BUSY_MILLISECONDS) })?;
                }
                opened => break Self(opened?.into()),
            }
        };
        if !security::is_users(pipe.0.as_handle())? {
            return Err(ErrorKind::PermissionDenied.into());
        }
        // SAFETY: The handle is open, and the other settings are optional.
        check(unsafe {
            SetNamedPipeHandleState(pipe.0.as_raw_handle(), &PIPE_READMODE_MESSAGE, null(), null())
        })?;
        Ok(pipe)
    }

    /// Waits for a client. One that has come and gone may have left something to read.
    pub fn accept(&self) -> io::Result<()> {
        // SAFETY: `complete` keeps the operation's state until it has ended.
        match self.complete(None, &Event::new()?, |pipe, state| unsafe { ConnectNamedPipe(pipe, state) }) {
            Err(error) if is(&error, ERROR_PIPE_CONNECTED) || is(&error, ERROR_NO_DATA) => Ok(()),
            connected => connected.map(drop),
        }
    }

    /// 0 is the end, or that `stop` was set.
    pub fn read(&self, buffer: &mut [u8], limit: Option<Duration>, stop: &Event) -> io::Result<usize> {
        let length = buffer.len().try_into().unwrap_or(u32::MAX);
        // SAFETY: `complete` returns only once the system has finished with the buffer.
        let start =
            |pipe, state| unsafe { ReadFile(pipe, buffer.as_mut_ptr(), length, std::ptr::null_mut(), state) };
        match self.complete(limit, stop, start) {
            Err(error) if has_closed(&error) => Ok(0),
            read => read,
        }
    }

    /// Sends the start of `bytes` as one message.
    pub fn write(&self, bytes: &[u8], limit: Option<Duration>, stop: &Event) -> io::Result<usize> {
        let length = bytes.len().min(MAX_MESSAGE) as u32;
        // SAFETY: `complete` returns only once the system has finished with the bytes.
        let start =
            |pipe, state| unsafe { WriteFile(pipe, bytes.as_ptr(), length, std::ptr::null_mut(), state) };
        self.complete(limit, stop, start)
            .map_err(|error| if has_closed(&error) { ErrorKind::BrokenPipe.into() } else { error })
    }

    /// Starts an operation, and waits until it has ended or has been cancelled because of `limit` or `stop`.
    fn complete(
        &self,
        limit: Option<Duration>,
        stop: &Event,
        start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> BOOL,
    ) -> io::Result<usize> {
        let (pipe, done) = (self.0.as_raw_handle(), Event::new()?);
        let mut state = OVERLAPPED { hEvent: done.0.as_raw_handle(), ..OVERLAPPED::default() };
        let (state, mut length, mut woken_by) = (&raw mut state, 0, WAIT_OBJECT_0);
        match check(start(pipe, state)) {
            Err(error) if is(&error, ERROR_IO_PENDING) => {
                let events = [&done, stop].map(|event| event.0.as_raw_handle());
                let milliseconds =
                    limit.and_then(|limit| u32::try_from(limit.as_millis()).ok()).unwrap_or(INFINITE);
                // SAFETY: The handles are open, and the state is that of an operation on this pipe.
                unsafe {
                    woken_by = WaitForMultipleObjects(2, events.as_ptr(), 0, milliseconds);
                    if woken_by != WAIT_OBJECT_0 {
                        CancelIoEx(pipe, state);
                    }
                }
            }
            Err(error) if !is(&error, ERROR_MORE_DATA) => return Err(error),
            _ => {}
        }
        // SAFETY: The same. It waits for the end, which comes at once after a cancellation.
        match check(unsafe { GetOverlappedResult(pipe, state, &mut length, 1) }) {
            // A socket reports its timeout so.
            Err(error) if is(&error, ERROR_OPERATION_ABORTED) && woken_by == WAIT_TIMEOUT => {
                Err(ErrorKind::WouldBlock.into())
            }
            // The next read gets the rest of a message.
            Err(error) if !is(&error, ERROR_MORE_DATA) => Err(error),
            _ => Ok(length as usize),
        }
    }
}

fn has_closed(error: &io::Error) -> bool {
    [ERROR_BROKEN_PIPE, ERROR_NO_DATA, ERROR_OPERATION_ABORTED, ERROR_PIPE_NOT_CONNECTED]
        .into_iter()
        .any(|code| is(error, code))
}
