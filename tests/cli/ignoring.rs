//! What is kept out of the workspace: ignore files, git's settings for them, and version control's own folders.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Sandbox, run_with_input};

/// Checks the files in which `grep` finds the one word of these tests.
#[track_caller]
fn assert_searched(repo: &Sandbox, folders: &[&str], expected: &[&str]) {
    let output = repo.run(&[&["grep", "--no-learn", "--sort=path", "-l", "quokka"], folders].concat());
    assert_eq!(output.exits(i32::from(expected.is_empty())).lines(), expected);
}

fn fill(repo: &Sandbox, paths: &[&str]) {
    paths.iter().for_each(|path| repo.write(path, "quokka\n"));
}

#[test]
fn the_folders_of_other_version_control_are_never_indexed() {
    let repo = Sandbox::new();
    fill(&repo, &["a.txt", ".jj/repo/op", ".hg/hgrc", "lib/.svn/pristine/a", "lib/b.txt"]);
    symlink(".hg/hgrc", repo.path("notes.txt")).unwrap();
    repo.commit("Start");
    repo.run(&["index"]).exits(0);
    fill(&repo, &[".hg/last-message.txt", "late/.jj/op"]);
    assert_searched(&repo, &[], &["a.txt", "lib/b.txt"]);
    assert_eq!(repo.status()["files"], 2);

    assert_searched(&repo, &[".hg"], &[".hg/hgrc", ".hg/last-message.txt"]);
    fill(&repo, &["../other/.hg/hgrc", "../other/c.txt"]);
    assert_searched(&repo, &["../other"], &["../other/c.txt"]);
}

#[test]
fn a_git_folder_under_any_name_is_left_out_unless_it_is_tracked() {
    let repo = Sandbox::without_git();
    repo.git(&["init", "-q", "--separate-git-dir", ".bare"]);
    fill(&repo, &["a.txt", ".bare/description"]);
    symlink(".bare/description", repo.path("notes.txt")).unwrap();
    repo.run(&["index"]).exits(0);
    assert!(repo.state_dir().starts_with(repo.path(".bare")));
    assert_eq!(repo.status()["files"], 1);
    assert_searched(&repo, &[".bare"], &[".bare/description"]);

    fill(&repo, &["mirror/notes", "mirror/HEAD"]);
    assert_searched(&repo, &[], &["a.txt", "mirror/HEAD", "mirror/notes"]);
    ["mirror/objects", "mirror/refs"].iter().for_each(|folder| fs::create_dir(repo.path(folder)).unwrap());
    assert_searched(&repo, &[], &["a.txt"]);
    repo.git(&["add", "mirror/notes"]);
    assert_searched(&repo, &[], &["a.txt", "mirror/notes"]);
    assert_eq!(repo.find("quokka").paths().len(), 2);
}

#[test]
fn its_own_state_is_not_indexed_when_the_home_directory_is_in_the_workspace() {
    let mut folder = Sandbox::without_git();
    folder.home = folder.path("home");
    fill(&folder, &["a.txt", "home/notes.txt", "tools/brainbox/b.txt"]);
    folder.run(&["index"]).exits(0);
    folder.write(folder.state_dir().join("note.txt"), "quokka\n");
    assert!(folder.state_dir().starts_with(&folder.root));
    assert_searched(&folder, &[], &["a.txt", "home/notes.txt", "tools/brainbox/b.txt"]);
    assert_eq!(folder.status()["files"], 3);
}

#[test]
fn rgignore_overrules_ignore_and_yields_to_brainboxignore() {
    let repo = Sandbox::with_files("--- .ignore\n*.{js,css}");
    fill(&repo, &["a.js", "b.css", "c.txt", "docs/d.txt"]);
    repo.commit("Start");
    assert_searched(&repo, &[], &["c.txt", "docs/d.txt"]);
    repo.write(".rgignore", "!a.js\n*.txt\n");
    assert_searched(&repo, &[], &["a.js"]);
    repo.write(".brainboxignore", "!c.txt\n");
    assert_searched(&repo, &[], &["a.js", "c.txt"]);

    fill(&repo, &["../other/a.txt", "../other/b.txt"]);
    repo.write("../other/.rgignore", "a.txt\n");
    assert_searched(&repo, &["../other"], &["../other/b.txt"]);
}

#[test]
fn gits_rules_ignore_case_when_git_does() {
    let repo = Sandbox::with_files("--- .gitignore\nbuild/\n--- src/.gitignore\n*.Log\n--- .ignore\nNOTES");
    repo.write(".git/info/exclude", "scratch\n");
    fill(&repo, &["Build/a", "Scratch", "notes", "src/b.lOG"]);
    repo.git(&["config", "core.ignoreCase", "false"]);
    assert_searched(&repo, &[], &["Build/a", "Scratch", "notes", "src/b.lOG"]);
    repo.git(&["config", "core.ignoreCase", "true"]);
    assert_searched(&repo, &[], &["notes"]);
    assert_searched(&repo, &["Build"], &["Build/a"]);
}

