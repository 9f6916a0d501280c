//! Scores each repository with weights that were fitted on the others, which is the only honest figure for a fit.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::calibration::calibrate;
use super::examples::{Example, Examples};
use super::fit::{Settings, fit, scores};
use super::tally::{Row, Tally};
use crate::rank::model::{Calibration, Model, Target};

/// Fits on all the examples, and calibrates on them too unless a validation has a calibration to give. None if there
/// are no examples for the target.
pub fn fit_all(
    sets: &[Examples],
    target: Target,
    settings: Settings,
    validation: Option<&Validation>,
) -> Option<Model> {
    let examples: Vec<&Example> = sets.iter().flat_map(|set| set.of(target)).collect();
    if examples.is_empty() {
        return None;
    }
    let model = fit(&examples, target.features().len(), settings);
    let own = || calibrate(&examples.iter().map(|&example| (example, scores(&model, example))).collect::<Vec<_>>());
    Some(Model { calibration: validation.map_or_else(own, |validation| validation.calibration.clone()), ..model })
}

pub struct Validation {
    /// Each group's figures, from the fits that left its repositories out.
    pub rows: Vec<Row>,
    /// A model is surer of what it was fitted on than of anything else, so this one is the calibration to ship.
    calibration: Calibration,
}

/// Deals the repositories into `folds`, a group at a time, so that a group with few repositories is spread over them
/// all.
pub fn cross_validate(sets: &[Examples], target: Target, settings: Settings, folds: usize) -> Validation {
    let mut by_group: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for set in sets {
        for example in set.of(target) {
            by_group.entry(&example.group).or_default().insert(&set.repository);
        }
    }
    let mut groups: Vec<BTreeSet<&str>> = by_group.into_values().collect();
    groups.sort_by_key(BTreeSet::len);
    let mut dealt = BTreeSet::new();
    let repositories: Vec<&str> = groups.into_iter().flatten().filter(|name| dealt.insert(*name)).collect();
    let fold_of = |set: &Examples| repositories.iter().position(|name| *name == set.repository).unwrap_or(0) % folds;
    let of_folds = |is_wanted: &dyn Fn(usize) -> bool| -> Vec<&Example> {
        sets.iter().filter(|set| is_wanted(fold_of(set))).flat_map(|set| set.of(target)).collect()
    };
    let predict = |fold: usize| {
        let known = of_folds(&|other| other != fold);
        if known.is_empty() {
            return Vec::new();
        }
        let model = fit(&known, target.features().len(), settings);
        of_folds(&|other| other == fold).into_iter().map(|example| (example, scores(&model, example))).collect()
    };
    let predictions: Vec<(&Example, Vec<f32>)> = (0..folds).into_par_iter().flat_map_iter(predict).collect();
    let calibration = calibrate(&predictions);
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for (example, scores) in &predictions {
        let mut results: Vec<(f32, &bool)> = calibration
            .probabilities(scores, example.kind, &example.calibrating)
            .into_iter()
            .zip(&example.rights)
            .collect();
        results.sort_by(|a, b| b.0.total_cmp(&a.0));
        let confidence = results.first().map_or(0.0, |first| first.0);
        tallies.entry(&example.group).or_default().add(
            results.iter().map(|result| *result.1),
            example.wanted,
            Some(confidence),
        );
    }
    Validation { rows: tallies.iter().filter_map(|(group, tally)| tally.row(group)).collect(), calibration }
}
