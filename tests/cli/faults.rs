//! What the daemon and its clients survive: kills, freezes, and a state that is damaged, moved or out of reach.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::Signal;
use serde_json::json;

#[cfg(target_os = "linux")]
use crate::support::mounts::{Mount, with_own_mounts};
use crate::support::{Daemon, Sandbox, eventually};

const LESSON: &str = "where the connection is made";

/// A repository whose daemon has acknowledged one lesson.
fn taught() -> (Sandbox, Daemon) {
    let repo = Sandbox::with_files("--- src/socket.rs\nfn open_socket() {}\n--- src/other.rs\nfn other() {}");
    let daemon = Daemon::serving(&repo);
    repo.record(&[
        json!({"session": "s", "kind": "prompt", "text": LESSON}),
        json!({"session": "s", "kind": "edit", "path": "src/socket.rs"}),
        json!({"session": "s", "kind": "end"}),
    ]);
    (repo, daemon)
}

fn remembers(repo: &Sandbox, text: &str) -> bool {
    repo.run(&["export"]).exits(0).stdout.contains(text)
}

#[track_caller]
fn assert_searches(repo: &Sandbox) {
    assert_eq!(repo.find("open_socket").first(), "src/socket.rs");
    assert_eq!(repo.run(&["grep", "-l", "open_socket"]).exits(0).lines(), ["src/socket.rs"]);
}

/// Every file below `folder`, with its contents.
fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(contents(&path));
        } else if let Ok(bytes) = fs::read(&path) {
            files.push((path, bytes));
        }
    }
    files.sort();
    files
}

#[test]
fn a_killed_daemon_is_replaced_and_nothing_acknowledged_is_lost() {
    let (repo, daemon) = taught();
    daemon.kill();
    assert!(repo.status()["pid"].is_null());
    assert_searches(&repo);
    assert!(remembers(&repo, LESSON));
    assert!(!daemon.socket.parent().unwrap().exists(), "the dead daemon's socket is left behind");
}

#[test]
fn a_stopped_daemon_is_woken() {
    let (repo, daemon) = taught();
    daemon.signal(Signal::STOP);
    assert_searches(&repo);
    assert_eq!(repo.status()["pid"], daemon.pid);
    daemon.signal(Signal::STOP);
    repo.stop();
    assert!(!daemon.is_alive());
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_that_cannot_be_woken_is_killed_and_replaced() {
    let (repo, _) = taught();
    repo.stop();
    let mut frozen = repo.command(&["daemon"]).stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually("the daemon serves", || repo.status()["pid"] == frozen.id());
    let pid = frozen.id() as libc::pid_t;
    // SAFETY: Plain calls on this test's own child. Held as by a debugger, it ignores the signal to continue.
    unsafe {
        assert_eq!(libc::ptrace(libc::PTRACE_ATTACH, pid, 0usize, 0usize), 0);
        assert_eq!(libc::waitpid(pid, std::ptr::null_mut(), 0), pid);
    }
    assert!(remembers(&repo, LESSON));
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&frozen.wait().unwrap()), Some(libc::SIGKILL));
}

#[test]
fn a_deleted_socket_brings_a_new_daemon() {
    let (repo, daemon) = taught();
    fs::remove_dir_all(daemon.socket.parent().unwrap()).unwrap();
    assert!(remembers(&repo, LESSON));
    assert_ne!(repo.status()["pid"], daemon.pid);
}

#[cfg(debug_assertions)]
#[test]
fn a_request_that_meets_a_bug_fails_alone() {
    let (repo, _) = taught();
    repo.stop();
    repo.run_after("export BRAINBOX_TEST_PANIC=1", &["index"]).exits(0);
    let daemon = Daemon::serving(&repo);
    repo.run(&["next"]).fails_with("met a bug");
    assert!(repo.read(".git/brainbox/daemon.log").contains("panicked"));
    assert_searches(&repo);
    assert!(remembers(&repo, LESSON));
    assert_eq!(repo.status()["pid"], daemon.pid);
}

#[test]
fn a_daemon_out_of_reach_is_not_waited_for_as_one_that_is_starting() {
    use std::io::Write;
    use std::os::unix::fs::MetadataExt;

    let (repo, _) = taught();
    repo.stop();
    fs::remove_dir_all(repo.path(".git/brainbox/index")).unwrap();
    // This is all that shows of a daemon in another container: its lock, and a socket that is not here.
    let mut lock = fs::File::create(repo.path(".git/brainbox/daemon.lock")).unwrap();
    lock.lock().unwrap();
    let file = lock.metadata().unwrap();
    writeln!(lock, "{}:{} {}", file.dev(), file.ino(), repo.home.join("socket").display()).unwrap();
    let answer = repo.find(LESSON);
    assert_eq!(answer.first(), "src/socket.rs");
    assert!(answer["note"].as_str().unwrap().contains("as from another container"), "{answer:?}");
    assert_searches(&repo);
}

