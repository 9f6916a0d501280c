//! What was done with the files: an event log, and the Hebbian network that is derived from it.
//!
//! The network never sees the index, and all that it needs is in the events, so it can always be learned again.
//! `docs/memory.md` describes the whole.

mod activation;
mod checkpoint;
mod chores;
mod chronicle;
mod context;
mod contexts;
mod episode;
pub mod event;
pub mod failure;
mod feedback;
mod files;
mod graph;
mod handle;
mod horizon;
mod journal;
mod learn;
mod network;
mod pattern;
mod plasticity;
mod portrait;
mod questions;
pub mod rates;
mod rewrite;
mod session;
mod shelf;
mod signature;
mod sleep;
mod tending;
#[cfg(test)]
mod tests;
mod tombstone;
mod union;

pub use activation::{Activation, WokenLink};
pub use chronicle::{Chronicle, CommitTerms, FileHistory, MAX_COMMITS, PastCommit};
pub use context::{Habit, Link};
pub use episode::{Origin, Symbol};
pub use files::FileKey;
pub use graph::{clusters, page_rank};
pub use handle::Memory;
pub use network::Network;
pub use pattern::Pattern;
pub use portrait::{Portrait, WeighedLink};
pub use rates::Rates;
pub use session::Session;
pub use signature::term_hash;
pub use tombstone::Subject;
pub use union::prevailing;
