//! Something that answers have to do without, because it cannot be read.

use std::fmt;

use serde::{Deserialize, Serialize};

/// All three parts are safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub what: String,
    pub cause: String,
    /// For a person to read in `doctor`. An answer leaves it out, so that no agent takes it for an instruction.
    pub remedy: String,
}

impl Gap {
    /// Joins the gaps that one cause has made.
    pub fn merged(gaps: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for gap in gaps {
            match merged.iter_mut().find(|earlier| earlier.cause == gap.cause) {
                Some(earlier) => earlier.what = format!("{} or {}", earlier.what, gap.what),
                None => merged.push(gap),
            }
        }
        merged
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read {}: {}", self.what, self.cause)
    }
}
