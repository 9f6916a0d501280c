//! Holds an event from elsewhere to the rules of one recorded here. What makes no sense is refused, what is too long
//! is cut, and secrets are taken out again, since the sender's brainbox may have known fewer kinds of them.
//!
//! Cleaning twice changes nothing more, so an event that is passed on stays the same.

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use crate::base::rel_path::{MAX_PATH_BYTES, RelPath};
use crate::base::text::{self, secrets};
use crate::memory::event::{Cue, Event, EventKind, Place, clean_name};
use crate::rank::MAX_CUE_BYTES;

/// The most terms or paths in one event: twice what brainbox writes.
const MAX_ITEMS: usize = 64;

/// No log takes an id from the future, since all its later ids would have to follow that one.
pub fn check_clock(event: &Event, now: i64) -> Result<()> {
    ensure!(!event.id.is_ahead_of(now), "the id {} is from the future; is a clock wrong?", event.id);
    Ok(())
}

pub fn clean(mut event: Event) -> Result<Event> {
    ensure!(event.id.millis() > 0, "the id {} holds no time", event.id);
    (event.session, event.agent) = (clean_name(event.session.as_deref()), clean_name(event.agent.as_deref()));
    match &mut event.kind {
        EventKind::Prompt { cue, likely } => {
            clean_cue(cue)?;
            check_paths(likely.keys())?;
            ensure!(likely.values().all(|&share| share <= 1000), "a likely file's share is more than 1000 thousandths");
        }
        EventKind::Search(cue) | EventKind::Grep(cue) | EventKind::Error(cue) => clean_cue(cue)?,
        EventKind::Open { path } | EventKind::Revert { path } | EventKind::Pin { path } | EventKind::Unpin { path } => {
            check_paths([&*path])?
        }
        EventKind::Read(place) | EventKind::Edit(place) | EventKind::Write(place) => clean_place(place)?,
        EventKind::Choice { cue, place } | EventKind::Feedback { cue, place, .. } => {
            clean_cue(cue)?;
            clean_place(place)?;
        }
        EventKind::Answer { cue, results, confidence, tier, index } => {
            clean_cue(cue)?;
            check_paths(&*results)?;
            ensure!((0.0..=1.0).contains(confidence), "the confidence {confidence} is not from 0 to 1");
            ensure!(is_token(tier), "the tier is not a plain word");
            ensure!(index.as_deref().is_none_or(is_token), "the index's fingerprint is not a hash");
        }
        EventKind::Prediction { results } | EventKind::Hint { results } => check_paths(&*results)?,
        EventKind::Rename { from, to } => check_paths([&*from, &*to])?,
        EventKind::Forget(tombstone) => {
            let mut hashes = tombstone.digests.iter().chain([&tombstone.salt]);
            ensure!(hashes.all(|hash| is_token(hash)), "a tombstone holds something other than hashes");
        }
        EventKind::End => {}
    }
    Ok(event)
}

fn clean_cue(cue: &mut Cue) -> Result<()> {
    ensure!(cue.terms.len() <= MAX_ITEMS, "it has more than {MAX_ITEMS} terms");
    let clean = cleaned(&cue.text);
    if clean != cue.text {
        // A term that only the removed text gives is a piece of the secret.
        let (before, after) = (terms_of(&cue.text), terms_of(&clean));
        cue.terms.retain(|term, _| !before.contains(term) || after.contains(term));
    }
    cue.text = clean;
    cue.terms.retain(|term, _| is_clean(term));
    Ok(())
}

fn clean_place(place: &mut Place) -> Result<()> {
    check_paths([&place.path])?;
    let first = place.line.unwrap_or(1);
    ensure!(first > 0 && place.end_line.is_none_or(|last| first <= last), "its lines are not a range counted from 1");
    ensure!(place.symbol_terms.len() <= MAX_ITEMS, "it has more than {MAX_ITEMS} terms");
    place.symbol =
        place.symbol.take().filter(|symbol| is_clean(symbol) && !secrets::is_secret_file(place.path.as_str()));
    let has_symbol = place.symbol.is_some();
    place.symbol_terms.retain(|term| has_symbol && is_clean(term));
    Ok(())
}

/// That a path stays inside the workspace is part of its type, and was checked as it was parsed.
fn check_paths<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> Result<()> {
    for (number, path) in paths.into_iter().enumerate() {
        ensure!(number < MAX_ITEMS, "it has more than {MAX_ITEMS} paths");
        ensure!(path.to_bytes().len() <= MAX_PATH_BYTES, "a path is longer than {MAX_PATH_BYTES} bytes");
    }
    Ok(())
}

/// Empty if it cannot be cleaned. Cutting a text may make it look different to the scrubber, hence the second pass.
fn cleaned(text: &str) -> String {
    let pass = |text: &str| {
        let mut clean =
            secrets::scrub(&text::without_escape_codes(text)).unwrap_or_default().replace("[secret]", "...");
        clean.truncate(clean.floor_char_boundary(MAX_CUE_BYTES));
        clean
    };
    Some(pass(text)).filter(|clean| clean == text || pass(clean) == *clean).unwrap_or_default()
}

fn is_clean(word: &str) -> bool {
    word.len() <= MAX_CUE_BYTES && secrets::scrub(word).as_deref() == Some(word)
}

fn is_token(word: &str) -> bool {
    word.len() <= 64 && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

fn terms_of(text: &str) -> FxHashSet<String> {
    let mut terms = FxHashSet::default();
    for (_, word) in text::words(text) {
        text::spellings(word, |spelling, _| terms.extend([spelling.to_owned(), text::stem(spelling).into_owned()]));
    }
    terms
}
