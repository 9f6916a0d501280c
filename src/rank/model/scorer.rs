//! The fitted scorer: a linear model beside one small hidden layer, and a softmax that includes "none of these".

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::rank::features::{Feature, Table};

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub bias: f32,
    pub linear: Vec<f32>,
    pub units: Vec<Unit>,
    pub calibration: Calibration,
}

/// Turns a share of the softmax into the probability of being right. They differ because several candidates can be right
/// at once. For each kind of question it has, in log-odds: a slope, an offset, and a weight for each calibrating feature.
#[derive(Clone, Debug)]
pub struct Calibration(pub [Vec<f32>; 2]);

impl Default for Calibration {
    fn default() -> Self {
        Self([vec![1.0, 0.0], vec![1.0, 0.0]])
    }
}

impl Calibration {
    /// What its weights multiply.
    pub fn inputs(share: f32, calibrating: &[f32]) -> impl Iterator<Item = f32> {
        [logit(share), 1.0].into_iter().chain(calibrating.iter().copied())
    }

    pub fn probabilities(&self, scores: &[f32], kind: bool, calibrating: &[f32]) -> Vec<f32> {
        let weights = &self.0[usize::from(kind)];
        let log_odds = |share| Self::inputs(share, calibrating).zip(weights).map(|(input, w)| input * w).sum();
        softmax(scores).into_iter().map(|share| sigmoid(log_odds(share))).collect()
    }
}

/// A rectified unit, which lets a feature's worth depend on the others.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub weights: Vec<f32>,
    pub bias: f32,
    pub output: f32,
}

/// The file's form, by feature, so that a person can read it.
#[derive(Serialize, Deserialize)]
struct Stored {
    bias: f32,
    calibration: [Vec<f32>; 2],
    unit_biases: Vec<f32>,
    unit_outputs: Vec<f32>,
    /// Each feature's linear weight, and then its weight in each unit.
    features: std::collections::BTreeMap<String, Vec<f32>>,
}

impl Model {
    /// A feature that the file lacks has no weight, so that a new one can be added before it is fitted.
    pub fn from_json(json: &str, names: &[&str]) -> Result<Self> {
        let stored: Stored = serde_json::from_str(json).context("these are not brainbox's weights")?;
        let units = stored.unit_biases.len();
        let is_whole = stored.unit_outputs.len() == units && stored.features.values().all(|row| row.len() == units + 1);
        ensure!(is_whole, "the weights' rows differ in length");
        let column = |n: usize| names.iter().map(|name| stored.features.get(*name).map_or(0.0, |row| row[n])).collect();
        let unit =
            |n: usize| Unit { weights: column(n + 1), bias: stored.unit_biases[n], output: stored.unit_outputs[n] };
        Ok(Self {
            bias: stored.bias,
            linear: column(0),
            units: (0..units).map(unit).collect(),
            calibration: Calibration(stored.calibration),
        })
    }

    /// One line for each feature.
    pub fn to_json(&self, names: &[&str]) -> String {
        let list =
            |numbers: &mut dyn Iterator<Item = f32>| numbers.map(|n| format!("{n:.3}")).collect::<Vec<_>>().join(", ");
        let row = |(n, name): (usize, &&str)| {
            let weights = &mut [self.linear[n]].into_iter().chain(self.units.iter().map(|unit| unit.weights[n]));
            format!("    \"{name}\": [{}]", list(weights))
        };
        format!(
            "{{\n  \"bias\": {:.3},\n  \"calibration\": [{}],\n  \"unit_biases\": [{}],\n  \"unit_outputs\": [{}],\n  \
             \"features\": {{\n{}\n  }}\n}}\n",
            self.bias,
            self.calibration.0.each_ref().map(|weights| format!("[{}]", list(&mut weights.iter().copied()))).join(", "),
            list(&mut self.units.iter().map(|unit| unit.bias)),
            list(&mut self.units.iter().map(|unit| unit.output)),
            names.iter().enumerate().map(row).collect::<Vec<_>>().join(",\n"),
        )
    }

    /// The log-odds of a candidate against "none of these".
    pub fn score(&self, row: &[f32]) -> f32 {
        self.bias
            + dot(&self.linear, row)
            + self.units.iter().map(|unit| unit.output * unit.input(row).max(0.0)).sum::<f32>()
    }

    /// Divides the difference between two rows' scores among the features. The shares add up to it exactly.
    pub fn shares(&self, row: &[f32], baseline: &[f32]) -> Vec<f32> {
        let mut slopes = self.linear.clone();
        for unit in &self.units {
            let (here, there) = (unit.input(row), unit.input(baseline));
            let gain =
                if here == there { 0.0 } else { unit.output * (here.max(0.0) - there.max(0.0)) / (here - there) };
            slopes.iter_mut().zip(&unit.weights).for_each(|(slope, weight)| *slope += gain * weight);
        }
        slopes.iter().zip(row.iter().zip(baseline)).map(|(slope, (value, base))| slope * (value - base)).collect()
    }

    /// Each candidate's probability of being right.
    pub fn probabilities<F: Feature, Candidate: Copy>(&self, table: &Table<F, Candidate>) -> Vec<f32> {
        let scores: Vec<f32> =
            table.rows().zip(&table.handicaps).map(|(row, handicap)| self.score(row) - handicap).collect();
        self.calibration.probabilities(&scores, table.kind(), &table.calibrating())
    }

    /// The probability of a yes.
    pub fn probability<F: Feature>(&self, table: &Table<F, ()>) -> f32 {
        self.probabilities(table).first().copied().unwrap_or(0.0)
    }
}

impl Unit {
    pub fn input(&self, row: &[f32]) -> f32 {
        self.bias + dot(&self.weights, row)
    }
}

/// What the shares leave of 1 belongs to "none of these", whose score is 0.
pub fn softmax(scores: &[f32]) -> Vec<f32> {
    let top = scores.iter().copied().fold(0.0, f32::max);
    let total = (-top).exp() + scores.iter().map(|score| (score - top).exp()).sum::<f32>();
    scores.iter().map(|score| (score - top).exp() / total).collect()
}

pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub fn logit(probability: f32) -> f32 {
    (probability.max(1e-20) / (1.0 - probability).max(1e-4)).ln()
}

/// Eight sums side by side, which the compiler turns into vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use crate::rank::features::{Feature, Find};
    use crate::rank::model::Models;

    #[test]
    fn shares_add_up_to_the_difference_of_scores() {
        let model = &Models::shipped().find;
        let mut rng = fastrand::Rng::with_seed(3);
        let [row, baseline] = [(); 2].map(|()| Find::NAMES.iter().map(|_| rng.f32()).collect::<Vec<_>>());
        let total: f32 = model.shares(&row, &baseline).iter().sum();
        assert!((total - (model.score(&row) - model.score(&baseline))).abs() < 1e-3);
    }
}
