//! Forgetting: which events a subject covers, and the salted hashes by which a tombstone knows them again.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::base::rel_path::RelPath;
use crate::memory::event::{Cue, Event, EventId, EventKind, Tombstone};
use crate::memory::network::files::moved;
use crate::memory::session::episode::Query;

/// A remembered query that overlaps the forgotten one this much would go on answering it, so it goes too.
const FORGOTTEN_OVERLAP: f32 = 0.6;
/// Keeps a tombstone as small as other events. More digests make more tombstones.
const MAX_DIGESTS: usize = 32;

/// What is to be forgotten.
pub enum Subject {
    /// Files or folders, under these names and all that they had before.
    Paths(Vec<RelPath>),
    /// A query in each form that it may have been kept in, and the others that would answer for it.
    Query(Vec<Cue>),
    Agent(String),
    All,
}

/// One thing that an event can be known by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Mark {
    Path(String),
    Text(String),
    Terms(String),
    Agent(String),
}

/// Goes through the log for all the names and wordings of a subject.
pub struct ForgetPlan {
    subject: Subject,
    queries: Vec<Query>,
    marks: BTreeSet<Mark>,
    renames: Vec<(RelPath, RelPath)>,
}

/// Tombstones, ready to be held against events.
pub struct Tombstones {
    tombstones: Vec<(EventId, Tombstone)>,
    /// The newest tombstone that covers each mark seen so far, since hashing is the cost.
    covered_until: FxHashMap<Mark, EventId>,
}

/// What tombstones leave of an event.
#[derive(Debug, PartialEq)]
pub enum Remains {
    Whole(Event),
    Redacted(Event),
    Nothing,
}

impl Remains {
    pub fn event(self) -> Option<Event> {
        match self {
            Self::Whole(event) | Self::Redacted(event) => Some(event),
            Self::Nothing => None,
        }
    }
}

impl ForgetPlan {
    pub fn new(subject: Subject) -> Self {
        let cues = if let Subject::Query(cues) = &subject { &cues[..] } else { &[] };
        let queries = cues.iter().filter_map(Query::of).collect();
        Self { subject, queries, marks: BTreeSet::new(), renames: Vec::new() }
    }

    /// Whether it has to see the log at all.
    pub fn needs_evidence(&self) -> bool {
        matches!(self.subject, Subject::Paths(_)) || !self.queries.is_empty()
    }

    pub fn consider(&mut self, event: Event) {
        let answers_for = |asked: Query| {
            self.queries.iter().any(|query| query.signature.overlap(&asked.signature) >= FORGOTTEN_OVERLAP)
        };
        if !self.queries.is_empty()
            && let Some(cue) = event.kind.cue()
            && Query::of(cue).is_some_and(answers_for)
        {
            self.marks.extend(wordings(cue));
        }
        if let EventKind::Rename { from, to } = event.kind {
            self.renames.push((from, to));
        }
    }

    pub fn tombstones(mut self) -> Vec<Tombstone> {
        match self.subject {
            Subject::All => return vec![Tombstone { all: true, ..Tombstone::default() }],
            Subject::Agent(name) => self.marks.extend([Mark::Agent(name)]),
            Subject::Query(cues) => self.marks.extend(cues.iter().flat_map(wordings)),
            Subject::Paths(paths) => {
                let mut names: BTreeSet<RelPath> = paths.into_iter().collect();
                for (from, to) in self.renames.iter().rev() {
                    let former = |name: &RelPath| match to.is_within(name.as_str()) {
                        true => Some(from.clone()),
                        false => moved(name, to, from),
                    };
                    names.extend(names.iter().filter_map(former).collect::<Vec<_>>());
                }
                self.marks.extend(names.iter().map(|name| Mark::Path(name.as_str().to_owned())));
            }
        }
        let marks: Vec<Mark> = self.marks.into_iter().collect();
        let tombstone = |marks: &[Mark]| {
            let salt = format!("{:016x}", fastrand::u64(..));
            Tombstone { all: false, digests: marks.iter().map(|mark| mark.digest(&salt)).collect(), salt }
        };
        marks.chunks(MAX_DIGESTS).map(tombstone).collect()
    }
}

