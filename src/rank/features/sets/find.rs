//! The features of the first stage of `find`, which knows the files and the commits.

use crate::rank::features::table::{Feature, features};

features! {
    /// What speaks for a file as the answer to a query. A score is a share of the best candidate's. A coverage is a
    /// share of the query's weight, which is what tells a good best candidate from a poor one.
    Find by QueryIsOneLine, calibrated with [QueryLength, TaskBreadth, AsksForFeature] {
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
        /// The likelihood of the query under the file's smoothed word counts.
        Likelihood,
        /// How much of the file is about the first line's terms, which BM25 stops counting early.
        Density,
        Coverage,
        TitleCoverage,
        /// Coverage of the first line with its rarest terms counting far more.
        RareCoverage,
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
        /// The most words of the first line that stand in the file's name in the same order, and next to each other.
        NamePhrase,
        /// The first line has the last part of the name, which says what kind of thing it is: a dialog, a parser.
        NameHead,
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
        /// It imports files that match well.
        ImportsMatches,
        IsCode,
        IsTest,
        IsDoc,
        IsExample,
        /// It is generated, vendored, translated, recorded or data.
        IsForeign,
        IsGenerated,
        IsSourceLanguage,
        IsMigration,
        IsLedger,
        IsFolderEntry,
        IsHidden,
        Length,
        DefinitionCount,
        Depth,
        /// The query speaks of tests, of documentation or of another kind of file, and the file is one.
        WantedRole,
        /// The same, where that is the first thing that the query says.
        WantedRoleFirst,
        /// Commits with similar messages that changed the file: all of them, the recent ones, and the closest.
        SimilarCommits,
        SimilarRecentCommits,
        ClosestCommit,
        /// The share of those commits that changed it, however much else they changed.
        UsuallyChanged,
        /// How likely a commit that uses the query's terms is to change the file, and how much likelier than any commit.
        Association,
        TitleAssociation,
        LeadingAssociation,
        Lift,
        ChangedEver,
        ChangedThisYear,
        ChangedThisWeek,
        ChangedJustNow,
        /// How much of the last few dozen commits went into it, and into its part of the project.
        ChangedLately,
        AreaChangedLately,
        Staleness,
        Newborn,
        FolderChanged,
        FolderAssociation,
        /// The share of commits like this query that change files of its ending, and files of its part of the project.
        EndingAssociation,
        AreaAssociation,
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
        /// The share of its terms that name a subject.
        QuerySubject,
        BestCoverage,
        HasFrames,
        HistoryDepth,
        /// How many files the commits like this query have changed, or else the latest ones.
        TaskBreadth,
        /// It asks for something new, which takes more files than a fix.
        AsksForFeature,
    }
}
