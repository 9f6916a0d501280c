//! The habits of macOS and Windows, as a debug build imitates them on Linux.

use std::fs;
use std::process::{Child, Command};

use serde_json::json;

use crate::setup::{json_in, run};
use crate::support::mounts::with_own_mounts;
use crate::support::{Daemon, Sandbox, eventually, run_with_input};

fn project(platform: &str) -> Sandbox {
    let repo =
        Sandbox::with_files("--- src/tax.py\ndef rate(): ...\n--- src/cart.py\ndef total(): ...").imitating(platform);
    repo.commit("Start");
    repo.run(&["index"]).exits(0);
    repo
}

fn holders(repo: &Sandbox, word: &str) -> Vec<String> {
    repo.run(&["grep", "-l", "--sort", "path", word]).stdout.lines().map(str::to_owned).collect()
}

fn watcher(repo: &Sandbox) -> String {
    repo.status()["watcher"].as_str().unwrap().to_owned()
}

#[test]
fn where_events_keep_no_order_a_save_after_git_status_teaches_and_a_stash_does_not() {
    let repo = project("macos");
    let writes = || repo.events().iter().filter(|event| event["kind"] == "write").count();
    repo.git(&["status"]);
    // The times of files go in ticks, which are coarser here than on macOS.
    std::thread::sleep(std::time::Duration::from_millis(20));
    repo.write("src/tax.py", "def rate(): return 7\n");
    assert_eq!(writes(), 1);

    for step in [&["stash"][..], &["stash", "pop"]] {
        repo.git(step);
        assert_eq!(writes(), 1, "after {step:?}");
    }
}

#[test]
fn an_edit_that_a_client_reports_is_seen_before_its_event_comes() {
    let repo = project("macos,delay=600000");
    repo.write("src/tax.py", "def quokka(): ...\n");
    repo.write("src/cart.py", "def quokka(): ...\n");
    repo.record(&[json!({"kind": "edit", "path": "src/tax.py"})]);
    assert_eq!(holders(&repo, "quokka"), ["src/tax.py"]);
}

#[test]
fn when_the_marker_is_too_late_the_tree_is_scanned() {
    let repo = project("windows,delay=2000");
    repo.write("src/tax.py", "def quokka(): ...\n");
    assert_eq!(holders(&repo, "quokka"), ["src/tax.py"]);
    assert!(watcher(&repo).contains("the file system sent no event in time"));
}

#[test]
fn past_the_budget_of_watches_answers_stay_right_and_status_says_so() {
    // This imitation takes a watch for the root alone. A linked work tree needs two more, in its git folder.
    let repo = project("macos,watches=1");
    let linked = repo.work_tree("other");
    for tree in [&repo, &linked] {
        tree.run(&["index"]).exits(0);
        tree.write("src/new.py", "def quokka(): ...\n");
        assert_eq!(holders(tree, "quokka"), ["src/new.py"]);
    }
    assert!(watcher(&repo).starts_with("watching"), "{}", watcher(&repo));
    assert!(watcher(&linked).contains("the system's watch limit is reached"), "{}", watcher(&linked));
}

#[test]
fn the_daemon_raises_its_limit_on_open_files() {
    let repo = Sandbox::with_files("--- a.txt\nhello");
    repo.run_after("ulimit -Sn 256; ulimit -Hn 900", &["index"]).exits(0);
    let limits = format!("/proc/{}/limits", Daemon::serving(&repo).pid);
    assert_eq!(crate::support::count_in(limits, "Max open files"), Some(900));
}

#[test]
fn on_windows_the_shell_of_every_agent_but_claude_code_is_powershell() {
    let repo = project("windows");
    for client in ["codex", "claude-code"] {
        let call =
            json!({"tool_name": "Bash", "tool_input": {"command": r"gc src\tax.py -Head 1"}, "tool_response": ""});
        repo.hook(client, &repo.event(client, "PostToolUse", call));
    }
    assert_eq!(repo.story("codex"), ["read src/tax.py:1-1"]);
    assert_eq!(repo.story("claude-code"), [] as [&str; 0]);
}

