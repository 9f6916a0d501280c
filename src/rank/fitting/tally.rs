//! Counts how often answers were right, and how well their confidence foretold it.

use serde::Serialize;

use crate::memory::rates::SURE_SEARCH;

/// How many results of an answer count.
pub const RESULTS: usize = 10;
const CALIBRATION_BINS: usize = 5;

#[derive(Clone, Default)]
pub struct Tally(Vec<Call>);

#[derive(Clone, Copy)]
struct Call {
    /// Of the first right result, from 1.
    rank: Option<usize>,
    gain: f64,
    confidence: Option<f64>,
}

/// A way of answering, or a group of cases, with its figures.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    #[serde(flatten)]
    pub figures: Figures,
}

/// Shares are percentages. The last three need confidences.
#[derive(Serialize)]
pub struct Figures {
    pub cases: usize,
    pub top1: f64,
    pub top3: f64,
    pub top5: f64,
    pub top10: f64,
    pub ndcg10: f64,
    /// How many answers had a confidence above 0.7, and how many of those were right.
    pub sure_share: Option<f64>,
    pub sure_right: Option<f64>,
    /// The mean gap between confidence and accuracy, over five bins of confidence.
    pub calibration_error: Option<f64>,
}

impl Tally {
    /// Counts one answer: whether each result is right, in order, and how many files would have been.
    pub fn add(&mut self, rights: impl IntoIterator<Item = bool>, wanted: usize, confidence: Option<f32>) {
        let positions: Vec<usize> =
            rights.into_iter().take(RESULTS).enumerate().filter(|(_, right)| *right).map(|(at, _)| at).collect();
        let discount = |position: usize| 1.0 / (position as f64 + 2.0).log2();
        let ideal: f64 = (0..wanted.clamp(1, RESULTS)).map(discount).sum();
        let gain = positions.iter().copied().map(discount).sum::<f64>() / ideal;
        self.0.push(Call { rank: positions.first().map(|at| at + 1), gain, confidence: confidence.map(f64::from) });
    }

    /// None if nothing was counted.
    pub fn row(&self, name: &str) -> Option<Row> {
        let cases = Some(self.0.len()).filter(|&cases| cases > 0)?;
        let within = |rank: usize| percent(self.0.iter().map(|call| call.rank.is_some_and(|own| own <= rank)));
        let stated: Vec<(f64, bool)> =
            self.0.iter().filter_map(|call| Some((call.confidence?, call.rank == Some(1)))).collect();
        let is_sure = |confidence: f64| confidence > f64::from(SURE_SEARCH);
        let figures = Figures {
            cases,
            top1: within(1)?,
            top3: within(3)?,
            top5: within(5)?,
            top10: within(10)?,
            ndcg10: rounded(self.0.iter().map(|call| call.gain).sum::<f64>() / cases as f64),
            sure_share: percent(stated.iter().map(|&(confidence, _)| is_sure(confidence))),
            sure_right: percent(stated.iter().filter(|&&(confidence, _)| is_sure(confidence)).map(|&(_, right)| right)),
            calibration_error: calibration_error(&stated),
        };
        Some(Row { name: name.to_owned(), figures })
    }
}

/// Of answers' confidences, each with whether the answer was right.
fn calibration_error(stated: &[(f64, bool)]) -> Option<f64> {
    let mut gaps = [0.0; CALIBRATION_BINS];
    for &(confidence, right) in stated {
        let bin = ((confidence * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
        gaps[bin] += confidence - f64::from(u8::from(right));
    }
    (!stated.is_empty()).then(|| rounded(gaps.iter().map(|gap| gap.abs()).sum::<f64>() / stated.len() as f64))
}

/// The share that is true, unless there are none at all.
fn percent(outcomes: impl Iterator<Item = bool>) -> Option<f64> {
    let (part, whole) = outcomes.fold((0, 0), |(part, whole), holds| (part + u32::from(holds), whole + 1));
    (whole > 0).then(|| rounded(100.0 * f64::from(part) / f64::from(whole)))
}

/// To three places. Adding zero turns the -0 of an empty sum into 0.
fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_answers_by_hand() {
        let mut tally = Tally::default();
        tally.add([true, false], 1, Some(0.9));
        tally.add([false, false, true], 1, Some(0.9));
        let figures = tally.row("").unwrap().figures;
        assert_eq!((figures.top1, figures.top3, figures.ndcg10), (50.0, 100.0, 0.75));
        assert_eq!(
            (figures.sure_share, figures.sure_right, figures.calibration_error),
            (Some(100.0), Some(50.0), Some(0.4))
        );
    }
}
