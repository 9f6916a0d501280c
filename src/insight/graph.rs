//! Chooses the nodes, edges and clusters of `graph`.
//!
//! A file that was used has the rank and the cluster that sleep gives it. The git history, which sleep does not see,
//! is ranked and clustered here by the same means, so that a new repository has a picture too.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cochange::companions;
use super::{is_wormhole, kind_of};
use crate::memory::rates::FAINT;
use crate::memory::{self, FileKey, Portrait};
use crate::protocol::insight::{Edge, EdgeKind, Graph, Node, NodeKind};
use crate::recall::Scope;
use crate::rel_path::RelPath;
use crate::text::printable;

/// Of each kind. More would hide the structure and not show it.
const EDGES_PER_FILE: usize = 4;
/// The share of the nodes that files leave to contexts, if there are that many.
const CONTEXT_SHARE: f32 = 0.25;

struct File<'a> {
    path: &'a RelPath,
    key: Option<FileKey>,
    rank: f32,
    group: Group<'a>,
    /// Positions in the list of all files, with weights.
    companions: Vec<(usize, f32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Used(u32),
    Committed(u32),
    /// Files in no cluster are shown with their like from the same top folder.
    Loose(&'a str),
}

/// Of the files that exist in this work tree, and the contexts that lead to them.
pub fn graph(scope: &Scope, name: &str, limit: usize) -> Graph {
    let files = ranked_files(scope);
    let mut shown: Vec<usize> = (0..files.len()).collect();
    shown.sort_by(|&a, &b| files[b].rank.total_cmp(&files[a].rank));
    shown.truncate(limit - scope.network.context_count().min((limit as f32 * CONTEXT_SHARE) as usize));
    let (clusters, cluster_of) = clusters(shown.iter().map(|&file| &files[file]));
    let nodes = shown.iter().map(|&file| file_node(scope, &files[file], cluster_of[&files[file].group])).collect();
    let mut graph = Graph { name: printable(name.as_bytes()), nodes, clusters, ..Graph::default() };

    let node_of: FxHashMap<&RelPath, usize> = shown.iter().map(|&file| files[file].path).zip(0..).collect();
    let node_of_key = |key: FileKey| node_of.get(&scope.index.file(scope.resolve(key)?).path).copied();
    let mut edges = BTreeMap::new();
    for (source, file) in shown.iter().map(|&file| &files[file]).enumerate() {
        let to_node = |(key, weight): (FileKey, f32)| Some((node_of_key(key)?, weight));
        let partners = file.key.into_iter().flat_map(|key| scope.network.partners(key)).filter_map(to_node);
        let sequels = file.key.into_iter().flat_map(|key| scope.network.sequels(key)).filter_map(to_node);
        let committed =
            file.companions.iter().filter_map(|&(at, weight)| Some((*node_of.get(files[at].path)?, weight)));
        let kinds: [(EdgeKind, Vec<(usize, f32)>); 3] = [
            (EdgeKind::Partner, partners.collect()),
            (EdgeKind::Sequel, sequels.collect()),
            (EdgeKind::Commit, committed.collect()),
        ];
        for (kind, mut targets) in kinds {
            targets.sort_by(|a, b| b.1.total_cmp(&a.1));
            for (target, weight) in targets.into_iter().filter(|&(target, _)| target != source).take(EDGES_PER_FILE) {
                let is_reversed = kind != EdgeKind::Sequel && target < source;
                let (source, target) = if is_reversed { (target, source) } else { (source, target) };
                edges.insert((source, target, kind), Edge { source, target, kind, weight });
            }
        }
    }
    graph.edges = edges.into_values().collect();

    let mut contexts = scope.network.portraits();
    while graph.nodes.len() < limit
        && let Some(context) = contexts.next()
    {
        add_context(&mut graph, scope, &context, &node_of_key);
    }
    graph.omitted = files.len() + scope.network.context_count() - graph.nodes.len();
    graph
}

/// Every file that was used or committed, by path.
fn ranked_files<'a>(scope: &Scope<'a>) -> Vec<File<'a>> {
    let (network, chronicle, index) = (scope.network, scope.chronicle, scope.index);
    let committed = chronicle.files.iter().filter(|file| !file.commits.is_empty());
    let committed = committed.filter_map(|file| index.id_of(file.path.as_str())).map(|file| (file, None));
    let used = network.weights().filter_map(|(key, _)| Some((scope.resolve(key)?, Some(key))));
    let mut keys: BTreeMap<&RelPath, Option<FileKey>> = BTreeMap::new();
    keys.extend(committed.chain(used).map(|(file, key)| (&index.file(file).path, key)));
    let positions: FxHashMap<&RelPath, usize> = keys.keys().copied().zip(0..).collect();

    let histories: Vec<_> = keys.keys().map(|path| chronicle.file(path.as_str())).collect();
    let edges = histories.iter().map(|history| {
        let is_here = |other: &memory::FileHistory| positions.contains_key(&other.path);
        let found = history.iter().flat_map(|file| companions(chronicle, file, 2 * EDGES_PER_FILE, is_here));
        found.map(|other| (positions[&other.file.path], other.weight)).collect()
    });
    let edges: Vec<Vec<(usize, f32)>> = edges.collect();
    let work: Vec<f32> = histories.iter().map(|history| history.map_or(0.0, |file| file.year)).collect();
    let ranks = memory::page_rank(&edges, &work);
    let clusters = memory::clusters(&edges, &ranks);

    let files = keys.into_iter().zip(edges).enumerate().map(|(at, ((path, key), companions))| {
        let group = key.and_then(|key| network.cluster(key)).map(Group::Used).or(clusters[at].map(Group::Committed));
        let group = group.unwrap_or(Group::Loose(path.folder().split('/').next().unwrap_or_default()));
        let of_history = if work[at] > 0.0 { ranks[at] } else { 0.0 };
        File { path, key, rank: key.map_or(0.0, |key| network.rank(key)) + of_history, group, companions }
    });
    files.collect()
}

