//! Answers while there is no index: scans for the query's words, and indexes just the files that have the most.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkMatch};
use rayon::prelude::*;

use crate::base::read::read;
use crate::base::text::{self, secrets};
use crate::index::{Changed, Checkout, Index, IndexWriter, Library, Work, indexed_bytes};

/// The longest words are the rarest, as far as anyone can tell without an index.
const MAX_WORDS: usize = 5;
const MAX_FILES: usize = 200;
const MAX_BYTES: u64 = 8 << 20;
/// After this, files are judged by their names alone.
const SCAN_LIMIT: Duration = Duration::from_secs(5);

pub fn index_for(root: &Path, files: Vec<Changed>, query: &str) -> Result<Index> {
    let matchers = matchers(query)?;
    let began = Instant::now();
    let searcher = || SearcherBuilder::new().line_number(false).binary_detection(BinaryDetection::quit(0)).build();
    let scan = |searcher: &mut Searcher, (path, _): &Changed| {
        let is_read = began.elapsed() < SCAN_LIMIT && !secrets::is_secret_file(path.as_str());
        let bytes = if is_read { read(root, path, indexed_bytes(path)).unwrap_or_default() } else { Vec::new() };
        let mut holds = |matcher: &RegexMatcher, bytes: &[u8]| {
            let mut found = FirstMatch(false);
            searcher.search_slice(matcher, bytes, &mut found).is_ok() && found.0
        };
        let mut presence = [0u8; MAX_WORDS];
        for (presence, matcher) in presence.iter_mut().zip(&matchers) {
            *presence = u8::from(holds(matcher, &bytes)) + 2 * u8::from(holds(matcher, path.as_str().as_bytes()));
        }
        presence
    };
    let presences: Vec<[u8; MAX_WORDS]> =
        rayon::ThreadPoolBuilder::new().build()?.install(|| files.par_iter().map_init(searcher, scan).collect());

    let rarity = |word: usize| {
        (files.len() as f32 / (0.5 + presences.iter().filter(|p| p[word] > 0).count() as f32)).ln().max(0.01)
    };
    let rarities: [f32; MAX_WORDS] = std::array::from_fn(rarity);
    let score = |presence: &[u8; MAX_WORDS]| {
        presence.iter().zip(rarities).map(|(&p, rarity)| f32::from(p) * rarity).sum::<f32>()
    };
    let mut scored: Vec<(f32, Changed)> =
        presences.iter().map(score).zip(files).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.1.size.cmp(&b.1.1.size)));
    let mut bytes = 0;
    let is_affordable = |(_, stamp): &Changed| {
        bytes += IndexWriter::cost(stamp);
        bytes <= MAX_BYTES
    };
    let chosen = scored.into_iter().map(|(_, file)| file).take(MAX_FILES).take_while(is_affordable).collect();
    let mut writer = IndexWriter::new(Arc::new(Library::default()));
    writer.update(&Checkout(root), chosen, &Work::default())?;
    Ok(writer.index().clone())
}

fn matchers(query: &str) -> Result<Vec<RegexMatcher>> {
    let words = text::words_and_numbers(query)
        .take(100)
        .map(|(_, word)| word.to_lowercase())
        .filter(|word| !text::is_filler(word));
    // A stem's last letter may not be the word's: `query` has the stem `queri`.
    let mut needles: Vec<String> = words.map(|word| text::stem(&word).trim_end_matches('i').to_owned()).collect();
    needles.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    needles.dedup();
    let matcher = |needle: &String| RegexMatcherBuilder::new().fixed_strings(true).case_insensitive(true).build(needle);
    Ok(needles.iter().take(MAX_WORDS).map(matcher).collect::<Result<_, _>>()?)
}

/// Ends a search at its first match.
struct FirstMatch(bool);

impl Sink for FirstMatch {
    type Error = std::io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch) -> std::io::Result<bool> {
        self.0 = true;
        Ok(false)
    }
}