#[test]
fn a_new_excludes_file_is_heeded_wherever_git_is_told_of_it() {
    let repo = Sandbox::new();
    let names = ["a/x", "b/x", "c/x"];
    fill(&repo, &names);
    assert_searched(&repo, &[], &names);
    let exclude = |config: &str, folder: &str| {
        repo.write(repo.home.join(folder), folder);
        repo.write(repo.home.join(config), format!("[core]\nexcludesFile = ~/{folder}\n"));
    };
    exclude(".config/git/config", "a");
    assert_searched(&repo, &[], &["b/x", "c/x"]);

    repo.git(&["config", "include.path", "~/work.config"]);
    assert_searched(&repo, &[], &["b/x", "c/x"]);
    exclude("work.config", "b");
    assert_searched(&repo, &[], &["a/x", "c/x"]);
    assert_searched(&repo, &["b"], &["b/x"]);
}

#[test]
fn patterns_mean_what_they_do_in_git() {
    // `a**` is not among them: git cuts off the plain start before it matches, so there the stars cross folders.
    const PARTS: [&str; 20] = [
        "abc", "ABC", "*", "**", "***", "*.cd", "a*", "*b*", "?**", "**c", "?bc", "[a-b]bc", "[!a]*", "[]x]", r"\!ab",
        r"a\bc", "{a,b}", r"a\ ", "[ab", r"\*",
    ];
    const FOLDERS: [&str; 5] = ["", "abc/", "bbc/", "abc/x/", "x/abc/abc/"];
    const NAMES: [&str; 8] = ["Abc", "ab.cd", "!ab", "{a,b}", "a ", "]", "*", "a"];
    let (repo, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(3));
    for package in 0..60 {
        let mut rule = || {
            let parts: Vec<&str> = (0..random.usize(1..4)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
            let (start, end) = (["", "", "/", "!"][random.usize(..4)], ["", "", "/", "  "][random.usize(..4)]);
            format!("{start}{}{end}\n", parts.join("/"))
        };
        repo.write(format!("{package}/.gitignore"), [rule(), rule(), rule(), rule()].concat());
        for folder in FOLDERS {
            NAMES.iter().for_each(|name| repo.write(format!("{package}/{folder}{name}"), ""));
        }
    }
    for ignores_case in ["false", "true"] {
        repo.git(&["config", "core.ignoreCase", ignores_case]);
        let theirs = repo.git(&["ls-files", "-z", "--others", "--exclude-standard"]);
        let ours = repo.run(&["grep", "-0", "--files-without-match", "quokka"]).exits(0).stdout;
        let [theirs, ours] =
            [&theirs, &ours].map(|listed| listed.split('\0').collect::<std::collections::BTreeSet<_>>());
        assert!((1000..2300).contains(&theirs.len()), "git leaves {} files", theirs.len());
        if let Some(path) = theirs.symmetric_difference(&ours).next() {
            let rules = repo.read(format!("{}/.gitignore", path.split('/').next().unwrap()));
            panic!("git differs on {path:?} under {rules:?}, with core.ignoreCase {ignores_case}");
        }
    }
}

#[test]
fn thousands_of_ignore_files_and_rules_all_hold_in_every_work_tree() {
    let repo = Sandbox::new();
    let rules: String = (0..20_000).map(|n| format!("made{n}_*.tmp\n")).collect();
    repo.write(".gitignore", rules + "!made7_kept.tmp\n");
    (0..2000).for_each(|n| repo.write(format!("packages/{n}/.gitignore"), "/dist\n*.log\n"));
    repo.commit("Start");
    for tree in [&repo, &repo.work_tree("second")] {
        fill(tree, &["made0_a.tmp", "made7_kept.tmp", "packages/5/made19999_b.tmp", "made20000_c.tmp"]);
        fill(tree, &["packages/0/dist/a", "packages/1999/b.log", "packages/1999/src/dist/c"]);
        assert_searched(tree, &[], &["made20000_c.tmp", "made7_kept.tmp", "packages/1999/src/dist/c"]);
    }
}

#[test]
fn the_daemon_does_not_inherit_what_a_calling_git_has_set() {
    let repo = Sandbox::with_files("--- .gitignore\n*.log\n--- a.txt\nquokka");
    fill(&repo, &["b.log"]);
    repo.git(&["add", "-f", "b.log"]);
    repo.commit("Start");
    repo.write(repo.home.join("all"), "*\n");
    let mut first = repo.command(&["index"]);
    for variable in ["GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG"] {
        first.env(variable, &repo.home);
    }
    first.env("GIT_CONFIG_PARAMETERS", "'core.excludesFile'='~/all'");
    assert_eq!(run_with_input(&mut first, "").exits(0).stderr, "");
    assert_eq!(repo.status()["commits"], 1);
    fill(&repo, &["c.txt"]);
    assert_searched(&repo, &[], &["a.txt", "b.log", "c.txt"]);
}
