//! Shows the memory to its owner: what it holds, where that came from, and how its predictions have fared.
//!
//! All of it works on a copy of the network, so a long look holds up no query and warms no neuron.

mod cochange;
mod districts;
pub mod formats;
mod graph;
mod inspect;
mod ledger;
mod stats;

pub use graph::graph;
pub use inspect::inspect;
pub use stats::stats;

use crate::memory::event::Action;
use crate::memory::rates::INHIBITING;
use crate::memory::{Network, Portrait};
use crate::protocol::insight::NodeKind;

fn is_wormhole(network: &Network, weight: f32, inhibition: f32) -> bool {
    weight > network.rates().wormhole_strength && inhibition < INHIBITING
}

fn kind_of(context: &Portrait) -> NodeKind {
    if context.is_error { NodeKind::Error } else { NodeKind::Query }
}

/// As an export spells it.
fn kind_name(action: &Action) -> &'static str {
    match action {
        Action::Prompt { .. } => "prompt",
        Action::Search(_) => "search",
        Action::Grep(_) => "grep",
        Action::Error(_) => "error",
        Action::Open { .. } => "open",
        Action::Read(_) => "read",
        Action::Edit(_) => "edit",
        Action::Write(_) => "write",
        Action::Choice { .. } => "choice",
        Action::Answer { .. } => "answer",
        Action::Prediction { .. } => "prediction",
        Action::Hint { .. } => "hint",
        Action::Rename { .. } => "rename",
        Action::End => "end",
        Action::Feedback { .. } => "feedback",
        Action::Pin { .. } => "pin",
        Action::Unpin { .. } => "unpin",
        Action::Forget(_) => "forget",
    }
}
