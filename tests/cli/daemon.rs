//! The daemon's life, and the faults that it and its clients survive.

use crate::support::Sandbox;

#[test]
fn the_first_command_starts_a_daemon_and_stop_ends_it() {
    let repo = Sandbox::with_files("--- a.txt\nhello");
    assert!(repo.status()["pid"].is_null());
    assert!(!repo.state_dir().exists());
    repo.run(&["index"]);
    assert!(repo.status()["pid"].is_u64());
    repo.stop();
    assert!(repo.status()["pid"].is_null());
    repo.stop();
}
