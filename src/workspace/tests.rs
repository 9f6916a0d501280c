//! The file set and the tracker against a real disk and a real git.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::sync::mpsc;
use std::time::Duration;

use super::changes::Changes;
use super::*;
use crate::base::platform::habits;
use crate::base::read::read;
use crate::git::fixture::Fixture;

fn listed(fixture: &Fixture) -> Vec<String> {
    list(fixture.root(), usize::MAX).unwrap().files.iter().map(|(path, _)| path.as_str().to_owned()).collect()
}

/// A tracker, and what its reports add up to.
struct Follower {
    tracker: Tracker,
    files: BTreeMap<RelPath, Stamp>,
    woken: mpsc::Receiver<()>,
    state: tempfile::TempDir,
}

impl Follower {
    fn start(fixture: &Fixture) -> Self {
        let state = tempfile::tempdir().unwrap();
        let (wake, woken) = mpsc::channel();
        let tracker =
            Tracker::new(fixture.root(), state.path(), usize::MAX, Box::new(move || wake.send(()).unwrap_or(())));
        let mut follower = Self { tracker, files: BTreeMap::new(), woken, state };
        assert!(follower.check(fixture).rescanned);
        follower
    }

    fn follow(&mut self) -> Changes {
        let changes = self.tracker.changes(|| {}).unwrap();
        for path in &changes.removed {
            self.files.remove(path);
        }
        self.files.extend(changes.written.iter().cloned());
        changes
    }

    #[track_caller]
    fn check(&mut self, fixture: &Fixture) -> Changes {
        let changes = self.follow();
        assert_eq!(
            self.files,
            list(fixture.root(), usize::MAX).unwrap().files.into_iter().collect(),
            "{}",
            self.tracker.describe()
        );
        changes
    }

    fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }
}

fn written(changes: &Changes) -> Vec<&str> {
    changes.written.iter().map(|(path, _)| path.as_str()).collect()
}

#[test]
fn tracked_files_overrule_git_but_not_our_own_ignore_files() {
    let repo = Fixture::repository();
    repo.touch(&[
        "a.log",
        "b.log",
        "out/kept.c",
        "out/junk.c",
        "vendor/x.c",
        "notes.md",
        ".github/ci.yml",
        "local",
        "mine",
    ]);
    repo.touch(&["wanted.log", "{{name}}/gen", "sub/deep.log"]);
    repo.write(".gitignore", "*.log\nout/\n{{name}}/gen\n[z-a]\n");
    repo.write("sub/.gitignore", "!deep.log\n");
    repo.write(".ignore", "vendor\n!wanted.log\n");
    repo.write(".brainboxignore", "notes.md\n");
    repo.write(".git/info/exclude", "local\n");
    repo.write(".git/global", "mine\n");
    repo.git(&["config", "core.excludesFile", ".git/global"]);
    repo.git(&["add", "-f", "a.log", "out/kept.c", "vendor", "notes.md"]);
    let dot_files = [".brainboxignore", ".github/ci.yml", ".gitignore", ".ignore"];
    let others = ["a.log", "out/kept.c", "sub/.gitignore", "sub/deep.log", "wanted.log"];
    assert_eq!(listed(&repo), [&dot_files[..], &others].concat());
}

#[test]
fn ignore_files_read_the_same_however_they_were_saved() {
    let text = "first\r\n\r\n# note\r\ncaf\u{e9}\r\nlast";
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let appended = ["caf\u{e9}\nlast\n".as_bytes(), b"f\0i\0r\0s\0t\0\r\0\n\0"].concat();
    let forms =
        [text.into(), format!("\u{feff}{text}").into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), appended];
    for name in [".gitignore", ".ignore", ".brainboxignore"] {
        let folder = Fixture::folder();
        folder.touch(&["first", "caf\u{e9}", "last", "other"]);
        for form in &forms {
            folder.write(name, form);
            assert_eq!(listed(&folder), [name, "other"], "{form:?}");
        }
    }
}

