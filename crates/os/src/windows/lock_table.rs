//! Which process holds a file's lock. Windows says who has a file open, which for a lock file is the same.

use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Wdk::Storage::FileSystem::{FileProcessIdsUsingFileInformation, NtQueryInformationFile};
use windows_sys::Win32::Storage::FileSystem::FILE_READ_ATTRIBUTES;
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;

use super::files::{SHARE_ALL, open};
use crate::process::Process;

/// The system's `FILE_PROCESS_IDS_USING_FILE_INFORMATION`, with room for more than one.
#[repr(C)]
#[derive(Default)]
struct Users {
    count: u32,
    pids: [usize; 16],
}

/// Each file is looked up when it is asked about.
#[derive(Debug)]
pub struct LockTable;

impl LockTable {
    pub fn read() -> Self {
        Self
    }

    pub fn holder(&self, path: &Path) -> Option<Process> {
        let file = open(path, FILE_READ_ATTRIBUTES, SHARE_ALL).ok()?;
        let (mut users, mut status) = (Users::default(), IO_STATUS_BLOCK::default());
        let (size, class) = (size_of_val(&users) as u32, FileProcessIdsUsingFileInformation);
        // SAFETY: The handle is open and synchronous, and the structure is the one that the class names.
        let result = unsafe {
            NtQueryInformationFile(file.as_raw_handle(), &mut status, (&raw mut users).cast(), size, class)
        };
        let pids = users.pids.get(..users.count as usize).filter(|_| result >= 0)?;
        pids.iter().map(|pid| *pid as u32).filter(|pid| *pid != std::process::id()).find_map(Process::find)
    }
}
