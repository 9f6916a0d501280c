//! The named features that the models score, and the table of candidates that holds them.

pub mod content;
pub mod history;

use std::ops::{Index, IndexMut};

use crate::index::FileId;

macro_rules! features {
    ($(#[$doc:meta])* $set:ident by $kind:ident { $($(#[$feature_doc:meta])* $feature:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $set { $($(#[$feature_doc])* $feature,)* }

        impl Feature for $set {
            const NAMES: &[&str] = &[$(stringify!($feature),)*];
            const KIND: Self = Self::$kind;

            fn column(self) -> usize {
                self as usize
            }
        }
    };
}

pub trait Feature: Copy {
    const NAMES: &[&str];
    /// The flag that divides the questions into two kinds, each with a calibration of its own.
    const KIND: Self;

    fn column(self) -> usize;
}

features! {
    /// What speaks for a file as the answer to a query. A score is a share of the best candidate's. A coverage is a
    /// share of the query's weight, which is what tells a good best candidate from a poor one.
    Find by QueryIsOneLine {
        /// The score that chose the candidates, and the rank that it gave.
        Rough,
        RoughRank,
        /// The same among the source files alone, since tests and prose often match better and are seldom meant.
        RoughAmongSource,
        RankAmongSource,
        /// BM25 of the whole query, and of its first line.
        Body,
        TitleBody,
        /// BM25 of the words in its sentences, and of the words that few commit messages use.
        ProseBody,
        TellingBody,
        TellingTitle,
        TellingPassage,
        /// The likelihood of the query under the file's smoothed word counts.
        Likelihood,
        /// How much of the file is about the first line's terms, which BM25 stops counting early.
        Density,
        Coverage,
        TitleCoverage,
        /// Coverage of the first line with its rarest terms counting far more, in the file and in its best passage.
        RareCoverage,
        RarePassage,
        /// Neighbouring words of the first line turn up in the same passages.
        Together,
        /// The best single passage.
        Passage,
        TitlePassage,
        /// The next best passages.
        OtherPassages,
        /// The first line's terms in the file's opening passage.
        Opening,
        /// Terms in the names of definitions.
        Definitions,
        TitleDefinitions,
        /// A word of the query is a definition's whole name, and few other files define it.
        Defines,
        DefinesInTitle,
        DefinesAsCode,
        DefinesType,
        DefinesInProse,
        /// The query has `owner.member`, and the file defines both.
        DefinesMember,
        /// Terms in definitions and in the name, weighted by how rare they are there and not in bodies.
        RareDefinitions,
        RareName,
        RareTitleName,
        /// Whole identifiers of the query, and neighbouring words run together, in the body.
        Identifiers,
        Joined,
        /// Terms in the file's name and in its folders.
        Name,
        TitleName,
        Folder,
        TitleFolder,
        /// How much of the file's name the query holds, and its first line; and the rarity of the whole name if it does.
        NameCovered,
        NameCoveredByTitle,
        WholeName,
        WholeNameInTitle,
        /// The file's name is in the first line letter for letter, and not just by its stem.
        NameSpelled,
        /// How much of the file's path the query holds.
        PathCovered,
        /// A word of the first line and a part of the path begin alike, as `auth` and `authentication` do.
        NamePrefix,
        /// The first word is in the path, as in "parser: accept tabs".
        LeadingWord,
        PathNamed,
        ModuleNamed,
        NamedInTitle,
        /// A stack frame, by its nearness to the fault.
        Frame,
        InnermostFrame,
        /// The file has every n-gram of a quotation or a line of the query.
        Verbatim,
        /// The rough score of the file's test or of its source, and the best one in its folder.
        Counterpart,
        Siblings,
        /// How many files import its name, and how well those match.
        Imported,
        ImportedByMatches,
        IsCode,
        IsTest,
        IsDoc,
        IsExample,
        IsForeign,
        IsLedger,
        IsFolderEntry,
        IsHidden,
        Length,
        DefinitionCount,
        Depth,
        /// The query speaks of tests, of documentation or of examples, and the file is one.
        WantedRole,
        /// The same, where that is the first thing that the query says.
        WantedRoleFirst,
        /// Commits with similar messages that changed the file: all of them, the recent ones, and the closest.
        SimilarCommits,
        SimilarRecentCommits,
        ClosestCommit,
        /// How likely a commit that uses the query's terms is to change the file, and how much likelier than any commit.
        Association,
        TitleAssociation,
        LeadingAssociation,
        Lift,
        ChangedEver,
        ChangedThisYear,
        ChangedThisWeek,
        ChangedJustNow,
        Staleness,
        Newborn,
        FolderChanged,
        FolderAssociation,
        /// How much of the file's own history is about the first line's terms.
        Devotion,
        /// One hop of co-change from the best matches.
        Spread,
        SpreadFromTests,
        /// The same for every candidate: these shift the odds of "none of these", and change what the others are worth.
        QueryLength,
        QueryIsOneLine,
        QueryIsKnown,
        QueryRarity,
        QueryIsCode,
        QueryIsPersonal,
        BestCoverage,
        HasFrames,
        HistoryDepth,
    }
}

features! {
    /// What speaks for a file as the next one that a session needs. "Last" is the file that it used last.
    Next by HasTask {
        /// What `find` made of the task's prompt, as a probability and on a logarithmic scale.
        Likely,
        LogLikely,
        /// Rough scores for the task's words, for the last search, and for all its searches.
        Task,
        LastSearch,
        Searches,
        /// It defines a word that was searched for, or one that the task names.
        DefinesSearched,
        DefinesTask,
        TaskInName,
        /// Commits with messages like the task that changed it.
        SimilarCommits,
        /// How often it changed when the last file did, when any of the task's did, and the other way round.
        ChangesWithLast,
        ChangesWithAny,
        ChangesWithFirst,
        ChangesOnlyWith,
        /// Synapses from the last file, from all the task's, and from queries like the task's.
        WiredToLast,
        WiredToAny,
        Remembered,
        UseWeight,
        /// It is the test or the source of the last file, or of any.
        CounterpartOfLast,
        CounterpartOfAny,
        SameFolderAsLast,
        SameFolderAsAny,
        FolderNearness,
        SharedNameWithLast,
        SharedPathWithAny,
        ImportedByLast,
        ImportedByAny,
        ImportsLast,
        /// It defines names that the last file uses, or uses names that the last file defines.
        DefinesWhatLastUses,
        UsesWhatLastDefines,
        SameExtension,
        IsCode,
        IsTest,
        IsDoc,
        IsLedger,
        IsFolderEntry,
        Length,
        ChangedThisYear,
        ChangedThisWeek,
        /// The same for every candidate.
        FilesSoFar,
        HasTask,
        HasEdited,
        LastIsTest,
        HasSeenTest,
        LikelyLeft,
        HistoryDepth,
    }
}

/// One row of features for each candidate.
pub struct Table<F> {
    pub files: Vec<FileId>,
    values: Vec<f32>,
    set: std::marker::PhantomData<F>,
}

impl<F: Feature> Table<F> {
    pub fn new(files: Vec<FileId>) -> Self {
        Self { values: vec![0.0; files.len() * F::NAMES.len()], files, set: std::marker::PhantomData }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks(F::NAMES.len())
    }

    pub fn fill(&mut self, feature: F, mut value: impl FnMut(FileId) -> f32) {
        for row in 0..self.files.len() {
            self[(row, feature)] = value(self.files[row]);
        }
    }

    pub fn max(&self, feature: F) -> f32 {
        self.rows().map(|row| row[feature.column()]).fold(0.0, f32::max)
    }

    pub fn kind(&self) -> bool {
        self.max(F::KIND) > 0.0
    }

    /// Makes a feature a share of its best value, or of `floor` where even the best is poor.
    pub fn scale(&mut self, feature: F, floor: f32) {
        let best = self.max(feature).max(floor);
        (0..self.files.len()).for_each(|row| self[(row, feature)] /= best);
    }
}

impl<F: Feature> Index<(usize, F)> for Table<F> {
    type Output = f32;

    fn index(&self, (row, feature): (usize, F)) -> &f32 {
        &self.values[row * F::NAMES.len() + feature.column()]
    }
}

impl<F: Feature> IndexMut<(usize, F)> for Table<F> {
    fn index_mut(&mut self, (row, feature): (usize, F)) -> &mut f32 {
        &mut self.values[row * F::NAMES.len() + feature.column()]
    }
}
