//! What brainbox is for, with nothing but its binary. These tests run on every system, under wine, and on each way of
//! installing it. `tests/cli` has the details, and needs git and a POSIX system.

mod project;
mod servers;

use std::fs;

use project::{Project, fixture, output_of};
use serde_json::json;

#[test]
fn it_indexes_finds_and_greps() {
    for project in [Project::new(), Project::without_git()] {
        project.run(&["index"]);
        assert_eq!(project.find("where is the socket opened")[1], "src/net/socket.py");
        assert_eq!(project.run(&["grep", "fn rate"]), "src/tax.rs:1:fn rate() {}\n");
        let folder = std::path::Path::new("src").join("net");
        assert_eq!(project.run(&["grep", "-l", "dial", folder.to_str().unwrap()]), "src/net/socket.py\n");
        let from_below =
            output_of(project.command(&["find", "-l", "-n1", "total"]).current_dir(project.path("src/net")), "");
        assert_eq!(from_below, "../cart.rs\n");
    }
}

#[test]
fn an_edit_is_seen_at_once_and_with_no_new_scan() {
    for project in [Project::new(), Project::without_git()] {
        project.run(&["index"]);
        for round in 0..12 {
            let (name, word) = (["src/tax.rs", "top.rs", "new/deep/a.rs"][round % 3], format!("quokka{round}x"));
            project.write(name, format!("fn {word}() {{}}\n"));
            assert_eq!(project.run(&["grep", "-l", &word]), format!("{name}\n"));
        }
        fs::remove_file(project.path("top.rs")).unwrap();
        // In two steps, since wine renames nothing by case alone.
        fs::rename(project.path("src/tax.rs"), project.path("src/away")).unwrap();
        fs::rename(project.path("src/away"), project.path("src/Tax.rs")).unwrap();
        assert_eq!(project.run(&["grep", "-l", "--sort", "path", "quokka"]), "new/deep/a.rs\nsrc/Tax.rs\n");
        let watcher = project.json(&["status", "--json"])["watcher"].take();
        assert!(watcher.as_str().unwrap().contains("(last full scan: start-up)"), "{watcher}");
    }
}

#[test]
fn a_lesson_survives_a_restart_and_a_kill_until_it_is_forgotten() {
    let project = Project::new();
    project.run(&["feedback", "good", project.path("src/cart.rs").to_str().unwrap(), "--query", "shopping basket"]);
    project.run(&["stop"]);
    assert_eq!(project.find("shopping basket"), ["wormhole", "src/cart.rs"]);
    project.kill_daemon();
    assert_eq!(project.find("shopping basket"), ["wormhole", "src/cart.rs"]);

    // This replaces both stores while the daemon has them open.
    project.run(&["sleep"]);
    project.run(&["forget", "--all"]);
    assert_ne!(project.find("shopping basket")[0], "wormhole");
    project.run(&["stop"]);
    let files = fs::read_dir(project.state_dir()).unwrap().map(|entry| entry.unwrap().path());
    let left: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|end| end == "draft" || end == "discarded")).collect();
    assert_eq!(left, [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_crowd_starts_one_daemon() {
    let project = Project::new();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| project.run(&["record", "read", "src/tax.rs"]));
        }
    });
    assert_eq!(project.events().len(), 8);
    let log = fs::read_to_string(project.state_dir().join("daemon.log")).unwrap();
    assert_eq!(log.matches("serves as process").count(), 1, "{log}");
}

#[test]
fn a_large_tree_is_saved_rewritten_and_listed_whole() {
    let project = Project::new();
    let name = |number: usize| format!("many/{}/{number}-{}.txt", number % 7, "long".repeat(25));
    for round in 0..2 {
        let words = |number| (0..60).map(|word| format!("wombat r{round}n{number}w{word}\n")).collect::<String>();
        (0..900).for_each(|number| project.write(&name(number), words(number)));
        project.run(&["index"]);
        assert_eq!(project.run(&["grep", "-l", "wombat"]).lines().count(), 900);
    }
    project.run(&["stop"]);
    assert_eq!(project.run(&["grep", "-l", "r1n899w3"]), name(899) + "\n");
    assert_eq!(project.json(&["status", "--json"])["warnings"], json!([]));
    let log = fs::read_to_string(project.state_dir().join("daemon.log")).unwrap();
    assert!(!log.contains("cannot"), "{log}");
}

#[test]
fn a_store_and_an_export_from_linux_open_here() {
    let (copied, imported) = (Project::new(), Project::new());
    copied.write(".git/brainbox/memory.redb", fs::read(fixture("memory.redb")).unwrap());
    imported.run(&["import", std::path::absolute(fixture("export.jsonl")).unwrap().to_str().unwrap()]);
    let written = fs::read_to_string(fixture("export.jsonl")).unwrap();
    for project in [copied, imported] {
        assert_eq!(project.events().len(), written.lines().count() - 1);
        assert_eq!(project.find("add up the basket"), ["wormhole", "src/cart.rs"]);
    }
}

#[test]
fn an_imported_path_is_kept_and_never_leads_out_of_the_workspace() {
    let (teacher, project) = (Project::new(), Project::new());
    teacher.run(&["feedback", "good", "src/cart.rs", "--query", "shopping basket"]);
    let outside = project.home().join("private.rs");
    fs::write(&outside, "fn total() { hunter }\n").unwrap();
    let with_drive = format!("C:{}", outside.to_str().unwrap().replace('/', "\\").trim_start_matches("C:"));
    for path in [r"..\home\private.rs", &with_drive, &with_drive.replace('\\', "/")] {
        let events = teacher.run(&["export"]).replace("\"src/cart.rs\"", &json!(path).to_string());
        project.run(&["stop"]);
        let _ = fs::remove_dir_all(project.state_dir());
        output_of(&mut project.command(&["import", "-"]), &events);
        assert_eq!(project.events()[0]["path"], path);
        let shown = project.run(&["find", "--code", "shopping basket"]) + &project.run(&["next"]);
        assert!(!shown.contains("private") && !shown.contains("hunter"), "{shown}");
    }
}

#[test]
fn setup_writes_settings_that_doctor_accepts() {
    let project = Project::new();
    project.run(&["setup", "claude-code", "gemini-cli", "cursor"]);
    assert!(
        project.run(&["setup", "claude-code", "gemini-cli", "cursor"]).lines().all(|line| line.ends_with("unchanged"))
    );
    let report = project.command(&["doctor"]).output().unwrap();
    assert!(report.status.success(), "{report:?}");
    project.run(&["setup", "--remove"]);
    assert!(!project.path(".cursor").exists());
}
