//! What a client needs to join the answers of several repositories in one folder.

use serde::{Deserialize, Serialize};

use crate::base::rel_path::RelPath;

/// How many of its best-matching files a bid speaks of.
pub const BID_FILES: usize = 3;

/// What lies in a work tree and is no part of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Nested {
    /// The folders with a `.git` of their own that are neither ignored nor tracked. Sorted.
    pub clones: Vec<RelPath>,
    /// The links to folders outside the work tree.
    pub links: Vec<RelPath>,
}

/// How well a repository matches a query, in terms that compare with another's. Confidences do not, since each takes
/// for granted that the right repository was asked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bid {
    pub files: usize,
    /// How many of them hold a word of the query.
    pub matched: usize,
    pub terms: Vec<BidTerm>,
    /// It has a lesson about the query, or may hold a name or a quotation in it, which can lead whatever the rest says.
    pub has_claim: bool,
    /// The asker's session has used files here.
    pub is_in_use: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BidTerm {
    pub text: String,
    /// How much the query stresses it, whatever its rarity.
    pub emphasis: f32,
    /// How many files hold it.
    pub files: usize,
    /// How strongly each of the best-matching files holds it.
    pub strengths: [f32; BID_FILES],
}
