//! An answer of `find` that waits to be confirmed.

use serde::{Deserialize, Serialize};

use super::episode::Episode;
use crate::base::rel_path::RelPath;
use crate::memory::rates::CONFIRMATION_MILLIS;

/// A recent answer of `find`, which an edit of one of its results confirms.
#[derive(Clone, Serialize, Deserialize)]
pub struct Question {
    pub session: Option<String>,
    pub time: i64,
    pub results: Vec<RelPath>,
    pub episode: Episode,
    /// The first edit after it was of a file that it did not offer.
    pub is_ignored: bool,
}

impl Question {
    /// Whether something that is done now may be a response to it.
    pub fn is_open_to(&self, session: Option<&str>, time: i64) -> bool {
        let is_theirs = self.session.as_deref().zip(session).is_some_and(|(asker, doer)| asker != doer);
        !is_theirs && (0..=CONFIRMATION_MILLIS).contains(&(time - self.time))
    }
}
