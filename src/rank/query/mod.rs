//! A query as weighted terms. There is no query syntax: whatever is typed or pasted is text.

pub mod absent;
pub mod filter;
pub mod matches;
pub mod mentions;
mod rough;
pub mod template;
pub mod terms;

use rustc_hash::FxHashMap;

use super::flag;
use crate::base::text;
use crate::index::Index;
use crate::memory::event::Cue;

/// A long text keeps its most telling terms.
const MAX_TERMS: usize = 96;
/// Distinct terms past this many are not even looked up.
const MAX_CANDIDATE_TERMS: usize = 1500;
const MAX_TITLE_BYTES: usize = 240;
/// The position, in words, at which a term counts two thirds as much as the first: reports open with what matters
/// and close with versions and logs.
const FADING_WORDS: f32 = 300.0;
/// More than any weight.
const TITLE_PRIORITY: f32 = 9.0;
/// What is left of a task's words in a follow-up.
const TASK_SHARE: f32 = 0.6;
/// A cue's weights are bytes.
pub const CUE_SCALE: f32 = 40.0;

#[derive(Clone)]
pub struct Query<'a> {
    pub text: &'a str,
    /// The first line.
    pub title: &'a str,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    /// As the query has it.
    pub spelling: String,
    /// What to look for in a file's lower-cased text.
    pub needle: String,
    pub form: Form,
    pub in_title: bool,
    /// It was written as code: with humps or underscores, in backticks, or before a parenthesis.
    pub as_code: bool,
    /// It stands in a sentence, and not only in pasted code or output.
    pub in_prose: bool,
    /// It has a capital in mid-sentence, as the name of a type does.
    pub capitalised: bool,
    /// The `order` of the term that it is a member of, as in `owner.member`.
    pub owner: Option<usize>,
    /// How many files hold it.
    pub frequency: usize,
    pub rarity: f32,
    /// Rarity, raised by repetition and lowered by lateness.
    pub weight: f32,
    /// Its number among the query's terms, in the order of their first use.
    pub order: usize,
    count: u32,
    position: usize,
}

/// Ordered by how surely the writer meant this very term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Two neighbouring words run together, in case the code calls it `sessionCookie`.
    Joined,
    Part,
    Word,
    /// A whole identifier of several parts.
    Compound,
}

impl<'a> Query<'a> {
    pub fn parse(text: &'a str, index: &Index) -> Self {
        let text = text.trim();
        let title = text.lines().next().unwrap_or("");
        let title = &title[..title.floor_char_boundary(MAX_TITLE_BYTES)];
        let mut terms = collect(text, title.len(), text::is_filler);
        if terms.is_empty() {
            terms = collect(text, title.len(), |_| false);
        }
        if terms.len() > MAX_TERMS {
            drop_hopeless(&mut terms, index);
        }
        terms.iter_mut().for_each(|term| term.weigh(index.frequency(&term.text), index));
        terms.retain(|term| term.form != Form::Joined || term.frequency > 0);
        // A number that is in no path is an id or a time, and would only dilute the rest.
        terms.retain(|term| term.frequency > 0 || !text::is_rare_number(&term.spelling));
        if terms.len() > MAX_TERMS {
            terms.sort_by(|a, b| b.priority().total_cmp(&a.priority()));
            terms.truncate(MAX_TERMS);
            terms.sort_by_key(|term| term.order);
        }
        Self { text, title, terms }
    }

    /// What is left of a query in memory.
    pub fn recalled(cue: &'a Cue, index: &Index) -> Self {
        let mut query = Self::parse(&cue.text, index);
        query.add_terms_of(cue, 1.0, index);
        query
    }

    /// A follow-up, with the words of its task as if they had been said again, but a little less loudly.
    pub fn with_task(&self, task: &Cue, index: &Index) -> Self {
        let (mut query, own) = (self.clone(), self.terms.len());
        query.add_terms_of(task, TASK_SHARE, index);
        let said = text::terms(&task.text);
        query.terms[own..].iter_mut().for_each(|term| term.in_title = said.contains(&term.text));
        query
    }

    /// Adds the remembered terms that it lacks, with a share of their weights.
    pub fn add_terms_of(&mut self, cue: &Cue, share: f32, index: &Index) {
        for (text, &weight) in cue.terms.iter().filter(|(_, weight)| **weight > 0) {
            if !self.terms.iter().any(|term| term.text == *text) {
                let (frequency, weight) = (index.frequency(text), share * f32::from(weight) / CUE_SCALE);
                // A stem's last letter may not be the word's.
                let spelling = if text.len() > 3 { text.trim_end_matches('i') } else { text };
                let term = Term::new(text.clone(), spelling, Form::Word, self.terms.len());
                self.terms.push(Term { frequency, rarity: index.rarity(frequency), weight, ..term });
            }
        }
    }

    pub fn is_one_line(&self) -> bool {
        self.title.len() == self.text.len()
    }
}

impl Term {
    fn weigh(&mut self, frequency: usize, index: &Index) {
        (self.frequency, self.rarity) = (frequency, index.rarity(frequency));
        let repetition = 3.0 * self.count as f32 / (self.count as f32 + 2.0);
        self.weight =
            self.rarity * repetition * (1.0 - self.position as f32 / (self.position as f32 + FADING_WORDS) / 1.5);
    }

    /// Its claim to a place among a long text's terms.
    fn priority(&self) -> f32 {
        if self.in_title { TITLE_PRIORITY } else { self.weight * flag(self.frequency > 0) }
    }
    /// How much more it counts for standing in the first line.
    pub fn prominence(&self) -> f32 {
        if self.in_title { 2.0 } else { 1.0 }
    }

