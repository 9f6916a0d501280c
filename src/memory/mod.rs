//! What was done with the files: an event log, and the Hebbian network that is derived from it.
//!
//! The network never sees the index or the clock. All that it needs is in the events, so a replay gives the same one.

mod chronicle;
mod context;
mod episode;
pub mod event;
mod files;
mod journal;
mod learn;
mod network;
mod pattern;
mod plasticity;
pub mod rates;
mod session;
mod signature;

pub use chronicle::{Chronicle, CommitTerms, FileHistory, MAX_COMMITS};
pub use context::{Habit, Link};
pub use files::FileKey;
pub use journal::Memory;
pub use network::{Activation, Network};
pub use pattern::Pattern;
pub use session::Session;
pub use signature::term_hash;
