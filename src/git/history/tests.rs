//! The history reader against small scripted repositories.

use std::fs;
use std::sync::Arc;

use super::*;
use crate::git::fixture::Fixture;

fn history(repo: &Fixture) -> Vec<String> {
    summary(&CommitCache::load(None).reachable(repo.root(), "HEAD", 100).unwrap())
}

/// A line for each commit: its subject, then `+added`, `~modified`, `-deleted` and `old>new`.
fn summary(commits: &[Arc<Commit>]) -> Vec<String> {
    let change = |FileChange { path, kind }: &FileChange| match kind {
        ChangeKind::Added => format!(" +{path}"),
        ChangeKind::Modified => format!(" ~{path}"),
        ChangeKind::Deleted => format!(" -{path}"),
        ChangeKind::Renamed { from } => format!(" {from}>{path}"),
    };
    commits
        .iter()
        .map(|commit| commit.subject.clone() + &commit.changes.iter().map(change).collect::<String>())
        .collect()
}

const THREE_COMMITS: [&str; 3] = ["three ~a", "two b>dir/c", "one +a +b"];

fn with_three_commits(repo: Fixture) -> Fixture {
    repo.touch(&["a", "b"]);
    repo.commit("one");
    repo.rename("b", "dir/c");
    repo.commit("two");
    repo.write("a", "changed");
    repo.commit("three");
    repo
}

fn clone_of(origin: &Fixture, option: &str) -> Fixture {
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = Fixture::folder();
    clone.git(&["clone", option, &format!("file://{}", origin.root().display()), "."]);
    clone
}

#[test]
fn only_reachable_commits_count_and_merges_do_not() {
    let repo = with_three_commits(Fixture::repository());
    let mut cache = CommitCache::load(None);
    let mut reachable = |rev: &str, limit| cache.reachable(repo.root(), rev, limit).map(|commits| summary(&commits));
    assert_eq!(reachable("HEAD", 2).unwrap(), THREE_COMMITS[..2]);
    repo.git(&["switch", "--detach", "HEAD~2"]);
    let odd = if cfg!(windows) { "-odd name" } else { ":odd name" };
    repo.touch(&[odd, "HEAD"]);
    repo.commit("side");
    repo.commit("empty");
    assert_eq!(reachable("HEAD", usize::MAX).unwrap(), ["empty", &format!("side +{odd} +HEAD"), "one +a +b"]);
    repo.git(&["merge", "main"]);
    assert_eq!(reachable("HEAD", 100).unwrap().len(), 5);
    assert_eq!(reachable(&repo.git(&["rev-parse", "main"]), 100).unwrap(), THREE_COMMITS);
    assert!(reachable("--all", 100).is_err() && reachable("no-such-branch", 100).is_err());
}

#[test]
fn there_is_no_history_outside_git_or_before_the_first_commit() {
    assert!(history(&Fixture::folder()).is_empty() && history(&Fixture::repository()).is_empty());
}

#[test]
fn renames_need_unambiguous_evidence() {
    let repo = Fixture::repository();
    repo.touch(&["old/edited", "x/mod.rs", "y/mod.rs"]);
    ["old/twin1", "old/twin2"].iter().for_each(|path| repo.write(path, "same"));
    repo.write("blank", "");
    repo.commit("start");
    repo.rename("old", "new");
    ["blank", "x", "y"].iter().for_each(|path| repo.remove(path));
    repo.touch(&["new/edited", "z/mod.rs"]);
    repo.write("other-blank", "");
    repo.commit("move");
    let moved = "old/edited>new/edited old/twin1>new/twin1 old/twin2>new/twin2";
    assert_eq!(history(&repo)[0], format!("move -blank {moved} +other-blank -x/mod.rs -y/mod.rs +z/mod.rs"));
}

#[test]
fn a_huge_commit_is_cut_but_keeps_its_renames() {
    let repo = with_three_commits(Fixture::repository());
    (0..diff::MAX_CHANGES + 10).for_each(|n| repo.write(&format!("generated/{n}"), "same"));
    repo.rename("a", "z");
    repo.commit("huge");
    let huge = &history(&repo)[0];
    assert!(huge.starts_with("huge a>z +generated/"));
    assert_eq!(huge.split(' ').count(), 1 + diff::MAX_CHANGES);
}

#[test]
fn the_edge_of_a_shallow_clone_changes_nothing_until_it_is_deepened() {
    let origin = with_three_commits(Fixture::repository());
    let clone = clone_of(&origin, "--depth=2");
    let (mut cache, head) = (CommitCache::load(None), HeadStamp::read(clone.root()));
    assert_eq!(summary(&cache.reachable(clone.root(), "HEAD", 9).unwrap()), ["three ~a", "two"]);
    clone.git(&["fetch", "--unshallow"]);
    assert_ne!(HeadStamp::read(clone.root()), head);
    assert_eq!(summary(&cache.reachable(clone.root(), "HEAD", 9).unwrap()), THREE_COMMITS);
}

