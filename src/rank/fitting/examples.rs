//! What the trainer learns from: each question's candidates with their features, and which of them were right.
//!
//! Collecting takes minutes and fitting seconds, so the two are apart, with a file between them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::rank::features::{Feature, Table};
use crate::rank::model::Target;

/// Ends the name of a group whose cases were asked with no history.
pub const CONTENT_ALONE: &str = ", content alone";
/// Ends the name of a group whose questions a program made up, for what real cases have too little of.
pub const MADE_UP: &str = ", made up";
/// The group of questions that no file answers.
pub const UNANSWERED: &str = "unanswerable, made up";

#[derive(Serialize, Deserialize)]
pub struct Examples {
    /// Examples of one repository are always on the same side of a validation.
    pub repository: String,
    /// With the names of the features that they were collected with.
    by_target: BTreeMap<Target, (Vec<String>, Vec<Example>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Example {
    /// Each group gets its own figures, and a share of the fit that does not depend on its size alone.
    pub group: String,
    /// One row of features after another.
    pub rows: Vec<f32>,
    pub rights: Vec<bool>,
    /// Which of the two calibrations applies, and its further inputs.
    pub kind: bool,
    pub calibrating: Vec<f32>,
    /// How many answers were wanted, among the candidates or not.
    pub wanted: usize,
}

impl Example {
    pub fn new<F: Feature, C: Copy>(
        table: &Table<F, C>,
        is_right: impl Fn(C) -> bool,
        wanted: usize,
        group: &str,
    ) -> Self {
        Self {
            group: group.to_owned(),
            rows: table.rows().flatten().copied().collect(),
            rights: table.candidates.iter().map(|&candidate| is_right(candidate)).collect(),
            kind: table.kind(),
            calibrating: table.calibrating(),
            wanted,
        }
    }

    /// Copies and made-up questions get less of the fit, and no say in calibration.
    pub fn is_minor(&self) -> bool {
        self.group.ends_with(CONTENT_ALONE) || self.group.ends_with(MADE_UP)
    }
}

impl Examples {
    pub fn new(repository: &str) -> Self {
        Self { repository: repository.to_owned(), by_target: BTreeMap::new() }
    }

    pub fn add(&mut self, target: Target, example: Example) {
        let names = || target.features().iter().map(|&name| name.to_owned()).collect();
        self.by_target.entry(target).or_insert_with(|| (names(), Vec::new())).1.push(example);
    }

    pub fn of(&self, target: Target) -> &[Example] {
        self.by_target.get(&target).map_or(&[], |(_, examples)| examples)
    }

    /// Sets features to zero, to see what they are worth.
    pub fn blank(&mut self, target: Target, columns: &[usize]) {
        let examples = self.by_target.get_mut(&target).into_iter().flat_map(|(_, examples)| examples);
        for row in examples.flat_map(|example| example.rows.chunks_mut(target.features().len())) {
            columns.iter().for_each(|&column| row[column] = 0.0);
        }
    }

    /// Reads one model's examples. Features that the model has lost since are left out.
    pub fn read(path: &Path, target: Target) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut all: Self =
            postcard::from_bytes(&bytes).with_context(|| format!("{} holds no examples", path.display()))?;
        let mut kept = Self::new(&all.repository);
        let Some((names, examples)) = all.by_target.remove(&target) else { return Ok(kept) };
        let columns = target.features().iter().map(|wanted| names.iter().position(|name| name == wanted));
        let columns: Vec<usize> = columns
            .collect::<Option<_>>()
            .with_context(|| format!("{} lacks a feature; collect it again", path.display()))?;
        for example in examples {
            ensure!(example.rows.len() == example.rights.len() * names.len(), "{} is damaged", path.display());
            let rows = example.rows.chunks(names.len()).flat_map(|row| columns.iter().map(|&column| row[column]));
            kept.add(target, Example { rows: rows.collect(), ..example });
        }
        Ok(kept)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, postcard::to_stdvec(self)?).with_context(|| format!("cannot write {}", path.display()))
    }
}
