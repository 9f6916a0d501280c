//! A set of named features, and the table of candidates that holds their values.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::index::FileId;

macro_rules! features {
    (
        $(#[$doc:meta])*
        $set:ident by $kind:ident, calibrated with [$($extra:ident),*] {
            $($(#[$feature_doc:meta])* $feature:ident,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $set { $($(#[$feature_doc])* $feature,)* }

        impl Feature for $set {
            const NAMES: &[&str] = &[$(stringify!($feature),)*];
            const KIND: Self = Self::$kind;
            const CALIBRATING: &[Self] = &[$(Self::$extra,)*];

            fn column(self) -> usize {
                self as usize
            }
        }
    };
}
pub(super) use features;

pub trait Feature: Copy + 'static {
    const NAMES: &[&str];
    /// The flag that divides the questions into two kinds, each with a calibration of its own.
    const KIND: Self;
    /// Features of the question that say how many candidates are right at once, which a softmax cannot.
    const CALIBRATING: &[Self];

    fn column(self) -> usize;
}

/// One row of features for each candidate.
#[derive(Clone)]
pub struct Table<F, Candidate = FileId> {
    pub candidates: Vec<Candidate>,
    values: Vec<f32>,
    /// What a rule takes off each candidate's score, in log-odds.
    pub handicaps: Vec<f32>,
    set: PhantomData<F>,
}

impl<F: Feature> Table<F, ()> {
    /// For a question of yes or no.
    pub fn single(values: impl IntoIterator<Item = (F, f32)>) -> Self {
        let mut table = Self::new(vec![()]);
        values.into_iter().for_each(|(feature, value)| table[(0, feature)] = value);
        table
    }
}

impl<F: Feature, Candidate: Copy> Table<F, Candidate> {
    pub fn new(candidates: Vec<Candidate>) -> Self {
        let (values, handicaps) = (vec![0.0; candidates.len() * F::NAMES.len()], vec![0.0; candidates.len()]);
        Self { candidates, values, handicaps, set: PhantomData }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks(F::NAMES.len())
    }

    pub fn fill(&mut self, feature: F, mut value: impl FnMut(Candidate) -> f32) {
        for row in 0..self.candidates.len() {
            self[(row, feature)] = value(self.candidates[row]);
        }
    }

    pub fn column(&self, feature: F) -> impl Iterator<Item = f32> {
        self.rows().map(move |row| row[feature.column()])
    }

    pub fn max(&self, feature: F) -> f32 {
        self.column(feature).fold(0.0, f32::max)
    }

    pub fn kind(&self) -> bool {
        self.max(F::KIND) > 0.0
    }

    pub fn calibrating(&self) -> Vec<f32> {
        F::CALIBRATING.iter().map(|&feature| self.max(feature)).collect()
    }

    /// Makes a feature a share of its best value, or of `floor` where even the best is poor.
    pub fn scale(&mut self, feature: F, floor: f32) {
        let best = self.max(feature).max(floor);
        (0..self.candidates.len()).for_each(|row| self[(row, feature)] /= best);
    }
}

impl<F: Feature, Candidate> Index<(usize, F)> for Table<F, Candidate> {
    type Output = f32;

    fn index(&self, (row, feature): (usize, F)) -> &f32 {
        &self.values[row * F::NAMES.len() + feature.column()]
    }
}

impl<F: Feature, Candidate> IndexMut<(usize, F)> for Table<F, Candidate> {
    fn index_mut(&mut self, (row, feature): (usize, F)) -> &mut f32 {
        &mut self.values[row * F::NAMES.len() + feature.column()]
    }
}
