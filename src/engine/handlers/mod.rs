//! x

pub mod corrections;
pub mod hook;
pub mod insight;
pub mod map;
pub mod merge;
pub mod queries;
