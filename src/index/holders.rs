//! The files of a snapshot that hold one term: its lists in all segments, less the files that were replaced.

use std::ops::RangeInclusive;

use super::part::{FileId, Part};
use super::posting::Posting;
use super::posting_list::PostingList;

pub struct Holders<'a>(pub(super) Vec<(&'a Part, PostingList<'a>)>);

impl Holders<'_> {
    /// It reads only the blocks in which a replaced file could be.
    pub fn count(&self) -> usize {
        self.0.iter().map(|(part, list)| list.len() - list.count_among(part.live.dead())).sum()
    }

    /// What `count` can be, known without reading a list.
    pub fn count_bounds(&self) -> RangeInclusive<usize> {
        let least = self.0.iter().map(|(part, list)| list.len().saturating_sub(part.live.dead().len())).sum();
        least..=self.0.iter().map(|(_, list)| list.len()).sum()
    }

    /// By ascending `FileId`.
    #[inline]
    pub fn for_each(&self, mut each: impl FnMut(Posting)) {
        self.for_each_with_words(|posting, _| each(posting));
    }

    /// The same, with how many words each file has.
    #[inline]
    pub fn for_each_with_words(&self, mut each: impl FnMut(Posting, f32)) {
        for (part, list) in &self.0 {
            let (lengths, first_id) = (&part.segment.lengths[..], part.first_id);
            let is_all_live = part.live.count() == part.size();
            list.for_each(|posting| {
                let number = posting.file as usize;
                if let Some(&words) = lengths.get(number)
                    && (is_all_live || part.live.has(number))
                {
                    each(Posting { file: first_id + posting.file, ..posting }, words);
                }
            });
        }
    }

    pub fn to_vec(&self) -> Vec<Posting> {
        let mut postings = Vec::new();
        self.for_each(|posting| postings.push(posting));
        postings
    }

    /// Calls `each` with the postings of those of `files`, which ascend and are live, that hold the term.
    pub fn among(&self, files: &[FileId], mut each: impl FnMut(Posting)) {
        for (part, list) in &self.0 {
            let numbers = files.iter().filter_map(|file| file.checked_sub(part.first_id));
            let numbers: Vec<u32> = numbers.take_while(|&number| (number as usize) < part.size()).collect();
            list.among(&numbers, |posting| each(Posting { file: part.first_id + posting.file, ..posting }));
        }
    }
}
