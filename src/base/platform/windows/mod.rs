//! The Windows way. The files of the same names in `unix` say what each function is for.

mod calls;
pub mod channel;
pub mod daemon;
pub mod files;
mod launch;
pub mod paths;
pub mod process;
mod security;

use std::path::{Component, Path, Prefix};

use winapi_util::console::Console;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::Win32::System::Threading::{GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_BELOW_NORMAL};

pub const WATCH_LIMIT_ADVICE: &str = "close other programs that watch files";

/// The old console shows the codes for colours as text unless it is told not to.
pub fn prepare_process() {
    let _ = Console::stdout().and_then(|mut console| console.set_virtual_terminal_processing(true));
}

/// The canonical path of a mapped drive names its share, as does that of a folder in WSL.
pub fn is_remote(path: &Path) -> bool {
    matches!(path.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::UNC(..)))
}

pub fn yield_to_other_work() {
    // SAFETY: The handle stands for the calling thread, and needs no closing.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL) };
}

pub(super) fn is_wine() -> bool {
    // SAFETY: Both names end in NUL, and every process has that module loaded.
    unsafe { GetProcAddress(GetModuleHandleW(windows_sys::w!("ntdll")), windows_sys::s!("wine_get_version")) }.is_some()
}
