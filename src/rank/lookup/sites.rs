//! Every place where a string or a rare name stands that a short query spells out.

use memchr::memmem;

use super::MAX_MEMBERS;
use crate::base::text::{self, LineTable, subject};
use crate::index::gram_query::GramQuery;
use crate::index::{Contents, FileId, MAX_FILE_BYTES, whole_text};
use crate::rank::Scope;
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member, Pointer};
use crate::rank::query::{Form, Query, Term};

/// In a longer text most quotations and names are the writer's own, and the model weighs them with the rest.
const MAX_QUERY_WORDS: usize = 40;
const MIN_STRING_BYTES: usize = 3;
/// A name that more files hold is a topic, and not a place.
const MAX_RARE_FILES: usize = 6;
const MAX_SPELLINGS: usize = 4;
/// The most files, and the most bytes, that are read for one string.
const MAX_CHECKED_FILES: usize = 200;
const MAX_CHECKED_BYTES: usize = 48 << 20;
const MAX_HOLDERS: usize = 4 * MAX_MEMBERS;
const MAX_SITES_A_FILE: usize = 40;
const QUOTES: [(char, char); 5] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('\u{201c}', '\u{201d}'), ('\u{2018}', '\u{2019}')];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Anywhere,
    /// Not as a part of a longer word.
    Whole,
}

/// A file, with the line and the column of each site.
pub type Holder = (FileId, Vec<(u32, u32)>);

pub fn sites(scope: &Scope, query: &Query) -> Option<Lead> {
    if text::words(query.text).nth(MAX_QUERY_WORDS).is_some() {
        return None;
    }
    let strings = quoted(query.text);
    let mut found: Vec<(&str, Vec<Holder>)> = Vec::new();
    for &string in strings.iter().take(MAX_SPELLINGS) {
        let holders = holders(scope, string, Spelling::Whole, Contents::is_text);
        // One word in quotes is often just stressed.
        let most = if string.contains(' ') { MAX_MEMBERS } else { MAX_RARE_FILES };
        if holders.len() <= most {
            found.push((string, holders));
        }
    }
    let is_rare_name = |term: &&Term| {
        term.form == Form::Compound
            && (1..=MAX_RARE_FILES).contains(&term.frequency)
            && subject::is_subject(&term.text)
            && !strings.iter().any(|string| string.contains(&term.spelling))
    };
    for term in query.terms.iter().filter(is_rare_name).take(MAX_SPELLINGS) {
        let files = scope.index.postings(&term.text).into_iter().map(|posting| posting.file);
        let files = files.filter(|&file| scope.index.file(file).contents.is_text());
        let mut holders = read_for(scope, files, &term.spelling, Spelling::Whole);
        // A component is defined by its file's name, which its text may never spell.
        holders.extend(scope.index.named(&term.spelling).into_iter().map(|file| (file, Vec::new())));
        found.push((&term.spelling, holders));
    }

    let mut members: Vec<Member> = Vec::new();
    for (spelling, holders) in found {
        for (file, places) in holders {
            let pointers = places.into_iter().map(|(line, column)| Pointer::Site { line, column });
            match members.iter_mut().find(|member| member.file == file) {
                Some(member) => member.pointers.extend(pointers),
                None => members.push(Member::new(file, 1.0, format!("holds {spelling}")).at(pointers)),
            }
        }
    }
    Lead::new(Claim::IsSites, members)
}

/// The files that hold a text letter for letter. Small ones are read first.
pub fn holders(scope: &Scope, wanted: &str, spelling: Spelling, is_searched: impl Fn(Contents) -> bool) -> Vec<Holder> {
    let grams = GramQuery::literal(wanted.as_bytes());
    let likely = scope.index.filtered(&grams).filter(|(_, info)| is_searched(info.contents));
    let small_first = likely.map(|(file, info)| (file, 1.0 / (1.0 + info.words as f32)));
    read_for(scope, scope.best(small_first, MAX_CHECKED_FILES).into_iter().map(|(file, _)| file), wanted, spelling)
}

fn read_for(scope: &Scope, files: impl Iterator<Item = FileId>, wanted: &str, spelling: Spelling) -> Vec<Holder> {
    let (finder, mut holders, mut read) = (memmem::Finder::new(wanted), Vec::new(), 0);
    for file in files {
        let Ok(bytes) = scope.source.read(scope.path(file), MAX_FILE_BYTES) else { continue };
        let Some(text) = whole_text(scope.path(file), &bytes) else { continue };
        let is_meant = |&at: &usize| spelling == Spelling::Anywhere || stands_alone(&text, at, wanted);
        let offsets: Vec<usize> = finder.find_iter(text.as_bytes()).filter(is_meant).take(MAX_SITES_A_FILE).collect();
        if !offsets.is_empty() {
            let lines = LineTable::new(&text);
            let place = |at: usize| {
                let line = lines.number_at(at);
                (line, (at - lines.start_of(line)) as u32)
            };
            holders.push((file, offsets.into_iter().map(place).collect()));
        }
        read += bytes.len();
        if read > MAX_CHECKED_BYTES || holders.len() >= MAX_HOLDERS {
            break;
        }
    }
    holders
}

fn stands_alone(text: &str, at: usize, wanted: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let runs_on_before = wanted.starts_with(is_letter) && text[..at].ends_with(is_letter);
    let runs_on_after = wanted.ends_with(is_letter) && text[at + wanted.len()..].starts_with(is_letter);
    !runs_on_before && !runs_on_after
}

/// What stands between quotation marks. An apostrophe inside a word opens none and closes none.
fn quoted(text: &str) -> Vec<&str> {
    let (mut strings, mut next) = (Vec::new(), 0);
    for (at, mark) in text.char_indices() {
        let Some(&(_, close)) = QUOTES.iter().find(|(open, _)| *open == mark) else { continue };
        if at < next || text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
            continue;
        }
        let rest = text[at + mark.len_utf8()..].lines().next().unwrap_or("");
        let is_end = |&(end, _): &(usize, &str)| {
            !rest[end + close.len_utf8()..].starts_with(|c: char| c.is_ascii_alphanumeric())
        };
        if let Some((end, _)) = rest.match_indices(close).find(is_end) {
            strings.push(rest[..end].trim());
            next = at + mark.len_utf8() + end + close.len_utf8();
        }
    }
    strings.retain(|string| string.len() >= MIN_STRING_BYTES);
    strings
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn apostrophes_are_no_quotation_marks() {
        let text = "the user's 'Don't save' and \u{201c}Room options\u{201d} buttons' `x` \"open";
        assert_eq!(quoted(text), ["Don't save", "Room options"]);
    }
}
