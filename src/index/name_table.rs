//! Finds a segment's files by their stem or module name.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::text;

/// A file has two places, for its stem and for its module name.
const PLACES_PER_FILE: u32 = 2;
const NO_PLACE: u32 = u32::MAX;

/// Namesakes form a chain, since a hash table takes quadratic time to fill with 50,000 files that are called `index`.
pub struct NameTable {
    /// Each name's last place, with a part of its key to confirm it.
    last: HashTable<(u32, u32)>,
    /// For each place, the one before it that has the same name.
    previous: Vec<u32>,
}

impl NameTable {
    /// Takes each file's stem and module name.
    pub fn new<'a>(files: impl ExactSizeIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut by_key: HashTable<(u64, u32)> = HashTable::with_capacity(files.len());
        let mut previous = vec![NO_PLACE; files.len() * PLACES_PER_FILE as usize];
        let mut add = |key: u64, place: u32| match by_key.entry(key, |entry| entry.0 == key, |entry| entry.0) {
            Entry::Occupied(mut entry) => previous[place as usize] = std::mem::replace(&mut entry.get_mut().1, place),
            Entry::Vacant(entry) => drop(entry.insert((key, place))),
        };
        for (number, (stem, module)) in (0..).zip(files) {
            let (stem, module) = (name_key(stem), name_key(module));
            add(stem, number * PLACES_PER_FILE);
            if module != stem {
                add(module, number * PLACES_PER_FILE + 1);
            }
        }
        let mut last = HashTable::with_capacity(by_key.len());
        for (key, place) in by_key {
            last.insert_unique(key, (confirmation(key), place), |_| unreachable!("the table has room"));
        }
        Self { last, previous }
    }

    /// The numbers of the files with this `name_key`.
    pub fn named(&self, key: u64) -> impl Iterator<Item = usize> {
        let last = self.last.find(key, |entry| entry.0 == confirmation(key)).map(|entry| entry.1);
        let previous = |&place: &u32| Some(self.previous[place as usize]).filter(|&place| place != NO_PLACE);
        std::iter::successors(last, previous).map(|place| (place / PLACES_PER_FILE) as usize)
    }
}

/// Stands for a file's stem or module name, in any case and with or without accents.
pub fn name_key(name: &str) -> u64 {
    let is_lower = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_lower { xxh3_64(name.as_bytes()) } else { xxh3_64(text::fold(name).as_bytes()) }
}

/// Bits that the table itself does not look at.
fn confirmation(key: u64) -> u32 {
    (key >> 24) as u32
}
