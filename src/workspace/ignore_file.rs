//! The patterns of one ignore file. Files with the same text share them, whichever folder or work tree they are in.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::pattern::{Dialect, Pattern};
use crate::base::rel_path::PathKind;
use crate::base::text;

/// The rest of a longer ignore file is not read.
pub const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// The files that some folder still uses, by the hash of their text.
static IN_USE: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

type Registry = FxHashMap<(u128, Dialect), Weak<IgnoreFile>>;
type Trigram = [u8; 3];

/// Each pattern is filed under the rarest three bytes that it needs, so a path is tried against few of them.
pub struct IgnoreFile {
    dialect: Dialect,
    /// In the file's order, each with the number of the previous one that is filed in the same place.
    patterns: Vec<(Pattern, Option<u32>)>,
    last_by_trigram: FxHashMap<Trigram, u32>,
    /// Of those with no three plain bytes in a row, which are tried on every path.
    last_unfiled: Option<u32>,
}

impl IgnoreFile {
    pub fn shared(text: &str, dialect: Dialect) -> Arc<Self> {
        let key = (xxh3_128(text.as_bytes()), dialect);
        if let Some(file) = IN_USE.lock().get(&key).and_then(Weak::upgrade) {
            return file;
        }
        let file = Arc::new(Self::parse(text, dialect));
        let mut in_use = IN_USE.lock();
        if in_use.len() == in_use.capacity() {
            in_use.retain(|_, file| file.strong_count() > 0);
        }
        in_use.insert(key, Arc::downgrade(&file));
        file
    }

    /// What the last pattern that matches says, if one does. `path` starts from the ignore file's folder.
    pub fn ignores(&self, path: &str, kind: PathKind) -> Option<bool> {
        let path = match self.dialect {
            Dialect::GitIgnoringCase => Cow::Owned(path.to_ascii_lowercase()),
            Dialect::Git | Dialect::Ripgrep => Cow::Borrowed(path),
        };
        let name = path.rsplit('/').next().unwrap_or(&path);
        let filed = trigrams(&path).filter_map(|trigram| self.last_by_trigram.get(&trigram).copied());
        let mut lasts: Vec<u32> = filed.collect();
        lasts.sort_unstable();
        lasts.dedup();
        let last_match = |last: u32| {
            let mut numbers = std::iter::successors(Some(last), |&number| self.patterns[number as usize].1);
            numbers.find(|&number| self.patterns[number as usize].0.matches(&path, name, kind))
        };
        let deciding = lasts.into_iter().chain(self.last_unfiled).filter_map(last_match).max()?;
        Some(!self.patterns[deciding as usize].0.is_exception)
    }

    /// A bad pattern costs that line only.
    fn parse(text: &str, dialect: Dialect) -> Self {
        let mut parsed = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            match Pattern::parse(line, dialect) {
                Ok(pattern) => parsed.extend(pattern),
                // The line is not quoted: git's configuration may name any file as a list of excludes.
                Err(error) => log::warn!("skipping line {number} of an ignore file: {error}"),
            }
        }
        let mut counts: FxHashMap<Trigram, u32> = FxHashMap::default();
        for trigram in parsed.iter().flat_map(|(_, plain)| trigrams(plain)) {
            *counts.entry(trigram).or_default() += 1;
        }
        let patterns = Vec::with_capacity(parsed.len());
        let mut file = Self { dialect, patterns, last_by_trigram: FxHashMap::default(), last_unfiled: None };
        for (number, (pattern, plain)) in (0..).zip(parsed) {
            let needed = trigrams(&plain).filter(|trigram| !trigram.contains(&0));
            let previous = match needed.min_by_key(|trigram| counts[trigram]) {
                Some(rarest) => file.last_by_trigram.insert(rarest, number),
                None => file.last_unfiled.replace(number),
            };
            file.patterns.push((pattern, previous));
        }
        file
    }
}

/// An ignore file's text, with no carriage returns.
pub fn decode(bytes: &[u8]) -> String {
    // A Windows shell's `echo x >> .gitignore` appends UTF-16 with no mark, which is ASCII once the zeros are gone.
    let without_zeros = || String::from_utf8_lossy(bytes).replace(['\0', '\u{feff}'], "").into();
    let mut text = text::decode(bytes).unwrap_or_else(without_zeros).replace("\r\n", "\n").replace('\r', "\n");
    if bytes.len() as u64 >= MAX_IGNORE_FILE_BYTES {
        log::warn!("reading only the first {} of an ignore file", text::size(MAX_IGNORE_FILE_BYTES));
        // The start of a pattern, such as the `*` of `*.log`, may match far more than the whole.
        text.truncate(text.rfind('\n').unwrap_or(0));
    }
    text
}

fn trigrams(text: &str) -> impl Iterator<Item = Trigram> {
    text.as_bytes().array_windows().copied()
}

#[cfg(test)]
mod tests {
    use ignore::gitignore::GitignoreBuilder;

    use super::*;

    #[test]
    fn the_same_text_is_parsed_once_and_let_go() {
        let text = "shared-by-this-test-alone\n";
        let (first, second) = (IgnoreFile::shared(text, Dialect::Git), IgnoreFile::shared(text, Dialect::Git));
        assert!(Arc::ptr_eq(&first, &second));
        assert!(!Arc::ptr_eq(&first, &IgnoreFile::shared(text, Dialect::GitIgnoringCase)));
        assert_eq!(Arc::strong_count(&first), 2);
    }

    #[test]
    fn ripgreps_files_mean_what_they_do_in_ripgrep() {
        const PARTS: [&str; 12] =
            ["abc", "ab", "*", "**", "*.cd", "a*c", "?bc", "[ab]bc", "{abc,ab}", "*.{cd,e}", "{a*,*d}", r"a\bc"];
        const NAMES: [&str; 6] = ["abc", "ab", "bbc", "ab.cd", "x.e", "!ab"];
        let mut random = fastrand::Rng::with_seed(1);
        let mut some_of = |parts: &[&str]| {
            (0..random.usize(1..4)).map(|_| parts[random.usize(..parts.len())]).collect::<Vec<_>>().join("/")
        };
        for round in 0..600 {
            let (start, end) = (["", "/"][round % 2], ["", "/", " "][round % 3]);
            let text = format!("{start}{}{end}\n!{}\n", some_of(&PARTS), some_of(&PARTS));
            let mut theirs = GitignoreBuilder::new(".");
            for line in text.lines() {
                theirs.add_line(None, line).unwrap();
            }
            let (theirs, ours) = (theirs.build().unwrap(), IgnoreFile::parse(&text, Dialect::Ripgrep));
            for kind in [PathKind::File, PathKind::Folder].repeat(15) {
                let path = some_of(&NAMES);
                let found = theirs.matched(&path, kind == PathKind::Folder);
                let expected = if found.is_none() { None } else { Some(found.is_ignore()) };
                assert_eq!(ours.ignores(&path, kind), expected, "{text:?} on the {kind:?} {path}");
            }
        }
    }
}
