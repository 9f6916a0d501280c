//! The lines of a file that were used for a query.

use serde::{Deserialize, Serialize};

use super::event::Place;

/// A longer read says which file, and not where in it.
const MAX_LINES: u32 = 80;
const MAX_SPOTS: usize = 4;
/// What is left of the other spots' weights at each lesson, so that newer evidence wins.
const FADE: f32 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub first: u32,
    pub last: u32,
    /// The definition that held the lines, by which they are found again once the file has changed.
    pub symbol: Option<String>,
    /// An edit's lines are only a part of what had to be read, while a read chose these very lines.
    pub is_partial: bool,
    /// Below 0 for lines that were judged wrong.
    pub weight: f32,
}

impl Spot {
    pub fn read(place: &Place) -> Option<Self> {
        Self::of(place).filter(|spot| spot.last - spot.first < MAX_LINES)
    }

    pub fn edited(place: &Place) -> Option<Self> {
        Some(Self { is_partial: true, ..Self::of(place)? })
    }

    /// One line stands for the span that holds it, as an edit does.
    pub fn judged(place: &Place) -> Option<Self> {
        let spot = Self::of(place)?;
        Some(Self { is_partial: spot.first == spot.last, ..spot })
    }

    /// Adds it to a synapse's spots, which stay sorted by weight.
    pub fn join(&self, spots: &mut Vec<Self>, gain: f32) {
        let known: f32 = spots.extract_if(.., |other| other.is_like(self)).map(|other| other.weight).sum();
        spots.iter_mut().for_each(|other| other.weight *= FADE);
        // Evidence of the other sign replaces what was known.
        let weight = if known * gain > 0.0 { known + gain } else { gain };
        spots.truncate(MAX_SPOTS - 1);
        spots.push(Self { weight, ..self.clone() });
        spots.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }

    fn of(place: &Place) -> Option<Self> {
        let first = place.line?.max(1);
        let last = place.end_line.unwrap_or(first).max(first);
        Some(Self { first, last, symbol: place.symbol.clone(), is_partial: false, weight: 0.0 })
    }

    /// Whether at least half of the shorter one lies in the other.
    fn is_like(&self, other: &Self) -> bool {
        let shared = self.last.min(other.last).saturating_add(1).saturating_sub(self.first.max(other.first));
        let shorter = (self.last - self.first).min(other.last - other.first);
        shared > shorter / 2
    }
}
