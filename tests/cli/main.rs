//! Tests that run the real binary, with a module for each subject. They are one crate so that they link once.

mod code;
mod config;
mod confirmations;
mod contents;
mod corrections;
mod crash;
mod daemon;
mod damage;
mod faults;
mod files;
mod formats;
mod grep;
mod hints;
mod history;
mod hooks;
mod insight;
mod kinds;
mod lessons;
mod limits;
mod lsp;
mod mcp;
mod memory;
mod names;
mod precedent;
mod privacy;
mod queries;
mod saving;
mod setup;
mod sharing;
#[cfg(target_os = "linux")]
mod soak;
mod spans;
mod support;
mod surface;
mod transcripts;
mod uses;
