//! The forms of a tombstone's `digests`. Each is at most 64 letters, digits and hyphens.

use std::fmt;

use super::phrase::{Phrase, PhraseKind};
use super::term_set::TermSet;
use crate::memory::event::EventId;

/// Keeps a tombstone as small as other events. More tokens make more tombstones.
pub const MAX_TOKENS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// The digest of a `Mark`, and the only form that the first release knows.
    Mark(u128),
    Phrase(Phrase),
    Terms(TermSet),
    /// One event, whatever it holds.
    Event(EventId),
    /// The events of one process from one id to another, which are in the log under new ids.
    Restamped(EventId, EventId),
    /// It also covers what a clone recorded a little later by its own clock, before it had heard of the tombstone.
    Unheard,
}

impl Token {
    /// None for a form of a later release.
    pub fn parse(text: &str) -> Option<Self> {
        let hex = |digits| u128::from_str_radix(digits, 16).ok();
        let phrase = |kind, bytes: &str, checksum, digest| {
            let (bytes, checksum) = (bytes.parse().ok()?, u8::from_str_radix(checksum, 16).ok()?);
            Some(Self::Phrase(Phrase { kind, bytes, checksum, digest: hex(digest)? }))
        };
        match text.split('-').collect::<Vec<_>>()[..] {
            ["unheard"] => Some(Self::Unheard),
            [digest] => hex(digest).map(Self::Mark),
            ["w", bytes, checksum, digest] => phrase(PhraseKind::Words, bytes, checksum, digest),
            ["p", bytes, checksum, digest] => phrase(PhraseKind::Path, bytes, checksum, digest),
            ["t", overlap, sieve, digest] => {
                let sieve = sieve.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
                Some(Self::Terms(TermSet { overlap: overlap.parse().ok()?, sieve, digest: hex(digest)? }))
            }
            ["e", id] => Some(Self::Event(EventId(hex(id)?))),
            ["r", first, last_order] => {
                let first = EventId(hex(first)?);
                Some(Self::Restamped(first, EventId(hex(last_order)? << 64 | u128::from(first.origin()))))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mark(digest) => write!(f, "{digest:032x}"),
            Self::Phrase(Phrase { kind, bytes, checksum, digest }) => {
                let letter = if *kind == PhraseKind::Words { 'w' } else { 'p' };
                write!(f, "{letter}-{bytes}-{checksum:02x}-{digest:024x}")
            }
            Self::Terms(TermSet { overlap, sieve, digest }) => {
                write!(f, "t-{overlap}-")?;
                sieve.iter().try_for_each(|bits| write!(f, "{bits:x}"))?;
                write!(f, "-{digest:024x}")
            }
            Self::Event(id) => write!(f, "e-{id}"),
            Self::Restamped(first, last) => write!(f, "r-{first}-{:016x}", last.0 >> 64),
            Self::Unheard => f.write_str("unheard"),
        }
    }
}