impl Tombstones {
    pub fn new(tombstones: Vec<(EventId, Tombstone)>) -> Self {
        Self { tombstones, covered_until: FxHashMap::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.tombstones.is_empty()
    }

    /// The outcome does not depend on the order in which tombstones are applied, so every clone ends with the same.
    pub fn apply(&mut self, mut event: Event) -> Remains {
        let id = event.id;
        let mut later = self.tombstones.iter().filter(|(until, _)| id < *until).peekable();
        if later.peek().is_none() {
            return Remains::Whole(event);
        }
        if later.any(|(_, tombstone)| tombstone.all)
            || event.agent.clone().is_some_and(|agent| self.covers(Mark::Agent(agent), id))
            || event.kind.subjects().into_iter().any(|path| self.covers_path(path, id))
        {
            return Remains::Nothing;
        }
        if event.kind.cue().is_some_and(|cue| self.covers_cue(cue, id)) {
            // A prompt also ends the task before it, which must not inherit this one's files.
            return match event.kind {
                EventKind::Prompt { cue, .. } if !cue.terms.is_empty() => {
                    Remains::Redacted(Event { kind: EventKind::End, ..event })
                }
                _ => Remains::Nothing,
            };
        }
        let erased = match &mut event.kind {
            EventKind::Prompt { likely, .. } => likely.extract_if(.., |path, _| self.covers_path(path, id)).count(),
            EventKind::Answer { results, .. } | EventKind::Prediction { results } | EventKind::Hint { results } => {
                results.extract_if(.., |path| self.covers_path(path, id)).count()
            }
            _ => 0,
        };
        if erased == 0 {
            return Remains::Whole(event);
        }
        if let EventKind::Answer { index, .. } = &mut event.kind {
            // What is left is not what the search gave, so it must not become a habit.
            *index = None;
        }
        Remains::Redacted(event)
    }

    /// Whether a text of unknown meaning, in the event with this id, may be a forgotten path or query.
    pub fn may_cover(&mut self, text: &str, id: EventId) -> bool {
        self.covers_cue(&Cue { text: text.to_owned(), ..Cue::default() }, id)
            || RelPath::new(text).is_some_and(|path| self.covers_path(&path, id))
    }

    fn covers_cue(&mut self, cue: &Cue, id: EventId) -> bool {
        wordings(cue).any(|mark| self.covers(mark, id)) || paths_in(&cue.text).any(|path| self.covers_path(&path, id))
    }

    fn covers_path(&mut self, path: &RelPath, id: EventId) -> bool {
        [path.as_str()].into_iter().chain(path.folders()).any(|name| self.covers(Mark::Path(name.to_owned()), id))
    }

    fn covers(&mut self, mark: Mark, id: EventId) -> bool {
        let until = self.covered_until.entry(mark).or_insert_with_key(|mark| {
            let covering = self.tombstones.iter().filter(|(_, one)| one.digests.contains(&mark.digest(&one.salt)));
            covering.map(|&(until, _)| until).max().unwrap_or_default()
        });
        id < *until
    }
}

impl Mark {
    fn digest(&self, salt: &str) -> String {
        let (kind, name) = match self {
            Self::Path(name) => ("path", name),
            Self::Text(name) => ("text", name),
            Self::Terms(name) => ("terms", name),
            Self::Agent(name) => ("agent", name),
        };
        let hash = Sha256::digest([salt, kind, name].join("\0"));
        format!("{:032x}", hash[..16].iter().fold(0u128, |number, &byte| number << 8 | u128::from(byte)))
    }
}

/// A query is known by its text, and by its terms in any order.
fn wordings(cue: &Cue) -> impl Iterator<Item = Mark> {
    let (text, terms) = (cue.text.trim().to_lowercase(), cue.terms.keys().cloned().collect::<Vec<_>>().join(" "));
    let marks = [(!text.is_empty()).then_some(Mark::Text(text)), (!terms.is_empty()).then_some(Mark::Terms(terms))];
    marks.into_iter().flatten()
}

/// The workspace paths that a text may be spelling out, also as the ends of absolute ones.
fn paths_in(text: &str) -> impl Iterator<Item = RelPath> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`:,;()<>@#?!=".contains(c));
    let quoted = text.split(['"', '\'', '`']);
    let names = words.chain(quoted).map(|word| word.trim_end_matches(['.', '/'])).filter(|w| w.contains(['/', '.']));
    names.flat_map(|name| {
        let is_rooted = name.starts_with(['/', '.', '~']);
        let searched = if is_rooted { name } else { "" };
        let tails = searched.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
        [name].into_iter().chain(tails).filter_map(RelPath::new)
    })
}
