//! The ways in: the command line, MCP, LSP and the agents' hooks. Each translates to `protocol`, and words the reply.

pub mod agents;
pub mod cli;
mod errand;
mod folder;
pub mod grep;
pub mod json_rpc;
pub mod lsp;
pub mod mcp;
mod place;
pub mod render;
pub mod share;
