//! Walks the dictionaries of several segments in step, and joins each term's lists into one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::dictionary::{List, TermCursor, head};
use super::posting::Posting;
use super::segment::Segment;

/// Small enough to stay in the processor's cache until it is written.
const BATCH_POSTINGS: usize = 16 << 10;

/// For each segment, the new number of each of its files that stays.
pub type Renumbering = [Vec<Option<u32>>];

/// Yields the joined lists in the order of their terms.
pub struct Gathering<'a> {
    segments: Vec<&'a Segment>,
    cursors: Vec<TermCursor<'a>>,
    renumbered: &'a Renumbering,
    upcoming: BinaryHeap<Reverse<Upcoming>>,
}

/// The next term of one segment. They sort by term, which `head` nearly always decides, and then by segment.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Upcoming {
    head: u64,
    term: Vec<u8>,
    source: usize,
    list: List,
}

/// Some terms and their lists, each laid end to end.
#[derive(Default)]
pub struct TermBatch {
    terms: Vec<u8>,
    postings: Vec<Posting>,
    ends: Vec<(usize, usize)>,
}

impl<'a> Gathering<'a> {
    pub fn new(segments: Vec<&'a Segment>, renumbered: &'a Renumbering) -> Self {
        let mut cursors: Vec<_> = segments.iter().map(|segment| segment.dictionary().cursor()).collect();
        let first = |(source, cursor): (usize, &mut TermCursor)| {
            let mut term = Vec::new();
            cursor.advance(&mut term).map(|list| Reverse(Upcoming { head: head(&term), term, source, list }))
        };
        let upcoming = cursors.iter_mut().enumerate().filter_map(first).collect();
        Self { segments, cursors, renumbered, upcoming }
    }

    /// Appends the postings of `term`, which must be the least that is left, and moves past it.
    fn take(&mut self, term: &[u8], postings: &mut Vec<Posting>) {
        while let Some(mut least) = self.upcoming.peek_mut().filter(|least| least.0.term == term) {
            let next = &mut least.0;
            let numbers = &self.renumbered[next.source];
            self.segments[next.source].postings(next.list).for_each(|posting| {
                if let Some(&Some(file)) = numbers.get(posting.file as usize) {
                    postings.push(Posting { file, ..posting });
                }
            });
            match self.cursors[next.source].advance(&mut next.term) {
                Some(list) => (next.head, next.list) = (head(&next.term), list),
                None => drop(PeekMut::pop(least)),
            }
        }
    }
}

impl Iterator for Gathering<'_> {
    type Item = TermBatch;

    fn next(&mut self) -> Option<TermBatch> {
        let mut batch = TermBatch::default();
        while batch.postings.len() < BATCH_POSTINGS
            && let Some(Reverse(least)) = self.upcoming.peek()
        {
            let (term_at, list_at) = (batch.terms.len(), batch.postings.len());
            batch.terms.extend_from_slice(&least.term);
            self.take(&batch.terms[term_at..], &mut batch.postings);
            match &mut batch.postings[list_at..] {
                [] => batch.terms.truncate(term_at),
                list => {
                    list.sort_unstable_by_key(|posting| posting.file);
                    batch.ends.push((batch.terms.len(), batch.postings.len()));
                }
            }
        }
        (!batch.ends.is_empty()).then_some(batch)
    }
}

impl TermBatch {
    pub fn lists(&self) -> impl Iterator<Item = (&[u8], &[Posting])> {
        let starts = std::iter::once(&(0, 0)).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| (&self.terms[start.0..end.0], &self.postings[start.1..end.1]))
    }
}
