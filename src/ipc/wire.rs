//! How requests and replies cross a connection.
//!
//! A connection carries one request. The client sends a `Hello` and then a `Envelope`, and the daemon sends a `Greeting`
//! and then `Response`s. Each is a frame: a four-byte little-endian length, and that many bytes of postcard.
//! `Hello` and `Greeting` never change shape, so that any two versions can tell which of them is older.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::stamp::{NANOS_PER_SECOND, Stamp};
use crate::protocol::{Reply, Request};

/// Goes up whenever a released `Request` or `Reply` changes shape.
const PROTOCOL: u32 = 2;

/// The most bytes in a `Hello` or a `Greeting`.
pub const HANDSHAKE_LIMIT: usize = 256;
/// The most bytes in a `Envelope`.
pub const CALL_LIMIT: usize = 32 << 20;
/// The most bytes in a `Response`: room for the names of some millions of files.
pub const RESPONSE_LIMIT: usize = 512 << 20;

/// The length that opens a frame.
pub type Header = [u8; 4];

/// One build of brainbox. Later builds compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version {
    pub protocol: u32,
    pub release: [u32; 3],
    /// When the binary was written, in Unix seconds. It orders builds made between two releases.
    pub built: i64,
}

impl Version {
    pub fn current() -> Self {
        let release =
            [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
        let binary = std::env::current_exe().ok().and_then(|binary| Stamp::at(&binary));
        Self {
            protocol: PROTOCOL,
            release: release.map(|number| number.parse().unwrap_or(0)),
            built: binary.map_or(0, |stamp| stamp.mtime_ns / NANOS_PER_SECOND),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub version: Version,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// A `Envelope` follows. An older daemon makes way instead of answering it.
    Call,
    /// A `Envelope` follows from a client that will start no daemon, so none makes way for it.
    Look,
    /// Asks a daemon of any version to exit.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Greeting {
    /// The call will be answered. Until this is sent, none of it has been acted on.
    Welcome,
    /// The daemon is about to exit, and has ignored the call.
    Leaving,
    /// The daemon speaks another protocol, and stays.
    Mismatch(Version),
}

/// A request, and the work tree that it is about.
#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope {
    /// Bytes, since a path need not be UTF-8.
    root: Vec<u8>,
    pub request: Request,
}

impl Envelope {
    pub fn new(root: &Path, request: Request) -> Self {
        Self { root: root.as_os_str().as_encoded_bytes().to_vec(), request }
    }

    pub fn root(&self) -> PathBuf {
        self.root.to_path_lossy().into_owned()
    }
}

/// A reply, or the message of the failure that ended the request.
pub type Response = Result<Reply, String>;

/// The frame that holds `message`.
pub fn encode(message: &impl Serialize, limit: usize) -> Result<Vec<u8>> {
    let mut frame = postcard::to_extend(message, Header::default().to_vec()).context("cannot encode a message")?;
    let length = frame.len() - size_of::<Header>();
    check_length(length, limit)?;
    frame[..size_of::<Header>()].copy_from_slice(&u32::try_from(length)?.to_le_bytes());
    Ok(frame)
}

/// How many bytes follow `header`.
pub fn body_length(header: Header, limit: usize) -> Result<usize> {
    let length = u32::from_le_bytes(header) as usize;
    check_length(length, limit)?;
    Ok(length)
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    postcard::from_bytes(body).context("cannot decode a message; if brainbox was just updated, restart this program")
}

fn check_length(length: usize, limit: usize) -> Result<()> {
    ensure!(length <= limit, "a message of {length} bytes is over the limit of {limit}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_handshake_keeps_its_bytes_for_ever() {
        let version = Version { protocol: 1, release: [2, 3, 4], built: 5 };
        let hellos = [Purpose::Call, Purpose::Look, Purpose::Stop].map(|purpose| Hello { version, purpose });
        let greetings = [Greeting::Welcome, Greeting::Leaving, Greeting::Mismatch(version)];
        assert_eq!(
            hellos.map(|hello| encode(&hello, HANDSHAKE_LIMIT).unwrap()),
            [0, 1, 2].map(|purpose| [6, 0, 0, 0, 1, 2, 3, 4, 10, purpose])
        );
        assert_eq!(
            greetings.map(|greeting| encode(&greeting, HANDSHAKE_LIMIT).unwrap()),
            [&[1, 0, 0, 0, 0][..], &[1, 0, 0, 0, 1], &[6, 0, 0, 0, 2, 1, 2, 3, 4, 10]]
        );
    }

    #[test]
    fn a_frame_over_the_limit_is_refused_at_both_ends() {
        assert!(encode(&"four", 4).is_err());
        assert!(body_length(5u32.to_le_bytes(), 4).is_err());
        assert_eq!(body_length(4u32.to_le_bytes(), 4).unwrap(), 4);
    }
}
