//! Which of a segment's files are a snapshot's own. Snapshots share the flags in pages, so an edit copies one page.

use std::sync::{Arc, OnceLock};

const PAGE_WORDS: usize = 64;
const WORD_FILES: usize = u64::BITS as usize;
const PAGE_FILES: usize = PAGE_WORDS * WORD_FILES;

/// Whether a segment's file is the snapshot's own, or has been replaced or removed.
#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Live,
    Dead,
}

#[derive(Clone)]
pub struct LiveFiles {
    pages: Vec<Arc<Page>>,
    /// How many files the segment has, and how many of them are live.
    all: usize,
    count: usize,
    /// The numbers of the others, once [`Self::dead`] has worked them out.
    dead: OnceLock<Arc<[u32]>>,
}

#[derive(Clone)]
struct Page {
    words: [u64; PAGE_WORDS],
    count: usize,
}

impl LiveFiles {
    pub fn none_of(all: usize) -> Self {
        let empty = Arc::new(Page { words: [0; PAGE_WORDS], count: 0 });
        Self { pages: vec![empty; all.div_ceil(PAGE_FILES)], all, count: 0, dead: OnceLock::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// False for a number that the segment does not have.
    #[inline]
    pub fn has(&self, number: usize) -> bool {
        let page = self.pages.get(number / PAGE_FILES);
        page.is_some_and(|page| page.words[number / WORD_FILES % PAGE_WORDS] >> (number % WORD_FILES) & 1 != 0)
    }

    /// The file must not be in that state already.
    pub fn set(&mut self, number: usize, liveness: Liveness) {
        let change = if liveness == Liveness::Live { 1 } else { -1 };
        let page = Arc::make_mut(&mut self.pages[number / PAGE_FILES]);
        page.words[number / WORD_FILES % PAGE_WORDS] ^= 1 << (number % WORD_FILES);
        page.count = page.count.wrapping_add_signed(change);
        self.count = self.count.wrapping_add_signed(change);
        self.dead.take();
    }

    /// The numbers of the files that are not live, ascending.
    pub fn dead(&self) -> &[u32] {
        if self.count == self.all {
            return &[];
        }
        self.dead.get_or_init(|| {
            let mut dead = Vec::with_capacity(self.all - self.count);
            for (page, first) in self.pages.iter().zip((0..).step_by(PAGE_FILES)) {
                if page.count < PAGE_FILES {
                    dead.extend(page.dead(first).take_while(|&number| (number as usize) < self.all));
                }
            }
            dead.into()
        })
    }
}

impl Page {
    /// `first` is the number of the page's first file.
    fn dead(&self, first: u32) -> impl Iterator<Item = u32> {
        self.words.iter().zip((first..).step_by(WORD_FILES)).flat_map(|(word, first)| {
            let mut left = !word;
            std::iter::from_fn(move || {
                let bit = std::num::NonZero::new(left)?.trailing_zeros();
                left &= left - 1;
                Some(first + bit)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_copies_one_page_and_leaves_the_earlier_snapshot_alone() {
        let all = 5 * PAGE_FILES + 70;
        let mut before = LiveFiles::none_of(all);
        (0..all).for_each(|number| before.set(number, Liveness::Live));
        let mut after = before.clone();
        after.set(PAGE_FILES + 64, Liveness::Dead);
        assert_eq!(before.pages.iter().zip(&after.pages).filter(|(old, new)| !Arc::ptr_eq(old, new)).count(), 1);
        assert_eq!((before.dead(), after.dead()), (&[][..], &[PAGE_FILES as u32 + 64][..]));

        [0, 63, all - 1].into_iter().for_each(|number| after.set(number, Liveness::Dead));
        assert!((0..all as u32).filter(|&number| !after.has(number as usize)).eq(after.dead().iter().copied()));
        assert_eq!((after.count(), after.dead().len(), after.has(all)), (all - 4, 4, false));
    }
}
