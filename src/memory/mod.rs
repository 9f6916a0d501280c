//! What was done with the files: an event log, and the Hebbian network that is derived from it.
//!
//! The network never sees the index, and all that it needs is in the events, so it can always be learned again.
//! `docs/internals/memory.md` describes the whole.

mod bounded;
pub mod event;
pub mod failure;
mod keys;
mod log;
mod network;
mod origin;
mod plasticity;
pub mod rates;
mod recency;
mod recorder;
mod session;
mod signature;
mod spot;
mod store;
#[cfg(test)]
mod tests;
mod tree_id;

pub use keys::FileKey;
pub use log::forget::plan::Subject;
pub use log::forget::tombstones::{Heard, Tombstones, heard_in, tombstones_in};
pub use log::union::{surviving, within_horizon};
pub use network::Network;
pub use network::activation::{Activation, WokenLink};
pub use network::context::Link;
pub use network::context_view::{ContextView, WeighedLink};
pub use network::graph::{clusters, page_rank};
pub use network::pattern::Pattern;
pub use network::record::TrackRecord;
pub use origin::Origin;
pub use rates::Rates;
pub use recency::{Recency, Uses};
pub use recorder::{Recorder, SleepMode};
pub use session::episode::{Query, Symbol};
pub use session::{Session, Visit};
pub use spot::Spot;
pub use store::FORMAT_VERSION;
pub use tree_id::TreeId;