#[test]
fn submodules_count_and_other_work_trees_do_not() {
    let repo = Fixture::repository();
    repo.write(".gitignore", "*.log\n");
    repo.commit("start");
    repo.touch(&["lib/a.c", "lib/outer.log", "lib/forced.o", "lib/built.o", "clone/b.c"]);
    repo.write("lib/.gitignore", "*.o\n");
    repo.git(&["init", "lib"]);
    repo.git(&["init", "clone"]);
    repo.git(&["-C", "lib", "add", "-f", "a.c", "forced.o"]);
    repo.git(&["-C", "lib", "commit", "-m", "library"]);
    repo.git(&["worktree", "add", "task"]);
    let mut follower = Follower::start(&repo);
    assert_eq!(listed(&repo), [".gitignore"]);

    repo.git(&["add", "lib"]);
    follower.check(&repo);
    assert_eq!(listed(&repo), [".gitignore", "lib/.gitignore", "lib/a.c", "lib/forced.o", "lib/outer.log"]);
    repo.git(&["-C", "lib", "add", "-f", "built.o"]);
    repo.remove("clone/.git");
    follower.check(&repo);
    assert!(follower.has("lib/built.o") && follower.has("clone/b.c"));
}

#[test]
fn only_regular_files_inside_are_listed_or_read() {
    let (repo, outside) = (Fixture::repository(), Fixture::folder());
    outside.touch(&["secret"]);
    repo.write("src/real", "contents");
    let secret = outside.root().join("secret");
    let links = [("inner", Path::new("src/real")), ("folder", Path::new("src")), ("loop", Path::new("loop"))];
    for (name, target) in
        links.into_iter().chain([("out", &*secret), ("away", outside.root()), ("git", Path::new(".git/HEAD"))])
    {
        symlink(target, repo.root().join(name)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(repo.root().join(".gitignore")).status().unwrap().success());
    assert_eq!(listed(&repo), ["inner", "src/real"]);

    let read = |path: &str, max| read(repo.root(), &RelPath::new(path).unwrap(), max);
    assert_eq!(read("inner", u64::MAX).unwrap(), b"contents");
    assert_eq!(read("src/real", 4).unwrap(), b"cont");
    for refused in ["out", "away/secret", "loop", "git", ".gitignore", "src"] {
        assert!(read(refused, 100).is_err(), "{refused}");
    }
}

#[test]
fn an_edit_is_reported_alone_and_wakes_the_owner() {
    let repo = Fixture::repository();
    repo.touch(&["src/a.rs", "src/b.rs"]);
    symlink("src/a.rs", repo.root().join("link")).unwrap();
    let mut follower = Follower::start(&repo);
    assert!(follower.check(&repo).written.is_empty());
    assert!(follower.woken.try_recv().is_err(), "the marker is no news");
    for round in 0..30 {
        repo.write("src/a.rs", format!("{round:02}"));
        follower.woken.recv_timeout(Duration::from_secs(30)).unwrap();
        let changes = follower.check(&repo);
        assert_eq!((written(&changes), changes.rescanned), (vec!["link", "src/a.rs"], false));
    }
}

#[test]
fn a_folder_that_was_away_is_reported_again() {
    let folder = Fixture::folder();
    folder.touch(&["src/a.rs", "b.rs"]);
    // Files from the tick of the first look are reported again in any case.
    std::thread::sleep(Duration::from_millis(50));
    let mut follower = Follower::start(&folder);
    folder.rename("src", "away");
    folder.rename("away", "src");
    assert_eq!(written(&follower.check(&folder)), ["src/a.rs"]);
}

#[test]
fn a_checkout_is_told_from_an_edit_and_costs_no_walk() {
    let repo = Fixture::repository();
    repo.touch(&["a", "old/b"]);
    repo.commit("one");
    repo.git(&["switch", "-c", "other"]);
    repo.rename("old", "new");
    repo.commit("two");
    let mut follower = Follower::start(&repo);
    let mut check = || {
        let changes = follower.check(&repo);
        assert!(!changes.rescanned);
        (written(&changes).join(" "), changes.git_operation)
    };
    repo.git(&["switch", "main"]);
    assert_eq!(check(), ("old/b".into(), true));
    // Where events keep no order, a write just before git's lock passes for git's.
    let pause = || std::thread::sleep(Duration::from_millis(if habits().events_keep_order { 0 } else { 150 }));
    pause();
    repo.write("a", "edited");
    pause();
    repo.git(&["add", "a"]);
    assert_eq!(check(), ("a".into(), false));
    repo.git(&["stash"]);
    assert_eq!(check(), ("a".into(), true));
}

#[test]
fn ignored_folders_are_watched_only_for_tracked_files() {
    let repo = Fixture::repository();
    repo.touch(&["node_modules/a/b/c.js", "node_modules/patched/d.js"]);
    repo.write(".gitignore", "node_modules\n");
    let mut follower = Follower::start(&repo);
    assert!(follower.tracker.describe().starts_with("watching 1 folder "));
    repo.git(&["add", "-f", "node_modules/patched"]);
    assert_eq!(written(&follower.check(&repo)), ["node_modules/patched/d.js"]);
    assert!(follower.tracker.describe().starts_with("watching 3 folders"));
}

#[test]
fn a_build_in_an_ignored_folder_wakes_nobody() {
    let folder = Fixture::folder();
    folder.touch(&["out/deep/a.o", "src/a.c"]);
    folder.write(".ignore", "out\n");
    let mut follower = Follower::start(&folder);
    // macOS may still report the making of those.
    follower.check(&folder);
    while follower.woken.try_recv().is_ok() {}
    folder.touch(&["out/b.o", "out/deep/a.o"]);
    follower.check(&folder);
    assert!(follower.woken.try_recv().is_err());
}

#[test]
#[cfg(all(debug_assertions, target_os = "linux"))]
fn the_same_holds_with_the_habits_of_macos_and_windows() {
    for platform in ["macos", "windows"] {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        // Linux imitates a watch of the whole tree with a race for each new folder, which real ones do not have.
        tests.args(["workspace::tests::", "--skip", "the_same_holds", "--skip", "changes_during_an_update"]);
        let output = tests.env("BRAINBOX_TEST_PLATFORM", platform).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && printed.contains("wakes_nobody ... ok"), "{platform}: {printed}");
    }
}

