//! The features of `next`.

use crate::rank::features::table::{Feature, features};

features! {
    /// What speaks for a file as the next one that a session needs. "Last" is the file that it used last.
    Next by HasTask, calibrated with [] {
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
        /// Any session has edited or read it in the last few turns.
        EditHeat,
        ReadHeat,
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
