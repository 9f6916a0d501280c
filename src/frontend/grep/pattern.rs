//! Compiles the patterns twice over: into the matcher that decides, and into the regex that narrows the files.

use std::fmt;

use grep_regex::{ErrorKind, RegexMatcher, RegexMatcherBuilder};

use super::{CaseMode, Format, Options};

/// Each client has its own names for the options, so it words the remedy itself.
#[derive(Debug)]
pub struct BadPattern {
    cause: grep_regex::Error,
    pub remedy: Option<Remedy>,
}

/// The field of `Matching` that may make the pattern mean what was meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Multiline,
    Text,
    FixedStrings,
}

impl fmt::Display for BadPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for BadPattern {}

/// What classes such as `\w` cover.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alphabet {
    Ascii,
    Unicode,
}

pub fn matcher(Options { patterns, matching, .. }: &Options, alphabet: Alphabet) -> Result<RegexMatcher, BadPattern> {
    let mut builder = RegexMatcherBuilder::new();
    builder
        .unicode(alphabet == Alphabet::Unicode)
        .multi_line(true)
        .fixed_strings(matching.fixed_strings)
        .case_insensitive(matching.case == CaseMode::Insensitive)
        .case_smart(matching.case == CaseMode::Smart)
        .word(matching.word)
        .whole_line(matching.whole_line)
        .ban_byte((!matching.text).then_some(0))
        .line_terminator(Some(b'\n'));
    if matching.crlf {
        builder.crlf(true);
    }
    if matching.multiline {
        builder.line_terminator(None).dot_matches_new_line(matching.multiline_dotall);
    }
    builder.build_many(patterns).map_err(|cause| {
        let remedy = match cause.kind() {
            ErrorKind::NotAllowed(_) => Some(Remedy::Multiline),
            ErrorKind::Banned(_) => Some(Remedy::Text),
            _ => (!matching.fixed_strings).then_some(Remedy::FixedStrings),
        };
        BadPattern { cause, remedy }
    })
}

/// A regex that matches in every file for which something is printed, if there is one.
pub fn filter(Options { patterns, matching, format, .. }: &Options) -> Option<String> {
    // A binary file has no n-gram filter to go by.
    if matching.invert || matching.text || matches!(format, Format::FilesWithoutMatch | Format::QuietWithoutMatch) {
        return None;
    }
    let branch = |pattern: &String| match matching.fixed_strings {
        true => regex_syntax::escape(pattern),
        false => format!("(?:{pattern})"),
    };
    let any = patterns.iter().map(branch).collect::<Vec<_>>().join("|");
    let flags = if matching.multiline_dotall { "(?s)" } else { "" };
    Some(match matching.case {
        CaseMode::Sensitive => format!("{flags}{any}"),
        CaseMode::Insensitive => format!("{flags}(?i){any}"),
        // Neither reading covers the other: ignoring case makes a negated class smaller.
        CaseMode::Smart => format!("{flags}(?:{any})|(?i:{any})"),
    })
}
