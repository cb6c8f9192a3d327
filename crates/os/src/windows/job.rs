//! Jobs, which end a program together with all that it has started, and the control of single processes.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null;

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_SUSPENDED, OpenProcess, PROCESS_SUSPEND_RESUME, PROCESS_TERMINATE, TerminateProcess,
};

use super::{check, own};
use crate::process::Process;

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
    fn NtSuspendProcess(process: HANDLE) -> NTSTATUS;
}

/// The processes of one program, which end when this is dropped or this process ends, however it does.
pub struct Group(OwnedHandle);

#[derive(Clone, Copy)]
pub(super) enum Control {
    Pause,
    Resume,
    End,
}

impl Group {
    /// The child joins before it runs, so nothing that it starts is missed.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        // SAFETY: The attributes and the name are optional, and the handle is new.
        let group = Self(unsafe { own(CreateJobObjectW(null(), null())) }?);
        group.set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
        let mut child = command.creation_flags(CREATE_SUSPENDED).spawn()?;
        let (job, process) = (group.0.as_raw_handle(), child.as_raw_handle());
        // SAFETY: Both handles are open.
        let joined = check(
            unsafe { AssignProcessToJobObject(job, process) != 0 && NtResumeProcess(process) >= 0 }.into(),
        );
        joined.inspect_err(|_| drop(child.kill())).map(|()| (group, child))
    }

    /// Lets the processes that are left run on.
    pub(super) fn release(&self) -> io::Result<()> {
        self.set_limits(0)
    }

    /// A daemon can always leave.
    fn set_limits(&self, flags: u32) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let (job, size) = (self.0.as_raw_handle(), size_of_val(&limits) as u32);
        // SAFETY: The handle is open, and the structure is the one that the class names.
        check(unsafe {
            SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size)
        })
    }
}

/// It fails only for a process that has just ended.
pub(super) fn control(processes: &[Process], what: Control) {
    for process in processes {
        // SAFETY: The handle is new.
        let opened = unsafe { own(OpenProcess(PROCESS_SUSPEND_RESUME | PROCESS_TERMINATE, 0, process.pid)) };
        // While the handle is open, the id cannot go to another process.
        let Some(handle) = opened.ok().filter(|_| process.is_alive()) else { continue };
        // SAFETY: The handle is open.
        unsafe {
            match what {
                Control::Pause => NtSuspendProcess(handle.as_raw_handle()),
                Control::Resume => NtResumeProcess(handle.as_raw_handle()),
                Control::End => TerminateProcess(handle.as_raw_handle(), 1),
            }
        };
    }
}
