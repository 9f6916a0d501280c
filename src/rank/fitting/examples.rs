//! What the trainer learns from: each case's candidates with their features, and which of them were right.
//!
//! Collecting takes minutes and fitting seconds, so the two are apart, with a file between them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::rank::features::{Feature, Find, Next};

/// Ends the name of a group whose cases were asked with no history.
pub const CONTENT_ALONE: &str = ", content alone";

#[derive(Serialize, Deserialize)]
pub struct Examples {
    /// Examples of one repository are always on the same side of a validation.
    pub repository: String,
    pub find: Vec<Example>,
    pub next: Vec<Example>,
    features: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Example {
    /// Each group gets its own figures, and a share of the fit that does not depend on its size alone.
    pub group: String,
    /// One row of features after another.
    pub rows: Vec<f32>,
    pub rights: Vec<bool>,
    /// Which of the two calibrations applies.
    pub kind: bool,
    /// How many files were wanted, among the candidates or not.
    pub wanted: usize,
}

impl Example {
    /// Examples with no history, or no answer, are copies and props: they get less of the fit and no say in calibration.
    pub fn is_minor(&self) -> bool {
        self.group.ends_with(CONTENT_ALONE) || self.wanted == 0
    }
}

impl Examples {
    pub fn new(repository: &str) -> Self {
        Self { repository: repository.to_owned(), find: Vec::new(), next: Vec::new(), features: feature_names() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let examples: Self =
            postcard::from_bytes(&bytes).with_context(|| format!("{} holds no examples", path.display()))?;
        ensure!(examples.features == feature_names(), "{} has other features; collect it again", path.display());
        let is_whole =
            |examples: &[Example], width: usize| examples.iter().all(|e| e.rows.len() == e.rights.len() * width);
        ensure!(
            is_whole(&examples.find, Find::NAMES.len()) && is_whole(&examples.next, Next::NAMES.len()),
            "{} is damaged",
            path.display()
        );
        Ok(examples)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, postcard::to_stdvec(self)?).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn feature_names() -> Vec<String> {
    Find::NAMES.iter().chain(Next::NAMES).map(|&name| name.to_owned()).collect()
}
