//! A score for each file that holds some of a query's words, at a cost that follows the number of those files.

use rustc_hash::FxHashMap;

use crate::index::FileId;

/// An entry in a map costs about as much as clearing and reading so many places in an array.
const PLACES_PER_ENTRY: usize = 24;

pub enum RoughScores {
    Few(FxHashMap<FileId, f32>),
    /// By `FileId`.
    Many(Vec<f32>),
}

impl RoughScores {
    /// For at most so many postings, of files whose ids are below `id_bound`.
    pub fn new(postings: usize, id_bound: usize) -> Self {
        if postings * PLACES_PER_ENTRY < id_bound {
            Self::Few(FxHashMap::with_capacity_and_hasher(postings, Default::default()))
        } else {
            Self::Many(vec![0.0; id_bound])
        }
    }

    #[inline]
    pub fn add(&mut self, file: FileId, score: f32) {
        match self {
            Self::Few(scores) => *scores.entry(file).or_default() += score,
            Self::Many(scores) => scores[file as usize] += score,
        }
    }

    pub fn get(&self, file: FileId) -> f32 {
        match self {
            Self::Few(scores) => scores.get(&file).copied().unwrap_or(0.0),
            Self::Many(scores) => scores[file as usize],
        }
    }

    pub fn best(&self) -> f32 {
        // Numbers that are not negative sort as their bits do, and those are compared many at a time.
        f32::from_bits(self.iter().map(|(_, score)| score.to_bits() as i32).fold(0, i32::max) as u32)
    }

    /// In no particular order, and perhaps with files whose score is zero.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, f32)> {
        let (few, many) = match self {
            Self::Few(scores) => (Some(scores), &[][..]),
            Self::Many(scores) => (None, &scores[..]),
        };
        let many = many.iter().enumerate().map(|(file, &score)| (file as FileId, score));
        few.into_iter().flatten().map(|(&file, &score)| (file, score)).chain(many)
    }
}
