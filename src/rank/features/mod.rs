//! The named features that the models score, and how those of `find` are worked out.

pub mod content;
pub mod history;
mod reach;
mod sets;
mod table;
pub mod usage;

pub use sets::{Claim, Find, Hinting, Next, Place, Usage};
pub use table::{Feature, Table};
