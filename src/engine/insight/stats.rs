//! Counts of the log and of the network.

use anyhow::Result;

use super::ledger::Ledger;
use super::{is_wormhole, timestamp};
use crate::memory::Recorder;
use crate::protocol::insight::{Stats, Warmth};
use crate::rank::Scope;

pub fn stats(scope: &Scope, memory: &Recorder) -> Result<Stats> {
    let (mut stats, mut ledger) = (Stats::default(), Ledger::default());
    memory.each_event(|event| {
        ledger.enter(&event);
        *stats.events.entry(event.kind.name().into()).or_default() += 1;
        let time = Some(timestamp(event.time));
        stats.oldest_event = stats.oldest_event.or(time).min(time);
        stats.newest_event = stats.newest_event.max(time);
        if let Some(agent) = event.agent {
            *stats.agents.entry(agent).or_default() += 1;
        }
        Ok(())
    })?;

    let (network, mut warmths) = (scope.network, Vec::new());
    for (key, _) in network.weights() {
        warmths.push(network.warmth(key));
        stats.files += 1;
        stats.synapses += network.partners(key).count() + network.sequels(key).count();
    }
    for context in network.context_views() {
        warmths.push(context.warmth);
        stats.contexts += 1;
        let links = context.links.iter().map(|link| (link.weight, link.inhibition));
        for (weight, inhibition) in links.chain(context.patterns.iter().map(|&(_, weight)| (weight, 0.0))) {
            stats.synapses += 1;
            stats.wormholes += usize::from(is_wormhole(network, weight, inhibition));
        }
    }
    let count = |wanted: Warmth| warmths.iter().filter(|&&warmth| warmth == wanted).count();
    Ok(Stats {
        hot: count(Warmth::Hot),
        warm: count(Warmth::Warm),
        cold: count(Warmth::Cold),
        store_bytes: memory.bytes_on_disk(),
        commits: scope.commit_index.commits.len(),
        ledger: ledger.lines(),
        ..stats
    })
}
