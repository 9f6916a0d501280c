//! The names of a segment's definitions. Each is stored once, in sorted order, and each file has a list of places there.
//!
//! They are a dictionary whose lists take one byte each, so that a name's list is at the name's place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::Write;
use std::ops::Range;

use anyhow::Result;

use super::dictionary::{BLOCK_TERMS, Dictionary, DictionaryBuilder, TermCursor, shared_len};
use super::near_name::{NearName, Nearness};
use super::outline::{Definition, Kind};
use super::varint;

/// A longer name is data that looks like a heading.
const MAX_NAME_BYTES: usize = 200;
/// A file with more values is a table, of registers or error codes. Their names would be most of those in Linux.
const MAX_NAMED_VALUES: usize = 40;

/// A name's place in its segment's order.
pub type NameId = u32;

/// A segment's names.
pub struct Names<'a>(Dictionary<'a>);

/// The names of one file's definitions, which are spelled out only on demand.
pub struct FileNames<'a> {
    names: Option<Names<'a>>,
    ids: Vec<Option<NameId>>,
}

/// Gathers the names of a segment that is being built.
#[derive(Default)]
pub struct NamesBuilder {
    /// Laid end to end.
    text: String,
    /// Of every definition so far, in `text`. It is empty for a name that is not stored.
    places: Vec<Range<u32>>,
}

impl<'a> Names<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        Dictionary::new(bytes).map(Self)
    }

    pub fn id_of(&self, name: &str) -> Option<NameId> {
        self.0.find(name.as_bytes()).map(|list| list.at)
    }

    /// Calls `each` with every name that the automaton accepts. It jumps over those that begin hopelessly.
    pub fn search(&self, automaton: &NearName, mut each: impl FnMut(&str, Nearness)) {
        let (mut cursor, mut name) = (self.0.cursor(), Vec::new());
        // What the automaton has read of the last name, and its state before and after each byte of that.
        let (mut read, mut states) = (Vec::new(), vec![automaton.start()]);
        let mut hopeless = 0;
        while cursor.advance(&mut name).is_some() {
            let shared = shared_len(&read, &name);
            if shared == read.len() && !automaton.can_match(&states[shared]) {
                hopeless += 1;
                if hopeless == BLOCK_TERMS {
                    let further = self.0.cursor_near(&[&read[..], &[u8::MAX]].concat());
                    if further.is_ahead_of(&cursor) {
                        cursor = further;
                    }
                }
                continue;
            }
            hopeless = 0;
            read.truncate(shared);
            states.truncate(shared + 1);
            while let Some(&byte) = name.get(read.len())
                && automaton.can_match(&states[read.len()])
            {
                states.push(automaton.accept(&states[read.len()], byte));
                read.push(byte);
            }
            if let Some(nearness) = automaton.nearness(&states[read.len()]) {
                each(&String::from_utf8_lossy(&name), nearness);
            }
        }
    }
}

impl<'a> FileNames<'a> {
    pub(super) fn new(names: Option<Names<'a>>, ids: &[u8]) -> Self {
        Self { names, ids: decode_ids(ids).collect() }
    }

    /// The name of the definition at this position among the file's. The values in a large table of them have none
    /// here, and `IndexedDefinition::name` reads those from the text.
    pub fn get(&self, position: usize) -> Option<String> {
        let id = (*self.ids.get(position)?)?;
        String::from_utf8(self.names.as_ref()?.0.nth(id as usize)?).ok()
    }
}

impl NamesBuilder {
    /// Takes all the definitions of the next file.
    pub fn add(&mut self, definitions: &[Definition]) {
        let is_table =
            definitions.iter().filter(|definition| definition.kind == Kind::Value).count() > MAX_NAMED_VALUES;
        for definition in definitions {
            let start = self.text.len() as u32;
            if definition.name.len() <= MAX_NAME_BYTES && !(is_table && definition.kind == Kind::Value) {
                self.text.push_str(definition.name);
            }
            self.places.push(start..self.text.len() as u32);
        }
    }

