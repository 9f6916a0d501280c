//! What the tests of the binary share.

mod agent;
mod daemon;
mod memory;
#[cfg(target_os = "linux")]
pub mod mounts;
mod output;
mod sandbox;
mod shop;
mod team;
mod terminal;
pub mod trial;

use std::time::{Duration, Instant};

pub use daemon::Daemon;
pub use memory::{assert_erased, holders, wormhole};
pub use output::{Answer, Output};
pub use sandbox::{Sandbox, run_with_input};
pub use shop::task;
pub use team::{Team, sync};
pub use terminal::{answer_on_terminal, run_on_terminal};

/// Waits for something that happens in another process, and fails if it never does.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(30), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A count that Linux keeps in a file of `/proc`.
#[cfg(target_os = "linux")]
pub fn count_in(file: impl AsRef<std::path::Path>, name: &str) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}
