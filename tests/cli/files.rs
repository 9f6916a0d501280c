//! Which files are searched, and that every answer reflects every write before it.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::{Answer, Sandbox, eventually, run_with_input};

/// A `find` by content alone, on a finished index.
#[track_caller]
fn find(repo: &Sandbox, query: &str) -> Answer {
    // On a busy machine, indexing can take longer than a query waits.
    let ask = || repo.find_with(query, &["--no-memory", "--no-learn", "-n", "50"]);
    Some(ask()).filter(|answer| answer["complete"] == true).unwrap_or_else(|| {
        repo.run(&["index"]).exits(0);
        ask()
    })
}

/// The sorted lines of a `grep`.
#[track_caller]
fn grep(repo: &Sandbox, args: &[&str]) -> Vec<String> {
    let output = repo.run(&[&["grep", "--no-learn"], args].concat());
    assert!(matches!(output.code, 0 | 1), "{output:#?}");
    let mut lines: Vec<String> = output.lines().into_iter().map(String::from).collect();
    lines.sort();
    lines
}

/// Checks that both commands find `word` in these files and no others.
#[track_caller]
fn assert_found_in(repo: &Sandbox, word: &str, files: &[&str]) {
    let answer = find(repo, word);
    let mut found = answer.paths();
    found.sort_unstable();
    assert_eq!(found, files, "find {word}");
    assert_eq!(grep(repo, &["-l", word]), files, "grep {word}");
}

#[track_caller]
fn assert_watcher_says(repo: &Sandbox, words: &str) {
    let status = repo.run(&["status"]).exits(0).stdout;
    assert!(status.contains(words), "no {words:?} in {status}");
}

fn indexed(repo: Sandbox) -> Sandbox {
    repo.run(&["index"]).exits(0);
    repo
}

#[test]
fn a_write_is_found_at_once_thirty_times_over() {
    let repo = indexed(Sandbox::with_files("--- notes.txt\nnothing yet"));
    for round in 10..40 {
        // The same size each time, so that nothing rests on the size.
        let word = format!("quokka{round}");
        repo.write("notes.txt", format!("{word}\n"));
        if round % 2 == 0 {
            assert_eq!(grep(&repo, &[&word]), [format!("notes.txt:1:{word}")]);
        }
        assert_eq!(find(&repo, &word).paths(), ["notes.txt"]);
    }
    assert!(grep(&repo, &["quokka38"]).is_empty());
}

#[test]
fn new_folders_moves_and_saves_by_rename_leave_no_ghosts() {
    let repo = indexed(Sandbox::with_files("--- README\nhello"));
    repo.write("a/b/c/deep.txt", "quokka\n");
    assert_found_in(&repo, "quokka", &["a/b/c/deep.txt"]);

    fs::rename(repo.path("a"), repo.path("moved")).unwrap();
    assert_found_in(&repo, "quokka", &["moved/b/c/deep.txt"]);

    repo.write("moved/b/c/.deep.txt.tmp", "wombat\n");
    fs::rename(repo.path("moved/b/c/.deep.txt.tmp"), repo.path("moved/b/c/deep.txt")).unwrap();
    assert_found_in(&repo, "wombat", &["moved/b/c/deep.txt"]);
    assert_found_in(&repo, "quokka", &[]);

    fs::rename(repo.path("moved"), repo.home.join("outside")).unwrap();
    repo.write(repo.home.join("outside/b/late.txt"), "wombat\n");
    assert_found_in(&repo, "wombat", &[]);
    assert_eq!(repo.status()["files"], 1);
    assert_watcher_says(&repo, "last full scan: start-up");
}

