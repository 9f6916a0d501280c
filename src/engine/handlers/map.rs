//! The overview of a work tree: the folders where its files and its work are, and a session's working set.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::base::rel_path::RelPath;
use crate::engine::bulk;
use crate::engine::snapshot::Draws;
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::index::Role;
use crate::memory::event::clean_name;
use crate::protocol::{Area, Bulk, Folded, Lines, Map, Used};
use crate::rank::{self, Scope};

/// These keep the map to a few hundred tokens.
const MAX_FOLDERS: usize = 12;
const FILES_PER_AREA: usize = 3;
const MAX_CLUSTERS: usize = 3;
const WORKING_SET: usize = 8;
/// A folder is no area of its own when one subfolder has this share of it, as `src` is not in `src/main/java`.
const DOMINANT_SHARE: f32 = 0.9;
const ROUTE_FOLDERS: [&str; 4] = ["routes", "router", "routers", "controllers"];

struct File<'a> {
    path: &'a RelPath,
    role: Role,
    /// How much it is used and changed.
    standing: f32,
    /// Its share of the tree, by count and by standing.
    weight: f32,
}

pub fn handle(tree: &WorkTree, session: Option<&str>) -> Result<Map> {
    let snapshot = tree.catch_up(PATIENCE, Draws::OnEverything)?;
    let map = of(&snapshot.scope(), clean_name(session).as_deref());
    Ok(Map { note: tree.conclude(snapshot), ..map })
}

pub fn of(scope: &Scope, session: Option<&str>) -> Map {
    let files = weighed(scope);
    let mut chosen = main_folders(&files);
    chosen.extend(heaviest(&files, routes_folder));
    chosen.extend(heaviest(&files, migrations_folder));
    let mut by_area: FxHashMap<&str, Vec<&File>> = FxHashMap::default();
    for file in &files {
        let area = file.path.folders().find(|folder| chosen.contains(folder));
        by_area.entry(area.unwrap_or_default()).or_default().push(file);
    }
    let mut areas: Vec<(f32, Area)> = by_area.into_iter().map(|(folder, files)| area(folder, files)).collect();
    areas.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.folder.cmp(&b.1.folder)));
    let areas = areas.into_iter().map(|(_, area)| area).collect();
    Map {
        files: scope.index.len(),
        areas,
        folded: folded(scope),
        clusters: clusters(scope),
        working_set: working_set(scope, session),
        note: None,
    }
}

/// The files that are not folded.
fn weighed<'a>(scope: &Scope<'a>) -> Vec<File<'a>> {
    let (mut files, known) = (Vec::new(), scope.network.weights().count() as f32);
    // A file of average rank gets a half, and none gets more than 1, as for its use.
    let centrality = |path: &RelPath| {
        let rank = scope.network.key(path.as_str()).map_or(0.0, |key| scope.network.rank(key)) * known;
        rank / (rank + 1.0)
    };
    for (id, info) in scope.index.files() {
        let role = scope.index.role(id);
        if role.is(Role::BULK) {
            continue;
        }
        let is_noise = role.is(Role::LEDGER);
        let standing = if is_noise { 0.0 } else { rank::standing(scope, &info.path) + centrality(&info.path) };
        files.push(File { path: &info.path, role, standing, weight: if is_noise { 0.1 } else { 1.0 } });
    }
    let count: f32 = files.iter().map(|file| file.weight).sum();
    let standing = files.iter().map(|file| file.standing).sum::<f32>().max(f32::MIN_POSITIVE);
    // Where the work is counts for more than where the files are.
    files.iter_mut().for_each(|file| file.weight = file.weight / count + 3.0 * file.standing / standing);
    files
}

fn main_folders<'a>(files: &[File<'a>]) -> Vec<&'a str> {
    let mut weights: FxHashMap<&str, f32> = FxHashMap::default();
    for file in files {
        file.path.folders().for_each(|folder| *weights.entry(folder).or_default() += file.weight);
    }
    let mut candidates = weights.clone();
    for (folder, weight) in &weights {
        if let Some((parent, _)) = folder.rsplit_once('/')
            && *weight >= DOMINANT_SHARE * weights[parent]
        {
            candidates.remove(parent);
        }
    }
    let mut candidates: Vec<(&str, f32)> = candidates.into_iter().collect();
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    candidates.into_iter().take(MAX_FOLDERS).map(|(folder, _)| folder).collect()
}

