//! Searches one file for a symbol, as it is on disk now.

use std::io::ErrorKind;

use super::mentions::Mentions;
use super::symbol::Symbol;
use crate::base::rel_path::RelPath;
use crate::base::text::{self, secrets};
use crate::index::{Contents, Index, MAX_FILE_BYTES, Source, whole_text};
use crate::protocol::uses::{Definition, Use};

/// Enough of a file to tell whether it is binary.
const HEAD_BYTES: u64 = 8 << 10;

/// What is found in one file or in several. Each list has a limit, and the counts have none.
#[derive(Default)]
pub struct Findings {
    /// The definitions that have the owner that was asked for.
    pub owned: Vec<Definition>,
    pub namesakes: Vec<Definition>,
    pub in_code: Vec<Use>,
    pub in_tests: Vec<Use>,
    pub definition_count: usize,
    pub counts: Vec<(RelPath, usize)>,
    pub left_out: Vec<(Omission, RelPath)>,
}

/// Why an answer lacks a file that `grep` would search.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// And it holds the name.
    Secret,
    TooLarge,
    Unreadable,
}

/// How many more of each are wanted in full.
#[derive(Clone, Copy)]
pub struct Room {
    pub definitions: usize,
    pub in_code: usize,
    pub in_tests: usize,
}

pub struct FileSearch<'a> {
    pub symbol: &'a Symbol,
    pub index: &'a Index,
    pub source: &'a dyn Source,
}

impl FileSearch<'_> {
    pub fn run(&self, path: &RelPath, room: Room) -> Findings {
        self.search(path, room)
            .unwrap_or_else(|omission| Findings { left_out: vec![(omission, path.clone())], ..Findings::default() })
    }

    fn search(&self, path: &RelPath, room: Room) -> Result<Findings, Omission> {
        let (mut findings, bytes) = (Findings::default(), self.read(path)?);
        let Some(text) = whole_text(path, &bytes) else { return Ok(findings) };
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Omission::TooLarge);
        } else if self.symbol.offsets(&text).next().is_none() {
            return Ok(findings);
        } else if secrets::is_secret_file(path.as_str()) {
            return Err(Omission::Secret);
        }
        let definitions = self.index.definitions_now(path, &bytes, &text);
        let (mentions, mut count) = (Mentions::new(self.symbol, path, &text, &definitions), 0);
        for mention in mentions.iter() {
            if let Some(definition) = mention.defines {
                findings.definition_count += 1;
                let list = if mentions.is_owned(definition) { &mut findings.owned } else { &mut findings.namesakes };
                if list.len() < room.definitions {
                    list.push(mentions.to_definition(&mention, definition));
                }
                continue;
            }
            count += 1;
            let (list, room) = if mentions.is_test(&mention) {
                (&mut findings.in_tests, room.in_tests)
            } else {
                (&mut findings.in_code, room.in_code)
            };
            if list.len() < room {
                list.push(mentions.to_use(&mention));
            }
        }
        if count > 0 {
            findings.counts.push((path.clone(), count));
        }
        Ok(findings)
    }

    /// A file that has gone is empty.
    fn read(&self, path: &RelPath) -> Result<Vec<u8>, Omission> {
        // The index passes over a file that is secret, locked or too large. Reading its head tells the last two apart.
        let is_unread =
            self.index.id_of(path.as_str()).is_some_and(|id| self.index.file(id).contents == Contents::Unread);
        let is_too_large = is_unread && !secrets::is_secret_file(path.as_str());
        match self.source.read(path, if is_too_large { HEAD_BYTES } else { MAX_FILE_BYTES + 1 }) {
            Ok(head) if is_too_large && head.len() as u64 == HEAD_BYTES && text::decode(&head).is_some() => {
                Err(Omission::TooLarge)
            }
            Ok(bytes) => Ok(bytes),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(_) => Err(Omission::Unreadable),
        }
    }
}

impl Findings {
    /// Adds those of later files.
    pub fn append(&mut self, later: Self) {
        self.owned.extend(later.owned);
        self.namesakes.extend(later.namesakes);
        self.in_code.extend(later.in_code);
        self.in_tests.extend(later.in_tests);
        self.definition_count += later.definition_count;
        self.counts.extend(later.counts);
        self.left_out.extend(later.left_out);
    }
}