    /// Writes the names, and returns the number of each definition's name.
    pub fn finish(self, out: &mut impl Write) -> Result<Vec<Option<NameId>>> {
        let names = self.places.iter().map(|place| &self.text[place.start as usize..place.end as usize]);
        let mut sorted: Vec<(&str, usize)> = names.zip(0..).filter(|(name, _)| !name.is_empty()).collect();
        sorted.sort_unstable_by_key(|&(name, _)| name);
        let (mut names, mut ids) = (DictionaryBuilder::default(), vec![None; self.places.len()]);
        for namesakes in sorted.chunk_by(|a, b| a.0 == b.0) {
            let id = add(&mut names, namesakes[0].0.as_bytes());
            namesakes.iter().for_each(|&(_, definition)| ids[definition] = Some(id));
        }
        names.finish(out)?;
        Ok(ids)
    }
}

/// Writes the names in use, which are given as the place of a source and a number there. Returns, for each source,
/// the new number of each of its names.
pub fn merge(
    sources: &[Names],
    in_use: impl Iterator<Item = (usize, NameId)>,
    out: &mut impl Write,
) -> Result<Vec<Vec<Option<NameId>>>> {
    let mut new_ids: Vec<Vec<Option<NameId>>> = sources.iter().map(|names| vec![None; names.0.capacity()]).collect();
    for (source, id) in in_use {
        if let Some(new_id) = new_ids[source].get_mut(id as usize) {
            *new_id = Some(0);
        }
    }
    let mut cursors: Vec<TermCursor> = sources.iter().map(|names| names.0.cursor()).collect();
    let first = |(source, cursor): (usize, &mut TermCursor)| {
        let mut name = Vec::new();
        cursor.advance(&mut name).map(|list| Reverse((name, source, list.at)))
    };
    let mut upcoming: BinaryHeap<_> = cursors.iter_mut().enumerate().filter_map(first).collect();
    let (mut names, mut last_name, mut last_id) = (DictionaryBuilder::default(), Vec::new(), None);
    while let Some(mut least) = upcoming.peek_mut() {
        let (name, source, id) = &mut least.0;
        if let Some(new_id @ Some(_)) = new_ids[*source].get_mut(*id as usize) {
            if last_name != *name {
                last_id = Some(add(&mut names, name));
                last_name.clone_from(name);
            }
            *new_id = last_id;
        }
        match cursors[*source].advance(name) {
            Some(list) => *id = list.at,
            None => drop(PeekMut::pop(least)),
        }
    }
    names.finish(out)?;
    Ok(new_ids)
}

fn add(names: &mut DictionaryBuilder, name: &[u8]) -> NameId {
    names.add(name, 0, 1)
}

/// Appends one file's list to the section of them, and returns where it is.
pub fn encode_ids(ids: impl Iterator<Item = Option<NameId>>, section: &mut Vec<u8>) -> Range<u32> {
    let start = section.len() as u32;
    ids.for_each(|id| varint::write(section, id.map_or(0, |id| id + 1)));
    start..section.len() as u32
}

pub fn decode_ids(mut bytes: &[u8]) -> impl Iterator<Item = Option<NameId>> {
    std::iter::from_fn(move || Some(varint::read(&mut bytes)?.checked_sub(1)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_search_finds_what_asking_about_every_name_would() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut word = || (0..rng.usize(1..13)).map(|_| ['a', 'b', 'c', 'A', '_'][rng.usize(..5)]).collect::<String>();
        let all: BTreeSet<String> = (0..5000).map(|_| word()).collect();
        let (mut builder, mut bytes) = (DictionaryBuilder::default(), Vec::new());
        let ids: Vec<NameId> = all.iter().map(|name| add(&mut builder, name.as_bytes())).collect();
        builder.finish(&mut bytes).unwrap();
        let names = Names::new(&bytes).unwrap();
        for (name, id) in all.iter().zip(ids) {
            assert_eq!((names.id_of(name), names.0.nth(id as usize)), (Some(id), Some(name.clone().into_bytes())));
        }
        for automaton in (0..60).filter_map(|_| NearName::new(&word())) {
            let end = |name: &str| name.bytes().fold(automaton.start(), |state, byte| automaton.accept(&state, byte));
            let expected = all.iter().filter_map(|name| Some((name.clone(), automaton.nearness(&end(name))?)));
            let mut found = Vec::new();
            names.search(&automaton, |name, nearness| found.push((name.to_owned(), nearness)));
            assert_eq!(found, expected.collect::<Vec<_>>());
        }
    }
}
