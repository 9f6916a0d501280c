//! The rules of the log: how two are merged, what is forgotten, what is too old, and what a wrong clock leaves.

pub mod forget;
pub mod merge;
pub mod records;
pub mod restamp;
pub mod retention;
pub mod union;
