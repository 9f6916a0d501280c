//! Ranks and clusters of a weighted graph whose nodes are numbered from 0.

use std::collections::BTreeMap;

const DAMPING: f32 = 0.85;
const MAX_ROUNDS: usize = 100;
/// PageRank has settled when a round moves less of the rank than this.
const SETTLED: f32 = 1e-4;
/// A node stays in its cluster unless another is better by more than rounding.
const MIN_GAIN: f32 = 1e-6;
/// Clusters have settled when a round moves at most one node in this many.
const NODES_PER_LAST_MOVE: usize = 200;

/// Each node's edges: where to, and how heavy.
pub type Edges = [Vec<(usize, f32)>];

/// Weighted PageRank, which adds up to 1. A walker that restarts picks a node in proportion to `weights`.
///
/// A node whose edges weigh less than 1 in all passes on only that share, and the rest restarts. Otherwise an edge that
/// has almost faded would carry as much as a fresh one.
pub fn page_rank(edges: &Edges, weights: &[f32]) -> Vec<f32> {
    let total: f32 = weights.iter().map(|weight| weight + f32::EPSILON).sum();
    let restart: Vec<f32> = weights.iter().map(|weight| (weight + f32::EPSILON) / total).collect();
    let outflow: Vec<f32> = edges.iter().map(|edges| degree(edges).max(1.0)).collect();
    let mut ranks = restart.clone();
    for _ in 0..MAX_ROUNDS {
        let mut next = vec![0.0; ranks.len()];
        for (from, edges) in edges.iter().enumerate() {
            edges.iter().for_each(|&(to, weight)| next[to] += DAMPING * ranks[from] * weight / outflow[from]);
        }
        let restarting = 1.0 - next.iter().sum::<f32>();
        next.iter_mut().zip(&restart).for_each(|(rank, share)| *rank += restarting * share);
        let moved: f32 = next.iter().zip(&ranks).map(|(new, old)| (new - old).abs()).sum();
        ranks = next;
        if moved < SETTLED {
            break;
        }
    }
    ranks
}

/// Each node's cluster, numbered by falling total rank. A node that is on its own has none.
///
/// Nodes move to the neighbouring cluster that raises modularity most, as in the first phase of the Louvain method.
/// Plain label propagation would let one busy file join everything into one.
pub fn clusters(edges: &Edges, ranks: &[f32]) -> Vec<Option<u32>> {
    let mut both_ways = edges.to_vec();
    for (from, edges) in edges.iter().enumerate() {
        edges.iter().for_each(|&(to, weight)| both_ways[to].push((from, weight)));
    }
    let degrees: Vec<f32> = both_ways.iter().map(|edges| degree(edges)).collect();
    let total: f32 = degrees.iter().sum();
    let (mut labels, mut volumes): (Vec<usize>, _) = ((0..edges.len()).collect(), degrees.clone());
    let mut ties = vec![0.0; edges.len()];
    for _ in 0..MAX_ROUNDS {
        let mut moves = 0;
        for (node, edges) in both_ways.iter().enumerate() {
            let own = labels[node];
            volumes[own] -= degrees[node];
            // An edge to itself goes with the node, and so speaks for no cluster.
            edges.iter().filter(|edge| edge.0 != node).for_each(|&(other, weight)| ties[labels[other]] += weight);
            let gain = |label: usize| ties[label] - degrees[node] * volumes[label] / total;
            let nearby = edges.iter().map(|&(other, _)| labels[other]);
            let best = nearby.fold(own, |best, label| if gain(label) > gain(best) + MIN_GAIN { label } else { best });
            edges.iter().for_each(|&(other, _)| ties[labels[other]] = 0.0);
            volumes[best] += degrees[node];
            labels[node] = best;
            moves += usize::from(best != own);
        }
        if moves <= edges.len() / NODES_PER_LAST_MOVE {
            break;
        }
    }
    numbered(&labels, ranks)
}

fn numbered(labels: &[usize], ranks: &[f32]) -> Vec<Option<u32>> {
    let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    labels.iter().enumerate().for_each(|(node, &label)| members.entry(label).or_default().push(node));
    let ranked = |nodes: Vec<usize>| (nodes.iter().map(|&node| ranks[node]).sum::<f32>(), nodes);
    let mut groups: Vec<_> = members.into_values().filter(|nodes| nodes.len() > 1).map(ranked).collect();
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut clusters = vec![None; labels.len()];
    for (number, (_, nodes)) in (0..).zip(groups) {
        nodes.into_iter().for_each(|node| clusters[node] = Some(number));
    }
    clusters
}

fn degree(edges: &[(usize, f32)]) -> f32 {
    edges.iter().map(|&(_, weight)| weight).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_match_the_closed_form_for_a_star() {
        // Three leaves and a hub that lead only to each other: hub = 0.15 / 4 + 0.85 * (1 - hub).
        let edges = [vec![(1, 1.0), (2, 1.0), (3, 1.0)], vec![(0, 1.0)], vec![(0, 1.0)], vec![(0, 1.0)]];
        let ranks = page_rank(&edges, &[1.0; 4]);
        assert!((ranks[0] - (0.15 / 4.0 + 0.85) / 1.85).abs() < 1e-3, "{ranks:?}");
        assert!((ranks.iter().sum::<f32>() - 1.0).abs() < 1e-4);
    }

    #[test]
    fn a_faded_edge_carries_less_rank() {
        let ranks = page_rank(&[vec![(1, 1.0)], vec![], vec![(3, 0.1)], vec![]], &[1.0; 4]);
        assert!(ranks[1] > 1.5 * ranks[3], "{ranks:?}");
    }

    #[test]
    fn a_file_that_is_used_with_all_does_not_join_two_groups() {
        let within = |node: usize| (0..8).filter(move |&other| other != node && other / 4 == node / 4);
        let mut edges: Vec<Vec<_>> = (0..8).map(|node| within(node).chain([8]).map(|to| (to, 1.0)).collect()).collect();
        edges.extend([(0..8).map(|to| (to, 1.0)).collect(), Vec::new()]);
        let found = clusters(&edges, &[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
        assert_eq!((&found[..4], &found[4..8], found[9]), (&[Some(1); 4][..], &[Some(0); 4][..], None));
    }
}
