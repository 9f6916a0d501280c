//! The features of the second stage of `find`, which adds what use has taught.

use crate::rank::features::table::{Feature, features};

features! {
    /// What speaks for a file, given the first stage's opinion of it. A heat is a sum of uses that fades by the turn.
    Usage by SessionHasFiles, calibrated with [QueryLength, TaskBreadth] {
        /// Its probability in the first stage: on a logarithmic scale, its root, and its rank.
        ContentLog,
        Content,
        ContentRank,
        /// Its rough score for the request's own words, without those of a task that it follows up.
        OwnWords,
        /// How much of the request's own subject its path holds, and the same times the task's.
        OwnWordsInPath,
        BothInPath,
        /// The request names it, or names a document that does.
        Named,
        NamedByDocument,
        /// What this session has done with it.
        InSession,
        SessionEdits,
        SessionEditHeat,
        SessionReadHeat,
        EditedLastTurn,
        ReadLastTurn,
        SessionOrder,
        SessionClock,
        InTask,
        /// What the session's earlier prompts pointed to, and what `next` has predicted.
        EarlierAnswers,
        Primed,
        /// How it stands to the files that the session has edited.
        SameFolder,
        SameName,
        WiredToSession,
        ChangesWithSession,
        /// What all sessions have done with it.
        Weight,
        Myelination,
        FolderWeight,
        EditHeat,
        ReadHeat,
        EditOrder,
        EditClock,
        ReadClock,
        EditsPerUse,
        /// The synapses to it from contexts like the query: all together, and the strongest.
        SimilarQueries,
        BestLesson,
        /// Synapses to it from the first stage's best files.
        WiredToBest,
        IsCode,
        IsTest,
        IsDoc,
        Length,
        /// The same for every candidate.
        SessionHasFiles,
        SessionIsEditing,
        /// It is a search in the middle of a turn, and not the prompt that opens one.
        IsMidTurn,
        HasSubject,
        IsFollowUp,
        RefersBack,
        QueryLength,
        TaskBreadth,
        BestContent,
    }
}
