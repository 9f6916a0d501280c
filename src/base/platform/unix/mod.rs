//! Linux and macOS. What they share is in a file for each subject, and the rest in one for each system.

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("brainbox runs on Linux, macOS and Windows");

pub mod channel;
pub mod daemon;
pub mod files;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
pub mod paths;
pub mod process;
mod socket_option;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
pub use system::{WATCH_LIMIT_ADVICE, is_remote, prepare_process, yield_to_other_work};