#[test]
fn hooks_that_were_set_up_on_windows_suit_the_whole_team() {
    let linux = Sandbox::new();
    let windows = linux.beside("repo").imitating("windows");
    let command = || json_in(&linux, ".gemini/settings.json")["hooks"]["AfterTool"][0]["hooks"][0]["command"].take();
    run(&linux, &["setup", "--shared", "gemini-cli"]).exits(0);
    assert!(run(&windows, &["doctor"]).exits(2).stdout.contains("PowerShell cannot run them"));

    for machine in [&windows, &linux] {
        run(machine, &["setup", "--shared", "gemini-cli"]).exits(0);
        assert_eq!(command(), "brainbox hook --client gemini-cli; exit 0");
        run(machine, &["doctor"]).exits(0);
    }
}

#[test]
#[ignore = "needs PowerShell"]
fn powershell_runs_the_hook_from_any_path_and_forgives_a_missing_one() {
    let repo = project("windows");
    let binary = repo.home.join("Jo O'Neil $x/brainbox");
    fs::create_dir(binary.parent().unwrap()).unwrap();
    run_with_input(Command::new("cp").arg(env!("CARGO_BIN_EXE_brainbox")).arg(&binary), "").exits(0);
    for outcome in ["added", "unchanged"] {
        let setup = run_with_input(repo.program(&binary).args(["setup", "codex"]), "").exits(0);
        assert!(setup.lines()[0].ends_with(outcome), "{setup:?}");
    }
    let command = json_in(&repo, ".codex/hooks.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].take();
    let prompt = || {
        let mut shell = repo.program("pwsh");
        shell.args(["-NoProfile", "-Command", command.as_str().unwrap()]).env("BRAINBOX_HOOK_TIMEOUT_MS", "30000");
        let event = repo.event("s", "UserPromptSubmit", json!({"prompt": "round the caf\u{e9} levy"}));
        run_with_input(shell.env("POWERSHELL_TELEMETRY_OPTOUT", "1"), event.to_string()).exits(0)
    };
    prompt();
    assert_eq!(repo.story("s"), ["prompt round the caf\u{e9} levy"]);
    repo.stop();
    fs::remove_file(&binary).unwrap();
    assert_eq!(prompt().stdout, "");
}

/// The root of a sandbox, on a file system that ignores case and Unicode form.
struct FoldingMount<'a>(&'a Sandbox, Child);

impl<'a> FoldingMount<'a> {
    fn at(folder: &'a Sandbox) -> Self {
        let store = folder.home.join("store");
        fs::create_dir_all(store.join("src")).unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/support/folding_fs.py");
        let server = Command::new("/usr/bin/python3").arg(script).arg(store).arg(&folder.root).spawn().unwrap();
        let mount = Self(folder, server);
        eventually("the file system is mounted", || folder.path("SRC").exists());
        mount
    }
}

impl Drop for FoldingMount<'_> {
    fn drop(&mut self) {
        let _ = self.0.command(&["stop"]).output();
        let _ = Command::new("umount").arg("--lazy").arg(&self.0.root).output();
        let _ = self.1.kill();
        let _ = self.1.wait();
    }
}

#[test]
#[ignore = "needs user namespaces and FUSE"]
fn a_file_is_listed_once_where_names_fold() {
    with_own_mounts("platforms::a_file_is_listed_once_where_names_fold", || {
        let (composed, decomposed) = ("src/caf\u{e9}.md", "src/cafe\u{301}.md");
        for (platform, cafe) in [("linux", decomposed), ("macos", composed)] {
            let folder = Sandbox::without_git().imitating(platform);
            let _mount = FoldingMount::at(&folder);
            folder.write("src/Util.js", "quokka");
            folder.write(decomposed, "quokka");
            folder.run(&["index"]).exits(0);

            fs::rename(folder.path("src/Util.js"), folder.path("src/util.js")).unwrap();
            folder.write(composed, "quokka, written under its other form");
            assert_eq!(holders(&folder, "quokka"), [cafe, "src/util.js"], "{platform}");

            folder.write("src/UTIL.JS", "wombat");
            assert_eq!(holders(&folder, "wombat"), ["src/util.js"], "{platform}");

            folder.write("src/draft", "numbat");
            fs::rename(folder.path("src/draft"), folder.path("src/UTIL.js")).unwrap();
            assert_eq!(holders(&folder, "."), ["src/UTIL.js", cafe], "{platform}");

            fs::rename(folder.path("src"), folder.path("Src")).unwrap();
            assert_eq!(holders(&folder, "numbat"), ["Src/UTIL.js"], "{platform}");
            assert!(watcher(&folder).ends_with("(last full scan: start-up)"), "{}", watcher(&folder));
            folder.stop();
            assert_eq!(holders(&folder, ".").len(), 2, "{platform}");
        }
    });
}
