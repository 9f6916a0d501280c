//! Counts for a segment that is being built: first one file's words, then its terms, and last every term's list.

use std::hint::black_box;
use std::io::{self, Write};

use hashbrown::HashTable;

use super::dictionary::DictionaryBuilder;
use super::posting::{Marks, Posting};
use super::segment_writer::ListWriter;
use super::vocabulary::{self, Stretch, TermId, Vocabulary};

const WORDS_IN_FLIGHT: usize = 64;
/// Few files have more distinct words.
const USUAL_WORDS: usize = 3500;

/// The distinct words of one file. They fit the processor's cache, which the segment's vocabulary does not, so that
/// is asked once for each word and not for each use of it.
#[derive(Default)]
pub struct WordTallies {
    places: HashTable<(u64, u32)>,
    words: Vec<WordTally>,
}

struct WordTally {
    hash: u64,
    count: u32,
    /// Its first use, as offsets in the file's text.
    first: (u32, u32),
}

impl WordTallies {
    /// `word` is at the offset `at` in the file's text.
    #[inline]
    pub fn count(&mut self, text: &str, at: usize, word: &str) {
        let hash = vocabulary::word_hash_in(text, at, word);
        if let Some(&(_, place)) = self.places.find(hash, |entry| entry.0 == hash) {
            self.words[place as usize].count += 1;
        } else {
            self.places.insert_unique(hash, (hash, self.words.len() as u32), |entry| entry.0);
            let first = (at as u32, (at + word.len()) as u32);
            self.words.push(WordTally { hash, count: 1, first });
        }
    }

    /// Hands the words of `text` on to the lists of their terms, forgets them, and returns how many there were.
    pub fn settle(&mut self, text: &str, vocabulary: &mut Vocabulary, lists: &mut Lists) -> u32 {
        // Each step misses the cache. In a short loop of its own, the processor can wait for many words at once.
        for words in self.words.chunks(WORDS_IN_FLIGHT) {
            vocabulary.learn(words.iter().map(|word| (word.hash, &text[word.first.0 as usize..word.first.1 as usize])));
            let mut stretches = [Stretch::default(); WORDS_IN_FLIGHT];
            stretches.iter_mut().zip(words).for_each(|(stretch, word)| *stretch = vocabulary.stretch(word.hash));
            let terms = || stretches[..words.len()].iter().map(|&stretch| vocabulary.terms_in(stretch));
            black_box(terms().fold(0, |all, terms| all | terms.first().unwrap_or(&0)));
            let rarest = terms().filter_map(|terms| lists.by_term.get(*terms.last()? as usize));
            black_box(rarest.fold(0, |all, tally| all | tally.files));
            for (word, stretch) in words.iter().zip(stretches) {
                for &term in vocabulary.terms_in(stretch) {
                    lists.of(term).count += word.count;
                }
            }
        }
        self.places.clear();
        // The table of one long file would spread the next files' words beyond the cache.
        self.places.shrink_to(USUAL_WORDS, |entry| entry.0);
        self.words.drain(..).map(|word| word.count).sum()
    }
}

/// The posting lists so far.
#[derive(Default)]
pub struct Lists {
    by_term: Vec<TermTally>,
    /// The terms of the file in hand.
    touched: Vec<TermId>,
    /// In order of arrival, with the term of each.
    postings: Vec<Posting>,
    terms: Vec<TermId>,
}

#[derive(Clone, Copy, Default)]
pub struct TermTally {
    /// These two are of the file in hand.
    count: u32,
    pub marks: Marks,
    is_touched: bool,
    /// How many files hold the term so far.
    files: u32,
}

impl Lists {
    /// Gives the file in hand a posting for `term`, to be filled in.
    #[inline]
    pub fn of(&mut self, term: TermId) -> &mut TermTally {
        if term as usize >= self.by_term.len() {
            self.by_term.resize(term as usize + 1024, TermTally::default());
        }
        let tally = &mut self.by_term[term as usize];
        if !std::mem::replace(&mut tally.is_touched, true) {
            self.touched.push(term);
        }
        tally
    }

    /// Numbers must ascend.
    pub fn end_file(&mut self, number: u32) {
        self.postings.extend(self.touched.iter().map(|&term| {
            let tally = &mut self.by_term[term as usize];
            let TermTally { count, marks, files, .. } = *tally;
            *tally = TermTally { files: files + 1, ..TermTally::default() };
            Posting::new(number, count, marks)
        }));
        self.terms.append(&mut self.touched);
    }

    /// Writes the lists in the order of their terms, and returns their dictionary.
    pub fn finish(self, vocabulary: &Vocabulary, out: &mut impl Write) -> io::Result<DictionaryBuilder> {
        let Self { by_term, postings, terms, .. } = self;
        let files_of = |term: TermId| Some((term, by_term.get(term as usize)?.files)).filter(|&(_, files)| files > 0);
        let lists: Vec<(TermId, u32)> = vocabulary.sorted().into_iter().filter_map(files_of).collect();

        // A counting sort.
        let (mut next_slots, mut slots) = (vec![0; by_term.len()], 0);
        drop(by_term);
        for &(term, files) in &lists {
            next_slots[term as usize] = slots;
            slots += files;
        }
        let mut sorted = vec![Posting::default(); postings.len()];
        for (posting, term) in postings.into_iter().zip(terms) {
            sorted[next_slots[term as usize] as usize] = posting;
            next_slots[term as usize] += 1;
        }

        let (mut writer, mut rest) = (ListWriter::new(out), &sorted[..]);
        for (term, files) in lists {
            let (list, later) = rest.split_at(files as usize);
            writer.add(vocabulary.text(term), list)?;
            rest = later;
        }
        Ok(writer.finish())
    }
}
