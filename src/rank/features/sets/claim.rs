//! The features that give a lead its probability.

use crate::rank::features::table::{Feature, features};

features! {
    /// What speaks for a lead: the claim of a look-up or of the memory that the answer is one of some files.
    Claim by IsLesson, calibrated with [] {
        /// What kind of lead it is.
        IsPath,
        IsTrace,
        IsDefinition,
        IsLiteral,
        IsSites,
        IsMistyped,
        IsAbbreviated,
        IsBegun,
        IsLesson,
        IsSequel,
        /// How many files it has, and their weights' sum.
        Members,
        Certainty,
        /// The probability that the search gives them. A wormhole does without.
        Searched,
        /// A lesson's synapse times its overlap with the query, and the strongest synapse to another file.
        Strength,
        Rival,
        /// The strongest synapse from the task that has ended to a file of a sequel.
        SequelStrength,
        /// Its context's record.
        Hits,
        Misses,
        /// The file was edited or marked good, and not only read.
        WasConfirmed,
        /// How much the query's subject weighs.
        Subject,
        SessionHasFiles,
    }
}
