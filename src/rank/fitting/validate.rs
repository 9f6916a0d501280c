//! Scores each repository with weights that were fitted on the others, which is the only honest figure for a fit.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::calibration::calibrate;
use super::examples::{Example, Examples};
use super::fit::{Settings, fit, scores};
use super::tally::{Row, Tally};
use crate::rank::features::{Feature, Find, Next};
use crate::rank::model::Model;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    Find,
    Next,
}

impl Target {
    pub fn features(self) -> &'static [&'static str] {
        match self {
            Self::Find => Find::NAMES,
            Self::Next => Next::NAMES,
        }
    }

    pub fn examples(self, set: &Examples) -> &[Example] {
        match self {
            Self::Find => &set.find,
            Self::Next => &set.next,
        }
    }

    /// Sets features to zero, to see what they are worth.
    pub fn blank(self, set: &mut Examples, columns: &[usize]) {
        let examples = if self == Self::Find { &mut set.find } else { &mut set.next };
        for row in examples.iter_mut().flat_map(|example| example.rows.chunks_mut(self.features().len())) {
            columns.iter().for_each(|&column| row[column] = 0.0);
        }
    }
}

/// Fits on all the examples, and calibrates on them too unless a validation has a calibration to give. None if there
/// are no examples for the target.
pub fn fit_all(
    sets: &[Examples],
    target: Target,
    settings: Settings,
    validation: Option<&Validation>,
) -> Option<Model> {
    let examples: Vec<&Example> = sets.iter().flat_map(|set| target.examples(set)).collect();
    let model = (!examples.is_empty()).then(|| fit(&examples, target.features().len(), settings))?;
    let own = || calibrate(&examples.iter().map(|&example| (example, scores(&model, example))).collect::<Vec<_>>());
    Some(Model { calibration: validation.map_or_else(own, |validation| validation.calibration), ..model })
}

pub struct Validation {
    /// Each group's figures, from the fits that left its repositories out.
    pub rows: Vec<Row>,
    /// A model is surer of what it was fitted on than of anything else, so this one is the calibration to ship.
    calibration: [[f32; 2]; 2],
}

/// Deals the repositories into `folds` by name.
pub fn cross_validate(sets: &[Examples], target: Target, settings: Settings, folds: usize) -> Validation {
    let repositories: BTreeSet<&str> = sets.iter().map(|set| set.repository.as_str()).collect();
    let fold_of = |set: &Examples| repositories.iter().position(|name| *name == set.repository).unwrap_or(0) % folds;
    let predict = |fold: usize| {
        let side = |is_left_out: bool| {
            sets.iter().filter(move |set| (fold_of(set) == fold) == is_left_out).flat_map(|set| target.examples(set))
        };
        let known: Vec<&Example> = side(false).collect();
        let model = (!known.is_empty()).then(|| fit(&known, target.features().len(), settings));
        side(true).filter_map(|example| Some((example, scores(model.as_ref()?, example)))).collect::<Vec<_>>()
    };
    let predictions: Vec<(&Example, Vec<f32>)> = (0..folds).into_par_iter().flat_map_iter(predict).collect();
    let calibrated = Model { calibration: calibrate(&predictions), ..Model::default() };
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for (example, scores) in &predictions {
        let mut results: Vec<(f32, &bool)> =
            calibrated.probabilities(scores, example.kind).into_iter().zip(&example.rights).collect();
        results.sort_by(|a, b| b.0.total_cmp(&a.0));
        let confidence = results.first().map_or(0.0, |first| first.0);
        tallies.entry(&example.group).or_default().add(
            results.iter().map(|result| *result.1),
            example.wanted,
            Some(confidence),
        );
    }
    Validation {
        rows: tallies.iter().filter_map(|(group, tally)| tally.row(group)).collect(),
        calibration: calibrated.calibration,
    }
}
