//! Fits the correction that turns a result's share of the softmax into the probability that it is right.

use super::examples::Example;
use crate::rank::model::{Calibration, sigmoid, softmax};

const ROUNDS: usize = 200;
/// The pull towards no correction, as so many examples' worth. It keeps the fit finite where every result is right.
const PULL: f32 = 2.0;
/// How many of an answer's results count, and what each counts after the first, whose confidence is the answer's.
const RESULTS: usize = 4;
const LATER_RESULT: f32 = 0.1;

struct Point {
    inputs: Vec<f32>,
    is_right: bool,
    weight: f32,
}

/// Judged by these examples and their candidates' scores. Questions of yes or no need no correction.
pub fn calibrate(predictions: &[(&Example, Vec<f32>)]) -> Calibration {
    let of_kind = |kind: bool| {
        let counts = |example: &Example| example.kind == kind && !example.is_minor() && example.rights.len() > 1;
        let examples = predictions.iter().filter(|(example, _)| counts(example));
        regress(&examples.flat_map(|(example, scores)| points(example, scores)).collect::<Vec<_>>())
    };
    Calibration([of_kind(false), of_kind(true)])
}

fn points(example: &Example, scores: &[f32]) -> Vec<Point> {
    let mut results: Vec<(f32, bool)> = softmax(scores).into_iter().zip(example.rights.iter().copied()).collect();
    results.sort_by(|a, b| b.0.total_cmp(&a.0));
    let point = |(rank, (share, is_right)): (usize, (f32, bool))| Point {
        inputs: Calibration::inputs(share, &example.calibrating).collect(),
        is_right,
        weight: if rank == 0 { 1.0 } else { LATER_RESULT },
    };
    results.into_iter().take(RESULTS).enumerate().map(point).collect()
}

/// Logistic regression, by Newton's method on one weight at a time.
fn regress(points: &[Point]) -> Vec<f32> {
    let mut neutral = vec![0.0; points.first().map_or(2, |point| point.inputs.len())];
    neutral[0] = 1.0;
    let mut weights = neutral.clone();
    for column in (0..weights.len()).cycle().take(ROUNDS * weights.len()) {
        let (mut slope, mut curve) = (PULL * (weights[column] - neutral[column]), PULL);
        for Point { inputs, is_right, weight } in points {
            let predicted = sigmoid(inputs.iter().zip(&weights).map(|(input, weight)| input * weight).sum());
            slope += weight * (predicted - f32::from(u8::from(*is_right))) * inputs[column];
            curve += weight * predicted * (1.0 - predicted) * inputs[column].powi(2);
        }
        weights[column] -= slope / curve;
    }
    weights
}