#[test]
fn without_a_marker_it_rescans_and_says_so() {
    let folder = Fixture::folder();
    let mut follower = Follower::start(&folder);
    fs::remove_dir_all(follower.state.path()).unwrap();
    for round in 0..30 {
        folder.write("a", format!("{round:02}"));
        let changes = follower.check(&folder);
        assert_eq!((written(&changes), changes.rescanned), (vec!["a"], true));
    }
    assert!(follower.tracker.describe().starts_with("rescanning before each answer, because the barrier's marker"));
}

#[test]
fn a_missing_root_is_an_error_and_a_new_one_is_followed() {
    let folder = Fixture::folder();
    folder.touch(&["old"]);
    let mut follower = Follower::start(&folder);
    fs::remove_dir_all(folder.root()).unwrap();
    assert!(follower.tracker.changes(|| {}).unwrap_err().to_string().contains("cannot read the workspace"));
    folder.touch(&["new"]);
    assert_eq!(written(&follower.check(&folder)), ["new"]);
}

#[test]
fn the_reported_changes_always_add_up_to_a_fresh_listing() {
    for seed in 0..6 {
        let (repo, mut random) = (Fixture::repository(), fastrand::Rng::with_seed(seed));
        let mut follower = Follower::start(&repo);
        for step in 0..250 {
            println!("seed {seed}, step {step}");
            change_at_random(&repo, &mut random);
            if random.u8(..4) == 0 {
                follower.check(&repo);
            }
        }
    }
}

#[test]
fn changes_during_an_update_are_not_lost() {
    let (repo, mut random) = (Fixture::repository(), fastrand::Rng::with_seed(0));
    let mut follower = Follower::start(&repo);
    for _ in 0..30 {
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| (0..30).for_each(|_| change_at_random(&repo, &mut random)));
            while !writer.is_finished() {
                follower.follow();
            }
        });
        follower.check(&repo);
    }
}

/// Many changes are impossible, such as a folder below a file. Those that fail are part of the series.
fn change_at_random(repo: &Fixture, random: &mut fastrand::Rng) {
    const RULES: [&str; 8] = ["", "a", "b/", "*.o", "/c", "*\n!a\n!b", "!x.o", "a/b"];
    let mut path = || {
        let parts = (0..random.usize(1..=3)).map(|_| ["a", "b", "c", "a.b", "x.o"][random.usize(..5)]);
        repo.root().join(parts.collect::<Vec<_>>().join("/"))
    };
    let (one, other) = (path(), path());
    let folder = one.parent().unwrap();
    let git = |args: &[&str]| crate::git::command(repo.root()).args(args).arg(&one).output().map(drop);
    let _ = match random.u8(..20) {
        0..8 => fs::create_dir_all(folder).and_then(|()| fs::write(&one, [random.u8(..)])),
        8..12 => fs::rename(&one, &other),
        12..14 => fs::remove_file(&one).or_else(|_| fs::remove_dir_all(&one)),
        14 => symlink(&other, &one),
        15..17 => fs::write(folder.join(RULE_FILES[random.usize(1..5)]), RULES[random.usize(..8)]),
        17 => fs::write(repo.root().join(".git/info/exclude"), RULES[random.usize(..8)]),
        18 => git(&["add", "-f"]),
        _ => git(&["rm", "-rf", "--cached"]),
    };
}
