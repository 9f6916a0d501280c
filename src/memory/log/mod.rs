//! The rules of the log: how two are merged, what is forgotten, and what is too old to keep.

pub mod forget;
pub mod merge;
pub mod records;
pub mod retention;
pub mod union;
