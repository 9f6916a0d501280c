//! The saved form of one work tree's index: which files of which segments, and how each looked on disk.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::stamp::Stamp;

/// Seeds the checksum, so that a manifest of another version reads as none.
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    root: Vec<u8>,
    pub parts: Vec<ManifestPart>,
}

#[derive(Serialize, Deserialize)]
pub struct ManifestPart {
    pub segment: u64,
    /// Each file's number in the segment, with its stamp.
    pub files: Vec<(u32, Stamp)>,
}

impl Manifest {
    pub fn new(root: &Path, parts: Vec<ManifestPart>) -> Self {
        Self { root: root.as_os_str().as_encoded_bytes().to_vec(), parts }
    }

    pub fn file_name(root: &Path) -> String {
        format!("{:016x}.tree", xxh3_64(root.as_os_str().as_encoded_bytes()))
    }

    pub fn read(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        if xxh3_64_with_seed(body, VERSION) != u64::from_le_bytes(*checksum) {
            return None;
        }
        postcard::from_bytes(body).ok()
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = postcard::to_stdvec(self)?;
        bytes.extend(xxh3_64_with_seed(&bytes, VERSION).to_le_bytes());
        Ok(bytes)
    }

    pub fn root(&self) -> PathBuf {
        self.root.to_path_lossy().into_owned()
    }
}
