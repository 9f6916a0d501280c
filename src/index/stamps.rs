//! How each indexed file looked on disk when it was read. They lie in the order of the segments' files.

use rustc_hash::FxHashMap;

use super::part::Part;
use super::segment::Segment;
use crate::base::stamp::Stamp;

/// By the id of a segment. Only those of live files mean anything.
#[derive(Default)]
pub struct Stamps(FxHashMap<u64, Vec<Stamp>>);

impl Stamps {
    pub fn get(&self, segment: u64, number: usize) -> Option<Stamp> {
        self.0.get(&segment)?.get(number).copied()
    }

    pub fn set(&mut self, segment: &Segment, number: usize, stamp: Stamp) {
        self.0.entry(segment.id).or_insert_with(|| vec![Stamp::default(); segment.files.len()])[number] = stamp;
    }

    /// The number and the stamp of each live file.
    pub fn of<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = (usize, Stamp)> {
        let stamps = &self.0[&part.segment.id];
        part.live_numbers().map(|number| (number, stamps[number]))
    }

    pub fn keep_only(&mut self, parts: &[Part]) {
        self.0.retain(|&segment, _| parts.iter().any(|part| part.segment.id == segment));
    }
}
