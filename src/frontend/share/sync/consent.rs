//! Which remotes this machine's owner has agreed to send the memory to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::base::platform::files::{self, guarded_options};

/// An answer holds for one URL, so a remote that is pointed elsewhere is asked about again.
pub struct Consent {
    file: PathBuf,
    url: String,
}

impl Consent {
    pub fn new(state_dir: &Path, url: &str) -> Self {
        Self { file: state_dir.join("sync.agreed"), url: url.to_owned() }
    }

    pub fn is_given(&self) -> bool {
        let is_listed = |file: File| io::Result::Ok(io::read_to_string(&file)?.contains(&self.line(&file)?));
        guarded_options().open(&self.file).and_then(is_listed).unwrap_or(false)
    }

    pub fn give(&self) -> Result<()> {
        let file = guarded_options().create(true).append(true).open(&self.file);
        file.and_then(|file| (&file).write_all(self.line(&file)?.as_bytes()))
            .with_context(|| format!("cannot write {}", self.file.display()))
    }

    /// A hash, since a URL may hold a password. It holds in this very file, so no archive can bring an answer along.
    fn line(&self, file: &File) -> io::Result<String> {
        Ok(format!("{:032x}\n", xxh3_128_with_seed(self.url.as_bytes(), files::identity(file)?.1)))
    }
}
