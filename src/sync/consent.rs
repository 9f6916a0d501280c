//! Which remotes this machine's owner has agreed to send the memory to.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// An answer holds for one URL, so a remote that is pointed elsewhere is asked about again.
pub struct Consent {
    file: PathBuf,
    /// A URL may hold a password, so only its hash is kept.
    hash: String,
}

impl Consent {
    pub fn new(state_dir: &Path, url: &str) -> Self {
        let hash = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(url.as_bytes()));
        Self { file: state_dir.join("sync.agreed"), hash }
    }

    pub fn is_given(&self) -> bool {
        fs::read_to_string(&self.file).is_ok_and(|agreed| agreed.lines().any(|line| line == self.hash))
    }

    pub fn give(&self) -> Result<()> {
        let file = OpenOptions::new().create(true).append(true).open(&self.file);
        file.and_then(|mut file| writeln!(file, "{}", self.hash))
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}
