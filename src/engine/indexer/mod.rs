//! x

pub mod tracked_index;