#[test]
fn a_branch_switch_is_followed_and_teaches_nothing() {
    const FILES: usize = 2000;
    let repo = Sandbox::new();
    let commit_with = |word: &str| {
        (0..FILES).for_each(|n| repo.write(format!("part{}/file{n}.txt", n % 20), word));
        repo.write(format!("only/{word}.txt"), format!("numbat {word}\n"));
        repo.commit("Fill the parts");
    };
    commit_with("quokka");
    repo.git(&["switch", "-qc", "other"]);
    fs::remove_dir_all(repo.path("only")).unwrap();
    commit_with("wombat");
    repo.write("part0/file0.txt", "bilby");
    repo.commit("Change one file");
    let repo = indexed(repo);

    // One file is no burst, so only the knowledge that git wrote it keeps it from counting as an edit.
    repo.git(&["switch", "-q", "--detach", "HEAD~"]);
    assert_found_in(&repo, "bilby", &[]);
    repo.git(&["switch", "-q", "main"]);
    assert_eq!(grep(&repo, &["-l", "quokka"]).len(), FILES + 1);
    assert_found_in(&repo, "numbat", &["only/quokka.txt"]);
    assert_found_in(&repo, "wombat", &[]);
    repo.stop();
    assert_eq!(repo.events(), [] as [serde_json::Value; 0]);

    let repo = indexed(repo);
    repo.write("only/quokka.txt", "edited by hand\n");
    let is_the_edit = |event: &serde_json::Value| event["path"] == "only/quokka.txt";
    eventually("a person's edit is learned", || repo.events().iter().any(is_the_edit));
}

