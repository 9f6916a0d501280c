//! The daemon's life: who starts it, who can reach it, and when it leaves. What it survives is in `faults`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use rustix::process::Signal;
use serde_json::json;

#[cfg(target_os = "linux")]
use crate::support::count_in;
use crate::support::{Daemon, Output, Sandbox, eventually, run_with_input};

const FILES: &str = "--- src/socket.rs\nfn open_socket() {}\n--- src/other.rs\nfn other() {}";

#[test]
fn the_first_command_starts_a_daemon_and_stop_ends_it() {
    let repo = Sandbox::with_files(FILES);
    repo.stop();
    assert!(repo.status()["pid"].is_null());
    assert!(!repo.state_dir().exists(), "looking must create nothing");

    let daemon = Daemon::serving(&repo);
    assert_eq!(repo.status()["files"], 2);
    assert!(repo.run(&["status"]).stdout.contains(&format!("process {}", daemon.pid)));
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "?? src/\n");
    repo.stop();
    assert!(!daemon.is_alive() && !daemon.socket.parent().unwrap().exists());
    assert!(repo.status()["pid"].is_null());
}

#[test]
fn two_hundred_clients_at_once_start_one_daemon_and_all_get_answers() {
    let repo = Sandbox::with_files(FILES);
    let start = |_| repo.command(&["grep", "open_socket"]).stdout(Stdio::piped()).spawn().unwrap();
    let clients: Vec<_> = (0..200).map(start).collect();
    for client in clients {
        let output = Output::from(client.wait_with_output().unwrap()).exits(0);
        assert_eq!(output.stdout, "src/socket.rs:1:fn open_socket() {}\n");
    }
    assert_eq!(repo.read(".git/brainbox/daemon.log").matches("serves as process").count(), 1);
}

