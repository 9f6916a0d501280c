//! What a regex demands of a file's n-gram filter.
//!
//! The regex is walked from left to right, keeping the few ways in which the text matched so far can end. Each step
//! over a literal byte or a small class completes a gram with one of those endings, and demands it. Anything vaguer
//! forgets the endings and demands nothing, so a file that has a match is never turned away.

use std::collections::BTreeSet;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use super::grams::{self, ASCII_LOOKALIKES, GRAM_LEN};

/// A larger class is taken for any character.
const MAX_CLASS_SIZE: usize = 12;
const MAX_ENDINGS: usize = 16;
/// A step with more choices than this passes nearly every filter by chance, so it is not worth testing.
const MAX_CHOICES: usize = 8;
/// Bounds the work on a huge or deeply repeated regex, and the size of its query. What lies beyond demands nothing.
const MAX_STEPS: usize = 20_000;

/// A condition that the filter of every file with a match meets.
#[derive(Clone, Debug)]
pub struct GramQuery(Demand);

impl GramQuery {
    /// The query for a regex with its flags inline. One that cannot be parsed matches all.
    pub fn from_regex(pattern: &str) -> Self {
        let hir = ParserBuilder::new().utf8(false).build().parse(pattern).unwrap_or_else(|_| Hir::empty());
        Self(PatternWalk { endings: unknown(), steps_left: MAX_STEPS }.over(&hir))
    }

    /// The query for these bytes, in any ASCII case.
    pub fn literal(bytes: &[u8]) -> Self {
        Self(Demand::grams_of(bytes))
    }

    /// Those of some files that can have a match. Each file is a bit of `among`, and `holders` gives the files whose
    /// filters have the gram with a hash.
    pub(super) fn passing(&self, among: u64, holders: &impl Fn(u32) -> u64) -> u64 {
        self.0.met_by(among, holders)
    }

    #[cfg(test)]
    pub fn may_match(&self, filter: &[u64]) -> bool {
        self.passing(1, &|hash| grams::may_hold(filter, hash).into()) != 0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    /// The gram with this hash. Being the first variant, it is sorted, and so tested, before the costlier ones.
    Gram(u32),
    All(Vec<Demand>),
    Any(Vec<Demand>),
}

impl Demand {
    const NOTHING: Self = Self::All(Vec::new());

    fn all(parts: impl Iterator<Item = Self>) -> Self {
        let flat = parts.flat_map(|part| if let Self::All(inner) = part { inner } else { vec![part] });
        Self::group(flat.collect(), Self::All)
    }

    fn any(choices: impl Iterator<Item = Self>) -> Self {
        let choices: BTreeSet<Self> = choices.collect();
        if choices.contains(&Self::NOTHING) { Self::NOTHING } else { Self::group(choices, Self::Any) }
    }

    fn group(members: BTreeSet<Self>, join: fn(Vec<Self>) -> Self) -> Self {
        match <[Self; 1]>::try_from(Vec::from_iter(members)) {
            Ok([only]) => only,
            Err(members) => join(members),
        }
    }

    fn grams_of(text: &[u8]) -> Self {
        let mut grams: Vec<Self> = text.array_windows().map(|gram| Self::Gram(grams::hash(*gram))).collect();
        grams.sort_unstable();
        grams.dedup();
        Self::All(grams)
    }