/// The clusters' names, largest first, and each group's position among them. The files come highest in rank first.
fn clusters<'a>(files: impl Iterator<Item = &'a File<'a>>) -> (Vec<String>, BTreeMap<Group<'a>, usize>) {
    let mut members: BTreeMap<Group, Vec<&RelPath>> = BTreeMap::new();
    files.for_each(|file| members.entry(file.group).or_default().push(file.path));
    let mut groups: Vec<_> = members.into_iter().collect();
    groups.sort_by_key(|(_, paths)| Reverse(paths.len()));
    let folders: Vec<&str> = groups.iter().map(|(_, paths)| main_folder(paths)).collect();
    let names = groups.iter().zip(&folders).enumerate().map(|(at, ((_, paths), folder))| match *folder {
        "" => printable(paths[0].name().as_bytes()),
        _ if folders[..at].contains(folder) => printable(format!("{folder} ({})", paths[0].stem()).as_bytes()),
        _ => printable(folder.as_bytes()),
    });
    (names.collect(), groups.iter().map(|(group, _)| *group).zip(0..).collect())
}

/// The deepest folder that holds most of the files.
fn main_folder<'a>(paths: &[&'a RelPath]) -> &'a str {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    paths.iter().flat_map(|path| path.folders()).for_each(|folder| *counts.entry(folder).or_default() += 1);
    let common = counts.into_iter().filter(|&(_, count)| 2 * count > paths.len());
    common.map(|(folder, _)| folder).max_by_key(|folder| folder.len()).unwrap_or_default()
}

fn file_node(scope: &Scope, file: &File, cluster: usize) -> Node {
    Node {
        kind: NodeKind::File,
        label: file.path.to_string(),
        weight: file.key.map_or(0.0, |key| scope.network.file_weight(key)),
        myelination: file.key.map_or(0.0, |key| scope.network.myelination(key)),
        rank: file.rank,
        warmth: file.key.map(|key| scope.network.warmth(key)),
        cluster,
    }
}

/// A context joins the cluster of its strongest file. One that leads to no file on show is left out.
fn add_context(graph: &mut Graph, scope: &Scope, context: &Portrait, node_of: &impl Fn(FileKey) -> Option<usize>) {
    let (source, first_edge) = (graph.nodes.len(), graph.edges.len());
    for &(ref link, weight, inhibition) in context.links.iter().filter(|(_, weight, _)| *weight >= FAINT) {
        let Some(target) = node_of(link.file) else { continue };
        if graph.edges.len() == first_edge {
            graph.nodes.push(Node {
                kind: kind_of(context),
                label: printable(context.texts.first().and_then(|text| text.lines().next()).unwrap_or("").as_bytes()),
                weight,
                myelination: link.trace.myelin,
                rank: 0.0,
                warmth: Some(context.warmth),
                cluster: graph.nodes[target].cluster,
            });
        }
        let kind = if is_wormhole(scope.network, weight, inhibition) { EdgeKind::Wormhole } else { EdgeKind::Lesson };
        graph.edges.push(Edge { source, target, kind, weight });
    }
}
