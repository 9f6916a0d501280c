//! The features that decide whether a hint is given.

use crate::rank::features::table::{Feature, features};

features! {
    /// What speaks for a hint: that the turn will read or edit one of its files.
    Hinting by IsAfterUse, calibrated with [] {
        /// The probabilities of its files: their sum, the same on a logarithmic scale, and the best.
        Together,
        TogetherLog,
        Best,
        /// The same in the first stage alone.
        ContentTogether,
        /// The probability of the files that the session knows already.
        Known,
        /// The prompt names one of its files, or a word of the prompt is one's name.
        Named,
        InName,
        /// Its files have been edited or read lately.
        Recent,
        IsWormhole,
        /// The same for every hint of one prompt.
        SessionHasFiles,
        SessionIsEditing,
        IsFollowUp,
        Subject,
        SubjectShare,
        QueryLength,
        QueryIsCode,
        IsQuestion,
        /// It comes after a read or an edit, and not after a prompt.
        IsAfterUse,
        LastWasEdit,
        FilesSoFar,
    }
}