    fn met_by(&self, among: u64, holders: &impl Fn(u32) -> u64) -> u64 {
        let meeting = |among: u64, demand: &Self| match demand {
            Self::Gram(hash) => among & holders(*hash),
            group => group.met_by(among, holders),
        };
        match self {
            Self::Gram(_) => meeting(among, self),
            Self::All(parts) => parts
                .iter()
                .try_fold(among, |left, part| Some(meeting(left, part)).filter(|&left| left != 0))
                .unwrap_or(0),
            Self::Any(choices) => choices.iter().fold(0, |met, choice| met | meeting(among, choice)),
        }
    }
}

/// Folded byte strings.
type Texts = BTreeSet<Vec<u8>>;

/// The endings of a text about which nothing is known.
fn unknown() -> Texts {
    Texts::from([Vec::new()])
}

struct PatternWalk {
    /// The text before the current place ends with one of these. Each is shorter than a gram.
    endings: Texts,
    steps_left: usize,
}

impl PatternWalk {
    fn over(&mut self, hir: &Hir) -> Demand {
        if !self.spend_step() {
            return self.forget();
        }
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Demand::NOTHING,
            HirKind::Literal(literal) => {
                Demand::all(literal.0.iter().map(|&byte| self.step(&Texts::from([vec![grams::fold(byte)]]))))
            }
            HirKind::Class(class) => match members(class) {
                Some(members) => self.step(&members),
                None => self.forget(),
            },
            HirKind::Capture(capture) => self.over(&capture.sub),
            HirKind::Concat(parts) => Demand::all(parts.iter().map(|part| self.over(part))),
            HirKind::Alternation(branches) => self.over_one_of(branches),
            HirKind::Repetition(repetition) => self.over_repetition(repetition),
        }
    }

    fn over_one_of<'a>(&mut self, branches: impl IntoIterator<Item = &'a Hir>) -> Demand {
        let (before, mut after) = (self.endings.clone(), Texts::new());
        let demand = Demand::any(branches.into_iter().map(|branch| {
            self.endings.clone_from(&before);
            let demand = self.over(branch);
            after.append(&mut self.endings);
            demand
        }));
        self.end_with(&after);
        demand
    }

    fn over_repetition(&mut self, Repetition { min, max, sub, .. }: &Repetition) -> Demand {
        match (*min, *max) {
            (0, Some(1)) => self.over_one_of([&Hir::empty(), sub]),
            (0, _) => self.forget(),
            (min, max) => {
                // Further rounds would only repeat the same grams.
                let rounds = min.min(GRAM_LEN as u32);
                let demand = Demand::all((0..rounds).map(|_| self.over(sub)));
                if max != Some(rounds) {
                    // All that is sure of the end is that the last round made it.
                    self.forget();
                    self.over(sub);
                }
                demand
            }
        }
    }

    /// Moves over one of `choices`.
    fn step(&mut self, choices: &Texts) -> Demand {
        if !self.spend_step() {
            return self.forget();
        }
        let joined = |ending| choices.iter().map(move |choice| [ending, &choice[..]].concat());
        let texts: Texts = self.endings.iter().map(Vec::as_slice).flat_map(joined).collect();
        self.end_with(&texts);
        if texts.len() > MAX_CHOICES {
            return Demand::NOTHING;
        }
        Demand::any(texts.iter().map(|text| Demand::all([Demand::grams_of(text)].into_iter())))
    }

    /// Keeps the longest endings of `texts` that are few enough.
    fn end_with(&mut self, texts: &Texts) {
        let last = |len: usize| texts.iter().map(|text| text[text.len().saturating_sub(len)..].to_vec()).collect();
        let is_few = |endings: &Texts| endings.len() <= MAX_ENDINGS;
        self.endings = (1..GRAM_LEN).rev().map(last).find(is_few).unwrap_or_else(unknown);
    }

    fn forget(&mut self) -> Demand {
        self.endings = unknown();
        Demand::NOTHING
    }

    fn spend_step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }
}

