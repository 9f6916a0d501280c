//! An answer of `find` that waits to be confirmed.

use serde::{Deserialize, Serialize};

use super::episode::Episode;
use crate::base::rel_path::RelPath;
use crate::memory::origin::Origin;
use crate::memory::rates::CONFIRMATION_MILLIS;

/// A recent answer of `find`, which an edit of one of its results confirms.
#[derive(Clone, Serialize, Deserialize)]
pub struct Question {
    pub asker: Origin,
    pub results: Vec<RelPath>,
    /// The results after the first that were being edited already. Their next edit would have come anyway.
    pub in_hand: Vec<RelPath>,
    pub episode: Episode,
    /// The first edit after it was of a file that it did not offer.
    pub is_ignored: bool,
}

impl Question {
    /// Whether something that is done now may be a response to it.
    pub fn is_open_to(&self, by: &Origin) -> bool {
        self.asker.may_share_session(by) && (0..=CONFIRMATION_MILLIS).contains(&(by.time - self.asker.time))
    }

    pub fn rank_of(&self, path: &RelPath) -> Option<usize> {
        self.results.iter().position(|result| result == path)
    }
}
