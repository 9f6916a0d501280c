//! Starts the daemon as a process of its own.

use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::base::platform::process;
use crate::git;
use crate::ipc::lock::Lock;

/// Starts a daemon that holds `lock`, and waits up to `patience` for it to be ready or to say why it cannot be.
pub fn start_daemon(root: &Path, lock: Lock, patience: Duration) -> Result<()> {
    let mut command = Command::new(process::own_binary().context("cannot find brainbox's own binary")?);
    command.args(["daemon", "--detached", "--root"]).arg(root);
    git::disinherit(&mut command);
    let mut messages = lock.hand_to(command).context("cannot start the daemon")?;

    let (ended, end) = mpsc::channel();
    let listen = move || {
        let mut complaint = Vec::new();
        let _ = messages.read_to_end(&mut complaint);
        drop(messages);
        ended.send(complaint)
    };
    thread::Builder::new().name("daemon's start".into()).spawn(listen).context("cannot start a thread")?;
    // A daemon that is slow to start has not failed, and the caller keeps its own clock.
    let complaint = end.recv_timeout(patience).unwrap_or_default();
    if !complaint.is_empty() {
        bail!(
            "cannot start the daemon: {}",
            String::from_utf8_lossy(&complaint).trim().trim_start_matches("brainbox: ")
        );
    }
    Ok(())
}
