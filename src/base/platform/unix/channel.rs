//! The way from clients to their daemon, which no other user can take: a socket in a private folder of its own.
//!
//! A socket's path may have only about a hundred bytes, which a repository's can exceed. So it goes in the first
//! temporary folder where it fits, under a random name that no other user can claim first.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use socket2::{Domain, SockAddr, Socket, Type};
use tokio::net::UnixListener;

use super::{paths, system};

const FOLDER_PREFIX: &str = "brainbox-";
const FILE_NAME: &str = "socket";

/// The daemon's end of a connection.
pub type Visitor = tokio::net::UnixStream;

/// Its address is removed on drop.
pub struct Listener {
    socket: UnixListener,
    address: PathBuf,
}

/// A client's end of a connection. A read or a write that runs out of patience fails with `WouldBlock`.
pub struct Stream(UnixStream);

impl Listener {
    /// Needs a runtime.
    pub fn bind(state_dir: &Path) -> io::Result<Self> {
        Self::bind_in(&std::env::temp_dir())
            .or_else(|_| Self::bind_in(Path::new("/tmp")))
            .or_else(|error| Self::bind_in(state_dir).map_err(|_| error))
    }

    pub fn address(&self) -> &Path {
        &self.address
    }

    /// False once its address has been deleted.
    pub fn is_in_place(&self) -> bool {
        self.address.exists()
    }

    /// It may be cancelled with no client lost.
    pub async fn accept(&mut self) -> io::Result<Visitor> {
        Ok(self.socket.accept().await?.0)
    }

    fn bind_in(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(paths::canonical(parent)?)?;
        let socket = UnixListener::bind(folder.path().join(FILE_NAME))?;
        Ok(Self { socket, address: folder.keep().join(FILE_NAME) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        remove(&self.address);
    }
}

impl Stream {
    /// None if no daemon of this user's listens there. Another user can take over the name of one that is gone.
    pub fn connect(address: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let connect = || -> io::Result<Option<Self>> {
            // The standard library's `connect` would wait for ever behind a frozen daemon's full queue.
            let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
            socket.set_write_timeout(Some(patience))?;
            socket.connect(&SockAddr::unix(address)?)?;
            Ok(is_own_user(socket.as_fd())?.then(|| Self(OwnedFd::from(socket).into())))
        };
        match connect() {
            Err(error) if error.raw_os_error() != Some(libc::EPERM) && error.kind() != ErrorKind::WouldBlock => {
                Ok(None)
            }
            connected => connected,
        }
    }

    pub fn daemon_pid(&self) -> Option<u32> {
        system::peer_process(self.0.as_fd()).map(|pid| pid as u32)
    }

    /// macOS refuses this once the daemon has hung up, and then no read waits.
    pub fn set_read_patience(&mut self, patience: Duration) {
        let _ = self.0.set_read_timeout(Some(patience));
    }

    pub fn set_write_patience(&mut self, patience: Duration) {
        let _ = self.0.set_write_timeout(Some(patience));
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether the client runs as this user.
pub fn may_visit(visitor: &Visitor) -> io::Result<bool> {
    is_own_user(visitor.as_fd())
}

/// For a thread outside the runtime, which waits while the client is slow to read.
pub fn into_writer(visitor: Visitor) -> io::Result<impl Write + Send> {
    let stream = visitor.into_std()?;
    stream.set_nonblocking(false)?;
    Ok(stream)
}

/// Removes what a daemon has left at its address, and nothing that does not look like that.
pub fn remove(address: &Path) {
    let Some(folder) = address.parent() else { return };
    if folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes())) {
        if address.symlink_metadata().is_ok_and(|found| found.file_type().is_socket()) {
            let _ = fs::remove_file(address);
        }
        let _ = fs::remove_dir(folder);
    }
}

fn is_own_user(socket: BorrowedFd) -> io::Result<bool> {
    Ok(system::peer_user(socket)? == rustix::process::geteuid().as_raw())
}
