//! Runs a server's blocking work, a few pieces at a time, each on a thread that ends with it.
//!
//! A pool's threads would stay, and each would keep freed memory in a cache of its own.

use anyhow::{Context, Result};
use tokio::sync::{Semaphore, oneshot};

use crate::base::platform;

/// A flood of requests waits here, where cancelling one costs nothing.
static TURNS: Semaphore = Semaphore::const_new(8);

/// If this is dropped while it waits for its turn, the work never starts.
pub async fn run<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (turn, (sender, outcome)) = (TURNS.acquire().await?, oneshot::channel());
    let errand = move || {
        let _ = sender.send(work());
        platform::heap::trim();
        drop(turn);
    };
    std::thread::Builder::new().name("errand".into()).spawn(errand).context("cannot start a thread")?;
    outcome.await.ok().context("brainbox met a bug, which it has named on stderr")?
}
