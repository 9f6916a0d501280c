//! The hashes in a tombstone. They are part of the stored format, and never change.

use sha2::{Digest, Sha256};

/// 128 bits of a salted hash of a name of some kind.
pub fn digest(salt: &str, kind: &str, name: &str) -> u128 {
    let hash = Sha256::digest([salt, kind, name].join("\0"));
    hash[..16].iter().fold(0, |number, &byte| number << 8 | u128::from(byte))
}

/// 96 bits of it, which leave room for more in a token. The first release refuses one of over 64 bytes.
pub fn short_digest(salt: &str, kind: &str, name: &str) -> u128 {
    digest(salt, kind, name) >> 32
}

/// Says next to nothing of a text, but spares hashing most others.
pub fn checksum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}
