//! How one way of answering fared on each prompt, and how far it is ahead of another.

use serde::Serialize;

use crate::base::rel_path::RelPath;
use crate::protocol::Answer;
use crate::rank::fitting::tally::Tally;

/// Standard errors on either side that hold the truth 19 times in 20.
const MARGIN_ERRORS: f64 = 1.96;

#[derive(Default)]
pub struct Scores {
    pub tally: Tally,
    firsts: Vec<bool>,
}

/// What something adds to top-1, in percentage points.
#[derive(Debug, Serialize)]
pub struct Worth {
    pub name: String,
    pub top1: f64,
    pub margin: f64,
}

impl Scores {
    pub fn add(&mut self, answer: &Answer, wanted: &[RelPath]) {
        let rights = || answer.hits.iter().map(|hit| wanted.contains(&hit.path));
        self.firsts.push(rights().next() == Some(true));
        self.tally.add(rights(), wanted.len(), Some(answer.confidence));
    }

    /// Both must have had the same prompts.
    pub fn worth_over(&self, other: &Self, name: &str) -> Worth {
        let pairs = || self.firsts.iter().zip(&other.firsts);
        let won = pairs().filter(|(own, theirs)| own > theirs).count() as f64;
        let lost = pairs().filter(|(own, theirs)| own < theirs).count() as f64;
        let count = self.firsts.len().max(1) as f64;
        // Half a prompt is added to each of the four outcomes, so that a few that all agree do not look certain.
        let padded = count + 2.0;
        let error = (won + lost + 1.0 - (won - lost).powi(2) / padded).sqrt() / padded;
        let points = |share: f64| (share * 1000.0).round() / 10.0 + 0.0;
        Worth { name: name.to_owned(), top1: points((won - lost) / count), margin: points(MARGIN_ERRORS * error) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_by_hand_and_no_certainty_from_agreement() {
        let right_in = |range: std::ops::Range<usize>| Scores {
            firsts: (0..98).map(|number| range.contains(&number)).collect(),
            ..Scores::default()
        };
        let worth = right_in(0..50).worth_over(&right_in(20..60), "");
        assert_eq!((worth.top1, worth.margin), (10.2, 10.7));
        let same = right_in(0..50).worth_over(&right_in(0..50), "");
        assert_eq!((same.top1, same.margin), (0.0, 2.0));
    }
}
