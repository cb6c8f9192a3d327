//! Starts a program that runs on by itself.
//!
//! The standard library would pass on every handle that this process has inherited. The agent whose hook starts the
//! daemon would then wait for its pipes to close for as long as the daemon runs.

use std::ffi::{OsStr, c_void};
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_UNICODE_ENVIRONMENT,
    CreateProcessW, DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, GetExitCodeProcess,
    INFINITE, InitializeProcThreadAttributeList, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROCESS_INFORMATION,
    STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute, WaitForSingleObject,
};

use super::{check, own, wide};
use crate::platform::NULL_DEVICE;

/// It gets a console that nobody sees, so that its own children open no window either.
const FLAGS: u32 =
    CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;

/// A program that runs on by itself.
#[derive(Debug)]
pub struct Detached(OwnedHandle);

impl Detached {
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        let mut code = 0;
        // SAFETY: The handle is open.
        unsafe {
            WaitForSingleObject(self.0.as_raw_handle(), INFINITE);
            check(GetExitCodeProcess(self.0.as_raw_handle(), &mut code))?;
        }
        Ok(ExitStatus::from_raw(code))
    }
}

/// Starts a program that has none of this process's streams, and that Ctrl-C or a closed console does not reach.
/// Its errors go to `log`, and it gets only the variables that `command` sets.
pub fn spawn_detached(command: &mut Command, log: File) -> io::Result<Detached> {
    let nothing = File::options().read(true).write(true).open(NULL_DEVICE)?;
    let handles: [HANDLE; 2] = [nothing.as_raw_handle(), log.as_raw_handle()];
    // A list of one attribute takes 48 bytes.
    let mut memory = [0_usize; 32];
    let (mut size, list) = (size_of_val(&memory), memory.as_mut_ptr().cast::<c_void>());
    let mut start = STARTUPINFOEXW { lpAttributeList: list, ..STARTUPINFOEXW::default() };
    let info = &mut start.StartupInfo;
    (info.cb, info.dwFlags) = (size_of::<STARTUPINFOEXW>() as u32, STARTF_USESTDHANDLES);
    (info.hStdInput, info.hStdOutput, info.hStdError) = (handles[0], handles[0], handles[1]);
    // SAFETY: The handles are open. They and the list's memory outlive the list, which is deleted last.
    unsafe {
        handles
            .iter()
            .try_for_each(|it| check(SetHandleInformation(*it, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)))?;
        check(InitializeProcThreadAttributeList(list, 1, 0, &mut size))?;
        let (name, value) = (PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize, handles.as_ptr().cast());
        let listed =
            check(UpdateProcThreadAttribute(list, 0, name, value, size_of_val(&handles), null_mut(), null()));
        // A job may refuse to let it go. It then lives as long as that job.
        let created = listed.and_then(|()| {
            create(command, &start, FLAGS | CREATE_BREAKAWAY_FROM_JOB)
                .or_else(|_| create(command, &start, FLAGS))
        });
        DeleteProcThreadAttributeList(list);
        created
    }
}

/// # Safety
///
/// The handles and the list in `start` must be valid.
unsafe fn create(command: &Command, start: &STARTUPINFOEXW, flags: u32) -> io::Result<Detached> {
    let words: Vec<_> = std::iter::once(command.get_program()).chain(command.get_args()).map(quote).collect();
    let (program, mut line) = (wide(command.get_program())?, wide(words.join(" "))?);
    let dir = command.get_current_dir().map(wide).transpose()?;
    let mut variables = Vec::new();
    for (name, value) in command.get_envs().filter_map(|(name, value)| Some((name, value?))) {
        variables.extend(name.encode_wide().chain([u16::from(b'=')]).chain(wide(value)?));
    }
    variables.extend([0, 0]);
    let (dir, start) = (dir.as_ref().map_or(null(), Vec::as_ptr), std::ptr::from_ref(start).cast());
    let mut made = PROCESS_INFORMATION::default();
    // SAFETY: Each text ends in NUL and outlives the call, and the two handles are new.
    unsafe {
        check(CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            1,
            flags,
            variables.as_ptr().cast(),
            dir,
            start,
            &mut made,
        ))?;
        drop(own(made.hThread));
        own(made.hProcess).map(Detached)
    }
}

/// As the C runtime reads it back: backslashes are doubled only before a quote.
fn quote(word: &OsStr) -> String {
    let double_end = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.to_string_lossy().split('"').map(double_end).collect::<Vec<_>>().join("\\\""))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_keeps_its_quotes_and_backslashes() {
        assert_eq!(super::quote(r#"C:\a b\"c\"#.as_ref()), r#""C:\a b\\\"c\\""#);
    }
}
