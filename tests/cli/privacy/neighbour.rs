//! Another user of the machine. Only root can become one, so these tests run only when asked for; `daemon.rs` checks
//! the modes for everyone.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use socket2::{Domain, SockAddr, Socket, Type};

use crate::support::{Daemon, Sandbox, run_with_input};

const NOBODY: u32 = 65534;

fn open_to_all(path: &Path) {
    fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
}

fn as_neighbour(repo: &Sandbox, program: impl AsRef<Path>) -> Command {
    let mut command = repo.program(program.as_ref());
    command.uid(NOBODY).gid(NOBODY);
    command
}

/// A repository that everyone can read, with a lesson in its memory.
fn readable_repository() -> Sandbox {
    let repo = Sandbox::with_files("--- a.txt\nquokka");
    [repo.root.parent().unwrap(), &repo.root, &repo.path("a.txt"), &repo.path(".git")]
        .into_iter()
        .for_each(open_to_all);
    let probe = as_neighbour(&repo, "cat").arg("a.txt").output();
    let is_readable = probe.as_ref().is_ok_and(|read| read.status.success());
    assert!(is_readable, "this needs root, and a temporary folder that others can enter: {probe:?}");
    repo.run_after("umask 000", &["index"]).exits(0);
    repo.teach("s", "confidential merger", &["a.txt"]);
    repo
}

/// The kernel notes who connects, so the other user's process does only that.
fn connect(repo: &Sandbox, path: &Path) -> std::io::Result<Socket> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    let (shared, address) = (socket.try_clone()?, SockAddr::unix(path)?);
    let mut command = as_neighbour(repo, "true");
    // SAFETY: `connect` is one system call, and allocates nothing.
    unsafe { command.pre_exec(move || shared.connect(&address)) }.status()?;
    Ok(socket)
}

#[test]
#[ignore = "needs root"]
fn the_state_cannot_be_read() {
    let repo = readable_repository();
    let state_dir = repo.state_dir();
    for (program, path) in [("ls", state_dir.clone()), ("cat", state_dir.join("memory.redb"))] {
        assert!(path.exists());
        let refused = run_with_input(as_neighbour(&repo, program).arg(path), "");
        assert!(refused.code != 0 && refused.stderr.contains("Permission denied"), "{refused:?}");
    }
}

#[test]
#[ignore = "needs root"]
fn the_socket_cannot_be_reached_and_does_not_answer_even_if_it_is_opened_up() {
    let repo = readable_repository();
    let daemon = Daemon::serving(&repo);
    assert_eq!(connect(&repo, &daemon.socket).unwrap_err().kind(), std::io::ErrorKind::PermissionDenied);

    [daemon.socket.parent().unwrap(), &daemon.socket].into_iter().for_each(open_to_all);
    let (mut socket, mut reply) = (connect(&repo, &daemon.socket).unwrap(), Vec::new());
    let order_to_stop = [6, 0, 0, 0, 1, 0, 0, 0, 0, 2];
    let _ = socket.write_all(&order_to_stop).and_then(|()| socket.read_to_end(&mut reply));
    assert_eq!((reply, Daemon::serving(&repo).pid), (Vec::new(), daemon.pid));
}

#[test]
#[ignore = "needs root"]
fn the_neighbours_own_brainbox_searches_the_files_and_knows_nothing_of_the_memory() {
    let repo = readable_repository();
    // The build's folder may be out of the other user's reach. `cp` leaves no descriptor for a fork to inherit.
    let (program, home) = (repo.home.with_file_name("brainbox"), repo.home.with_file_name("neighbour"));
    run_with_input(repo.program("cp").arg(env!("CARGO_BIN_EXE_brainbox")).arg(&program), "").exits(0);
    open_to_all(&program);
    fs::create_dir(&home).unwrap();
    chown(&home, Some(NOBODY), None).unwrap();
    let commands: [&[&str]; 4] = [&["grep", "quokka"], &["find", "confidential merger"], &["export"], &["stop"]];
    let [grep, find, export, stop] =
        commands.map(|args| run_with_input(as_neighbour(&repo, &program).env("HOME", &home).args(args), ""));
    assert_eq!((grep.stdout.as_str(), find.code, stop.code), ("a.txt:1:quokka\n", 1, 0));
    assert!(!export.exits(0).stdout.contains("\"edit\""));
    assert!(repo.status()["pid"].is_i64(), "the owner's daemon is still there");
    assert_eq!(repo.find("confidential merger").first(), "a.txt");
}
