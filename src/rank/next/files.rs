//! The features of a candidate for `next` that choose no candidates: what kind of file it is, and where it lies.

use rustc_hash::FxHashSet;

use super::situation::{MAX_ANCHORS, Situation};
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::index::{FileId, Role};
use crate::memory::{Recency, Uses};
use crate::rank::features::{Next, Table, history};
use crate::rank::neighbours::shared_folders;
use crate::rank::{Scope, flag, saturate};

pub fn describe(scope: &Scope, situation: &Situation, table: &mut Table<Next>) {
    let info = |file: FileId| scope.index.file(file);
    let roles = [
        (Next::IsCode, Role::CODE),
        (Next::IsTest, Role::TEST),
        (Next::IsDoc, Role::DOC),
        (Next::IsLedger, Role::LEDGER),
        (Next::IsFolderEntry, Role::FOLDER_ENTRY),
    ];
    for (feature, role) in roles {
        table.fill(feature, |file| flag(scope.index.role(file).is(role)));
    }
    let history = |file: FileId| scope.commit_index.file(info(file).path.as_str());
    table.fill(Next::Length, |file| scope.index.relative_length(file).ln_1p() / 3.0);
    table.fill(Next::ChangedThisYear, |file| history(file).map_or(0.0, history::changed_this_year));
    table.fill(Next::ChangedThisWeek, |file| history(file).map_or(0.0, history::changed_this_week));
    let use_weight =
        |file| scope.network.key(info(file).path.as_str()).map_or(0.0, |key| scope.network.file_weight(key));
    table.fill(Next::UseWeight, |file| saturate(use_weight(file), 2.0));

    let recency = |file| scope.network.key(info(file).path.as_str()).map(|key| scope.network.recency(key));
    let heat = |file, uses: fn(Recency) -> Uses| recency(file).map_or(0.0, |own| uses(own).heat(scope.network.turn()));
    table.fill(Next::EditHeat, |file| saturate(heat(file, |recency| recency.edits), 0.3));
    table.fill(Next::ReadHeat, |file| saturate(heat(file, |recency| recency.reads), 0.3));

    describe_paths(scope, situation, table);

    let is_test = |file: &FileId| scope.index.role(*file).is(Role::TEST);
    let facts = [
        (Next::FilesSoFar, (situation.anchors.len() as f32).ln_1p() / 2.5),
        (Next::HasTask, flag(situation.task.is_some())),
        (
            Next::HasEdited,
            flag(situation.session.is_some_and(|session| session.task_visits().any(|visit| visit.edited))),
        ),
        (Next::LastIsTest, flag(situation.anchors.first().is_some_and(is_test))),
        (Next::HasSeenTest, flag(situation.anchors.iter().any(is_test))),
        (Next::HistoryDepth, history::history_depth(scope.commit_index)),
    ];
    for (feature, value) in facts {
        table.fill(feature, |_| value);
    }
}

/// How near its path is to those of the task's files.
fn describe_paths(scope: &Scope, situation: &Situation, table: &mut Table<Next>) {
    let anchors: Vec<&RelPath> = situation.anchors.iter().take(MAX_ANCHORS).map(|&anchor| scope.path(anchor)).collect();
    let Some(last) = anchors.first() else { return };
    let depth = |path: &RelPath| path.folder().split('/').count();
    let mut fill = |feature: Next, value: &dyn Fn(&RelPath) -> f32| table.fill(feature, |file| value(scope.path(file)));
    fill(Next::SameFolderAsLast, &|path| flag(path.folder() == last.folder()));
    fill(Next::SameFolderAsAny, &|path| flag(anchors.iter().any(|anchor| anchor.folder() == path.folder())));
    fill(Next::SameExtension, &|path| flag(path.extension() == last.extension()));
    fill(Next::FolderNearness, &|path| shared_folders(last, path) as f32 / depth(last).max(depth(path)) as f32);

    let last_name = parts_of(last.stem());
    let paths: Vec<_> = anchors.iter().map(|path| parts_of(path.as_str())).collect();
    fill(Next::SharedNameWithLast, &|path| likeness(&last_name, &parts_of(path.stem())));
    fill(Next::SharedPathWithAny, &|path| {
        let own = parts_of(path.as_str());
        paths.iter().map(|theirs| likeness(theirs, &own)).fold(0.0, f32::max)
    });
}

fn parts_of(name: &str) -> FxHashSet<String> {
    text::parts(name).into_iter().filter(|part| !matches!(&**part, "test" | "tests")).collect()
}

/// Jaccard's index.
fn likeness(a: &FxHashSet<String>, b: &FxHashSet<String>) -> f32 {
    a.intersection(b).count() as f32 / a.union(b).count().max(1) as f32
}
