//! The way from clients to their daemon: a named pipe with a random name, which only this user can open, and only from
//! this machine.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use tokio::io::AsyncWriteExt;
use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use tokio::runtime::Handle;
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_BROKEN_PIPE, ERROR_IO_PENDING, ERROR_OPERATION_ABORTED, ERROR_PIPE_BUSY,
    ERROR_PIPE_NOT_CONNECTED, HANDLE, WAIT_OBJECT_0,
};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_OVERLAPPED, ReadFile, SECURITY_IDENTIFICATION, WriteFile};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{GetNamedPipeServerProcessId, WaitNamedPipeW};
use windows_sys::Win32::System::Threading::{CreateEventW, WaitForSingleObject};

use super::calls::{checked, has_code, wide};
use super::security::{Private, own_user, owner_of};

const PREFIX: &str = r"\\.\pipe\brainbox-";
/// The most bytes in one read or write. That is the size of the pipe's buffer, so a wait is for progress and not for all.
const PIECE_BYTES: usize = 64 << 10;

pub type Visitor = NamedPipeServer;

pub struct Listener {
    /// A pipe has an instance for each client. This one waits for the next, and keeps the name taken.
    waiting: NamedPipeServer,
    address: PathBuf,
}

/// The standard library's reads and writes of a pipe cannot be given a time limit.
pub struct Stream {
    pipe: File,
    finished: OwnedHandle,
    read_patience: Duration,
    write_patience: Duration,
}

struct Writer {
    visitor: Visitor,
    runtime: Handle,
}

impl Listener {
    pub fn bind(_: &Path) -> io::Result<Self> {
        let address = PathBuf::from(format!("{PREFIX}{:032x}", fastrand::u128(..)));
        Ok(Self { waiting: instance(ServerOptions::new().first_pipe_instance(true), &address)?, address })
    }

    pub fn address(&self) -> &Path {
        &self.address
    }

    /// Nobody can delete a pipe.
    pub fn is_in_place(&self) -> bool {
        true
    }

    pub async fn accept(&mut self) -> io::Result<Visitor> {
        let connected = self.waiting.connect().await;
        let visitor = std::mem::replace(&mut self.waiting, instance(&mut ServerOptions::new(), &self.address)?);
        connected.map(|()| visitor)
    }
}

impl Stream {
    pub fn connect(address: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let is_pipe = address.to_str().and_then(|name| name.strip_prefix(PREFIX)).is_some_and(|id| !id.contains('.'));
        let Some(pipe) = (if is_pipe { open(address, patience)? } else { None }) else { return Ok(None) };
        if owner_of(&pipe).ok() != Some(own_user()?) {
            return Ok(None);
        }
        // SAFETY: An event that is not null is new, and ours to close.
        let finished = unsafe {
            let event = CreateEventW(null(), 1, 0, null());
            checked((!event.is_null()).into())?;
            OwnedHandle::from_raw_handle(event)
        };
        Ok(Some(Self { pipe, finished, read_patience: patience, write_patience: patience }))
    }

    pub fn daemon_pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: The handle is open, and the pointer leads to a live integer.
        checked(unsafe { GetNamedPipeServerProcessId(self.pipe.as_raw_handle(), &mut pid) }).ok().map(|()| pid)
    }

    pub fn set_read_patience(&mut self, patience: Duration) {
        self.read_patience = patience;
    }

    pub fn set_write_patience(&mut self, patience: Duration) {
        self.write_patience = patience;
    }

    /// Waits for the read or write that `begin` starts. It is over, one way or the other, when this returns.
    fn transfer(&self, patience: Duration, begin: impl FnOnce(HANDLE, *mut OVERLAPPED) -> i32) -> io::Result<usize> {
        let (pipe, mut bytes) = (self.pipe.as_raw_handle(), 0);
        let mut operation = OVERLAPPED { hEvent: self.finished.as_raw_handle(), ..OVERLAPPED::default() };
        let operation = &raw mut operation;
        match checked(begin(pipe, operation)) {
            Err(error) if !has_code(&error, &[ERROR_IO_PENDING]) => return Err(error),
            _ => {}
        }
        // SAFETY: The handles are open, and the last call waits until the system has let go of `operation`.
        let outcome = unsafe {
            if WaitForSingleObject(self.finished.as_raw_handle(), millis(patience)) != WAIT_OBJECT_0 {
                CancelIoEx(pipe, operation);
            }
            checked(GetOverlappedResult(pipe, operation, &mut bytes, 1))
        };
        match outcome {
            Err(error) if has_code(&error, &[ERROR_OPERATION_ABORTED]) => Err(ErrorKind::WouldBlock.into()),
            outcome => outcome.map(|()| bytes as usize),
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, length) = (buffer.as_mut_ptr(), buffer.len().min(PIECE_BYTES) as u32);
        // SAFETY: The buffer outlives the operation.
        let begin = |pipe, operation| unsafe { ReadFile(pipe, start, length, null_mut(), operation) };
        match self.transfer(self.read_patience, begin) {
            Err(error) if has_code(&error, &[ERROR_BROKEN_PIPE, ERROR_PIPE_NOT_CONNECTED]) => Ok(0),
            read => read,
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (start, length) = (bytes.as_ptr(), bytes.len().min(PIECE_BYTES) as u32);
        // SAFETY: The bytes outlive the operation.
        let begin = |pipe, operation| unsafe { WriteFile(pipe, start, length, null_mut(), operation) };
        self.transfer(self.write_patience, begin)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.runtime.block_on(self.visitor.write(&bytes[..bytes.len().min(PIECE_BYTES)]))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The system has let nobody else in.
pub fn may_visit(_: &Visitor) -> io::Result<bool> {
    Ok(true)
}

pub fn into_writer(visitor: Visitor) -> io::Result<impl Write + Send> {
    Ok(Writer { visitor, runtime: Handle::current() })
}

/// A pipe ends with its process.
pub fn remove(_: &Path) {}

fn instance(options: &mut ServerOptions, address: &Path) -> io::Result<NamedPipeServer> {
    let private = Private::new()?;
    let mut attributes = private.attributes();
    // SAFETY: The attributes, and what they point to, outlive the call.
    unsafe {
        options.reject_remote_clients(true).create_with_security_attributes_raw(address, (&raw mut attributes).cast())
    }
}

/// Waits while other clients have taken every instance. Whoever listens may not act as this user.
fn open(address: &Path, patience: Duration) -> io::Result<Option<File>> {
    let mut options = File::options();
    options.read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED).security_qos_flags(SECURITY_IDENTIFICATION);
    let began = Instant::now();
    loop {
        match (options.open(address), patience.saturating_sub(began.elapsed())) {
            (Ok(pipe), _) => return Ok(Some(pipe)),
            (Err(error), left) if has_code(&error, &[ERROR_PIPE_BUSY]) && !left.is_zero() => {
                // SAFETY: The name ends in NUL.
                unsafe { WaitNamedPipeW(wide(address).as_ptr(), millis(left)) };
            }
            (Err(error), _) if has_code(&error, &[ERROR_PIPE_BUSY, ERROR_ACCESS_DENIED]) => return Err(error),
            (Err(_), _) => return Ok(None),
        }
    }
}

/// Zero and the greatest number have meanings of their own.
fn millis(time: Duration) -> u32 {
    time.as_millis().clamp(1, u128::from(u32::MAX - 1)) as u32
}
