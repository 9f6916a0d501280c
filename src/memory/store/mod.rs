//! The memory's files, all in redb: the log of opaque records, which is the truth, and the pages of a network, which
//! are learned from it. No other module names redb.
//!
//! They are apart so that saving the network never holds up an event, and so that a doubtful cache can simply be
//! deleted. Other processes may read both while the daemon writes.

mod batch;
mod database;
mod log;
mod pages;
mod unsynced;

pub use batch::Record;
pub use database::Damage;
pub use log::{Draft, Extent, FORMAT_VERSION, Log};
pub use pages::Pages;