#[test]
fn work_trees_share_a_daemon_and_keep_their_own_files() {
    let repo = Sandbox::with_files(FILES);
    repo.commit("Start");
    let task = repo.work_tree("task");
    task.write("src/other.rs", "fn changed() {}");
    assert_eq!(Daemon::serving(&task).pid, Daemon::serving(&repo).pid);
    task.run(&["grep", "changed"]).exits(0);
    repo.run(&["grep", "changed"]).exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_work_tree_is_unloaded_and_comes_back_whole() {
    let repo = Sandbox::with_files(FILES);
    Daemon::serving(&repo);
    repo.stop();
    let mut process = repo.command(&["daemon", "--idle-unload", "1"]).stderr(Stdio::null()).spawn().unwrap();
    eventually("the daemon serves", || repo.status()["pid"] == process.id());
    let proc = std::path::PathBuf::from(format!("/proc/{}", process.id()));
    let holdings = || {
        let listed = |folder| fs::read_dir(proc.join(folder)).unwrap().flatten().map(|entry| entry.path());
        [
            fs::read_to_string(proc.join("maps")).unwrap().contains(".segment"),
            listed("fd").any(|fd| fd.read_link().is_ok_and(|target| target.ends_with("anon_inode:inotify"))),
            listed("task").any(|thread| fs::read(thread.join("comm")).is_ok_and(|name| name == b"indexer\n")),
        ]
    };
    eventually("it holds the index", || repo.run(&["index"]).code == 0 && holdings() == [true; 3]);
    eventually("it has let go, with no request to remind it", || holdings() == [false; 3]);
    repo.write("src/new.rs", "fn open_socket() {}");
    assert_eq!(repo.run(&["grep", "-l", "open_socket"]).exits(0).lines().len(), 2);
    assert_eq!(repo.status()["pid"], process.id());
    repo.stop();
    assert!(process.wait().unwrap().success());
}

#[test]
fn a_removed_work_trees_index_is_deleted() {
    let repo = Sandbox::with_files(FILES);
    repo.commit("Start");
    Daemon::serving(&repo);
    repo.stop();
    let stored = || {
        let files = fs::read_dir(repo.path(".git/brainbox/index")).unwrap();
        files.map(|file| file.unwrap().file_name()).collect::<std::collections::BTreeSet<_>>()
    };
    let own = stored();
    for (branch, is_loaded) in [("loaded", true), ("forgotten", false)] {
        let task = repo.work_tree(branch);
        task.write("src/other.rs", "fn changed() {}");
        Daemon::serving(&task);
        assert_eq!(stored().len(), own.len() + 2, "a manifest and a segment");
        if !is_loaded {
            repo.stop();
        }
        repo.git(&["worktree", "remove", "--force", task.root.to_str().unwrap()]);
        if !is_loaded {
            Daemon::serving(&repo);
        }
        eventually("only the first work tree's files are left", || stored() == own);
    }
}

#[test]
fn clients_need_not_agree_on_a_temporary_folder_and_no_path_is_too_long() {
    let long = "long".repeat(40);
    let outer = Sandbox::without_git();
    let repo = outer.beside(&long);
    repo.write_files(FILES);
    repo.git(&["init", "-q"]);
    let temp = repo.home.join(&long);
    fs::create_dir(&temp).unwrap();
    run_with_input(repo.command(&["index"]).env("TMPDIR", &temp).env("XDG_RUNTIME_DIR", &temp), "").exits(0);
    assert!(repo.status()["pid"].is_u64());
    assert_eq!(fs::read_dir(&temp).unwrap().count(), 0);
}

#[test]
fn a_home_directory_and_the_root_are_refused_with_advice() {
    let repo = Sandbox::without_git();
    repo.run_in(&repo.home, &["find", "anything"]).fails_with("--root");
    repo.run_in("/", &["status"]).fails_with("too broad");
    assert_eq!(fs::read_dir(&repo.home).unwrap().count(), 0);
}

#[test]
fn outside_git_the_state_is_in_the_home_directory_and_marks_the_root() {
    let folder = Sandbox::without_git();
    folder.write_files(FILES);
    let daemon = Daemon::serving(&folder);
    assert!(folder.state_dir().starts_with(&folder.home));
    assert_eq!(folder.run_in("src", &["status", "--json"]).json()["pid"], daemon.pid);
    fs::remove_dir_all(&folder.root).unwrap();
    eventually("the daemon has left with its folder", || !daemon.is_alive());
}

#[test]
fn no_other_user_can_reach_the_state_or_the_socket() {
    let repo = Sandbox::with_files(FILES);
    repo.run_after("umask 000; mkdir .git/brainbox", &["index"]).exits(0);
    let daemon = Daemon::serving(&repo);
    let mut private = vec![repo.state_dir(), daemon.socket.parent().unwrap().into(), daemon.socket];
    private.extend(fs::read_dir(repo.state_dir()).unwrap().map(|entry| entry.unwrap().path()));
    for path in private {
        // A file of the engine's may come and go.
        assert_eq!(path.metadata().map_or(0, |found| found.mode() & 0o077), 0, "{path:?}");
    }
}

#[test]
fn the_daemon_keeps_none_of_its_starters_pipes() {
    let repo = Sandbox::with_files(FILES);
    // This returns only once nothing holds the pipe, which the daemon inherits as descriptor 7 too.
    repo.run_after("exec 7>&1", &["index"]).exits(0);
    assert!(repo.status()["pid"].is_u64());
}

#[test]
fn a_foreground_daemon_logs_to_stderr_and_leaves_when_idle() {
    let repo = Sandbox::with_files(FILES);
    assert!(repo.run(&["daemon", "--idle-exit", "0"]).exits(0).stderr.contains("it is idle"));
    Daemon::serving(&repo);
    repo.run(&["daemon"]).fails_with("already serves");
}

#[test]
fn a_terminated_daemon_saves_what_was_only_queued() {
    let repo = Sandbox::with_files(FILES);
    let daemon = Daemon::serving(&repo);
    repo.find_with("open the socket", &["--session", "s"]);
    daemon.signal(Signal::TERM);
    eventually("the daemon has left", || !daemon.is_alive());
    assert!(!daemon.socket.exists());
    assert!(json!(repo.events()).to_string().contains("open the socket"));
}

#[test]
fn a_newer_client_replaces_an_older_daemon_and_never_the_reverse() {
    let repo = Sandbox::with_files(FILES);
    let old_binary = repo.home.join("brainbox");
    // Copied by another process: a file that this one had open for writing could be busy in a parallel test's fork.
    assert!(repo.program("cp").arg(env!("CARGO_BIN_EXE_brainbox")).arg(&old_binary).status().unwrap().success());
    File::open(&old_binary).unwrap().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1)).unwrap();
    let run_old = |args: &[&str]| run_with_input(repo.program(&old_binary).args(args), "").exits(0);

    run_old(&["record", "prompt", "kept across versions", "--session", "s"]);
    let old_pid = run_old(&["status", "--json"]).json()["pid"].clone();
    assert_eq!(repo.status()["pid"], old_pid, "a look replaces nothing");
    let new = Daemon::serving(&repo);
    assert_ne!(old_pid, new.pid);
    assert!(run_old(&["export"]).stdout.contains("kept across versions"));
    assert_eq!(repo.status()["pid"], new.pid);
}