#[test]
fn a_lock_that_git_left_behind_does_not_stop_saves_from_teaching() {
    for is_there_at_start in [true, false] {
        let repo = Sandbox::with_files("--- notes.txt\nnothing yet");
        if is_there_at_start {
            fs::File::create(repo.path(".git/index.lock")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        let repo = indexed(repo);
        fs::File::options().append(true).create(true).open(repo.path(".git/index.lock")).unwrap();
        let mut saves = 0;
        eventually("a save is learned", || {
            saves += 1;
            repo.write("notes.txt", format!("draft {saves}\n"));
            std::thread::sleep(std::time::Duration::from_millis(200));
            !repo.events().is_empty()
        });
    }
}

#[test]
fn the_file_set_follows_the_ignore_rules() {
    let repo = indexed(Sandbox::with_files("--- out/a.txt\nquokka\n--- b.log\nquokka\n--- .config/c.txt\nquokka"));
    assert_found_in(&repo, "quokka", &[".config/c.txt", "b.log", "out/a.txt"]);

    repo.write(".gitignore", "\u{feff}out/\r\n\r\n*.log\r\n");
    assert_found_in(&repo, "quokka", &[".config/c.txt"]);
    ["b.log", "out/a.txt", "out/new.txt"].iter().for_each(|path| repo.write(path, "wombat\n"));
    assert_found_in(&repo, "wombat", &[]);
    assert_eq!(grep(&repo, &["-H", "wombat", "b.log"]), ["b.log:1:wombat"]);

    repo.git(&["add", "-f", "out/a.txt"]);
    assert_found_in(&repo, "wombat", &["out/a.txt"]);
    repo.write(".brainboxignore", "a.txt\n");
    fs::remove_file(repo.path(".gitignore")).unwrap();
    assert_found_in(&repo, "wombat", &["b.log", "out/new.txt"]);
    repo.write(repo.home.join(".config/git/ignore"), "*.log\n");
    assert_found_in(&repo, "wombat", &["out/new.txt"]);
}

#[test]
fn tracked_files_aside_it_all_works_without_git_installed() {
    let repo = Sandbox::with_files("--- .gitignore\n*.log\n--- a.txt\nquokka\n--- b.log\nquokka");
    repo.commit("Start");
    run_with_input(repo.command(&["index"]).env("PATH", &repo.home), "").exits(0);
    assert_found_in(&repo, "quokka", &["a.txt"]);
    assert_watcher_says(&repo, "cannot run git");
}

#[test]
fn an_ignored_tree_of_50_000_folders_costs_no_watches() {
    let repo = Sandbox::with_files("--- .gitignore\nnode_modules\n--- src/app.js\nquokka");
    for package in (0..500).map(|n| repo.path(format!("node_modules/package{n}"))) {
        repo.write(package.join("index.js"), "quokka\n");
        (1..100).for_each(|n| fs::create_dir(package.join(n.to_string())).unwrap());
    }
    let repo = indexed(repo);
    repo.write("src/node_modules/late/index.js", "quokka\n");
    assert_found_in(&repo, "quokka", &["src/app.js"]);
    assert_watcher_says(&repo, "watching 2 folders");

    #[cfg(target_os = "linux")]
    {
        let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", repo.status()["pid"])).unwrap();
        let details: String = descriptors.filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok()).collect();
        assert_eq!(details.matches("inotify wd:").count(), 4, "those two, git's folder and the marker's");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs user namespaces"]
fn at_the_watch_limit_answers_stay_right_and_status_says_so() {
    let repo = Sandbox::with_files("--- a.txt\nhello");
    // A user namespace has a limit of its own, which binds only the daemon that starts in it. The inner namespace
    // gives the daemon our user id back.
    let limited = |program: &str, args: &[&str]| {
        let script = r#"echo 8 > /proc/sys/user/max_inotify_watches && exec unshare --user "$@""#;
        let user = format!("--map-user={}", rustix::process::getuid().as_raw());
        let mut unshare = repo.program("unshare");
        unshare.args(["--user", "--map-root-user", "sh", "-c", script, "sh", &user, program]).args(args).output()
    };
    let probe = limited("true", &[]);
    assert!(probe.as_ref().is_ok_and(|output| output.status.success()), "this needs user namespaces: {probe:?}");
    assert!(limited(env!("CARGO_BIN_EXE_brainbox"), &["index"]).unwrap().status.success());
    assert_watcher_says(&repo, "watching 1 folder");

    (0..20).for_each(|n| repo.write(format!("folder{n}/a.txt"), "hello!\n"));
    for n in 0..20 {
        let path = format!("folder{n}/a.txt");
        repo.write(&path, "quokka\n");
        assert_found_in(&repo, "quokka", &[&path]);
        fs::remove_file(repo.path(path)).unwrap();
    }
    assert_watcher_says(&repo, "rescanning before each answer, because the system's watch limit is reached");
}

#[test]
#[cfg(target_os = "linux")]
fn writes_lost_in_an_overflow_are_found() {
    use std::os::unix::fs::FileExt;

    use rustix::process::{Pid, Signal, kill_process};

    let repo = indexed(Sandbox::with_files("--- one\nx\n--- two\nx\n--- old.txt\nquokka"));
    let queue: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    let files = ["one", "two"].map(|name| fs::File::options().write(true).open(repo.path(name)).unwrap());
    let daemon = Pid::from_raw(repo.status()["pid"].as_i64().unwrap() as i32).unwrap();

    kill_process(daemon, Signal::STOP).unwrap();
    // The kernel merges an event with an equal one just before it, so the files take turns.
    (0..2 * queue).for_each(|n| files[n % 2].write_all_at(b"y", 0).unwrap());
    repo.write("unseen/new.txt", "quokka\n");
    fs::remove_file(repo.path("old.txt")).unwrap();
    kill_process(daemon, Signal::CONT).unwrap();

    assert_found_in(&repo, "quokka", &["unseen/new.txt"]);
    assert_watcher_says(&repo, "the event queue overflowed");
    repo.write("unseen/new.txt", "wombat\n");
    assert_found_in(&repo, "wombat", &["unseen/new.txt"]);
}

#[test]
#[cfg(target_os = "linux")]
fn when_events_stop_coming_it_rescans() {
    let repo = indexed(Sandbox::with_files("--- a.txt\nhello"));
    // The watch stays with the original folder, so a marker in its copy is met with silence.
    let markers = repo.state_dir().join("markers");
    fs::rename(&markers, repo.home.join("markers")).unwrap();
    run_with_input(repo.program("cp").arg("-R").args([&repo.home.join("markers"), &markers]), "").exits(0);
    // A write through another name of the file sends no event either.
    fs::hard_link(repo.path("a.txt"), repo.home.join("other-name")).unwrap();
    repo.write(repo.home.join("other-name"), "quokka\n");
    assert_found_in(&repo, "quokka", &["a.txt"]);
    assert_watcher_says(&repo, "the file system sent no event in time");
}

#[test]
fn a_link_does_not_bring_a_secret_file_into_the_index() {
    let repo = Sandbox::with_files("--- .gitignore\n.env\n--- .env\nMASCOT=quokka");
    symlink(".env", repo.path("notes.txt")).unwrap();
    assert_eq!(find(&repo, "quokka").paths(), [""; 0]);
    assert!(!repo.run(&["find", "notes.txt"]).exits(0).stdout.contains("quokka"));
}

#[test]
fn huge_files_are_grepped_and_do_not_swamp_find() {
    let repo = Sandbox::with_files("--- src/session.c\nint open_session(void) {\n    return 0;\n}");
    let line = format!("int value = open_session(); /* {} */\n", "-".repeat(1000));
    let lines = (12 << 20) / line.len();
    repo.write("generated.c", line.repeat(lines) + "int quokka;\n");
    repo.write("bundle.min.js", "open_session();".repeat((5 << 20) / 15) + "wombat()\n");
    // Sparse, so it takes no room. Reading it all would outlast the test, and holding it would exhaust the memory.
    repo.write("data/samples.bin", "");
    fs::File::create(repo.path("data/samples.bin")).unwrap().set_len(20 << 30).unwrap();
    let repo = indexed(repo);

    assert_eq!(grep(&repo, &["quokka"]), [format!("generated.c:{}:int quokka;", lines + 1)]);
    assert_eq!(grep(&repo, &["-o", "wombat"]), ["bundle.min.js:1:wombat"]);
    assert_eq!(find(&repo, "open_session").first(), "src/session.c");
    assert_eq!(find(&repo, "samples.bin").first(), "data/samples.bin");
    assert!(repo.run(&["find", "--no-learn", "bundle open_session"]).exits(0).stdout.len() < 10_000);
}

#[test]
fn files_are_searched_however_they_were_saved() {
    let text = "# one\r\n\r\ndef quokka():\r\n    pass\r\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let forms = [
        ("big.py", utf16(u16::to_be_bytes)),
        ("crlf.py", text.into()),
        ("latin1.py", [b"# caf\xe9", text.as_bytes()].concat()),
        ("little.py", utf16(u16::to_le_bytes)),
        ("mark.py", format!("\u{feff}{text}").into()),
    ];
    let repo = Sandbox::new();
    forms.iter().for_each(|(name, bytes)| repo.write(name, bytes));
    let repo = indexed(repo);

    let names = forms.map(|(name, _)| name);
    assert_found_in(&repo, "quokka", &names);
    assert_eq!(grep(&repo, &["-o", "quokka"]), names.map(|name| format!("{name}:3:quokka")));
    for result in find(&repo, "quokka")["results"].as_array().unwrap() {
        assert_eq!((&result["line"], &result["symbol"]), (&json!(3), &json!("quokka")), "{result}");
    }
    assert_eq!(find(&repo, "caf\u{e9}").paths(), ["latin1.py"]);
}

#[test]
fn odd_names_are_found_and_printed_safely() {
    let repo = indexed(Sandbox::new());
    let names = ["my notes.txt", "pages/[id].tsx", "r\u{e9}sum\u{e9}.md", "two\nlines.txt", "red\x1b[31m.txt", "-dash"];
    for (name, word) in names.into_iter().zip(["quokka", "wombat", "numbat", "bilby", "dingo", "potoroo"]) {
        repo.write(name, word);
        assert_eq!(find(&repo, word).paths(), [name]);
        assert_eq!(grep(&repo, &["--no-filename", "-N", word]), [word]);
        let shown = repo.run(&["find", "--no-learn", "-l", word]).exits(0).stdout;
        assert!(!shown.trim_end().contains(char::is_control), "{shown:?}");
    }
    assert_eq!(find(&repo, "[id].tsx").first(), "pages/[id].tsx");

    // APFS refuses names that are not UTF-8.
    if cfg!(target_os = "linux") {
        repo.write(OsStr::from_bytes(b"caf\xe9.txt"), "echidna\n");
        assert!(find(&repo, "echidna").first().starts_with("caf"));
        assert_eq!(repo.command(&["grep", "echidna"]).output().unwrap().stdout, b"caf\xe9.txt:1:echidna\n");
    }
}

#[test]
fn links_pipes_and_unreadable_files_cost_only_themselves() {
    let repo = Sandbox::with_files("--- src/real.txt\nquokka\n--- locked.txt\nhello\n--- swapped/secret.txt\nhello");
    repo.write(repo.home.join("private/secret.txt"), "wombat\n");
    let links =
        [("loop", "loop"), ("src/up", ".."), ("out", "../home/private"), ("out.txt", "../home/private/secret.txt")];
    for (name, target) in links.into_iter().chain([("inner.txt", "src/real.txt"), ("zero", "/dev/zero")]) {
        symlink(target, repo.path(name)).unwrap();
    }
    run_with_input(repo.program("mkfifo").args(["pipe.txt", ".ignore"]), "").exits(0);
    fs::set_permissions(repo.path("locked.txt"), fs::Permissions::from_mode(0o000)).unwrap();
    let repo = indexed(repo);
    fs::remove_dir_all(repo.path("swapped")).unwrap();
    symlink("../home/private", repo.path("swapped")).unwrap();

    let mut found = find(&repo, "quokka wombat").paths().into_iter().map(String::from).collect::<Vec<_>>();
    found.sort();
    assert_eq!(found, ["inner.txt", "src/real.txt"]);
    // The exit status is left alone: like ripgrep's it tells of the unreadable file, unless the tests run as root.
    let output = repo.run(&["grep", "-l", "quokka|wombat"]);
    let mut grepped = output.lines();
    grepped.sort_unstable();
    assert_eq!(grepped, found);
}

#[test]
fn after_any_series_of_changes_the_index_answers_as_a_fresh_one_does() {
    const WORDS: [&str; 6] = ["quokka", "wombat", "numbat", "bilby", "openSocket", "retry_count"];
    const NAMES: [&str; 5] = ["api", "core", "socket.rs", "wombat.py", "notes.md"];
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = indexed(Sandbox::new());
        for round in 0..4 {
            for _ in 0..40 {
                let mut path = || {
                    let folders: Vec<_> = (0..random.usize(..3)).map(|_| NAMES[random.usize(..2)]).collect();
                    repo.path(folders.join("/")).join(NAMES[random.usize(..NAMES.len())])
                };
                let (one, other) = (path(), path());
                let mut line =
                    || format!("{} {}() {{}}\n", ["fn", "def", "#"][random.usize(..3)], WORDS[random.usize(..6)]);
                let text = [line(), line(), line()][..random.usize(..=3)].concat();
                // Steps that are impossible, such as a folder below a file, fail and are part of the series.
                let _ = match random.u8(..20) {
                    0..10 => fs::create_dir_all(one.parent().unwrap()).and_then(|()| fs::write(&one, text)),
                    10..14 => fs::rename(&one, &other),
                    14..16 => fs::remove_file(&one).or_else(|_| fs::remove_dir_all(&one)),
                    16 => fs::write(repo.path(".gitignore"), ["", "*.md", "/api/core"][random.usize(..3)]),
                    17 => repo.command(&["stop"]).output().map(drop),
                    _ => repo.command(&["index"]).output().map(drop),
                };
            }
            let fresh = repo.beside(&format!("fresh{round}"));
            run_with_input(repo.program("cp").arg("-R").args([&repo.root, &fresh.root]), "").exits(0);
            fs::remove_dir_all(fresh.path(".git")).unwrap();
            fresh.git(&["init", "-q"]);
            for query in ["quokka", "open socket retry", "wombat bilby numbat", "api/socket.rs"] {
                assert_eq!(find(&repo, query), find(&fresh, query), "seed {seed}, round {round}: find {query}");
            }
            for pattern in ["quokka", r"fn \w+_count", "."] {
                assert_eq!(
                    grep(&repo, &[pattern]),
                    grep(&fresh, &[pattern]),
                    "seed {seed}, round {round}: grep {pattern}"
                );
            }
        }
    }
}
