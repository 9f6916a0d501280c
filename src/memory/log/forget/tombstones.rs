//! Holds tombstones against events: which of them reach an event, and what they leave of it.
//!
//! Clocks differ, so ids alone cannot tell what was recorded before a tombstone. But tombstones travel with all later
//! events, so a log that lacks one has nothing that was recorded in the knowledge of it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::mark::{Mark, paths_in};
use super::phrase::{Phrase, PhraseKind};
use super::term_set::TermSet;
use super::token::Token;
use crate::base::rel_path::RelPath;
use crate::memory::event::{Cue, Event, EventId, EventKind, Place, Tombstone};
use crate::memory::rates::MAX_CLOCK_LEAD;

/// The ids of the tombstones that a log has.
pub type Heard = FxHashSet<EventId>;

pub struct Tombstones {
    covers: Vec<Cover>,
    restamped: Vec<(EventId, EventId)>,
    /// The covers that have each mark seen so far, since hashing is the cost.
    holders: FxHashMap<Mark, Vec<usize>>,
}

/// The tombstones that reach one event or lesson.
pub struct Reach<'a> {
    tombstones: &'a mut Tombstones,
    /// Positions in `covers`, in order.
    reaching: Vec<usize>,
}

/// What tombstones leave of an event.
#[derive(Debug, PartialEq)]
pub enum Remains {
    Whole(Event),
    Redacted(Event),
    Nothing,
}

/// A tombstone with its tokens parsed.
#[derive(Default)]
struct Cover {
    id: EventId,
    all: bool,
    salt: String,
    reaches_unheard: bool,
    marks: Vec<u128>,
    phrases: Vec<Phrase>,
    term_sets: Vec<TermSet>,
    events: Vec<EventId>,
}

impl Remains {
    pub fn event(self) -> Option<Event> {
        match self {
            Self::Whole(event) | Self::Redacted(event) => Some(event),
            Self::Nothing => None,
        }
    }
}

impl Tombstones {
    pub fn new<'a>(tombstones: impl IntoIterator<Item = (EventId, &'a Tombstone)>) -> Self {
        let (mut covers, mut restamped) = (Vec::new(), Vec::new());
        for (id, tombstone) in tombstones.into_iter().collect::<BTreeMap<_, _>>() {
            let mut cover = Cover { id, all: tombstone.all, salt: tombstone.salt.clone(), ..Cover::default() };
            for token in tombstone.digests.iter().filter_map(|text| Token::parse(text)) {
                match token {
                    Token::Mark(digest) => cover.marks.push(digest),
                    Token::Phrase(phrase) => cover.phrases.push(phrase),
                    Token::Terms(set) => cover.term_sets.push(set),
                    Token::Event(id) => cover.events.push(id),
                    Token::Restamped(first, last) => restamped.push((first, last)),
                    Token::Unheard => cover.reaches_unheard = true,
                }
            }
            covers.push(cover);
        }
        covers.retain(|cover| !is_among(cover.id, &restamped));
        Self { covers, restamped, holders: FxHashMap::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.covers.is_empty()
    }

    /// Those that reach what has this id, in a log that has heard of these.
    pub fn reach(&mut self, id: EventId, heard: &Heard) -> Reach<'_> {
        let reaches = |cover: &Cover| {
            let may_be_earlier = cover.reaches_unheard && id.millis() <= cover.id.millis() + MAX_CLOCK_LEAD;
            id < cover.id || (may_be_earlier && !heard.contains(&cover.id))
        };
        let reaching = (0..self.covers.len()).filter(|&position| reaches(&self.covers[position])).collect();
        Reach { tombstones: self, reaching }
    }

    /// The outcome does not depend on the order in which tombstones are applied, so every clone ends with the same.
    pub fn apply(&mut self, event: Event, heard: &Heard) -> Remains {
        if is_among(event.id, &self.restamped) {
            return Remains::Nothing;
        }
        // The first release names no tree. It keeps a tombstone without obeying all of it, so it has not heard.
        let nothing = Heard::default();
        self.reach(event.id, if event.tree.is_unknown() { &nothing } else { heard }).apply(event)
    }
}

