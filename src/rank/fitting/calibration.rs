//! Fits the correction that turns a first result's share of the softmax into the probability that it is right.

use super::examples::Example;
use crate::rank::model::{logit, sigmoid, softmax};

const NEWTON_STEPS: usize = 12;
/// A greater correction, either way, would be the noise of a few examples.
const MAX_SLOPE: f32 = 2.0;
const MAX_OFFSET: f32 = 2.0;

/// The slope and the offset for each kind of question, judged by these examples and their candidates' scores.
pub fn calibrate(predictions: &[(&Example, Vec<f32>)]) -> [[f32; 2]; 2] {
    let first = |(example, scores): &(&Example, Vec<f32>)| {
        let (share, right) = softmax(scores).into_iter().zip(&example.rights).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((logit(share), f32::from(u8::from(*right))))
    };
    let of_kind =
        |kind: bool| predictions.iter().filter(move |(example, _)| example.kind == kind && !example.is_minor());
    [false, true].map(|kind| regress(&of_kind(kind).filter_map(first).collect::<Vec<_>>()))
}

/// Logistic regression on one variable, by Newton's method.
fn regress(points: &[(f32, f32)]) -> [f32; 2] {
    let [mut slope, mut offset] = [1.0f32, 0.0];
    for _ in 0..NEWTON_STEPS {
        // The loss's derivatives start from a weak pull towards no correction, which keeps the fit finite where every
        // first result is right.
        let (mut by_slope, mut by_offset) = (slope - 1.0, offset);
        let (mut by_slope_twice, mut by_both, mut by_offset_twice) = (1.0f32, 0.0, 1.0);
        for &(log_odds, right) in points {
            let predicted = sigmoid(slope * log_odds + offset);
            let (error, curve) = (predicted - right, predicted * (1.0 - predicted));
            by_slope += error * log_odds;
            by_offset += error;
            by_slope_twice += curve * log_odds * log_odds;
            by_both += curve * log_odds;
            by_offset_twice += curve;
        }
        let determinant = by_slope_twice * by_offset_twice - by_both * by_both;
        slope -= (by_offset_twice * by_slope - by_both * by_offset) / determinant;
        offset -= (by_slope_twice * by_offset - by_both * by_slope) / determinant;
        slope = slope.clamp(1.0 / MAX_SLOPE, MAX_SLOPE);
        offset = offset.clamp(-MAX_OFFSET, MAX_OFFSET);
    }
    [slope, offset]
}
