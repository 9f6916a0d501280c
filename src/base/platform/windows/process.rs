//! Another process, known by its id.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;

use windows_sys::Win32::Foundation::WAIT_TIMEOUT;
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, TerminateProcess, WaitForSingleObject,
};

pub const SYSTEM_PATH: &str = r"C:\Windows\System32";

pub fn own_binary() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn has_exited(pid: u32) -> bool {
    // SAFETY: The handle is open.
    let is_running = |process: OwnedHandle| unsafe { WaitForSingleObject(process.as_raw_handle(), 0) } == WAIT_TIMEOUT;
    !open(pid, PROCESS_SYNCHRONIZE).is_some_and(is_running)
}

/// No terminal suspends a process here.
pub fn resume(_: u32) {}

pub fn kill(pid: u32) {
    if let Some(process) = open(pid, PROCESS_TERMINATE) {
        // SAFETY: The handle is open.
        unsafe { TerminateProcess(process.as_raw_handle(), 1) };
    }
}

fn open(pid: u32, rights: u32) -> Option<OwnedHandle> {
    // SAFETY: A handle that is not null is new, and ours to close.
    unsafe {
        let process = OpenProcess(rights, 0, pid);
        (!process.is_null()).then(|| OwnedHandle::from_raw_handle(process))
    }
}