    fn new(text: String, spelling: &str, form: Form, order: usize) -> Self {
        // A stem is not always a prefix of its word: `query` has the stem `queri`.
        let shared = text.chars().zip(spelling.chars()).take_while(|(a, b)| a == b);
        let needle = shared.map(|(c, _)| c).collect();
        Self {
            text,
            spelling: spelling.to_owned(),
            needle,
            form,
            in_title: false,
            as_code: false,
            in_prose: false,
            capitalised: false,
            owner: None,
            frequency: 0,
            rarity: 0.0,
            weight: 0.0,
            order,
            count: 0,
            position: 0,
        }
    }
}

/// The terms of a text in the order of their first use, each with what its surroundings say of it.
fn collect(text: &str, title_bytes: usize, is_left_out: fn(&str) -> bool) -> Vec<Term> {
    let mut found = Collection::default();
    let mut previous: Option<String> = None;
    let (mut previous_end, mut previous_whole) = (0, None);
    let (mut line_end, mut in_prose) = (0, false);
    for (position, (at, word)) in text::words_and_numbers(text).enumerate() {
        let (before, after) = (text[..at].chars().next_back(), text[at + word.len()..].chars().next());
        if at >= line_end {
            line_end = text[at..].find('\n').map_or(text.len(), |length| at + length);
            in_prose = at < title_bytes || is_prose(&text[at..line_end]);
        }
        let gap = &text[std::mem::replace(&mut previous_end, at + word.len())..at];
        let before_gap = previous_whole.take();
        let owner = if matches!(gap, "." | "::" | "#" | "->" | "().") { before_gap } else { None };
        let capitalised = word.starts_with(char::is_uppercase) && at > 0 && !gap.contains('\n') && !gap.contains(". ");
        let mut spellings = spellings_of(word);
        let is_compound = spellings.last().is_some_and(|(_, form)| *form == Form::Compound);
        let as_code =
            is_compound || word.contains('_') || matches!(before, Some('`' | '.')) || matches!(after, Some('`' | '('));
        spellings.retain(|(spelling, _)| !is_left_out(spelling));
        let whole = if at < title_bytes { spellings.last().map(|(spelling, _)| spelling.clone()) } else { None };
        if let (Some(first), Some(second)) = (&previous, &whole) {
            spellings.push((format!("{first}{second}"), Form::Joined));
        }
        previous = whole;
        for (spelling, form) in spellings {
            let Some(number) = found.number_of(spelling, form, position) else { continue };
            let term = &mut found.terms[number];
            if form == Form::Compound {
                term.needle = text::fold(word);
                word.clone_into(&mut term.spelling);
            }
            term.count += 1;
            term.form = term.form.max(form);
            term.in_title |= at < title_bytes;
            term.in_prose |= in_prose;
            if form >= Form::Word {
                term.as_code |= as_code;
                term.capitalised |= capitalised;
                term.owner = term.owner.or(owner);
                previous_whole = Some(number);
            }
        }
    }
    found.terms
}

/// A word's parts and then the whole of it, in lower case.
fn spellings_of(word: &str) -> Vec<(String, Form)> {
    let mut spellings: Vec<(String, Form)> = Vec::new();
    text::spellings(word, |spelling, is_whole| {
        let form = match (is_whole, spellings.is_empty()) {
            (false, _) => Form::Part,
            (true, true) => Form::Word,
            (true, false) => Form::Compound,
        };
        spellings.push((spelling.to_owned(), form));
    });
    spellings
}

/// The terms so far. Spellings with one stem are one term.
#[derive(Default)]
struct Collection {
    terms: Vec<Term>,
    by_spelling: FxHashMap<String, usize>,
    by_stem: FxHashMap<String, usize>,
}

impl Collection {
    /// The place of a spelling's term, which is added if it is new and there is room.
    fn number_of(&mut self, spelling: String, form: Form, position: usize) -> Option<usize> {
        let known = self.by_spelling.get(&spelling).copied();
        if known.is_some() || self.terms.len() >= MAX_CANDIDATE_TERMS {
            return known;
        }
        let stem = text::stem(&spelling).into_owned();
        let number = *self.by_stem.entry(stem).or_insert_with_key(|stem| {
            self.terms.push(Term { position, ..Term::new(stem.clone(), &spelling, form, self.terms.len()) });
            self.terms.len() - 1
        });
        self.by_spelling.insert(spelling, number);
        Some(number)
    }
}

/// Drops the terms that cannot get a place, whatever their exact counts turn out to be. Those are mostly the common
/// ones, which are costly to count once files have been replaced.
fn drop_hopeless(terms: &mut Vec<Term>, index: &Index) {
    let priorities = |term: &mut Term| {
        let (fewest, most) = index.holders(&term.text).count_bounds().into_inner();
        let mut priority_at = |frequency| {
            term.weigh(frequency, index);
            term.priority()
        };
        (priority_at(most) * flag(fewest > 0), priority_at(fewest.max(1).min(most)))
    };
    let (mut lowest, highest): (Vec<f32>, Vec<f32>) = terms.iter_mut().map(priorities).unzip();
    let bar = *lowest.select_nth_unstable_by(MAX_TERMS - 1, |a, b| b.total_cmp(a)).1;
    let mut highest = highest.into_iter();
    terms.retain(|_| highest.next().is_some_and(|priority| priority >= bar));
}

/// A sentence has function words, which code and output mostly lack.
pub fn is_prose(line: &str) -> bool {
    line.split(' ').filter(|word| text::is_filler(word)).nth(1).is_some() && !line.contains(" = ")
}
