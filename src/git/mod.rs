//! All that brainbox asks of git: where a repository is, what it tracks, and its commits.

pub mod commit_index;
mod dirs;
#[cfg(test)]
pub mod fixture;
pub mod follower;
pub mod history;
mod run;
pub mod tracked;

pub use dirs::GitDirs;
pub use run::{command, disarmed, output};
