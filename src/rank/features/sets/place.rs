//! The features that choose the spans of a file.

use crate::rank::features::table::{Feature, features};

features! {
    /// What speaks for a piece of a file, given that the file is right. A score is a share of the best piece's.
    Place by QueryIsOneLine, calibrated with [PieceCount] {
        /// BM25 of the query's terms, and the share of the query's weight that the piece holds.
        Body,
        Coverage,
        /// BM25 in which a term counts less the more of this file's pieces hold it: of all terms, and its rank.
        Local,
        LocalRank,
        /// The same of the terms in the first line, in sentences, and written as code.
        LocalTitle,
        LocalProse,
        LocalCode,
        /// The same of the terms that stand in the piece's code, and in its comments.
        InCode,
        InComments,
        /// Terms that hardly another piece holds.
        Exclusive,
        /// Its best single line.
        BestLine,
        /// Neighbouring words of the query are neighbours here too.
        Phrases,
        /// Lines and quotations of the query stand here as they are.
        Quoted,
        /// The score of the whole definition that it is a part of, of the pieces beside it, and of its owner's best.
        Whole,
        Beside,
        Kin,
        /// The query's terms in its name, those of the first line, and how much of the name they are.
        Name,
        TitleName,
        NameCovered,
        /// Its whole name is a word of the query: anywhere, in the first line, as code, and in a sentence.
        Named,
        NamedInTitle,
        NamedAsCode,
        NamedInProse,
        /// The same for the definition around it, and for both as `owner.member`.
        OwnerName,
        OwnerNamed,
        OwnerNamedInTitle,
        Member,
        /// The best pieces mention its name.
        CalledByBest,
        /// A stack frame or a link points into it or near it, and the innermost frame in this file does.
        Frame,
        InnermostFrame,
        /// Its definition has been edited before.
        UsedBefore,
        /// Its lines of code, and those that branch or return.
        CodeLines,
        Branches,
        CommentShare,
        IsFunction,
        IsType,
        IsValue,
        IsBlock,
        IsFirstBlock,
        IsImports,
        IsConstructor,
        IsPrivate,
        IsTest,
        IsNested,
        IsLast,
        /// The same for every piece.
        PieceCount,
        FileIsCode,
        FileIsTest,
        QueryIsOneLine,
        BestCoverage,
    }
}
