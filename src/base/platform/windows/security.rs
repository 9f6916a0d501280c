//! Who this user is, and how to keep others out.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo, SDDL_REVISION_1,
    SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::calls::{checked, wide};

/// They own what a user makes in an elevated terminal.
pub const ADMINISTRATORS: &str = "S-1-5-32-544";

/// Memory that the system has allocated for a result.
struct Allocation(*mut c_void);

/// Makes a new object this user's, open to nobody else. What is made in such a folder is the same.
pub struct Private(Allocation);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: It is null, or came from `LocalAlloc` and has no other owner.
        unsafe { LocalFree(self.0) };
    }
}

impl Private {
    pub fn new() -> io::Result<Self> {
        let user = own_user()?;
        let (rules, mut descriptor) = (wide(format!("O:{user}D:P(A;OICI;FA;;;{user})")), Allocation(null_mut()));
        // SAFETY: The rules end in NUL, and the result goes to a live pointer.
        checked(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                rules.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor.0,
                null_mut(),
            )
        })?;
        Ok(Self(descriptor))
    }

    /// They point into this value.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: self.0.0, bInheritHandle: 0 }
    }
}

/// This user's security identifier, as `S-1-5-...`.
pub fn own_user() -> io::Result<String> {
    // Aligned for the record, with room for the longest identifier after it.
    let (mut token, mut record, mut length) = (null_mut(), [0usize; 32], 0);
    // SAFETY: The token is new and ours, and the system writes at most the size given to `record`.
    unsafe {
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, size) = (OwnedHandle::from_raw_handle(token), size_of_val(&record) as u32);
        checked(GetTokenInformation(token.as_raw_handle(), TokenUser, record.as_mut_ptr().cast(), size, &mut length))?;
        spelled((*record.as_ptr().cast::<TOKEN_USER>()).User.Sid)
    }
}

/// That of the owner of a file, a folder or a pipe. Nobody can name another user as the owner.
pub fn owner_of(file: &File) -> io::Result<String> {
    let (mut owner, mut descriptor) = (null_mut(), Allocation(null_mut()));
    // SAFETY: The handle is open, and `owner` points into `descriptor`, which outlives its use.
    unsafe {
        let (handle, wanted) = (file.as_raw_handle(), OWNER_SECURITY_INFORMATION);
        let (group, rules, audits) = (null_mut(), null_mut(), null_mut());
        match GetSecurityInfo(handle, SE_FILE_OBJECT, wanted, &mut owner, group, rules, audits, &mut descriptor.0) {
            0 => spelled(owner),
            code => Err(io::Error::from_raw_os_error(code as i32)),
        }
    }
}

/// # Safety
/// `identifier` must be null, or point to a security identifier.
unsafe fn spelled(identifier: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: The system makes a string that ends in NUL.
    unsafe {
        checked(ConvertSidToStringSidW(identifier, &mut text))?;
        let _allocation = Allocation(text.cast());
        let units: Vec<u16> = (0..).map(|at| *text.add(at)).take_while(|&unit| unit != 0).collect();
        Ok(String::from_utf16_lossy(&units))
    }
}