#[test]
fn a_client_that_speaks_nonsense_or_an_old_protocol_costs_only_itself() {
    let repo = Sandbox::with_files(FILES);
    let daemon = Daemon::serving(&repo);
    let exchange = |sent: &[u8]| {
        let mut stream = UnixStream::connect(&daemon.socket).unwrap();
        stream.write_all(sent).unwrap();
        let mut received = Vec::new();
        let _ = stream.read_to_end(&mut received);
        received
    };
    let hello = |protocol: u8| [6, 0, 0, 0, protocol, 0, 0, 0, 0, 0];
    let _silent = UnixStream::connect(&daemon.socket).unwrap();
    assert_eq!(exchange(b"GET / HTTP/1.1\r\n\r\n"), b"");
    let [_, _, _, _, 2, protocol, ..] = exchange(&hello(0))[..] else { panic!("no mismatch was reported") };
    let refusal = exchange(&[&hello(protocol)[..], &u32::MAX.to_le_bytes()].concat());
    assert!(String::from_utf8_lossy(&refusal).contains("over the limit"));
    assert_eq!(Daemon::serving(&repo).pid, daemon.pid);
}

#[cfg(target_os = "linux")]
#[test]
fn a_restart_reads_only_the_files_that_changed() {
    let repo = Sandbox::with_files(FILES);
    let text = format!("{:999}\n", "word").repeat(100);
    for file in 0..20 {
        repo.write(format!("{file}.txt"), &text);
    }
    let files_read = || {
        let bytes = count_in(format!("/proc/{}/io", Daemon::serving(&repo).pid), "rchar:").unwrap();
        bytes / text.len() as u64
    };
    // A file written in the same clock tick as it was read cannot be trusted to be unchanged.
    std::thread::sleep(Duration::from_millis(2100));
    assert!(files_read() >= 20);
    repo.stop();
    repo.write("7.txt", format!("{text}fresh"));
    assert!((1..5).contains(&files_read()));
    assert_eq!(repo.find("fresh").first(), "7.txt");
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_daemon_does_not_poll() {
    let repo = Sandbox::with_files(FILES);
    let daemon = Daemon::serving(&repo);
    let wake_ups = || -> u64 {
        let threads = fs::read_dir(format!("/proc/{}/task", daemon.pid)).unwrap();
        threads.filter_map(|thread| count_in(thread.ok()?.path().join("status"), "voluntary_ctxt_switches:")).sum()
    };
    eventually("a second passes in which no thread wakes", || {
        let before = wake_ups();
        std::thread::sleep(Duration::from_secs(1));
        before > 0 && wake_ups() == before
    });
    assert!(daemon.is_alive());
}
