//! A history, a file or a folder that cannot be read: answers say so, `doctor` has the remedy, and it is tried again.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::{Output, Sandbox, eventually, run_with_input};

#[track_caller]
fn assert_incomplete(repo: &Sandbox, note: &str, remedy: &str) {
    let answer = repo.find("quokka");
    assert!(answer["complete"] == false && answer["note"].as_str().unwrap().contains(note), "{answer:?}");
    let doctor = repo.run(&["doctor"]).stdout;
    assert!(doctor.contains(note) && doctor.contains(remedy), "{doctor}");
}

#[track_caller]
fn assert_recovers(repo: &Sandbox, files: usize) {
    eventually("the answer is complete", || repo.find("quokka")["complete"] == true);
    assert_eq!(repo.find("quokka").paths().len(), files);
    assert_eq!(repo.status()["warnings"], serde_json::json!([]));
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Runs a command, and so the daemon that it starts, without root's right to read everything.
fn run_unprivileged(repo: &Sandbox, args: &[&str]) -> Output {
    let mut command = repo.command(args);
    #[cfg(target_os = "linux")]
    if rustix::process::geteuid().is_root() {
        use std::os::unix::process::CommandExt;

        const OVERRIDE_AND_READ_SEARCH: [libc::c_ulong; 2] = [1, 2];
        // SAFETY: The call takes two numbers, and is safe between fork and exec.
        let give_up = |right: libc::c_ulong| match unsafe { libc::prctl(libc::PR_CAPBSET_DROP, right) } {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        };
        // SAFETY: As above.
        unsafe { command.pre_exec(move || OVERRIDE_AND_READ_SEARCH.into_iter().try_for_each(give_up)) };
    }
    run_with_input(&mut command, "")
}

/// Locks a file through a name outside the workspace, so that unlocking it sends no event.
fn lock_unseen(repo: &Sandbox, path: &str) -> impl Fn() + use<> {
    let other_name = repo.home.join("other-name");
    fs::hard_link(repo.path(path), &other_name).unwrap();
    set_mode(&other_name, 0o000);
    move || set_mode(&other_name, 0o644)
}

#[test]
fn an_owner_that_git_refuses() {
    let repo = Sandbox::with_files("--- .gitignore\n*.log\n--- a.txt\nquokka\n--- b.log\nquokka");
    repo.git(&["add", "-f", "b.log"]);
    repo.commit("Start");
    let mut first = repo.command(&["index"]);
    first.envs([("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), ("GIT_CONFIG_NOSYSTEM", "1")]);
    assert!(run_with_input(&mut first, "").exits(0).stderr.contains("dubious ownership"));
    let root = repo.root.to_str().unwrap();
    let note = "cannot read the list of tracked files or the git history: detected dubious ownership";
    assert_incomplete(&repo, note, &format!("git config --global --add safe.directory {root}"));
    assert_eq!(repo.find("quokka").paths(), ["a.txt"]);
    assert_eq!(repo.run(&["uses", "--json", "quokka"]).json()["complete"], false);

    repo.git(&["config", "--global", "--add", "safe.directory", root]);
    assert_recovers(&repo, 2);
    assert_eq!(repo.status()["commits"], 1);
}

#[test]
fn a_lost_commit_is_no_empty_history() {
    let repo = Sandbox::with_files("--- a.txt\nquokka");
    repo.run(&["index"]).exits(0);
    assert_eq!(repo.find("quokka")["complete"], true);
    repo.stop();
    repo.commit("Start");
    let id = repo.git(&["rev-parse", "HEAD"]);
    let object = repo.path(format!(".git/objects/{}/{}", &id[..2], id[2..].trim()));
    fs::rename(&object, repo.home.join("object")).unwrap();
    repo.run(&["index"]).exits(0);
    assert_incomplete(&repo, "cannot read the git history: bad object HEAD", "git fsck");
    assert_eq!(repo.find_with("quokka", &["--no-memory"])["complete"], true);

    fs::rename(repo.home.join("object"), &object).unwrap();
    assert_recovers(&repo, 1);
    assert_eq!(repo.status()["commits"], 1);
}

#[test]
fn a_file_that_is_locked_for_a_while() {
    let repo = Sandbox::with_files("--- a.txt\nquokka\n--- src/b.txt\nquokka");
    let unlock = lock_unseen(&repo, "src/b.txt");
    for _ in ["the first start", "a start from the saved index"] {
        repo.stop();
        run_unprivileged(&repo, &["index"]).exits(0);
        assert_incomplete(&repo, "cannot read src/b.txt: Permission denied", ".brainboxignore");
    }
    let grepped = run_unprivileged(&repo, &["grep", "-l", "quokka"]).fails_with("src/b.txt");
    assert_eq!((grepped.lines(), grepped.stderr.lines().count()), (vec!["a.txt"], 1));

    unlock();
    assert_recovers(&repo, 2);
    repo.stop();
    assert!(repo.events().iter().all(|event| event["kind"] != "write"));
}

#[test]
fn an_ignore_file_that_is_locked_for_a_while() {
    let repo = Sandbox::with_files("--- .gitignore\n*.log\n--- a.txt\nquokka\n--- b.log\nquokka");
    let unlock = lock_unseen(&repo, ".gitignore");
    run_unprivileged(&repo, &["index"]).exits(0);
    assert_incomplete(&repo, "cannot read .gitignore", "right to read");
    unlock();
    assert_recovers(&repo, 1);
}

#[test]
fn folders_that_cannot_be_listed_or_entered() {
    let repo = Sandbox::with_files("--- src/a.txt\nquokka\n--- data/b.txt\nquokka\n--- keys/c.txt\nquokka");
    set_mode(repo.path("data"), 0o000);
    set_mode(repo.path("keys"), 0o444);
    run_unprivileged(&repo, &["index"]).exits(0);
    assert_incomplete(&repo, "cannot read data and 1 other path: Permission denied", ".brainboxignore");
    assert_eq!(repo.run(&["grep", "-l", "quokka"]).fails_with("cannot read data").lines(), ["src/a.txt"]);
    repo.run(&["grep", "quokka", "src"]).exits(0);

    repo.write(".brainboxignore", "data\n");
    set_mode(repo.path("keys"), 0o755);
    assert_recovers(&repo, 2);
    set_mode(repo.path("data"), 0o755);
}

#[test]
fn a_list_of_tracked_files_that_never_ends() {
    let repo = Sandbox::with_files("--- a.txt\nquokka");
    let entry = format!("100644 0 0\t{}", "a".repeat(4000));
    let real = run_with_input(repo.program("sh").args(["-c", "command -v git"]), "").exits(0).stdout;
    let script = format!("#!/bin/sh\ncase $* in *ls-files*) exec yes '{entry}';; esac\nexec {} \"$@\"\n", real.trim());
    repo.write(repo.home.join("bin/git"), script);
    set_mode(repo.home.join("bin/git"), 0o755);
    repo.run_after(r#"PATH="$HOME/bin:$PATH""#, &["index"]).exits(0);
    assert_incomplete(&repo, "git's list is longer than 256 MiB", "fewer files");
    assert_eq!(repo.find("quokka").paths(), ["a.txt"]);
}
