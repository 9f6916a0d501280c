//! The names of a segment's definitions. Each is stored once, in an `fst` that maps it to its place in sorted order,
//! and each file has a list of those numbers.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use fst::raw::{Builder, Fst, OpBuilder};
use fst::{Automaton, IntoStreamer, Streamer};

use super::outline::{Definition, Kind};
use super::varint;

/// A longer name is data that looks like a heading.
const MAX_NAME_BYTES: usize = 200;
/// A file with more values is a table, of registers or error codes. Their names would be most of those in Linux.
const MAX_NAMED_VALUES: usize = 40;

/// A name's place in its segment's order.
pub type NameId = u32;

/// A segment's names.
pub struct Names<'a>(Fst<&'a [u8]>);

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
        Fst::new(bytes).ok().map(Self)
    }

    /// The library may panic on bytes that fail this.
    pub fn is_sound(&self) -> bool {
        self.0.verify().is_ok()
    }

    pub fn id_of(&self, name: &str) -> Option<NameId> {
        self.0.get(name).map(|id| id.value() as NameId)
    }

    /// Calls `each` with every name that the automaton accepts, and the state in which it did.
    pub fn search<A: Automaton<State: Clone>>(&self, automaton: A, mut each: impl FnMut(&str, A::State)) {
        let mut stream = self.0.search_with_state(automaton).into_stream();
        while let Some((name, _, state)) = stream.next() {
            each(&String::from_utf8_lossy(name), state);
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
        String::from_utf8(self.names.as_ref()?.0.get_key(id.into())?).ok()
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

    /// Writes the `fst`, and returns the number of each definition's name.
    pub fn finish(self, out: impl Write) -> Result<Vec<Option<NameId>>> {
        let names = self.places.iter().map(|place| &self.text[place.start as usize..place.end as usize]);
        let mut sorted: Vec<(&str, usize)> = names.zip(0..).filter(|(name, _)| !name.is_empty()).collect();
        sorted.sort_unstable_by_key(|&(name, _)| name);
        let (mut fst, mut ids) = (Builder::new(out)?, vec![None; self.places.len()]);
        for (id, namesakes) in (0..).zip(sorted.chunk_by(|a, b| a.0 == b.0)) {
            fst.insert(namesakes[0].0, u64::from(id))?;
            namesakes.iter().for_each(|&(_, definition)| ids[definition] = Some(id));
        }
        fst.finish()?;
        Ok(ids)
    }
}

/// Writes one `fst` of the names in use, which are given as the place of a source and a number there. Returns, for
/// each source, the new number of each of its names.
pub fn merge(
    sources: &[Names],
    in_use: impl Iterator<Item = (usize, NameId)>,
    out: impl Write,
) -> Result<Vec<Vec<Option<NameId>>>> {
    let mut new_ids: Vec<Vec<Option<NameId>>> = sources.iter().map(|names| vec![None; names.0.len()]).collect();
    for (source, id) in in_use {
        if let Some(new_id) = new_ids[source].get_mut(id as usize) {
            *new_id = Some(0);
        }
    }
    let mut union = sources.iter().map(|names| &names.0).collect::<OpBuilder>().union();
    let (mut fst, mut count) = (Builder::new(out)?, 0);
    while let Some((name, places)) = union.next() {
        if places.iter().any(|place| new_ids[place.index][place.value as usize].is_some()) {
            places.iter().for_each(|place| new_ids[place.index][place.value as usize] = Some(count));
            fst.insert(name, u64::from(count))?;
            count += 1;
        }
    }
    fst.finish()?;
    Ok(new_ids)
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
