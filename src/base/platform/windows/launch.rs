//! Starts a process that inherits one handle alone.
//!
//! The standard library passes on every handle that can be inherited. Among those is the pipe that an agent reads until
//! all its writers have gone, and the daemon would keep that open.

use std::ffi::OsString;
use std::io::{self, PipeWriter};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::Command;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{CloseHandle, HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, InitializeProcThreadAttributeList,
    PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROCESS_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOEXW,
    UpdateProcThreadAttribute,
};

use super::calls::{checked, wide};

/// It gets a console with no window, and not none: each git that it runs would otherwise open one.
const FLAGS: u32 =
    CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;

/// Heeds the command's program, its arguments, and the variables that it removes. No argument may hold a quote or end
/// in a backslash, as no path of a workspace does.
pub fn launch(command: &Command, stderr: PipeWriter) -> io::Result<()> {
    let inherited: HANDLE = stderr.as_raw_handle();
    let mut size = 0;
    // SAFETY: The list gets the room that it asks for, and it and `inherited` outlive the start of the process.
    unsafe {
        checked(SetHandleInformation(inherited, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
        InitializeProcThreadAttributeList(null_mut(), 1, 0, &mut size);
        let mut room = vec![0usize; size.div_ceil(size_of::<usize>())];
        let list = room.as_mut_ptr().cast();
        checked(InitializeProcThreadAttributeList(list, 1, 0, &mut size))?;
        let (kind, value) = (PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize, (&raw const inherited).cast());
        let listed = checked(UpdateProcThreadAttribute(list, 0, kind, value, size_of::<HANDLE>(), null_mut(), null()));

        let mut startup = STARTUPINFOEXW { lpAttributeList: list, ..Default::default() };
        startup.StartupInfo.cb = size_of::<STARTUPINFOEXW>() as u32;
        startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        startup.StartupInfo.hStdError = inherited;
        // An agent may end all the processes of its job. A job can forbid leaving it, and then the daemon shares its end.
        let started = listed.and_then(|()| {
            create(command, FLAGS | CREATE_BREAKAWAY_FROM_JOB, &startup).or_else(|_| create(command, FLAGS, &startup))
        });
        DeleteProcThreadAttributeList(list);
        started
    }
}

/// # Safety
/// The handles and the list in `startup` must be live.
unsafe fn create(command: &Command, flags: u32, startup: &STARTUPINFOEXW) -> io::Result<()> {
    let (program, mut line, variables) = (wide(command.get_program()), command_line(command), environment(command));
    // A process keeps its working directory from being moved or deleted, so that is the top of a drive.
    let folder = wide(Path::new(command.get_program()).ancestors().last().unwrap_or(Path::new(r"\")));
    let mut process = PROCESS_INFORMATION::default();
    // SAFETY: The texts end in NUL, and the two handles that come back are ours to close.
    unsafe {
        checked(CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            1,
            flags,
            variables.as_ptr().cast(),
            folder.as_ptr(),
            std::ptr::from_ref(startup).cast(),
            &mut process,
        ))?;
        CloseHandle(process.hThread);
        CloseHandle(process.hProcess);
    }
    Ok(())
}

fn command_line(command: &Command) -> Vec<u16> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    wide(words.flat_map(|word| ["\"".as_ref(), word, "\" ".as_ref()]).collect::<OsString>())
}

fn environment(command: &Command) -> Vec<u16> {
    let is_removed = |name: &OsString| command.get_envs().any(|(removed, _)| removed.eq_ignore_ascii_case(name));
    let kept = std::env::vars_os().filter(|(name, _)| !is_removed(name));
    kept.flat_map(|(name, value)| wide(OsString::from_iter([name, "=".into(), value]))).chain([0, 0]).collect()
}