#[test]
fn a_deleted_state_folder_starts_afresh_and_its_daemon_leaves() {
    let (repo, daemon) = taught();
    eventually("the state is deleted", || fs::remove_dir_all(repo.path(".git/brainbox")).is_ok());
    assert_searches(&repo);
    eventually("the old daemon has left", || !daemon.is_alive());
    assert!(!remembers(&repo, LESSON));
}

#[test]
fn a_deleted_repository_leaves_no_process_and_stays_deleted() {
    let (repo, daemon) = taught();
    eventually("the repository is deleted", || fs::remove_dir_all(&repo.root).is_ok());
    eventually("the daemon has left", || !daemon.is_alive());
    assert!(!repo.root.exists() && !daemon.socket.exists());
}

#[test]
fn a_copied_repository_gets_a_daemon_and_a_memory_of_its_own() {
    let (repo, daemon) = taught();
    let copy = repo.beside("copy");
    eventually("the copy is made", || repo.program("cp").args(["-a", ".", "../copy"]).status().unwrap().success());
    assert!(copy.status()["pid"].is_null());
    copy.record(&[json!({"session": "t", "kind": "prompt", "text": "only in the copy"})]);
    assert_searches(&copy);
    assert!(remembers(&copy, LESSON) && !remembers(&repo, "only in the copy"));
    copy.stop();
    assert_eq!(repo.status()["pid"], daemon.pid);
}

#[test]
fn a_moved_repository_keeps_its_memory() {
    let (repo, daemon) = taught();
    let moved = repo.beside("moved");
    fs::rename(&repo.root, &moved.root).unwrap();
    assert_eq!(moved.find(LESSON).first(), "src/socket.rs");
    eventually("the old daemon has left", || !daemon.is_alive());
    assert!(!repo.root.exists());
}

#[test]
fn a_damaged_store_is_set_aside_with_a_message() {
    let damages: [fn(&mut Vec<u8>); 2] = [|store| store.truncate(1000), |store| store.fill(b'x')];
    for damage in damages {
        let (repo, _) = taught();
        repo.stop();
        let mut store = fs::read(repo.path(".git/brainbox/memory.redb")).unwrap();
        damage(&mut store);
        repo.write(".git/brainbox/memory.redb", &store);
        assert_searches(&repo);
        assert_ne!(repo.status()["warnings"], json!([]));
        assert!(contents(&repo.state_dir()).iter().any(|(_, bytes)| *bytes == store), "the damaged store is gone");
    }
}