/// The folded encodings of a small class's members.
fn members(class: &Class) -> Option<Texts> {
    let encodings: Vec<Vec<u8>> = match class {
        Class::Unicode(class) => {
            let chars = class.iter().flat_map(|range| range.start()..=range.end());
            let chars = chars.filter(|c| !ASCII_LOOKALIKES.contains(c));
            chars.take(MAX_CLASS_SIZE + 1).map(|c| c.to_string().into_bytes()).collect()
        }
        Class::Bytes(class) => class.iter().flat_map(|range| range.start()..=range.end()).map(|b| vec![b]).collect(),
    };
    let is_small = (1..=MAX_CLASS_SIZE).contains(&encodings.len());
    is_small.then(|| encodings.into_iter().map(|bytes| bytes.into_iter().map(grams::fold).collect()).collect())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::index::grams::GramScratch;

    fn passes(pattern: &str, text: &str) -> bool {
        GramQuery::from_regex(pattern).may_match(&GramScratch::default().filter_of(text.as_bytes()))
    }

    #[test]
    fn the_literals_of_a_regex_turn_files_away() {
        for (pattern, matching) in [
            ("open_socket", "open_socket()"),
            (r"(?i)OPEN_SOCKET", "open_soc\u{212a}et"),
            (r"\w+_handler\(.*timeout", "irq_handler(int timeout)"),
            ("(read|write)_lock", "write_lock"),
            ("colou?rful|gr[ae]yscale", "greyscale"),
            ("(?i)привет", "ПРИВЕТ"),
            ("(xyz){3,}", "xyzxyzxyz"),
        ] {
            assert!(passes(pattern, matching), "{pattern}");
            assert!(!passes(pattern, "fn unrelated() { code }"), "{pattern}");
        }
    }

    #[test]
    fn a_regex_without_a_sure_gram_matches_all() {
        for pattern in ["", "abc", r"\w{9}", "long_name|x", "(long_name)?", "unclosed(", "[0-9]{8}", "ab.cd"] {
            assert_eq!(GramQuery::from_regex(pattern).0, Demand::NOTHING, "{pattern}");
        }
        assert!(GramQuery::literal(b"abc").may_match(&[0]) && !GramQuery::literal(b"abcd").may_match(&[0]));
    }

    #[test]
    fn nested_repetition_is_cut_short() {
        assert!(passes(&format!("{}abcd{}", "(".repeat(40), ")+".repeat(40)), "abcd"));
    }

    /// A random regex, and a text that it is likely to match.
    fn generate(rng: &mut Rng, depth: u32) -> (String, String) {
        const LETTERS: [&str; 8] = ["aA", "bB", "kkKK\u{212a}", "ssSS\u{17f}", "éÉ", "σΣς", "__", "яЯ"];
        let letter = |rng: &mut Rng| {
            let cases: Vec<char> = LETTERS[rng.usize(..LETTERS.len())].chars().collect();
            [(); 2].map(|()| cases[rng.usize(..cases.len())])
        };
        if depth == 0 {
            let ([a, other_case], [b, _]) = (letter(rng), letter(rng));
            return match rng.u32(..12) {
                0 => (format!("[{a}{b}]"), b.into()),
                1 => ([".", r"\w", "[^x]"][rng.usize(..3)].into(), a.into()),
                2 => (r"(?-u:\xC3[\xA8\xA9])".into(), "é".into()),
                3..6 => (format!("(?i:{a})"), other_case.into()),
                _ => (format!("{a}{b}"), format!("{a}{b}")),
            };
        }
        let ((left, left_text), (right, right_text)) = (generate(rng, depth - 1), generate(rng, depth - 1));
        let (min, extra) = (rng.usize(..6), rng.usize(..3));
        match rng.u32(..10) {
            0 | 1 => (format!("({left}|{right})"), if rng.bool() { left_text } else { right_text }),
            2 => (format!("(?:{left})?{right}"), left_text.repeat(extra % 2) + &right_text),
            3 => (format!("(?:{left}){{{min},}}"), left_text.repeat(min + extra)),
            4 => (format!("(?:{left}|{right}){{{}}}", min + extra), left_text.repeat(min) + &right_text.repeat(extra)),
            _ => (left + &right, left_text + &right_text),
        }
    }

    #[test]
    fn a_file_with_a_match_is_never_turned_away() {
        let mut rng = Rng::with_seed(7);
        let mut selective = 0;
        for _ in 0..1500 {
            let (pattern, text) = generate(&mut rng, 3);
            let Ok(regex) = regex::bytes::Regex::new(&pattern) else { continue };
            assert!(regex.is_match(text.as_bytes()), "the generator is wrong: {pattern} in {text}");
            assert!(passes(&pattern, &text), "{pattern} in {text}");
            selective += usize::from(!passes(&pattern, "0123"));
        }
        assert!(selective > 750, "only {selective} queries turned anything away");
    }
}
