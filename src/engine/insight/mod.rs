//! Shows the memory to its owner: what it holds, where that came from, and how its predictions have fared.
//!
//! All of it works on a copy of the network, so a long look holds up no query and warms no neuron.

mod cochange;
pub mod formats;
mod graph;
mod inspect;
mod ledger;
mod regions;
mod stats;
mod tasks;

use jiff::Timestamp;

pub use graph::graph;
pub use inspect::inspect;
pub use stats::stats;

use crate::memory::rates::INHIBITING;
use crate::memory::{ContextView, Network};
use crate::protocol::insight::NodeKind;

fn is_wormhole(network: &Network, weight: f32, inhibition: f32) -> bool {
    weight > network.rates().wormhole_strength && inhibition < INHIBITING
}

fn kind_of(context: &ContextView) -> NodeKind {
    if context.is_error { NodeKind::Error } else { NodeKind::Query }
}

fn timestamp(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}
