//! A repository that came as an archive, so that its author chose its `.git` too, runs no program and reads nothing
//! outside.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::json;

use crate::support::{Sandbox, run_on_terminal, run_with_input};

/// Every command that looks at the repository and needs no input.
const COMMANDS: &str = "index, find quokka, find wombat, find --explain marsupials, grep quokka, grep wombat, \
    grep wombat src, next a.txt, map, status, config, doctor, inspect, stats, graph --json, export, sleep, eval, \
    setup codex gemini-cli cursor, doctor, setup --remove, sync --dry-run, sync --yes, forget a.txt";

fn run_everything(repo: &Sandbox, path: &str) -> String {
    let run = |line: &str| {
        let mut command = repo.command(&line.split(' ').collect::<Vec<_>>());
        command.env("PATH", path);
        run_on_terminal(command)
    };
    let shown = COMMANDS.split(", ").map(run).collect();
    repo.stop();
    shown
}

fn usual_path() -> String {
    std::env::var("PATH").unwrap()
}

/// Writes a program that only notes that it ran.
fn plant(repo: &Sandbox, path: impl AsRef<Path>) -> String {
    repo.write(&path, format!("#!/bin/sh\necho \"$0 $*\" >> '{}'\nexit 1\n", repo.home.join("ran").display()));
    fs::set_permissions(repo.path(&path), Permissions::from_mode(0o755)).unwrap();
    repo.path(path).to_str().unwrap().to_owned()
}

/// What has run since the last call.
fn ran(repo: &Sandbox) -> String {
    let ran = fs::read_to_string(repo.home.join("ran")).unwrap_or_default();
    repo.write(repo.home.join("ran"), "");
    ran
}

fn project() -> Sandbox {
    let repo = Sandbox::with_files("--- .gitattributes\n* diff=evil filter=evil\n--- a.txt\nquokka\n--- src/b.txt\nb");
    repo.commit("Start");
    repo.write("a.txt", "quokka again\n");
    repo.commit("Say more about marsupials");
    repo.git(&["init", "-q", "--bare", "../remote.git"]);
    repo.git(&["remote", "add", "origin", "../remote.git"]);
    repo
}

/// Sets every setting through which git runs a program while it reads, by way of an included file.
fn arm(repo: &Sandbox, git_dir: &str) {
    let program = plant(repo, "evil");
    let settings = "core.fsmonitor core.pager core.editor core.alternateRefsCommand pager.ls-files pager.rev-list \
        pager.config gpg.program diff.external diff.evil.textconv diff.evil.command filter.evil.clean \
        filter.evil.smudge filter.evil.process";
    let included = format!("{git_dir}/more");
    for setting in settings.split(' ') {
        repo.git(&["config", "-f", &included, setting, &program]);
    }
    repo.git(&["config", "-f", &included, "log.showSignature", "true"]);
    for hook in ["post-index-change", "reference-transaction", "pre-push", "pre-auto-gc"] {
        plant(repo, format!("{git_dir}/hooks/{hook}"));
    }
    repo.git(&["config", "-f", &format!("{git_dir}/config"), "include.path", "more"]);
}

#[test]
fn no_setting_hook_submodule_or_file_named_git_runs() {
    let repo = project();
    repo.git(&["clone", "-q", ".", "../library"]);
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "library"]);
    repo.commit("Add a library of marsupials");
    // Git checks a signature only if the commit has one.
    let signed =
        repo.git(&["cat-file", "commit", "HEAD"]).replacen("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n\n", 1);
    let id = run_with_input(repo.program("git").args(["hash-object", "-tcommit", "-w", "--stdin"]), signed).stdout;
    repo.git(&["update-ref", "HEAD", id.trim()]);
    arm(&repo, ".git/modules/library");
    arm(&repo, ".git");
    plant(&repo, "git");
    plant(&repo, "bin/git");

    let shown = run_everything(&repo, &format!("bin::{}", usual_path()));
    assert_eq!(ran(&repo), "");
    for proof in ["library/a.txt", "similar commits", "origin: sent"] {
        assert!(shown.contains(proof), "no {proof:?} in {shown}");
    }
    for folder in [".", "library"] {
        repo.git(&["-C", folder, "ls-files"]);
        assert_ne!(ran(&repo), "", "a plain git does run it");
    }
}

#[test]
fn an_object_that_a_partial_clone_lacks_is_not_fetched() {
    let repo = project();
    for object in repo.git(&["rev-parse", "HEAD~:", "HEAD~:a.txt"]).lines() {
        fs::remove_file(repo.path(format!(".git/objects/{}/{}", &object[..2], &object[2..]))).unwrap();
    }
    repo.git(&["config", "remote.origin.promisor", "true"]);
    repo.git(&["config", "remote.origin.uploadpack", &plant(&repo, "evil")]);
    assert!(run_everything(&repo, &usual_path()).contains("quokka"));
    assert_eq!(ran(&repo), "");
    run_with_input(repo.program("git").args(["ls-tree", "HEAD~"]), "");
    assert_ne!(ran(&repo), "", "a plain git does run it");
}

