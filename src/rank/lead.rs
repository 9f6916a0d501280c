//! A claim from outside the ranking, by a look-up or by the memory, that the answer is one of some files.

use super::features::{Claim, Table};
use crate::index::FileId;
use crate::memory::Spot;

#[derive(Clone)]
pub struct Lead {
    /// One of the features that say what kind it is.
    pub kind: Claim,
    pub members: Vec<Member>,
    /// Whether the ranking's opinion helps to choose among the members.
    pub heeds_ranking: bool,
    facts: Vec<(Claim, f32)>,
}

#[derive(Clone)]
pub struct Member {
    pub file: FileId,
    pub weight: f32,
    pub pointers: Vec<Pointer>,
    pub why: String,
    /// The route by which activation came, for `--explain`.
    pub route: Option<String>,
}

/// Where in its file a member is.
#[derive(Clone, Debug)]
pub enum Pointer {
    /// The query is, or gives, this one line. With a column, it stands there letter for letter.
    Line {
        line: u32,
        column: Option<u32>,
    },
    /// A string or a name of the query stands here.
    Site {
        line: u32,
        column: u32,
    },
    /// The definitions of a name, or the one on a line.
    Definition {
        name: String,
        line: Option<u32>,
    },
    Spot(Spot),
}

impl Lead {
    /// None if there are no members.
    pub fn new(kind: Claim, members: Vec<Member>) -> Option<Self> {
        if members.is_empty() { None } else { Some(Self { kind, members, heeds_ranking: true, facts: Vec::new() }) }
    }

    pub fn in_own_order(self) -> Self {
        Self { heeds_ranking: false, ..self }
    }

    pub fn with(mut self, facts: impl IntoIterator<Item = (Claim, f32)>) -> Self {
        self.facts.extend(facts);
        self
    }

    pub fn keep(mut self, is_allowed: impl Fn(FileId) -> bool) -> Option<Self> {
        self.members.retain(|member| is_allowed(member.file));
        if self.members.is_empty() { None } else { Some(self) }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.members.iter().map(|member| member.file)
    }

    /// Its features, where the search gives its files this probability.
    pub fn table(&self, searched: f32) -> Table<Claim, ()> {
        let own =
            [(self.kind, 1.0), (Claim::Members, (self.members.len() as f32).ln() / 3.0), (Claim::Searched, searched)];
        Table::single(own.into_iter().chain(self.facts.iter().copied()))
    }
}

impl Member {
    pub fn new(file: FileId, weight: f32, why: impl Into<String>) -> Self {
        Self { file, weight, pointers: Vec::new(), why: why.into(), route: None }
    }

    pub fn at(mut self, pointers: impl IntoIterator<Item = Pointer>) -> Self {
        self.pointers.extend(pointers);
        self
    }
}