#[test]
fn partial_clones_are_read_without_fetching() {
    let origin = with_three_commits(Fixture::repository());
    assert_eq!(history(&clone_of(&origin, "--filter=tree:0")), ["three", "two", "one"]);
    let clone = clone_of(&origin, "--filter=blob:none");
    assert_eq!(history(&clone), THREE_COMMITS);
    let reader = TreeReader::open(clone.root()).unwrap();
    let files = reader.files("HEAD~2").unwrap();
    assert!(reader.read(files[0].1, 100).is_err(), "only the newest version of `a` was fetched");
    assert_eq!(reader.read(files[1].1, 100).unwrap(), b"b");
}

#[test]
#[cfg(unix)]
fn past_trees_hold_regular_files_only() {
    let repo = Fixture::folder();
    repo.git(&["init", "--object-format=sha256"]);
    std::os::unix::fs::symlink("a", repo.root().join("link")).unwrap();
    let repo = with_three_commits(repo);
    assert_eq!(history(&repo)[..2], THREE_COMMITS[..2]);
    let reader = TreeReader::open(repo.root()).unwrap();
    let show = |(path, blob)| format!("{path}={}", String::from_utf8(reader.read(blob, 100).unwrap()).unwrap());
    assert_eq!(reader.files("HEAD~").unwrap().into_iter().map(show).collect::<Vec<_>>(), ["a=a", "dir/c=b"]);
    assert!(reader.files("no-such-commit").is_err());
}

#[test]
fn no_setting_changes_what_is_read() {
    let repo = with_three_commits(Fixture::repository());
    repo.git(&["notes", "add", "-m", "a note"]);
    repo.write("order", "b\n");
    let settings = [
        ("log.showRoot", "false"),
        ("log.decorate", "full"),
        ("log.follow", "true"),
        ("format.pretty", "oneline"),
        ("i18n.logOutputEncoding", "UTF-16"),
        ("diff.renames", "copies"),
        ("diff.orderFile", "order"),
        ("color.ui", "always"),
        ("core.abbrev", "5"),
        ("notes.displayRef", "refs/notes/*"),
    ];
    for (name, value) in settings {
        repo.git(&["config", name, value]);
    }
    assert_eq!(history(&repo), THREE_COMMITS);
}

#[test]
fn the_file_spares_git_the_work_and_damage_empties_it() {
    let (repo, state) = (with_three_commits(Fixture::repository()), Fixture::folder());
    let file = state.root().join("commits");
    let reload = || summary(&CommitCache::load(Some(file.clone())).reachable(repo.root(), "HEAD", 9).unwrap());
    let mut cache = CommitCache::load(Some(file.clone()));
    cache.reachable(repo.root(), "HEAD", 9).unwrap();
    cache.save().unwrap();

    // Without its first tree git can no longer tell what the first two commits changed.
    let tree = repo.git(&["rev-parse", "HEAD~2^{tree}"]);
    repo.remove(&format!(".git/objects/{}/{}", &tree[..2], &tree[2..]));
    assert_eq!(reload(), THREE_COMMITS);
    let mut damaged = fs::read(&file).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(&file, &damaged).unwrap();
    assert_eq!(reload(), ["three ~a", "two", "one"]);
    cache.save().unwrap();
    assert_eq!(fs::read(&file).unwrap(), damaged, "nothing new was learned, so nothing is written");

    cache.reachable(repo.root(), "HEAD~", 1).unwrap();
    cache.evict(0);
    assert_eq!(summary(&cache.reachable(repo.root(), "HEAD~", 9).unwrap()), ["two b>dir/c", "one"]);
}

#[test]
fn the_head_stamp_differs_after_every_move() {
    let has_reftable = |repo: &Fixture| {
        let mut init = crate::git::command(repo.root());
        init.args(["init", "-b", "main", "--ref-format=reftable"]).output().unwrap().status.success()
    };
    // Git has reftable since 2.45.
    for repo in [Some(Fixture::repository()), Some(Fixture::folder()).filter(has_reftable)].into_iter().flatten() {
        let repo = with_three_commits(repo);
        repo.git(&["worktree", "add", "linked"]);
        for tree in [".", "linked"] {
            let stamp = || HeadStamp::read(&repo.root().join(tree));
            let commit = &["commit", "--allow-empty", "-m", "next"][..];
            for step in [commit, &["reset", "--soft", "HEAD~"], &["switch", "--detach", "HEAD~"], commit] {
                repo.git(&["pack-refs", "--all"]);
                let before = stamp();
                assert_eq!(stamp(), before);
                repo.git(&[&["-C", tree], step].concat());
                assert_ne!(stamp(), before, "{step:?}");
                repo.git(&["pack-refs", "--all"]);
                assert_ne!(stamp(), before, "{step:?}, packed");
            }
        }
    }
}
