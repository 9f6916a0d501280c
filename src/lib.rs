//! brainbox finds files for coding agents and editors, and learns which files answer which request.
//!
//! The product is the `brainbox` binary. This library only holds its code, which `docs/internals/architecture.md` maps.

mod base;
mod engine;
mod eval;
mod frontend;
#[cfg(test)]
mod fuzz;
mod git;
mod index;
mod ipc;
mod memory;
mod protocol;
mod rank;
mod workspace;

pub use frontend::cli::run;
