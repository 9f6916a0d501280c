//! Chooses the nodes, edges and clusters of `graph`.
//!
//! A file that was used has the rank and the cluster that sleep gives it. The git history, which sleep does not see,
//! is ranked and clustered here by the same means, so that a new repository has a picture too.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cochange::companions;
use super::regions::{Member, districts};
use super::{is_wormhole, kind_of};
use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::git::commit_index::FileHistory;
use crate::index::Role;
use crate::memory::rates::FAINT;
use crate::memory::{self, ContextView, FileKey, WeighedLink};
use crate::protocol::insight::{Edge, EdgeKind, Graph, Node, NodeKind};
use crate::rank::Scope;

/// Of each kind. More would hide the structure and not show it.
const EDGES_PER_FILE: usize = 4;
/// The share of the nodes that files leave to contexts, if there are that many.
const CONTEXT_SHARE: f32 = 0.25;

struct File<'a> {
    path: &'a RelPath,
    key: Option<FileKey>,
    rank: f32,
    cluster: Option<u32>,
    /// Positions in the list of all files, with weights.
    companions: Vec<(usize, f32)>,
}

/// Of the files that exist in this work tree, and the contexts that lead to them.
pub fn graph(scope: &Scope, name: &str, limit: usize) -> Graph {
    let files = ranked_files(scope);
    let mut shown: Vec<usize> = (0..files.len()).collect();
    shown.sort_by(|&a, &b| files[b].rank.total_cmp(&files[a].rank));
    shown.truncate(limit - scope.network.context_count().min((limit as f32 * CONTEXT_SHARE) as usize));
    let node_of: FxHashMap<&RelPath, usize> = shown.iter().map(|&file| files[file].path).zip(0..).collect();
    let node_of_key = |key: FileKey| node_of.get(&scope.index.file(scope.resolve(key)?).path).copied();
    let edges = file_edges(scope, &files, &shown, &node_of, &node_of_key);

    let member = |&file: &usize| Member { path: files[file].path, cluster: files[file].cluster, edges: Vec::new() };
    let mut members: Vec<Member> = shown.iter().map(member).collect();
    edges.iter().for_each(|edge| members[edge.source].edges.push((edge.target, edge.weight)));
    let (clusters, positions) = districts(&members);
    let nodes = shown.iter().zip(positions).map(|(&file, cluster)| file_node(scope, &files[file], cluster)).collect();
    let mut graph = Graph { name: printable(name.as_bytes()), more: 0, nodes, edges, clusters };

    let mut contexts = scope.network.context_views();
    while graph.nodes.len() < limit
        && let Some(context) = contexts.next()
    {
        add_context(&mut graph, scope, &context, &node_of_key);
    }
    graph.more = files.len() + scope.network.context_count() - graph.nodes.len();
    graph
}

/// The strongest synapses of each kind from each file on show to the others. `shown` holds positions in `files`.
fn file_edges(
    scope: &Scope,
    files: &[File],
    shown: &[usize],
    node_of: &FxHashMap<&RelPath, usize>,
    node_of_key: &impl Fn(FileKey) -> Option<usize>,
) -> Vec<Edge> {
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
            (EdgeKind::CoChange, committed.collect()),
        ];
        for (kind, mut targets) in kinds {
            targets.sort_by(|a, b| b.1.total_cmp(&a.1));
            for (target, weight) in targets.into_iter().filter(|&(target, _)| target != source).take(EDGES_PER_FILE) {
                // Only a sequel has a direction. The others are met from both ends, and kept once.
                let is_reversed = kind != EdgeKind::Sequel && target < source;
                let (source, target) = if is_reversed { (target, source) } else { (source, target) };
                edges.insert((source, target, kind), Edge { source, target, kind, weight });
            }
        }
    }
    edges.into_values().collect()
}

/// Every file that was used or committed, by path. Translations, data and the like count only once they are used.
fn ranked_files<'a>(scope: &Scope<'a>) -> Vec<File<'a>> {
    let (network, commit_index, index) = (scope.network, scope.commit_index, scope.index);
    let committed = commit_index.files.iter().filter(|file| !file.commits.is_empty());
    let committed = committed.filter_map(|file| index.id_of(file.path.as_str()));
    let committed = committed.filter(|&file| !index.role(file).is(Role::BULK)).map(|file| (file, None));
    let used = network.weights().filter_map(|(key, _)| Some((scope.resolve(key)?, Some(key))));
    let mut keys: BTreeMap<&RelPath, Option<FileKey>> = BTreeMap::new();
    keys.extend(committed.chain(used).map(|(file, key)| (&index.file(file).path, key)));
    let positions: FxHashMap<&RelPath, usize> = keys.keys().copied().zip(0..).collect();

    let histories: Vec<_> = keys.keys().map(|path| commit_index.file(path.as_str())).collect();
    let edges = histories.iter().map(|history| {
        let is_here = |other: &FileHistory| positions.contains_key(&other.path);
        let found = history.iter().flat_map(|file| companions(commit_index, file, 2 * EDGES_PER_FILE, is_here));
        found.map(|other| (positions[&other.file.path], other.weight)).collect()
    });
    let edges: Vec<Vec<(usize, f32)>> = edges.collect();
    let work: Vec<f32> = histories.iter().map(|history| history.map_or(0.0, |file| file.year)).collect();
    let ranks = memory::page_rank(&edges, &work);
    let clusters = memory::clusters(&edges, &ranks);

    let files = keys.into_iter().zip(edges).enumerate().map(|(at, ((path, key), companions))| {
        // Sleep's clusters take the even numbers, and the history's the odd ones.
        let cluster = key.and_then(|key| network.cluster(key)).map(|n| 2 * n).or(clusters[at].map(|n| 2 * n + 1));
        let of_history = if work[at] > 0.0 { ranks[at] } else { 0.0 };
        File { path, key, rank: key.map_or(0.0, |key| network.rank(key)) + of_history, cluster, companions }
    });
    files.collect()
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
fn add_context(graph: &mut Graph, scope: &Scope, context: &ContextView, node_of: &impl Fn(FileKey) -> Option<usize>) {
    let (source, first_edge) = (graph.nodes.len(), graph.edges.len());
    for &WeighedLink { ref link, weight, inhibition } in context.links.iter().filter(|link| link.weight >= FAINT) {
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
