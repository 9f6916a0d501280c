//! The matcher for each file of a search: one for ASCII where that will do, since it compiles ten times faster.
//!
//! With `\w` or the like in it, a pattern takes longer to compile for all of Unicode than most searches take in all.
//! On ASCII text the two agree, so the full one is not built before a file needs it.

use std::io;
use std::sync::OnceLock;

use grep_regex::RegexMatcher;

use super::Options;
use super::pattern::{self, Alphabet, BadPattern};

/// A pattern this short, with no counted repetition, is far from the compiler's limits in either alphabet.
const SHORT_PATTERN_BYTES: usize = 200;

pub struct Matchers<'a> {
    options: &'a Options,
    for_ascii: Option<RegexMatcher>,
    for_any_text: OnceLock<Result<RegexMatcher, BadPattern>>,
}

impl<'a> Matchers<'a> {
    pub fn new(options: &'a Options) -> Result<Self, BadPattern> {
        let is_alike = means_the_same_in_ascii(&options.patterns);
        let for_ascii = if is_alike { pattern::matcher(options, Alphabet::Ascii).ok() } else { None };
        let for_any_text = match for_ascii {
            Some(_) => OnceLock::new(),
            None => Ok(pattern::matcher(options, Alphabet::Unicode)?).into(),
        };
        Ok(Self { options, for_ascii, for_any_text })
    }

    /// The matcher for ASCII text, for as long as it saves building the other.
    pub fn for_ascii(&self) -> Option<&RegexMatcher> {
        if self.for_any_text.get().is_none() { self.for_ascii.as_ref() } else { None }
    }

    pub fn for_any_text(&self) -> io::Result<&RegexMatcher> {
        let built = self.for_any_text.get_or_init(|| pattern::matcher(self.options, Alphabet::Unicode));
        built.as_ref().map_err(|bad| io::Error::other(bad.to_string()))
    }
}

/// Whether the patterns have a class that is costly in Unicode, and name no character beyond ASCII in any way.
fn means_the_same_in_ascii(patterns: &[String]) -> bool {
    let all = patterns.concat();
    let has_escape =
        |letters: &str| all.match_indices('\\').any(|(at, _)| all[at + 1..].starts_with(|c| letters.contains(c)));
    all.len() <= SHORT_PATTERN_BYTES
        && all.is_ascii()
        && !all.contains('{')
        && has_escape("wWdDsSbB")
        && !has_escape("xuUpP")
}