#[test]
fn a_full_disk_gives_a_clear_error_and_leaves_the_old_state_whole() {
    let (repo, _) = taught();
    repo.stop();
    // A limit on the size of files makes writes fail as a full disk does: from the first byte, or in the store.
    for blocks in [0, 1] {
        let limit = format!("trap '' XFSZ; ulimit -f {blocks}");
        repo.run_after(&limit, &["record", "prompt", "there is no room", "--session", "t"]).fails_with("too large");
        assert_eq!(repo.run_after(&limit, &["grep", "-l", "open_socket"]).exits(0).lines(), ["src/socket.rs"]);
        repo.stop();
    }
    assert!(remembers(&repo, LESSON));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces"]
fn a_disk_that_fills_up_under_the_daemon_loses_nothing_and_work_resumes() {
    with_own_mounts("faults::a_disk_that_fills_up_under_the_daemon_loses_nothing_and_work_resumes", || {
        let repo = Sandbox::with_files("--- src/socket.rs\nfn open_socket() {}");
        let state_dir = repo.state_dir();
        fs::create_dir(&state_dir).unwrap();
        let _disk = Mount::new(&["-t", "tmpfs", "-o", "size=8m", "none"], &state_dir);
        repo.teach("s", LESSON, &["src/socket.rs"]);
        let (ballast, mut acknowledged) = (state_dir.join("ballast"), Vec::new());
        assert_eq!(fs::write(&ballast, vec![1; 8 << 20]).unwrap_err().kind(), std::io::ErrorKind::StorageFull);

        // The store has some room of its own.
        let refusal = (0..1000).find_map(|round| {
            let prompt = format!("round {round} of filling");
            let events = crate::support::task("t", &prompt, &["src/socket.rs"; 50]);
            let output = repo
                .run_with_input(&["record", "--stdin"], events.iter().map(|e| format!("{e}\n")).collect::<String>());
            acknowledged.extend((output.code == 0).then_some(prompt));
            (output.code != 0).then_some(output)
        });
        refusal.unwrap().fails_with("No space left");
        for command in [&["sleep"][..], &["forget", "src/socket.rs"]] {
            repo.run(command).fails_with("No space left");
        }
        repo.write("src/new.rs", "fn just_written() {}");
        for is_restarted in [false, true] {
            if is_restarted {
                repo.stop();
            }
            assert_searches(&repo);
            assert_eq!(repo.run(&["grep", "-l", "just_written"]).exits(0).lines(), ["src/new.rs"]);
        }

        fs::remove_file(ballast).unwrap();
        repo.teach("u", "there is room again", &["src/new.rs"]);
        repo.stop();
        let export = repo.run(&["export"]).exits(0).stdout;
        for text in acknowledged.iter().map(String::as_str).chain([LESSON, "there is room again"]) {
            assert!(export.contains(text), "{text} is lost");
        }
        assert_eq!(repo.status()["warnings"], json!([]));
        repo.stop();
    });
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces"]
fn a_read_only_state_still_answers_with_what_was_learned() {
    with_own_mounts("faults::a_read_only_state_still_answers_with_what_was_learned", || {
        for was_killed in [false, true] {
            let (repo, daemon) = taught();
            if was_killed {
                daemon.kill()
            } else {
                repo.stop()
            }
            let state_dir = repo.state_dir();
            let read_only = Mount::new(&["-o", "bind,ro", state_dir.to_str().unwrap()], &state_dir);
            assert_searches(&repo);
            repo.write("src/new.rs", "fn just_written() {}");
            assert_eq!(repo.find("just_written").first(), "src/new.rs");
            // After a kill, only a writer can open the store.
            let answer = repo.find(LESSON);
            assert!(answer["tier"] == "wormhole" || (was_killed && answer["complete"] == false), "{answer:?}");
            repo.run(&["record", "prompt", "not heard"]).fails_with("Read-only file system");
            drop(read_only);
            assert!(remembers(&repo, LESSON));
        }
    });
}

/// Runs brainbox as an agent's sandbox does, where binding and connecting a socket are not permitted.
#[cfg(target_os = "linux")]
fn run_without_sockets(repo: &Sandbox, args: &[&str]) -> crate::support::Output {
    use std::os::unix::process::CommandExt;

    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W};

    let step = |code: u32, k: u32, jt: u8| libc::sock_filter { code: code as u16, jt, jf: 0, k };
    let mut filter = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_connect as u32, 2),
        step(BPF_JMP | BPF_JEQ, libc::SYS_bind as u32, 1),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
    ];
    let confine = move || {
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // SAFETY: The program outlives the call, which copies it.
        let is_confined = unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
                && libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program) == 0
        };
        if is_confined { Ok(()) } else { Err(std::io::Error::last_os_error()) }
    };
    let mut command = repo.command(args);
    // SAFETY: `confine` makes two system calls and allocates nothing.
    crate::support::run_with_input(unsafe { command.pre_exec(confine) }, "")
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_socket_queries_are_answered_from_the_files_and_change_nothing() {
    let assert_answers = |repo: &Sandbox| {
        let found = run_without_sockets(repo, &["find", "--json", "open_socket"]).exits(0).json();
        assert_eq!(found["results"][0]["path"], "src/socket.rs");
        repo.write("src/new.rs", "fn just_written() {}");
        assert_eq!(run_without_sockets(repo, &["grep", "-l", "just_written"]).exits(0).lines(), ["src/new.rs"]);
        fs::remove_file(repo.path("src/new.rs")).unwrap();
        assert!(run_without_sockets(repo, &["next", "--json", "src/socket.rs"]).json()["results"].is_array());
        run_without_sockets(repo, &["record", "prompt", "not heard"]).fails_with("not permitted");
    };
    let (repo, _) = taught();
    assert_answers(&repo);

    repo.stop();
    let before = contents(&repo.state_dir());
    assert_answers(&repo);
    assert!(contents(&repo.state_dir()) == before);
    assert_eq!(run_without_sockets(&repo, &["find", "-l", LESSON]).exits(0).lines()[0], "src/socket.rs");

    fs::remove_dir_all(repo.state_dir()).unwrap();
    assert_answers(&repo);
}