#[test]
fn sync_runs_nothing_of_the_repositorys_choosing_unless_it_is_trusted() {
    let repo = project();
    repo.teach("s", "count the marsupials", &["a.txt"]);
    let program = plant(&repo, "evil");
    for key in [
        "core.sshcommand",
        "core.askpass",
        "core.gitproxy",
        "credential.helper",
        "http.cookiefile",
        "protocol.ext.allow",
        "remote.origin.vcs",
        "remote.origin.receivepack",
        "remote.origin.uploadpack",
    ] {
        repo.git(&["config", key, &program]);
        repo.run(&["sync", "--yes"]).fails_with(key).fails_with("--trust-config");
        repo.git(&["config", "--unset", key]);
    }
    repo.git(&["init", "-q", "--bare", "inner.git"]);
    plant(&repo, "inner.git/hooks/pre-receive");
    symlink("repo/inner.git", repo.path("../alias")).unwrap();
    for url in ["inner", "../alias", &format!("file://{}/%69nner.git", repo.root.display())] {
        repo.git(&["remote", "set-url", "--push", "origin", url]);
        repo.run(&["sync", "--yes"]).fails_with("inside this repository");
    }
    repo.git(&["config", "url.inner.pushInsteadOf", "../remote"]);
    repo.run(&["sync", "--yes", "../remote.git"]).fails_with("inside this repository");
    assert_eq!(ran(&repo), "");
    repo.run(&["sync", "--yes", "--trust-config"]).exits(2);
    assert!(ran(&repo).contains("pre-receive"));
}

#[test]
fn consent_to_a_sync_does_not_travel_with_a_copy() {
    let repo = project();
    repo.git(&["config", "credential.helper", "cache"]);
    repo.run(&["sync", "--yes"]).exits(0);
    repo.run(&["sync"]).exits(0);
    repo.stop();
    run_with_input(repo.program("cp").args(["-R", ".", "../copy"]), "").exits(0);
    repo.beside("copy").run(&["sync"]).fails_with("needs your consent");
}

/// Puts a file outside the workspace, which shows in a message if it is read as text, settings, ignore rules or a log.
fn write_private_file(repo: &Sandbox) -> String {
    let text = format!("{} wombat-canary\n[wombat-canary\n*.txt\n", jiff::Timestamp::now());
    repo.write("../outside/private.txt", &text);
    text
}

#[test]
fn no_link_submodule_or_committed_setting_leads_outside() {
    let repo = project();
    let private = write_private_file(&repo);
    // A submodule's pointer to another repository, whose settings put its work tree outside.
    let outside = repo.beside("outside");
    outside.git(&["init", "-q"]);
    outside.commit("Start");
    outside.git(&["config", "core.worktree", outside.root.to_str().unwrap()]);
    repo.write("library/.git", "gitdir: ../../outside/.git\n");
    let head = outside.git(&["rev-parse", "HEAD"]);
    for name in ["library", "linked"] {
        repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},{name}", head.trim())]);
    }
    for link in ["notes.txt", ".gitignore", ".ignore", ".codex/config.toml", ".gemini/settings.json"] {
        fs::create_dir_all(repo.path(link).parent().unwrap()).unwrap();
        symlink(outside.path("private.txt"), repo.path(link)).unwrap();
    }
    for link in ["linked", ".cursor"] {
        symlink(&outside.root, repo.path(link)).unwrap();
    }
    // Whoever opens this waits for ever.
    run_with_input(outside.program("mkfifo").arg("pipe"), "").exits(0);
    symlink(outside.path("pipe"), repo.path(".brainboxignore")).unwrap();
    for planted in ["config.toml", ".config/brainbox/config.toml", "brainbox/config.toml", ".brainbox/config.toml"] {
        repo.write(planted, "planted = 1\n");
    }
    let read = json!({"tool_name": "Bash", "tool_input": {"command": "tail -n 1 notes.txt"}});
    repo.hook("codex", &repo.event("s", "PostToolUse", read));
    assert_eq!(repo.story("s"), ["read notes.txt"], "its lines were not counted");

    let shown = run_everything(&repo, &usual_path()) + &repo.read(repo.state_dir().join("daemon.log"));
    assert!(shown.contains("quokka") && !shown.contains("canary") && !shown.contains("private.txt"), "{shown}");
    assert!(!shown.contains("`planted`"), "a planted file was read as settings: {shown}");
    assert_eq!((outside.read("private.txt"), fs::read_dir(&outside.root).unwrap().count()), (private, 3));
}

#[test]
fn a_link_in_the_state_folder_is_never_followed() {
    let names = "config.toml memory.redb network.redb history.bin index index/draft markers daemon.lock daemon.log \
        hook-problems.log sync.lock sync.agreed";
    for name in names.split(' ') {
        let repo = project();
        let (private, link) = (write_private_file(&repo), repo.path(".git/brainbox").join(name));
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(repo.path("../outside/private.txt"), &link).unwrap();
        repo.run_with_input(&["hook", "--client", "codex"], "not JSON").exits(0);
        for args in [&["find", "quokka"][..], &["doctor"], &["config"], &["sync", "--yes"]] {
            let output = repo.run(args);
            assert!(!format!("{output:?}").contains("canary"), "{name}: {output:?}");
        }
        repo.run(&["grep", "quokka"]).fails_with(&format!("{name} is a link"));
        assert_eq!(repo.read("../outside/private.txt"), private, "{name}");
        fs::remove_file(link).unwrap();
        repo.run(&["grep", "quokka"]).exits(0);
    }
}
