//! Draws the ids of a clone and of its work trees. They survive a move, and a copy gets its own.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::UNIX_EPOCH;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::access::Access;
use crate::base::platform::files::{self, guarded_options};
use crate::memory::TreeId;

const SEED_FILE: &str = "clone.seed";
const SEED_BYTES: u64 = 16;

/// Its seed never leaves the state folder, so an id tells nothing of the machine or of a path.
pub struct Identity {
    seed: u64,
}

impl Identity {
    /// A clone whose seed cannot be read or made passes for a new one while this process lasts.
    pub fn open(state_dir: &Path, access: Access) -> Self {
        Self { seed: seed_in(state_dir, access).unwrap_or_else(|_| fastrand::u64(..)) }
    }

    pub fn of_clone(&self) -> u32 {
        xxh3_64_with_seed(b"clone", self.seed) as u32
    }

    pub fn of_tree(&self, root: &Path) -> TreeId {
        let tree = bound_to(root, self.seed).unwrap_or(0);
        TreeId { clone: self.of_clone(), tree: tree as u32 }
    }
}

fn seed_in(state_dir: &Path, access: Access) -> io::Result<u64> {
    let (may_write, path) = (access.may_write(), state_dir.join(SEED_FILE));
    let mut file = guarded_options().create(may_write).append(may_write).open(&path)?;
    let mut seed = Vec::new();
    (&file).take(SEED_BYTES).read_to_end(&mut seed)?;
    if seed.is_empty() {
        seed = format!("{:016x}", fastrand::u64(..)).into_bytes();
        file.write_all(&seed)?;
    }
    bound_to(&path, xxh3_64_with_seed(&seed, 0))
}

/// Mixes in what a move keeps and a copy does not. The time of birth is there because inodes are used again.
fn bound_to(path: &Path, seed: u64) -> io::Result<u64> {
    let (_, number) = files::identity_at(path)?;
    let born =
        path.metadata()?.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    Ok(xxh3_64_with_seed(&[number.to_le_bytes(), (born.as_nanos() as u64).to_le_bytes()].concat(), seed))
}
