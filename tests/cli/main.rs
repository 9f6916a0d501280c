//! Tests that run the real binary, with a module for each subject. They are one crate so that they link once.
//! They lean on POSIX throughout. Windows has `tests/main_job`.
#![cfg(unix)]

mod background;
#[cfg(debug_assertions)]
mod clocks;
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
mod folders;
mod forgetting;
mod formats;
mod grep;
mod growth;
mod hints;
mod history;
mod hooks;
mod horizon;
mod ignoring;
mod insight;
mod kinds;
mod lessons;
mod limits;
mod lsp;
mod mcp;
mod memory;
mod names;
mod picker;
#[cfg(all(debug_assertions, target_os = "linux"))]
mod platforms;
#[cfg(debug_assertions)]
mod plugins;
mod precedent;
mod privacy;
mod queries;
mod replay;
mod saving;
mod secrets;
mod seen;
mod setup;
mod sharing;
#[cfg(target_os = "linux")]
mod soak;
mod spans;
mod support;
mod surface;
#[cfg(debug_assertions)]
mod teamwork;
mod transcripts;
mod unreadable;
mod uses;
