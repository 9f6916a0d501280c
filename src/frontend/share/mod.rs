//! Moves a memory between clones: as a file, or through a ref on their git remote.

pub mod exchange;
pub mod sync;
