//! Scores each repository with weights that were fitted on the others, which is the only honest figure for a fit.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::examples::{Example, Examples};
use super::fit::{Settings, fit, scores};
use super::tally::{Row, Tally};
use crate::recall::features::{Feature, Find, Next};
use crate::recall::model::Model;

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

/// None if there are no examples for the target.
pub fn fit_all<'a>(sets: impl Iterator<Item = &'a Examples>, target: Target, settings: Settings) -> Option<Model> {
    let examples: Vec<&Example> = sets.flat_map(|set| target.examples(set)).collect();
    (!examples.is_empty()).then(|| fit(&examples, target.features().len(), settings))
}

/// Deals the repositories into `folds` by name, and returns each group's figures from the fits that left it out.
pub fn cross_validate(sets: &[Examples], target: Target, settings: Settings, folds: usize) -> Vec<Row> {
    let repositories: BTreeSet<&str> = sets.iter().map(|set| set.repository.as_str()).collect();
    let fold_of = |set: &Examples| repositories.iter().position(|name| *name == set.repository).unwrap_or(0) % folds;
    let fit_without = |fold: usize| fit_all(sets.iter().filter(|set| fold_of(set) != fold), target, settings);
    let models: Vec<Option<Model>> = (0..folds).into_par_iter().map(fit_without).collect();
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for set in sets {
        let Some(model) = &models[fold_of(set)] else { continue };
        for example in target.examples(set) {
            let mut results: Vec<(f32, &bool)> =
                model.probabilities(&scores(model, example)).into_iter().zip(&example.rights).collect();
            results.sort_by(|a, b| b.0.total_cmp(&a.0));
            let confidence = results.first().map_or(0.0, |first| first.0);
            tallies.entry(&example.group).or_default().add(
                results.iter().map(|result| *result.1),
                example.wanted,
                Some(confidence),
            );
        }
    }
    tallies.iter().filter_map(|(group, tally)| tally.row(group)).collect()
}
