//! All that brainbox asks of git: where a repository is, what it tracks and ignores, its commits, and its remotes.

pub mod commit_index;
mod config;
mod dirs;
pub mod excludes;
pub mod failure;
#[cfg(test)]
pub mod fixture;
pub mod follower;
pub mod history;
pub mod marks;
pub mod remote;
pub mod remote_settings;
mod run;
pub mod timeline;
pub mod tracked;
pub mod uncommitted;

pub use dirs::GitDirs;
use run::output;
pub use run::{command, disinherit};
