//! Answers requests for one repository: joins its work trees' indexes with the memory that they share.

use std::path::Path;

use anyhow::{Result, bail};

use crate::protocol::{Reply, Request, Status};

/// Whether this process owns the repository's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The daemon, which holds the lock: it watches, learns and writes.
    Owner,
    /// A client that could reach no daemon: it reads what is there and changes nothing.
    ReadOnly,
}

pub struct Engine;

impl Engine {
    /// Opens the state. Returns at once: a work tree is loaded in the background on its first request.
    pub fn open(_state_dir: &Path, _access: Access) -> Result<Self> {
        Ok(Self)
    }

    /// Answers one request about the work tree at `root`, blocking the calling thread. Any number may run at once.
    /// Interim replies go to `send`, which fails once the client has gone.
    pub fn handle(&self, _root: &Path, request: Request, _send: &mut dyn FnMut(Reply) -> Result<()>) -> Result<Reply> {
        match request {
            Request::Status => Ok(Reply::Status(Status::default())),
            _ => bail!("the engine cannot answer this request"),
        }
    }

    /// Makes all that was recorded durable, saves the indexes and stops every thread.
    pub fn close(&self) -> Result<()> {
        Ok(())
    }
}