impl Reach<'_> {
    pub fn covers_all(&self) -> bool {
        self.covers().any(|cover| cover.all)
    }

    pub fn covers_agent(&mut self, agent: Option<&str>) -> bool {
        agent.is_some_and(|agent| self.has_mark(Mark::Agent(agent.to_owned())))
    }

    pub fn covers_path(&mut self, path: &RelPath) -> bool {
        Mark::of_path(path).any(|mark| self.has_mark(mark))
    }

    pub fn covers_cue(&mut self, cue: &Cue) -> bool {
        let mut marks = Mark::of_text(cue).into_iter().chain(Mark::of_terms(cue));
        marks.any(|mark| self.has_mark(mark))
            || self.has_words_of(cue)
            || self.has_phrase(PhraseKind::Path, &cue.text)
            || self
                .covers()
                .any(|cover| cover.term_sets.iter().any(|set| set.overlap > 0 && set.is_in(cue, &cover.salt)))
            || paths_in(&cue.text).any(|path| Mark::of_path(&path).any(|mark| self.has_mark_and_no_phrase(mark)))
    }

    /// Whether a definition's name or terms hold forgotten words.
    pub fn covers_symbol(&self, name: &str, terms: &[String]) -> bool {
        self.has_words_of(&Cue { text: name.to_owned(), terms: terms.iter().map(|term| (term.clone(), 1)).collect() })
    }

    /// Whether a text of unknown meaning may be or hold something forgotten.
    pub fn may_cover(&mut self, text: &str) -> bool {
        self.covers_cue(&Cue { text: text.to_owned(), ..Cue::default() })
            || RelPath::new(text).is_some_and(|path| self.covers_path(&path))
    }

    /// Whether `forget --text` has named words that this text has.
    pub fn has_words_in(&self, text: &str) -> bool {
        self.has_phrase(PhraseKind::Words, text)
    }

    fn apply(&mut self, mut event: Event) -> Remains {
        if self.reaching.is_empty() {
            return Remains::Whole(event);
        }
        if self.covers_all()
            || self.covers_agent(event.agent.as_deref())
            || event.kind.subjects().into_iter().any(|path| self.covers_path(path))
        {
            return Remains::Nothing;
        }
        let is_chosen = event.kind != EventKind::End && self.covers().any(|cover| cover.events.contains(&event.id));
        if is_chosen || event.kind.cue().is_some_and(|cue| self.covers_cue(cue)) {
            // A prompt also ends the task before it, which must not inherit this one's files.
            return match event.kind {
                EventKind::Prompt { cue, .. } if !cue.terms.is_empty() => {
                    Remains::Redacted(Event { kind: EventKind::End, ..event })
                }
                _ => Remains::Nothing,
            };
        }
        if self.redact(&mut event.kind) { Remains::Redacted(event) } else { Remains::Whole(event) }
    }

    /// Takes out what an event merely mentions, and says whether there was any.
    fn redact(&mut self, kind: &mut EventKind) -> bool {
        match kind {
            EventKind::Prompt { likely, .. } => likely.extract_if(.., |path, _| self.covers_path(path)).count() > 0,
            EventKind::Prediction { results } | EventKind::Hint { results } => self.redact_paths(results),
            EventKind::Answer { results, index, .. } => {
                let is_redacted = self.redact_paths(results);
                if is_redacted {
                    // What is left is not what the search gave, so it must not become a habit.
                    *index = None;
                }
                is_redacted
            }
            EventKind::Read(place)
            | EventKind::Edit(place)
            | EventKind::Write(place)
            | EventKind::Choice { place, .. }
            | EventKind::Feedback { place, .. } => self.redact_symbol(place),
            _ => false,
        }
    }

    fn redact_paths(&mut self, paths: &mut Vec<RelPath>) -> bool {
        paths.extract_if(.., |path| self.covers_path(path)).count() > 0
    }

    fn redact_symbol(&self, place: &mut Place) -> bool {
        let is_covered = place.symbol.as_ref().is_some_and(|name| self.covers_symbol(name, &place.symbol_terms));
        if is_covered {
            (place.symbol, place.symbol_terms) = (None, Vec::new());
        }
        is_covered
    }

    fn has_words_of(&self, cue: &Cue) -> bool {
        let has_terms =
            |cover: &Cover| cover.term_sets.iter().any(|set| set.overlap == 0 && set.is_in(cue, &cover.salt));
        // Commas keep two terms from passing for two words in a row.
        let terms = || cue.terms.keys().map(String::as_str).collect::<Vec<_>>().join(" , ");
        self.phrases(PhraseKind::Words).next().is_some()
            && (self.has_words_in(&cue.text) || self.has_words_in(&terms()) || self.covers().any(has_terms))
    }

    fn has_phrase(&self, kind: PhraseKind, text: &str) -> bool {
        let mut plain = None;
        self.phrases(kind).any(|(phrase, salt)| phrase.is_in(plain.get_or_insert_with(|| kind.plain(text)), salt))
    }

    fn phrases(&self, kind: PhraseKind) -> impl Iterator<Item = (&Phrase, &str)> {
        let phrases = self.covers().flat_map(|cover| cover.phrases.iter().map(|phrase| (phrase, cover.salt.as_str())));
        phrases.filter(move |(phrase, _)| phrase.kind == kind)
    }

    fn has_mark(&mut self, mark: Mark) -> bool {
        self.has_mark_where(mark, |_| true)
    }

    /// A tombstone that has phrases finds its paths in a text by those, and more exactly.
    fn has_mark_and_no_phrase(&mut self, mark: Mark) -> bool {
        self.has_mark_where(mark, |cover| cover.phrases.is_empty())
    }

    fn has_mark_where(&mut self, mark: Mark, test: impl Fn(&Cover) -> bool) -> bool {
        let Tombstones { covers, holders, .. } = &mut *self.tombstones;
        let holders = holders.entry(mark).or_insert_with_key(|mark| {
            let holds = |cover: &Cover| !cover.marks.is_empty() && cover.marks.contains(&mark.digest(&cover.salt));
            (0..covers.len()).filter(|&position| holds(&covers[position])).collect()
        });
        holders.iter().any(|position| self.reaching.binary_search(position).is_ok() && test(&covers[*position]))
    }

    fn covers(&self) -> impl Iterator<Item = &Cover> {
        self.reaching.iter().map(|&position| &self.tombstones.covers[position])
    }
}

pub fn tombstones_in<'a>(
    events: impl IntoIterator<Item = &'a Event>,
) -> impl Iterator<Item = (EventId, &'a Tombstone)> {
    events.into_iter().filter_map(|event| match &event.kind {
        EventKind::Forget(tombstone) => Some((event.id, tombstone)),
        _ => None,
    })
}

pub fn heard_in<'a>(events: impl IntoIterator<Item = &'a Event>) -> Heard {
    tombstones_in(events).map(|(id, _)| id).collect()
}

fn is_among(id: EventId, ranges: &[(EventId, EventId)]) -> bool {
    ranges.iter().any(|&(first, last)| id.origin() == first.origin() && (first..=last).contains(&id))
}
