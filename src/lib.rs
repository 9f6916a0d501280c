//! brainbox finds files for coding agents and editors, and learns which files answer which request.
//!
//! The product is the `brainbox` binary. This library only holds its code: see `docs/architecture.md` for the map.

mod agents;
mod cli;
mod client;
mod config;
mod daemon;
mod engine;
mod eval;
mod exchange;
#[cfg(test)]
mod fuzz;
mod git;
mod grep;
mod history;
mod index;
mod insight;
mod json_lines;
mod json_rpc;
mod location;
mod lsp;
mod mcp;
mod memory;
mod outline;
mod path_filter;
mod platform;
mod protocol;
mod recall;
mod rel_path;
mod render;
mod store;
mod sync;
mod text;
mod workspace;

pub use cli::run;