/// Of the folders that `folder_of` gives. A newcomer looks for routes and migrations, however few they are.
fn heaviest<'a>(files: &[File<'a>], folder_of: fn(&File<'a>) -> Option<&'a str>) -> Option<&'a str> {
    let mut weights: BTreeMap<&str, f32> = BTreeMap::new();
    for file in files.iter().filter(|file| !file.role.is(Role::TEST) && !file.role.is(Role::EXAMPLE)) {
        if let Some(folder) = folder_of(file) {
            *weights.entry(folder).or_default() += file.weight;
        }
    }
    weights.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(folder, _)| folder)
}

fn routes_folder<'a>(file: &File<'a>) -> Option<&'a str> {
    let is_for_routes = |folder: &&str| ROUTE_FOLDERS.iter().any(|name| last_part(folder).eq_ignore_ascii_case(name));
    if file.role.is_source() { file.path.folders().find(is_for_routes) } else { None }
}

/// Some tools give each step or each release a numbered folder of its own.
fn migrations_folder<'a>(file: &File<'a>) -> Option<&'a str> {
    let is_unnumbered = |folder: &&str| !last_part(folder).starts_with(|c: char| c.is_ascii_digit());
    if file.role.is(Role::MIGRATION) { file.path.folders().find(is_unnumbered) } else { None }
}

fn last_part(folder: &str) -> &str {
    folder.rsplit('/').next().unwrap_or(folder)
}

fn folded(scope: &Scope) -> Vec<Folded> {
    let mut by_kind: BTreeMap<Bulk, Vec<&RelPath>> = BTreeMap::new();
    for (id, info) in scope.index.files() {
        let kind = match bulk::of(scope.index.role(id)) {
            Some(Bulk::SourceLanguage) => Bulk::Translation,
            Some(kind) => kind,
            None => continue,
        };
        by_kind.entry(kind).or_default().push(&info.path);
    }
    let fold = |(kind, paths): (Bulk, Vec<&RelPath>)| Folded { kind, files: paths.len(), folder: home_of(&paths) };
    let mut folded: Vec<Folded> = by_kind.into_iter().map(fold).collect();
    folded.sort_by_key(|folded| Reverse(folded.files));
    folded
}

/// The innermost folder that has more than half of the files.
fn home_of(paths: &[&RelPath]) -> String {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for folder in paths.iter().flat_map(|path| path.folders()) {
        *counts.entry(folder).or_default() += 1;
    }
    let homes = counts.into_iter().filter(|&(_, count)| 2 * count > paths.len()).map(|(folder, _)| folder);
    homes.max_by_key(|folder| folder.len()).unwrap_or_default().to_owned()
}

/// The area and its weight.
fn area(folder: &str, mut files: Vec<&File>) -> (f32, Area) {
    let (count, weight) = (files.len(), files.iter().map(|file| file.weight).sum());
    files.retain(|file| file.standing > 0.0);
    files.sort_by(|a, b| b.standing.total_cmp(&a.standing).then(a.path.cmp(b.path)));
    let most_used = files.iter().take(FILES_PER_AREA).map(|file| file.path.clone()).collect();
    (weight, Area { folder: folder.to_owned(), files: count, most_used })
}

fn clusters(scope: &Scope) -> Vec<Vec<RelPath>> {
    let mut keys: Vec<_> = scope.network.weights().map(|(key, _)| key).collect();
    keys.sort_by(|&a, &b| scope.network.rank(b).total_cmp(&scope.network.rank(a)));
    let leaders = |cluster: u32| -> Vec<RelPath> {
        let members = keys.iter().filter(|&&key| scope.network.cluster(key) == Some(cluster));
        let files = members.filter_map(|&key| scope.resolve(key));
        let files = files.filter(|&file| !scope.index.role(file).is(Role::BULK)).take(FILES_PER_AREA);
        files.map(|file| scope.index.file(file).path.clone()).collect()
    };
    (0..MAX_CLUSTERS as u32).map(leaders).filter(|files| files.len() > 1).collect()
}

/// The task's edited files, and as many of the files that it read last as there is room for.
fn working_set(scope: &Scope, session: Option<&str>) -> Vec<Used> {
    let visits = session.and_then(|name| scope.network.session(name)).into_iter().flat_map(|one| one.task_visits());
    let used = visits.filter_map(|visit| {
        let path = scope.index.file(scope.resolve(visit.file)?).path.clone();
        Some(Used { path, lines: visit.lines.map(|(first, last)| Lines { first, last }), is_edited: visit.edited })
    });
    let mut used: Vec<Used> = used.collect();
    used.sort_by_key(|used| !used.is_edited);
    used.truncate(WORKING_SET);
    used
}
